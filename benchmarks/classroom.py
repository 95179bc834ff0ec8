"""A class on one server, over loopback: each user paints their own 8×8 world every 2 seconds.

A user speaks as the board does: an event, and then polls until every job is done.
"""

import argparse
import asyncio
import json
import random
import re
import time
from dataclasses import replace
from typing import Any

import numpy as np
import psutil

from gridsweep import engine
from tests.browser.driver import run_server
from tests.codec import decode_message
from tests.driver import build_fragment

from .common import build_lake, print_header, print_row

PERIOD_SECONDS = 2.0


class User:
    def __init__(self, url: str, seed: int) -> None:
        self.host, self.random, self.id = (
            url.removeprefix("http://"),
            random.Random(seed),
            str(seed),
        )
        self.world = replace(engine.random_world(8, 8, seed=seed), slip=0.2)
        self.event_count, self.held_versions = 0, []
        self.connection: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self.latencies: list[tuple[float, float]] = []

    async def send_events(self, *events: dict[str, Any]) -> dict[str, Any]:
        if not self.connection or self.connection[0].at_eof():
            self.connection = await asyncio.open_connection(*self.host.split(":"))
        reader, writer = self.connection
        self.event_count += len(events)
        numbered = [event | {"number": self.event_count} for event in events]
        body = json.dumps(
            {"clientId": self.id, "events": numbered, "heldVersions": self.held_versions}
        )
        writer.write(
            f"POST /board/events HTTP/1.1\r\nHost: {self.host}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        length = re.findall(rb"content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))[0]
        reply = decode_message(await reader.readexactly(int(length)))
        if payload := reply["payload"]:
            parts = (payload[name] for name in ("strings", "picture", "inspector"))
            self.held_versions = [part["version"] for part in parts if part]
        return reply

    async def poll_until(self, reply: dict[str, Any], deadline: float) -> float:
        """Returns when the run's sentences, inspector and chart first arrived."""
        arrival_time = np.inf
        while True:
            if reply["payload"] and reply["payload"]["results"] is not None:
                arrival_time = min(arrival_time, time.perf_counter())
            if not reply["progress"] or (arrival_time < np.inf and time.perf_counter() > deadline):
                return arrival_time
            await asyncio.sleep(reply["progress"]["pollDelayMs"] / 1000)
            reply = await self.send_events()

    async def paint_cell(self) -> None:
        row, column = divmod(state := self.random.randrange(1, 63), 8)
        role = "floor" if self.world.rows[row][column] == "H" else "hole"
        if "".join(self.world.rows).count("H") > 12:
            row, column = divmod(state := "".join(self.world.rows).index("H"), 8)
            role = "floor"
        self.world, start_time = engine.paint(self.world, [state], role), time.perf_counter()
        event = {"kind": "paint_cells", "cells": [(row, column)], "brush": {"role": role}}
        reply = await self.send_events(event)
        board_time = time.perf_counter()
        cells = reply["payload"]["picture"]["content"]["panels"][0]["worlds"][0]["cells"]
        assert np.array_equal(cells, self.world.cells), "This is not the user's own world."
        page_time = await self.poll_until(reply, start_time + 0.7 * PERIOD_SECONDS)
        self.latencies.append((1000 * (board_time - start_time), 1000 * (page_time - start_time)))


async def measure_users(users: list[User], edit_count: int) -> np.ndarray:
    """The median and the 95th percentile, for the board and for the whole page."""

    async def paint_periodically(user: User) -> None:
        due_time, user.latencies = time.monotonic() + user.random.uniform(0, PERIOD_SECONDS), []
        for index in range(edit_count):
            jitter = user.random.uniform(0, PERIOD_SECONDS / 4)  # so that edits sometimes collide
            await asyncio.sleep(due_time + index * PERIOD_SECONDS + jitter - time.monotonic())
            await asyncio.wait_for(user.paint_cell(), 60)

    await asyncio.gather(*map(paint_periodically, users))
    return np.percentile([pair for user in users for pair in user.latencies], [50, 95], axis=0)


async def run_heaviest_job(user: User) -> None:
    """Four learners at every limit, on the largest map, where each exact solve takes seconds."""
    contenders = [{"method": "dyna_q", "seed": seed} for seed in range(4)]
    limits = {"episodes": 50_000, "max_steps": 10_000, "planning_steps": 100, "compared_runs": 100}
    fragment = build_fragment(
        build_lake(100, 2 / 3, 2027), "compare", gamma=1, contenders=contenders, **limits
    )
    await user.poll_until(await user.send_events({"kind": "open_url", "value": fragment}), np.inf)


async def measure_class(url: str, server: psutil.Process, user_count: int, edit_count: int) -> None:
    heavy, *users = (User(url, seed) for seed in range(user_count + 1))
    for user in users:
        reply = await user.send_events({"kind": "open_url", "value": build_fragment(user.world)})
        await user.poll_until(reply, np.inf)
    results = {"alone": await measure_users(users[:1], edit_count)}
    results[f"{user_count} users"] = await measure_users(users, edit_count)
    print(f"\nThe server's own process holds {server.memory_info().rss / 1e6:.0f} MB.")
    heavy_job = asyncio.create_task(run_heaviest_job(heavy))
    results["and the heaviest job"] = await measure_users(users, edit_count)
    assert not heavy_job.done()
    heavy_job.cancel()
    print_header("ms", "board, median", "board, p95", "whole page, median", "whole page, p95")
    for name, percentiles in results.items():
        print_row(name, *percentiles.T.ravel().tolist())
    print(f"\nWith the heaviest job it holds {server.memory_info().rss / 1e6:.0f} MB.")


def measure_megabytes(server: psutil.Process) -> list[float]:
    """Of the server's own process; and with its workers, where shared pages count once."""
    processes = [server, *server.children()]
    total = sum(process.memory_full_info().pss for process in processes)
    return [server.memory_info().rss / 1e6, total / 1e6]


async def wait_for_results(user: User, event: dict[str, Any]) -> float:
    start_time = time.perf_counter()
    return await user.poll_until(await user.send_events(event), 0) - start_time


async def measure_memory(url: str, server: psutil.Process, tab_count: int) -> None:
    """Each tab moves γ four times on its own 100×100 map, and is then abandoned."""
    print_header("tabs", "server, MB", "with its workers, MB")
    for index in range(1, tab_count + 1):
        user, fragment = User(url, 1000 + index), build_fragment(build_lake(100, 0.2, index))
        await wait_for_results(user, {"kind": "open_url", "value": fragment})
        for gamma in (0.8, 0.85, 0.92, 0.95):
            await wait_for_results(user, {"kind": "set_value", "name": "gamma", "value": gamma})
        if index % 10 == 0:
            print_row(index, *measure_megabytes(server))


async def measure_isolation(url: str, server: psutil.Process) -> None:
    """A 40×40 run beside two of the heaviest jobs, and the time until those end once closed."""

    async def measure_run(seed: int) -> float:
        event = {"kind": "open_url", "value": build_fragment(build_lake(40, 0.2, seed))}
        return 1000 * await wait_for_results(User(url, 100 + seed), event)

    alone = [await measure_run(seed) for seed in range(5)]
    jobs = [asyncio.create_task(run_heaviest_job(User(url, 200 + n))) for n in range(2)]
    await asyncio.sleep(2)
    shared = [await measure_run(seed) for seed in range(5, 10)]
    for job in jobs:
        job.cancel()
    close_time, workers = time.perf_counter(), server.children()
    while sum(worker.cpu_percent(0.05) for worker in workers):
        pass
    print_header("40×40 run alone, ms", "beside two long jobs, ms", "closed tabs' work ends, s")
    print_row(np.median(alone), np.median(shared), time.perf_counter() - close_time)


def run_benchmarks() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=30)
    parser.add_argument("--edits", type=int, default=20, help="for each user, in each of 3 phases")
    options = parser.parse_args()
    with run_server() as (url, process):
        asyncio.run(measure_class(url, psutil.Process(process.pid), options.users, options.edits))
    with run_server() as (url, process):
        asyncio.run(measure_memory(url, psutil.Process(process.pid), options.users))
        asyncio.run(measure_isolation(url, psutil.Process(process.pid)))


if __name__ == "__main__":
    run_benchmarks()
