from gridsweep.viewmodel.tasks import JobQueue, Report, Task


def count_up(limit):
    for number in range(1, limit + 1):
        yield Report(number / limit, number)


def raise_error():
    yield Report(0.5, "partial")
    raise RuntimeError


def request_jobs(queue, *tasks):
    with queue.collect_requests():
        return [queue.request_job(task) for task in tasks]


def finish_jobs(queue):
    while queue.unfinished_jobs:
        queue.advance_jobs()


def test_job_starts_immediately_and_resumes():
    (job,) = request_jobs(queue := JobQueue(), Task(count_up, (3,)))
    assert (job.result, job.is_done) == (1, False)
    finish_jobs(queue)
    assert (job.result, job.revision) == (3, 3)
    assert request_jobs(queue, Task(count_up, (3,))) == [job]


def test_unrequested_job_is_cancelled():
    (job,) = request_jobs(queue := JobQueue(), Task(count_up, (3,)))
    request_jobs(queue, Task(count_up, (4,)))
    finish_jobs(queue)
    assert (job.result, job.generator) == (1, None)


def test_idle_results_are_bounded():
    queue, jobs = JobQueue(), []
    for limit in range(1, 10):
        jobs += request_jobs(queue, Task(count_up, (limit,)))
        finish_jobs(queue)
    assert request_jobs(queue, jobs[-3].task) == [jobs[-3]]
    assert request_jobs(queue, jobs[0].task) != [jobs[0]]


def test_background_job_waits_for_foreground():
    background, _ = request_jobs(
        queue := JobQueue(), Task(count_up, (2,), is_background=True), Task(count_up, (3,))
    )
    queue.advance_jobs()
    assert background.result is None
    finish_jobs(queue)
    assert background.result == 2


def test_failed_job_is_isolated_and_retried():
    failing, other = request_jobs(queue := JobQueue(), Task(raise_error, ()), Task(count_up, (2,)))
    finish_jobs(queue)
    assert (failing.has_failed, queue.has_failures, other.result) == (True, True, 2)
    queue.drop_failed_jobs()
    assert not request_jobs(queue, failing.task)[0].has_failed


def test_unfinished_job_takes_latest_priority():
    queue, foreground = JobQueue(), Task(count_up, (3,))
    background = Task(count_up, (3,), is_background=True)
    request_jobs(queue, background)
    assert not request_jobs(queue, foreground)[0].task.is_background
    assert request_jobs(queue, background)[0].task.is_background
    (job,) = request_jobs(queue := JobQueue(), background)
    finish_jobs(queue)
    assert request_jobs(queue, foreground) == [job]
