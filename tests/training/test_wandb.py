"""The real W&B client, checked by reading back its offline files."""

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
                files = {entry.path for entry in record.artifact.manifest.contents}
                found["artifacts"][record.artifact.type] = files
        yield found


def test_a_sweep_logs_one_run_a_seed_and_one_summary_a_group(treeprune, tmp_path, small):
    arguments = ["train", "-m", *small, "memory_size=4,6", "seed=0,2", "seeds=2"]
    result = treeprune(*arguments, env={"WANDB_RUN_ID": "shared"})
    assert result.returncode == 0, result.stderr
    assert f"wandb sync {tmp_path}/runs/*/wandb/offline-run-*" in result.stderr
    assert treeprune(*arguments).returncode == 0

    runs = list(offline_runs(tmp_path))
    assert len({run["run"].run_id for run in runs}) == len(runs) == 10
    assert len({run["run"].run_group for run in runs}) == 2
    for size in (4, 6):
        folders = tmp_path.glob(f"runs/*-binary-{size}-*")
        stored = {seed.seed: seed for folder in folders for seed in read_run(folder).seeds}
        group = [run for run in runs if run["config"]["memory_size"] == size]
        seeds = {run["config"]["seed"]: run for run in group if run["run"].job_type == "train"}
        assert sorted(seeds) == [0, 1, 2, 3]
        for seed, run in seeds.items():
            curve = [(row["epoch"], row["validation/t"]) for row in run["history"]]
            assert curve == [(row["epoch"], row["validation/t"]) for row in stored[seed].history]
            assert run["summary"]["test/f1"] == stored[seed].test["f1"]

        (summary,) = (run for run in group if run["run"].job_type == "summary")
        mean = sum(seed.test["accuracy"] for seed in stored.values()) / 4
        assert summary["summary"]["test/accuracy_mean"] == pytest.approx(mean)
        assert "test/accuracy_std" in summary["summary"]
        assert "weights.safetensors" in summary["artifacts"]["model"]
        (table,) = summary["files"].glob("media/table/samples*")
        assert len(json.loads(table.read_text("utf-8"))["data"]) == 20


def test_online_without_a_login_says_so_and_never_prompts(fresh_treeprune, small):
    result = fresh_treeprune("train", *small, "logger.mode=online")
    assert result.returncode == 2
    assert "wandb login" in result.stderr
