import os
import subprocess
import sys
import time
import weakref

import numpy as np
import psutil

from gridsweep.hosts.streamlit.worker_process import MAX_NICENESS, lower_priority
from gridsweep.viewmodel.tasks import JobQueue, Report, Task
from tests.viewmodel.test_tasks import request_jobs


def report_process_id(_name):
    yield Report(1.0, os.getpid())


def block_forever(_name=""):
    yield Report(0.5, os.getpid())
    while True:
        np.ones(1000).sum()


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


def test_only_light_jobs_run_inline(executor):
    queue = JobQueue(executor)
    assert run_job(queue, Task(report_process_id, ("light",), is_light=True)).result == os.getpid()
    assert run_job(queue, Task(report_process_id, ("heavy",))).result not in (None, os.getpid())


def test_slow_light_job_moves_to_worker(executor):
    step, process_id = run_job(JobQueue(executor), Task(run_slowly, (), is_light=True)).result
    assert (step, process_id != os.getpid()) == (100, True)


def test_blocking_jobs_do_not_block_others_and_can_be_cancelled(executor):
    queue = JobQueue(executor)
    blocked = request_jobs(queue, *(Task(block_forever, (index,)) for index in range(5)))
    poll_until(queue, lambda: all(job.result for job in blocked))
    assert run_job(JobQueue(executor), Task(report_process_id, ("another user",))).result
    request_jobs(queue)
    for process in {psutil.Process(job.result) for job in blocked}:
        poll_until(queue, lambda process=process: process.cpu_percent(0.1) == 0)


def test_refused_scheduler_call_is_ignored(monkeypatch):
    calls = []

    def refuse_call(*_arguments):
        calls.append("scheduler")
        raise PermissionError

    monkeypatch.setattr(os, "nice", calls.append, raising=False)
    monkeypatch.setattr(os, "sched_setscheduler", refuse_call, raising=False)
    lower_priority(MAX_NICENESS)
    assert calls[0] == MAX_NICENESS


def test_worker_crash_fails_only_current_job(executor):
    queue = JobQueue(executor)
    assert run_job(queue, Task(exit_abruptly, ())).has_failed
    for name in "abc":
        assert not run_job(queue, Task(report_process_id, (name,))).has_failed


def test_partial_results_are_freed(executor):
    (job,) = request_jobs(queue := JobQueue(executor), Task(publish_arrays, ()))
    poll_until(queue, lambda: job.result is not None)
    first_result = weakref.ref(job.result)
    poll_until(queue, lambda: job.fraction > 0.5)
    assert first_result() is None


def test_worker_exits_on_task_that_it_cannot_import():
    command = [sys.executable, "-m", "gridsweep.hosts.streamlit.worker_process", "0"]
    message = b"cgridsweep.engine\nremoved_name\n."  # as a pickle from another version
    result = subprocess.run(command, input=message, capture_output=True, timeout=60)
    assert result.returncode == 1
    assert b"removed_name" in result.stderr
