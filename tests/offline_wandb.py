"""Read back the files that the real W&B client writes offline."""

import json
import struct

import pytest
from wandb.proto.wandb_internal_pb2 import Record

from treeprune.runs.folder import read_run

BLOCK, HEADER = 32768, 7


def records(path):
    """A .wandb file is a LevelDB log: checksummed pieces of protobuf records, in blocks."""
    data, position, pending = path.read_bytes(), HEADER, b""
    while position + HEADER <= len(data):
        if BLOCK - position % BLOCK < HEADER:
            position += BLOCK - position % BLOCK
            continue
        _, length, kind = struct.unpack_from("<IHB", data, position)
        pending += data[position + HEADER : position + HEADER + length]
        position += HEADER + length
        if kind in (1, 4):  # A whole record, or the last piece of one.
            yield Record.FromString(pending)
            pending = b""


def values(items):
    return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}


def offline_runs(folder):
    for path in folder.glob("**/offline-run-*/*.wandb"):
        found = {"history": [], "summary": {}, "artifacts": {}, "files": path.parent / "files"}
        for record in records(path):
            if record.HasField("run"):
                found |= {"run": record.run, "config": values(record.run.config.update)}
            elif record.HasField("history"):
                found["history"].append(values(record.history.item))
            elif record.HasField("summary"):
                found["summary"] |= values(record.summary.update)
            elif record.HasField("artifact"):
                files = {own.path: own.local_path for own in record.artifact.manifest.contents}
                found["artifacts"].setdefault(record.artifact.type, {}).update(files)
        yield found


def assert_one_group_with_the_averages_of(stacked, folders):
    runs = [run for folder in folders for run in offline_runs(folder)]
    seeds = read_run(stacked).seeds
    assert len({run["run"].run_group for run in runs}) == 1
    assert sum(run["run"].job_type == "train" for run in runs) == len(seeds)
    (summary,) = (run["summary"] for run in runs if run["run"].job_type == "summary")
    for metric in seeds[0].test:
        mean = sum(seed.test[metric] for seed in seeds) / len(seeds)
        assert summary[f"test/{metric}_mean"] == pytest.approx(mean)
