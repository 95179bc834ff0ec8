"""The server's sessions, one for each browser tab, and the one memory budget of their results."""

import gc
import math
import sys
import threading
import time
from dataclasses import dataclass, field, replace
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from ...pages.session import Session, check_request
from ...viewmodel.payload.types import Reply
from .workers import ProcessExecutor

MAX_SESSIONS = 1000  # an evicted tab restores itself from its URL, and loses only Undo
MAX_RESULT_BYTES = 100_000_000
CLEANUP_INTERVAL_SECONDS = 0.25
# An open tab polls its jobs at least every second, or every minute once it has long been hidden.
COMPUTING_TIMEOUT_SECONDS = 2.25
PAUSED_TIMEOUT_SECONDS = 70
# Measuring a tab costs a quarter of a small map's edit, and such a map's results are small.
MAX_SMALL_CELLS, SMALL_MEASURE_INTERVAL_SECONDS = 150, 30


def measure_bytes(root: object) -> int:
    """The memory that `root` keeps alive, except classes, functions and modules."""
    total, seen_ids, stack = 0, set(), [root]
    while stack:
        if id(item := stack.pop()) in seen_ids or isinstance(
            item, type | FunctionType | ModuleType
        ):
            continue
        seen_ids.add(id(item))
        total += sys.getsizeof(item)
        if isinstance(item, list) and item and isinstance(item[0], int | float):
            total += len(item) * sys.getsizeof(item[0])
        else:
            stack += [item.base] if isinstance(item, np.ndarray) else gc.get_referents(item)
    return total


@dataclass
class _Entry:
    session: Session
    lock: threading.Lock = field(default_factory=threading.Lock)
    last_request_time: float = 0.0
    byte_count: int = 0
    is_measured: bool = False
    next_measure_time: float = 0.0

    def needs_measuring(self) -> bool:
        is_small = math.prod(self.session.state.world.shape) <= MAX_SMALL_CELLS
        return not (self.is_measured or (is_small and time.monotonic() < self.next_measure_time))

    def measure_results(self) -> None:
        state, self.is_measured = self.session.state, True
        self.next_measure_time = time.monotonic() + SMALL_MEASURE_INTERVAL_SECONDS
        self.byte_count = measure_bytes([state.world, state.jobs.list_results()])


class SessionStore:
    def __init__(self, executor: ProcessExecutor) -> None:
        self.executor = executor
        self._entries: dict[str, _Entry] = {}  # from the least recently used
        self._lock = threading.Lock()

    def handle_request(self, message: Any) -> Reply:
        """Raises ValueError if `message` is not a request."""
        request = check_request(message)
        client_id = request["clientId"]
        with self._lock:
            entry = self._entries.pop(client_id, None) or _Entry(Session(self.executor))
            entry.last_request_time = time.monotonic()
            self._entries[client_id] = entry
        with entry.lock:
            reply = entry.session.handle_request(request)
            entry.last_request_time = time.monotonic()
            entry.is_measured &= not reply["payload"]
            return reply

    def release_resources(self) -> None:
        """Call this every `CLEANUP_INTERVAL_SECONDS`."""
        with self._lock:
            entries = list(self._entries.values())
            for client_id in list(self._entries)[:-MAX_SESSIONS]:
                del self._entries[client_id]
        for index, entry in enumerate(entries):
            if index < len(entries) - MAX_SESSIONS:
                self._drop_results(entry)
            self._cancel_abandoned_jobs(entry)
            if entry.needs_measuring():
                entry.measure_results()
        self._enforce_budget(entries)

    def _cancel_abandoned_jobs(self, entry: _Entry) -> None:
        """They restart if the tab polls again."""
        if not entry.lock.acquire(blocking=False):
            return
        idle_seconds = time.monotonic() - entry.last_request_time
        for job in entry.session.state.jobs.unfinished_jobs:
            is_computing = self.executor.is_computing(job)
            if idle_seconds > (
                COMPUTING_TIMEOUT_SECONDS if is_computing else PAUSED_TIMEOUT_SECONDS
            ):
                self.executor.cancel_job(job)
        entry.lock.release()

    def _enforce_budget(self, entries: list[_Entry]) -> None:
        """Earlier results go first, and then those on screen, which a tab computes again."""
        excess = sum(entry.byte_count for entry in entries) - MAX_RESULT_BYTES
        for keeps_screen in (True, False):
            for entry in entries:
                if excess > 0 and entry.byte_count:
                    excess -= entry.byte_count
                    is_recent = (
                        time.monotonic() - entry.last_request_time < COMPUTING_TIMEOUT_SECONDS
                    )
                    is_waiting = is_recent and bool(entry.session.state.jobs.unfinished_jobs)
                    self._drop_results(entry, keeps_screen or is_waiting or entry is entries[-1])
                    excess += entry.byte_count

    def _drop_results(self, entry: _Entry, keeps_screen: bool = False) -> None:
        state = entry.session.state
        with entry.lock:
            if not keeps_screen:
                state.jobs.drop_all_jobs()
                state.world, entry.byte_count = replace(state.world), 0  # without its cached MDP
            elif state.jobs.drop_idle_jobs():
                entry.measure_results()


store = SessionStore(ProcessExecutor())
