"""The working tree's speed beside a commit's. It fails if any workload has become slower."""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path

from .common import extract_release, print_header, print_row

ROOT = Path(__file__).parents[1]


def measure_tree(directory: Path) -> dict[str, float]:
    """In a process of its own, which imports the gridsweep in `directory`."""
    command = [sys.executable, "-m", "benchmarks.workloads"]
    return json.loads(subprocess.check_output(command, cwd=directory))


def run_benchmarks() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default="HEAD")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--max-ratio", type=float, default=1.35, help="above the machine's noise")
    options = parser.parse_args()
    with extract_release(options.commit) as directory:
        shutil.copytree(ROOT / "benchmarks", directory / "benchmarks", dirs_exist_ok=True)
        rounds = [(measure_tree(directory), measure_tree(ROOT)) for _ in range(options.rounds)]

    print_header("workload", f"{options.commit}, ms", "working tree, ms", "ratio")
    slower = []
    for name in rounds[0][0]:
        before, after = (min(times[name] for times in side) for side in zip(*rounds, strict=True))
        print_row(name, before, after, f"{after / before:.2f}")
        slower += [name] * (after > options.max_ratio * before)
    if slower:
        raise SystemExit(f"Over {options.max_ratio} times as slow: {'; '.join(slower)}.")


if __name__ == "__main__":
    run_benchmarks()
