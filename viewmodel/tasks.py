"""Long computations as generators, which a host advances in short slices and may cancel."""

import logging
import math
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from .messages import N_

FAILURE_MESSAGE = N_(
    "This result could not be computed. Your world is unchanged. Any edit tries again."
)
_MAX_IDLE_RESULTS = 4
_FIRST_RESULT_TIMEOUT_SECONDS = 0.12
_task_ids = count(time.time_ns())  # unlike those of a server that ran before


class Report[Result](NamedTuple):
    """What a task yields: how far it is, and any newer result. At `fraction` 1 it is done."""

    fraction: float
    result: Result | None = None


@dataclass(frozen=True)
class Task[Result]:
    """A call of a module-level generator function. Equal tasks give equal results."""

    function: Callable[..., Iterator[Report[Result]]]
    arguments: tuple[Hashable, ...]
    label: str = field(default="", compare=False)  # beside its progress bar
    is_light: bool = field(default=False, compare=False)  # every step takes a few milliseconds
    is_background: bool = field(default=False, compare=False)  # nobody is waiting for it

    def generate_reports(self) -> Iterator[Report[Result]]:
        return self.function(*self.arguments)


@dataclass(eq=False)
class Job[Result]:
    """A task in progress."""

    task: Task[Result]
    id: int = field(default_factory=lambda: next(_task_ids))
    start_time: float = field(default_factory=time.monotonic)
    fraction: float = 0.0
    result: Result | None = None
    revision: int = 0
    has_failed: bool = False
    generator: Iterator[Report[Result]] | None = None
    inline_seconds: float = 0.0

    @property
    def is_done(self) -> bool:
        return self.fraction == 1 or self.has_failed

    @property
    def version(self) -> str:
        return f"{self.id}.{self.revision}"

    def record_report(self, report: Report[Result] | None) -> None:
        """None is a failure. A job that was restarted keeps its result until it has caught up."""
        if report is None:
            self.has_failed = True
            self.revision += 1
        elif report.fraction >= self.fraction:
            self.fraction = report.fraction
            if report.result is not None:
                self.result = report.result
                self.revision += 1
        if self.is_done:
            self.generator = None


def run_slice[Result](generator: Iterator[Report[Result]], seconds: float) -> Report[Result] | None:
    """Advance until there is a result, or for about `seconds`. None if the task raises."""
    deadline = time.monotonic() + seconds
    try:
        while (report := next(generator)).result is None and time.monotonic() < deadline:
            pass
    except Exception:
        logging.getLogger(__name__).exception("A task failed.")
        return None
    return report


class InlineExecutor:
    """Runs jobs in the caller's thread. The hosts' subclass adds workers."""

    slice_seconds = 0.02
    background_delay_seconds = 0.15

    def start_job(self, job: Job[Any], deadline: float) -> None:
        """May wait for a first result until `deadline`, so that the payload has it."""
        if not job.task.is_background:
            self._advance_inline(job)

    def advance_jobs(self, jobs: list[Job[Any]]) -> None:
        deadline = time.monotonic() + self.slice_seconds
        while jobs and time.monotonic() < deadline:
            job = min(jobs, key=lambda job: (job.task.is_background, job.fraction))
            self._advance_inline(job)
            jobs = [
                other
                for other in jobs
                if not other.is_done and other.task.is_background == job.task.is_background
            ]

    def cancel_job(self, job: Job[Any]) -> None:
        job.generator = None

    def get_poll_delay(self, job: Job[Any]) -> float:
        return self.background_delay_seconds if self._is_delayed(job) else 0.0

    def _is_delayed(self, job: Job[Any]) -> bool:
        """Background work waits a moment, in case another edit follows."""
        age = time.monotonic() - job.start_time
        return job.task.is_background and age < self.background_delay_seconds

    def _advance_inline(self, job: Job[Any]) -> None:
        start_time = time.monotonic()
        job.generator = job.generator or job.task.generate_reports()
        job.record_report(run_slice(job.generator, self.slice_seconds))
        job.inline_seconds += time.monotonic() - start_time


@dataclass
class JobQueue:
    """The jobs that a session's latest payload asked for, and a few earlier results."""

    executor: InlineExecutor = field(default_factory=InlineExecutor)
    _jobs: dict[Task[Any], Job[Any]] = field(default_factory=dict)
    _requested: list[Job[Any]] = field(default_factory=list)
    _deadline: float = 0.0  # shared by the payload's jobs

    def request_job[Result](self, task: Task[Result]) -> Job[Result]:
        job = self._jobs.pop(task, None)
        if job and not job.is_done and job.task.is_background != task.is_background:
            self.executor.cancel_job(job)  # it restarts at its new priority
            job = None
        if job is None:
            job = Job(task)
            self.executor.start_job(job, self._deadline)
        self._jobs[task] = job  # last, as the most recently used
        self._requested.append(job)
        return job

    @contextmanager
    def collect_requests(self) -> Iterator[None]:
        """Afterwards, cancel the jobs that were not asked for again, to bound the memory."""
        self._requested, self._deadline = [], time.monotonic() + _FIRST_RESULT_TIMEOUT_SECONDS
        yield
        idle = [job for job in self._jobs.values() if job not in self._requested]
        reusable = [job for job in idle if job.fraction == 1][-_MAX_IDLE_RESULTS:]
        self._drop_jobs([job for job in idle if job not in reusable])

    def stop_waiting(self) -> None:
        """Later requests of this payload do not wait for a worker's first result."""
        self._deadline = 0.0

    def drop_idle_jobs(self) -> bool:
        """The earlier results. Returns whether there were any."""
        self._drop_jobs(idle := [job for job in self._jobs.values() if job not in self._requested])
        return bool(idle)

    def list_results(self) -> list[Any]:
        """With their tasks' arguments, which also take memory."""
        return [(job.task.arguments, job.result) for job in list(self._jobs.values())]

    def drop_failed_jobs(self) -> None:
        self._drop_jobs([job for job in self._jobs.values() if job.has_failed])

    def drop_all_jobs(self) -> None:
        self._drop_jobs(list(self._jobs.values()))
        self._requested = []

    def advance_jobs(self) -> bool:
        """Returns whether the payload is out of date."""
        jobs = self.unfinished_jobs
        revisions = [job.revision for job in jobs]
        self.executor.advance_jobs(jobs)
        return not jobs or revisions != [job.revision for job in jobs]

    @property
    def unfinished_jobs(self) -> list[Job[Any]]:
        return [job for job in dict.fromkeys(self._requested) if not job.is_done]

    @property
    def has_failures(self) -> bool:
        return any(job.has_failed for job in self._requested)

    def _drop_jobs(self, jobs: list[Job[Any]]) -> None:
        for job in jobs:
            self.executor.cancel_job(self._jobs.pop(job.task))


class Throttle:
    """Says when a task should publish a partial result: soon at first, and then less often."""

    def __init__(self, first_seconds: float = 0.25) -> None:
        self._start_time = time.monotonic()
        self._due_time = self._start_time + first_seconds

    def is_due(self) -> bool:
        return time.monotonic() >= self._due_time

    def restart_interval(self) -> None:
        now = time.monotonic()
        age = now - self._start_time
        self._due_time = now + max(min(age, math.sqrt(age), 5.0), 0.25)


def compute_fraction(done: float, total: float) -> float:
    """The fraction of an unfinished task, which is below 1."""
    return min(done / max(total, 1e-300), math.nextafter(1, 0))
