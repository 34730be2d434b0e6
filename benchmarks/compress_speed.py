"""Time `treeprune compress --lines` from raw text to output, on some lines and ten times as many.

python benchmarks/compress_speed.py $TREEPRUNE_DATA/google/test.jsonl
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path


def run(lines: list[str], count: int) -> tuple[float, float]:
    """Seconds, start-up included, and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "lines.txt"
        source.write_text("".join(f"{line}\n" for line in islice(cycle(lines), count)), "utf-8")
        command = [sys.executable, "-m", "treeprune", "compress", source, "--lines", "--ratio=0.5"]
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("treeprune compress failed.")
        return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("sentences", type=Path, help='JSON Lines with a "text" field')
    arguments.add_argument("--lines", type=int, default=1000)
    options = arguments.parse_args()
    lines = [json.loads(row)["text"] for row in options.sentences.read_text("utf-8").splitlines()]
    run(lines, 1)  # The first run may download and compile.
    start_up, _ = run(lines, 1)
    print(f"start-up: {start_up:.1f} s")
    for count in (options.lines, 10 * options.lines):
        seconds, megabytes = run(lines, count)
        print(
            f"{count} lines: {seconds:.1f} s, {megabytes:.0f} MB; {count / seconds:.0f} a second, "
            f"or {count / (seconds - start_up):.0f} once started"
        )


if __name__ == "__main__":
    main()
