import os
import time
import weakref

import numpy as np
import psutil
import pytest

from gridsweep.hosts.streamlit.workers import WorkerExecutor
from gridsweep.viewmodel.tasks import JobQueue, Report, Task
from tests.viewmodel.test_tasks import request_jobs


def report_process_id(_name):
    yield Report(1.0, os.getpid())


def block_forever():
    yield Report(0.5, os.getpid())
    time.sleep(600)


def exit_abruptly():
    yield Report(0.5)
    os._exit(1)


def run_slowly():
    for step in range(1, 101):
        time.sleep(0.002)
        yield Report(step / 100, (step, os.getpid()) if step in (1, 100) else None)


def publish_arrays():
    for step in range(1, 41):
        yield Report(step / 40, np.full(10, step))


@pytest.fixture
def executor():
    yield (executor := WorkerExecutor())
    executor.stop_workers()


def poll_until(queue, is_satisfied):
    for _ in range(3000):
        if is_satisfied():
            return
        queue.advance_jobs()
        time.sleep(0.01)
    raise TimeoutError


def run_job(queue, task):
    (job,) = request_jobs(queue, task)
    poll_until(queue, lambda: job.is_done)
    return job


def test_a_light_job_runs_inline_and_a_heavy_one_in_a_worker(executor):
    queue = JobQueue(executor)
    assert run_job(queue, Task(report_process_id, ("light",), is_light=True)).result == os.getpid()
    assert run_job(queue, Task(report_process_id, ("heavy",))).result not in (None, os.getpid())


def test_a_light_job_that_turns_out_slow_moves_to_a_worker(executor):
    step, process_id = run_job(JobQueue(executor), Task(run_slowly, (), is_light=True)).result
    assert (step, process_id != os.getpid()) == (100, True)


def test_the_next_edit_ends_a_job_that_cannot_be_interrupted(executor):
    (blocked,) = request_jobs(queue := JobQueue(executor), Task(block_forever, ()))
    poll_until(queue, lambda: blocked.result)
    process = psutil.Process(blocked.result)
    assert run_job(JobQueue(executor), Task(report_process_id, ("another user",))).result
    assert process.is_running()
    assert run_job(queue, Task(report_process_id, ("next edit",))).result
    poll_until(queue, lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)


def test_a_worker_that_dies_costs_one_result(executor):
    queue = JobQueue(executor)
    assert run_job(queue, Task(exit_abruptly, ())).has_failed
    for name in "abc":
        assert not run_job(queue, Task(report_process_id, (name,))).has_failed


def test_a_long_jobs_earlier_results_are_freed_while_it_runs(executor):
    (job,) = request_jobs(queue := JobQueue(executor), Task(publish_arrays, ()))
    poll_until(queue, lambda: job.result is not None)
    first_result = weakref.ref(job.result)
    poll_until(queue, lambda: job.fraction > 0.5)
    assert first_result() is None
