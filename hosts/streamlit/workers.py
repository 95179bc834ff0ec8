"""The server's worker processes."""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, cast

from ...viewmodel.tasks import Task
from ..executor import Worker, WorkerExecutor
from . import worker_process
from .worker_process import MAX_NICENESS, write_messages

_LIGHT_NICENESS, _HEAVY_NICENESS = 3, 12


class ProcessWorker(Worker):
    """Its process starts with the first job, and again after a crash."""

    def __init__(self, niceness: int) -> None:
        super().__init__()
        self.niceness = niceness
        self.process: subprocess.Popen[bytes] | None = None
        self._messages: SimpleQueue[bytes] = SimpleQueue()

    def start_process(self) -> None:
        # In its own process group, so that Ctrl+C reaches only the server.
        self.process = process = subprocess.Popen(
            [sys.executable, "-P", "-m", worker_process.__name__, str(self.niceness)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._messages = SimpleQueue()
        arguments = self._messages, process.stdin
        threading.Thread(target=write_messages, args=arguments, daemon=True).start()
        threading.Thread(target=self._read_reports, args=(process,), daemon=True).start()

    def request_slice(self, job_id: int, task: Task[Any] | None) -> None:
        if not self.process:
            self.start_process()
        self._messages.put(pickle.dumps(("advance", job_id, task)))

    def drop_job(self, job_id: int) -> None:
        self._messages.put(pickle.dumps(("drop", job_id, None)))

    def _read_reports(self, process: subprocess.Popen[bytes]) -> None:
        with suppress(EOFError, pickle.UnpicklingError), cast(IO[bytes], process.stdout) as stream:
            while True:
                self.deliver_report(*pickle.load(stream))
        self._messages.put(b"")
        process.wait()
        self.process = None
        self.fail_jobs()


class ProcessExecutor(WorkerExecutor):
    """Light, heavy and background jobs have their own processes, in that order of priority."""

    slice_seconds = 0.01
    background_delay_seconds = 0.3  # also the interval of its polls
    max_inline_seconds = 0.04
    can_block = True

    def __init__(self) -> None:
        count = min(max((os.process_cpu_count() or 2) // 2, 2), 4)
        levels = [*[_LIGHT_NICENESS, _HEAVY_NICENESS] * count, MAX_NICENESS]
        self._processes = [ProcessWorker(niceness) for niceness in levels]
        super().__init__([*self._processes])

    def list_workers(self, task: Task[Any]) -> list[Worker]:
        niceness = _LIGHT_NICENESS if task.is_light else _HEAVY_NICENESS
        niceness = MAX_NICENESS if task.is_background else niceness
        return [worker for worker in self._processes if worker.niceness == niceness]

    def start_workers(self) -> None:
        """The first of each kind. The others start when the first is busy."""
        for worker in {one.niceness: one for one in reversed(self._processes)}.values():
            worker.start_process()

    def stop_workers(self) -> None:
        for process in filter(None, [worker.process for worker in self._processes]):
            process.kill()
