"""Runs long jobs in worker processes, so that nobody's edit waits for them."""

import multiprocessing
import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ProcessPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from ...viewmodel.tasks import InlineExecutor, Job, Report, Task, run_slice

_SLICE_SECONDS = 0.1
_QUEUED_SLICES = 2  # for each job, so that its worker does not idle between two polls
_MAX_INLINE_SECONDS = 0.04
_BACKGROUND_NICENESS = 19
_CANCEL_TIMEOUT_SECONDS = 0.5
_BACKGROUND_CANCEL_TIMEOUT_SECONDS = 3.0

type SliceFuture = Future[Report[Any] | None]

_generators: dict[int, Iterator[Report[Any]]] = {}  # in a worker process, by job id


def _initialize_worker(niceness: int) -> None:
    def exit_with_server() -> None:
        if server := multiprocessing.parent_process():
            server.join()
            os._exit(0)

    threading.Thread(target=exit_with_server, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(niceness)
    if niceness == _BACKGROUND_NICENESS and hasattr(os, "SCHED_IDLE"):  # Linux preempts it at once
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def _run_slice(job_id: int, task: Task[Any] | None) -> Report[Any] | None:
    """`task` comes with the first slice. A slice that was queued past the end does nothing."""
    if task:
        _generators[job_id] = task.generate_reports()
    if job_id not in _generators:
        return Report(0.0)
    report = run_slice(_generators[job_id], _SLICE_SECONDS)
    if report is None or report.fraction == 1:
        _drop_generator(job_id)
    return report


def _drop_generator(job_id: int) -> None:
    _generators.pop(job_id, None)


@dataclass(eq=False)
class _Worker:
    """One process. A job stays with the worker that holds its generator."""

    niceness: int
    futures: deque[SliceFuture] = field(default_factory=deque)
    was_terminated: bool = False  # on purpose, so its other jobs start again without a message

    def __post_init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pool = ProcessPoolExecutor(1, context, _initialize_worker, (self.niceness,))

    def submit_slice(self, job_id: int, task: Task[Any] | None) -> SliceFuture:
        self._drop_finished()  # each may hold a result of several megabytes
        self.futures.append(self.pool.submit(_run_slice, job_id, task))
        return self.futures[-1]

    def count_unfinished(self) -> int:
        self._drop_finished()
        return len(self.futures)

    def _drop_finished(self) -> None:
        self.futures = deque(future for future in self.futures if not future.done())


@dataclass
class _Assignment:
    worker: _Worker
    futures: deque[SliceFuture] = field(default_factory=deque)


class WorkerExecutor(InlineExecutor):
    """Light jobs start inline. Heavy and background ones have their own workers."""

    slice_seconds = 0.01
    background_delay_seconds = 0.3  # also the interval of its polls

    def __init__(self) -> None:
        count = min(max((os.process_cpu_count() or 2) // 2, 2), 4)
        self._workers = {
            (is_light, is_background): [
                _Worker(_BACKGROUND_NICENESS if is_background else 3 if is_light else 12)
                for _ in range(1 if is_background else count)
            ]
            for is_light, is_background in product((True, False), repeat=2)
        }
        self._assignments: dict[int, _Assignment] = {}
        self._lock = threading.RLock()

    def start_workers(self) -> None:
        """The first of each kind. The others start when the first is busy."""
        for workers in self._workers.values():
            workers[0].pool.submit(_drop_generator, 0)

    def stop_workers(self) -> None:
        for workers in self._workers.values():
            for worker in workers:
                worker.pool.terminate_workers()

    def start_job(self, job: Job[Any], deadline: float) -> None:
        if job.task.is_light:
            super().start_job(job, deadline)
        elif not job.task.is_background:
            self._exchange_slices(job)
            if assignment := self._assignments.get(job.id):
                wait([assignment.futures[0]], max(deadline - time.monotonic(), 0))
                self._exchange_slices(job)

    def advance_jobs(self, jobs: list[Job[Any]]) -> None:
        inline_jobs = [job for job in jobs if self._runs_inline(job)]
        for job in jobs:
            must_wait = self._is_delayed(job) or (job.task.is_background and inline_jobs)
            if job not in inline_jobs and not must_wait:
                self._exchange_slices(job)
        super().advance_jobs(inline_jobs)

    def cancel_job(self, job: Job[Any]) -> None:
        super().cancel_job(job)
        if not (assignment := self._assignments.pop(job.id, None)):
            return
        with suppress(RuntimeError):  # the worker is gone, and its generators with it
            assignment.worker.pool.submit(_drop_generator, job.id)
        if running := [future for future in assignment.futures if not future.cancel()]:
            arguments = assignment.worker, running
            timeout = (
                _BACKGROUND_CANCEL_TIMEOUT_SECONDS
                if job.task.is_background
                else _CANCEL_TIMEOUT_SECONDS
            )
            timer = threading.Timer(timeout, self._terminate_if_stuck, arguments)
            timer.daemon = True
            timer.start()

    def get_poll_delay(self, job: Job[Any]) -> float:
        if self._runs_inline(job):
            return 0.0
        if job.task.is_background:
            return self.background_delay_seconds
        return min(max((time.monotonic() - job.start_time) / 5, 0.005), 0.1)

    def _runs_inline(self, job: Job[Any]) -> bool:
        is_eligible = job.task.is_light and not job.task.is_background
        return is_eligible and job.inline_seconds < _MAX_INLINE_SECONDS

    def _exchange_slices(self, job: Job[Any]) -> None:
        """Record the job's finished slices, and queue more."""
        with self._lock:
            if job.id not in self._assignments:
                workers = self._workers[job.task.is_light, job.task.is_background]
                worker = min(workers, key=_Worker.count_unfinished)
                self._assignments[job.id], job.generator = _Assignment(worker), None
                task: Task[Any] | None = job.task
            else:
                task = None
            worker, futures = self._assignments[job.id].worker, self._assignments[job.id].futures
            try:
                while futures and futures[0].done() and not job.is_done:
                    job.record_report(futures.popleft().result())
                while len(futures) < _QUEUED_SLICES and not job.is_done:
                    futures.append(worker.submit_slice(job.id, task))
                    task = None
            except BrokenExecutor, CancelledError, RuntimeError:
                # A job that had not yet reached the worker just moves to its replacement.
                if not worker.was_terminated and task is None:
                    job.record_report(None)
                self._replace_worker(worker)
                del self._assignments[job.id]
            if job.is_done:
                self._assignments.pop(job.id, None)

    def _terminate_if_stuck(self, worker: _Worker, cancelled: list[SliceFuture]) -> None:
        """One call of `solve` cannot be interrupted, so its process is replaced."""
        with self._lock:
            if worker.count_unfinished() and worker.futures[0] in cancelled:
                worker.was_terminated = True
                worker.pool.terminate_workers()
                self._replace_worker(worker)

    def _replace_worker(self, worker: _Worker) -> None:
        for workers in self._workers.values():
            if worker in workers:
                workers.remove(worker)
                workers.append(_Worker(worker.niceness))
