"""A worker process: `python -m` this module with a niceness. It speaks pickle on stdin and stdout.

Each job has a thread, so one long call of `solve` does not block the other jobs.
"""

import ctypes
import os
import pickle
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from ...viewmodel.tasks import Task
from ..executor import generate_slices

MAX_NICENESS = 19
_SWITCH_SECONDS = 0.0002  # a job waits that long for the GIL after each large numpy call
_messages: SimpleQueue[bytes] = SimpleQueue()


class JobThread(threading.Thread):
    def __init__(self, job_id: int, task: Task[Any]) -> None:
        super().__init__(daemon=True)
        self.job_id, self.task = job_id, task
        self.requests: SimpleQueue[None] = SimpleQueue()  # one item for each slice

    def run(self) -> None:
        slices = generate_slices(self.task)
        self.requests.get()
        for report in slices:
            _messages.put(pickle.dumps((self.job_id, report)))
            self.requests.get()

    def cancel_job(self) -> None:
        """Raise SystemExit in the thread, even inside a slice. Tasks share no mutable state."""
        if self.is_alive():
            arguments = ctypes.c_ulong(self.ident or 0), ctypes.py_object(SystemExit)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(*arguments)
        self.requests.put(None)


def write_messages(messages: SimpleQueue[bytes], stream: IO[bytes]) -> None:
    """A thread's target, since a full pipe blocks. An empty message closes `stream`."""
    with suppress(OSError), stream:
        while stream.write(messages.get()):
            stream.flush()


def lower_priority(niceness: int) -> None:
    with suppress(AttributeError, OSError):  # a system may lack either call, or refuse it
        os.nice(niceness)
        if niceness == MAX_NICENESS:  # Linux then preempts the process at once
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def serve_requests() -> None:
    """Until stdin ends, which it also does if the server is killed."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    threading.excepthook = _handle_thread_error
    # A daemon, so that an error here ends the process, and the server does not wait for it.
    arguments = _messages, sys.stdout.buffer
    threading.Thread(target=write_messages, args=arguments, daemon=True).start()
    threads: dict[int, JobThread] = {}
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            command, job_id, task = pickle.load(sys.stdin.buffer)
            if task:
                threads[job_id] = JobThread(job_id, task)
                threads[job_id].start()
            if job_id in threads and command == "drop":
                threads.pop(job_id).cancel_job()
            elif job_id in threads:
                threads[job_id].requests.put(None)
    os._exit(0)


def _handle_thread_error(error: threading.ExceptHookArgs) -> None:
    """If a report cannot be pickled, exit, so that the server does not wait for it."""
    if error.exc_type is not SystemExit:
        threading.__excepthook__(error)
        os._exit(1)


if __name__ == "__main__":
    lower_priority(int(sys.argv[1]))
    serve_requests()
