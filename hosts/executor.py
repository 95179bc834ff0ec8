"""Runs long jobs in workers, so that no edit waits for them. Each host brings its own workers."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Any

from ..viewmodel.tasks import InlineExecutor, Job, Report, Task, run_slice

_SLICE_SECONDS = 0.1
_QUEUED_SLICES = 2  # for each job, so that its worker does not idle between two polls


def generate_slices(task: Task[Any]) -> Iterator[Report[Any] | None]:
    """A worker's side of a job: one report for each slice, until the job is done or has failed."""
    generator = task.generate_reports()
    while (report := run_slice(generator, _SLICE_SECONDS)) and report.fraction < 1:
        yield report
    yield report


@dataclass
class Assignment:
    """A job stays with the worker that holds its generator."""

    worker: Worker
    reports: SimpleQueue[Report[Any] | None] = field(default_factory=SimpleQueue)
    slice_count: int = 0  # requested, and not yet recorded


class Worker(ABC):
    def __init__(self) -> None:
        self.assignments: dict[int, Assignment] = {}  # by job id

    @abstractmethod
    def request_slice(self, job_id: int, task: Task[Any] | None) -> None:
        """`task` comes with the first slice. A slice past the job's end has no report."""

    @abstractmethod
    def drop_job(self, job_id: int) -> None: ...

    def count_jobs(self) -> int:
        return len(self.assignments)

    def deliver_report(self, job_id: int, report: Report[Any] | None) -> None:
        if assignment := self.assignments.get(job_id):
            assignment.reports.put(report)

    def fail_jobs(self) -> None:
        for job_id in list(self.assignments):
            self.deliver_report(job_id, None)


class WorkerExecutor(InlineExecutor, ABC):
    """Light jobs start inline, and move to a worker after `max_inline_seconds`."""

    max_inline_seconds: float
    can_block: bool  # whether a report can arrive while the caller's thread waits

    def __init__(self, workers: list[Worker]) -> None:
        self.workers = workers
        self._lock = threading.RLock()

    @abstractmethod
    def list_workers(self, task: Task[Any]) -> list[Worker]:
        """Those that may take `task` now. With none, it runs inline."""

    def start_job(self, job: Job[Any], deadline: float) -> None:
        if self._runs_inline(job):
            super().start_job(job, deadline)
        elif not job.task.is_background:
            assignment = self._exchange_slices(job)
            if self.can_block and not job.revision:
                with suppress(Empty):
                    timeout = max(deadline - time.monotonic(), 0)
                    job.record_report(assignment.reports.get(timeout=timeout))
                    assignment.slice_count -= 1
                self._exchange_slices(job)

    def advance_jobs(self, jobs: list[Job[Any]]) -> None:
        inline_jobs = [job for job in jobs if self._runs_inline(job)]
        for job in jobs:
            must_wait = self._is_delayed(job) or (job.task.is_background and inline_jobs)
            if job not in inline_jobs and not must_wait:
                self._exchange_slices(job)
        super().advance_jobs(inline_jobs)

    def cancel_job(self, job: Job[Any]) -> None:
        """A later `advance_jobs` restarts it."""
        super().cancel_job(job)
        with self._lock:
            if assignment := self._find_assignment(job):
                del assignment.worker.assignments[job.id]
                assignment.worker.drop_job(job.id)

    def is_computing(self, job: Job[Any]) -> bool:
        """Whether a worker has an unfinished slice of `job`."""
        assignment = self._find_assignment(job)
        return assignment is not None and assignment.slice_count > assignment.reports.qsize()

    def get_poll_delay(self, job: Job[Any]) -> float:
        if self._runs_inline(job):
            return super().get_poll_delay(job)
        if job.task.is_background:
            return self.background_delay_seconds
        return min(max((time.monotonic() - job.start_time) / 5, 0.005), 0.1)

    def _find_assignment(self, job: Job[Any]) -> Assignment | None:
        return next(filter(None, (one.assignments.get(job.id) for one in self.workers)), None)

    def _runs_inline(self, job: Job[Any]) -> bool:
        is_eligible = job.task.is_light and not job.task.is_background
        has_time = job.inline_seconds < self.max_inline_seconds
        return (is_eligible and has_time) or not self.list_workers(job.task)

    def _exchange_slices(self, job: Job[Any]) -> Assignment:
        """Record the job's finished slices, and request more."""
        with self._lock:
            task = None
            if not (assignment := self._find_assignment(job)):
                worker = min(self.list_workers(job.task), key=lambda one: one.count_jobs())
                assignment = worker.assignments[job.id] = Assignment(worker)
                task, job.generator = job.task, None
            while not (job.is_done or assignment.reports.empty()):
                job.record_report(assignment.reports.get())
                assignment.slice_count -= 1
            while assignment.slice_count < _QUEUED_SLICES and not job.is_done:
                assignment.slice_count += 1
                assignment.worker.request_slice(job.id, task)
                task = None
            if job.is_done:
                self.cancel_job(job)
            return assignment
