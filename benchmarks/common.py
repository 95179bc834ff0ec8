"""The maps that benchmarks use, and their timing and printing."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.envs.toy_text.frozen_lake import generate_random_map

from gridsweep.engine import World

RELEASE = "e64e8c8"  # 0.1.0


@contextmanager
def extract_release(commit: str = RELEASE) -> Iterator[Path]:
    """A temporary copy of `commit`, in a directory `release_{commit}`. It needs a git checkout."""
    with tempfile.TemporaryDirectory() as directory:
        archive, name = Path(directory, "release.zip"), f"release_{commit}"
        command = ["git", "archive", f"--prefix={name}/", f"--output={archive}", commit]
        subprocess.run(command, check=True)
        shutil.unpack_archive(archive, directory)
        yield Path(directory, name)


def build_lake(size: int, slip: float, seed: int) -> World:
    return replace(World(tuple(generate_random_map(size, 0.9, seed=seed))), slip=slip)


def build_open_map(size: int, slip: float, seed: int) -> World:
    return _add_start_and_goal(np.full((size, size), "."), slip)


def build_maze(size: int, slip: float, seed: int) -> World:
    """A spanning tree of corridors, from a depth-first search."""
    size -= 1 - size % 2
    cells, stack, rng = np.full((size, size), "#"), [(0, 0)], np.random.default_rng(seed)
    cells[0, 0] = "."
    while stack:
        row, column = stack[-1]
        neighbours = [(row + 2, column), (row - 2, column), (row, column + 2), (row, column - 2)]
        unvisited = [c for c in neighbours if min(c) >= 0 and max(c) < size and cells[c] == "#"]
        if unvisited:
            stack.append(cell := unvisited[rng.integers(len(unvisited))])
            cells[cell] = cells[(row + cell[0]) // 2, (column + cell[1]) // 2] = "."
        else:
            stack.pop()
    return _add_start_and_goal(cells, slip)


def _add_start_and_goal(cells: np.ndarray, slip: float) -> World:
    cells[0, 0], cells[-1, -1] = "S", "G"
    return World(tuple("".join(row) for row in cells.tolist()), slip=slip)


def measure_minimum(
    action: Callable[..., Any], prepare: Callable[[], Any] | None = None, seconds: float = 0.3
) -> tuple[float, Any]:
    """The minimum CPU time in ms, and the result. `prepare` creates an argument, untimed."""
    best, total = np.inf, 0.0
    for _ in range(200):
        arguments = (prepare(),) if prepare else ()
        start_time = time.process_time()
        result = action(*arguments)
        elapsed = time.process_time() - start_time
        best, total = min(best, elapsed), total + elapsed
        if total > seconds:
            break
    return best * 1000, result


def measure_interleaved(*timers: Callable[[], tuple[float, Any]]) -> list[float]:
    """Each timer's minimum of three interleaved runs, so that machine load affects all alike."""
    return np.min([[timer()[0] for timer in timers] for _ in range(3)], axis=0).tolist()


def print_row(*cells: object) -> None:
    texts = (f"{c:,.0f}" if c >= 100 else f"{c:.3g}" for c in cells if isinstance(c, float))
    print(
        "|",
        " | ".join(next(texts) if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))
