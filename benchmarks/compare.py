"""The working tree's speed beside a commit's. It fails if any workload has become slower.

The two take turns at each workload, so that a drift in the machine's speed cancels in each pair.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from .common import extract_release, print_header, print_row

ROOT = Path(__file__).parents[1]


@contextmanager
def start_timer(directory: Path) -> Iterator[tuple[list[str], Callable[[str], float]]]:
    """The workloads and their timer, in a process that imports gridsweep from `directory`."""
    command, pipe = [sys.executable, "-m", "benchmarks.workloads"], subprocess.PIPE
    with subprocess.Popen(command, cwd=directory, stdin=pipe, stdout=pipe, text=True) as process:

        def measure_workload(name: str) -> float:
            print(json.dumps(name), file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield json.loads(process.stdout.readline()), measure_workload


def run_benchmarks() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default="HEAD")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--max-ratio", type=float, default=1.35, help="above the machine's noise")
    options, slower = parser.parse_args(), []
    print_header("workload", f"{options.commit}, ms", "working tree, ms", "median ratio")
    with extract_release(options.commit) as directory:
        shutil.copytree(ROOT / "benchmarks", directory / "benchmarks", dirs_exist_ok=True)
        with start_timer(directory) as (names, measure_old), start_timer(ROOT) as (_, measure_new):
            for name in names:
                pairs = [(measure_old(name), measure_new(name)) for _ in range(options.rounds)]
                ratio = median(new / old for old, new in pairs)
                print_row(name, *map(min, zip(*pairs, strict=True)), f"{ratio:.2f}")
                slower += [name] * (ratio > options.max_ratio)
    if slower:
        raise SystemExit(f"Over {options.max_ratio} times as slow: {'; '.join(slower)}.")


if __name__ == "__main__":
    run_benchmarks()
