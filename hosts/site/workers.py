"""The site's Python: the session in one Web Worker, and its long jobs in others.

frontend/transport/site_worker.ts calls `create_session_handler` or `run_command`.
"""

import json
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from ...pages.session import Session, check_request
from ...viewmodel.payload.codec import encode_message
from ...viewmodel.tasks import Job, Report, Task
from ..executor import Worker, WorkerExecutor, generate_slices

_WORKER_COUNT = 2  # so that one is ready while the other is replaced
_CANCEL_TIMEOUT_SECONDS = 0.5
_slices: dict[int, Iterator[Report[Any] | None]] = {}  # in a job worker, by job id


class Uint8Array(Protocol):
    def to_bytes(self) -> bytes: ...


def run_command(message: Uint8Array) -> bytes:
    """A job worker's answer to one message."""
    command, job_id, task = pickle.loads(message.to_bytes())
    if task:
        _slices[job_id] = generate_slices(task)
    if command == "drop":
        _slices.pop(job_id, None)
    return pickle.dumps((job_id, next(_slices.get(job_id, iter(())), Report(0.0))))


class Port(Protocol):
    def send_message(self, message: bytes) -> None: ...
    def terminate(self) -> None: ...


class WebWorker(Worker):
    """It gets one message at a time, so that a cancelled job's other slices are never sent."""

    def __init__(self, open_port: Callable[[WebWorker], Port]) -> None:
        super().__init__()
        self._open_port = open_port
        self._commands: deque[tuple[str, int, Task[Any] | None]] = deque()
        self._running_id: int | None = None
        self._cancel_time = float("inf")  # of the running job
        self.is_ready, self._port = False, open_port(self)

    def request_slice(self, job_id: int, task: Task[Any] | None) -> None:
        self._commands.append(("advance", job_id, task))
        self._send_command()

    def drop_job(self, job_id: int) -> None:
        self._commands = deque(command for command in self._commands if command[1] != job_id)
        self._commands.appendleft(("drop", job_id, None))
        if job_id == self._running_id:
            self._cancel_time = time.monotonic()
        self._send_command()

    def count_jobs(self) -> int:
        return super().count_jobs() + (self._running_id is not None)

    def handle_message(self, message: Uint8Array | None) -> None:
        """The first is None, and says that Python has loaded."""
        if message is not None:
            self.deliver_report(*pickle.loads(message.to_bytes()))
        self.is_ready, self._running_id, self._cancel_time = True, None, float("inf")
        self._send_command()

    def handle_error(self) -> None:
        """A worker that could not load is not replaced."""
        self.fail_jobs()
        self._port.terminate()
        if self.is_ready:
            self._replace_port()

    def replace_if_stuck(self) -> None:
        """One call of `solve` cannot be interrupted. The worker's other jobs restart."""
        if time.monotonic() > self._cancel_time + _CANCEL_TIMEOUT_SECONDS:
            self.assignments.clear()
            self._port.terminate()
            self._replace_port()

    def _replace_port(self) -> None:
        self._commands.clear()
        self.is_ready, self._running_id, self._cancel_time = False, None, float("inf")
        self._port = self._open_port(self)

    def _send_command(self) -> None:
        if self.is_ready and self._running_id is None and self._commands:
            self._running_id = self._commands[0][1]
            self._port.send_message(pickle.dumps(self._commands.popleft()))


class SiteExecutor(WorkerExecutor):
    max_inline_seconds = 0.15
    can_block = False

    def __init__(self, open_port: Callable[[WebWorker], Port]) -> None:
        self._web_workers = [WebWorker(open_port) for _ in range(_WORKER_COUNT)]
        super().__init__([*self._web_workers])

    def list_workers(self, task: Task[Any]) -> list[Worker]:
        return [worker for worker in self._web_workers if worker.is_ready]

    def advance_jobs(self, jobs: list[Job[Any]]) -> None:
        for worker in self._web_workers:
            if all(one.is_ready for one in self._web_workers):  # with none, jobs would run inline
                worker.replace_if_stuck()
        super().advance_jobs(jobs)


def create_session_handler(open_port: Callable[[WebWorker], Port]) -> Callable[[str], bytes]:
    session = Session(SiteExecutor(open_port))
    return lambda text: encode_message(session.handle_request(check_request(json.loads(text))))
