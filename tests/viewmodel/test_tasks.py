from gridsweep.viewmodel.tasks import JobQueue, Report, Task


def count_up(limit):
    for number in range(1, limit + 1):
        yield Report(number / limit, number)


def raise_error():
    yield Report(0.5, "partial")
    raise RuntimeError


def request_jobs(queue, *tasks):
    queue.begin_payload()
    jobs = [queue.request_job(task) for task in tasks]
    queue.end_payload()
    return jobs


def finish_jobs(queue):
    while queue.unfinished_jobs:
        queue.advance_jobs()


def test_a_job_gives_its_first_result_at_once_and_continues_where_it_stopped():
    (job,) = request_jobs(queue := JobQueue(), Task(count_up, (3,)))
    assert (job.result, job.is_done) == (1, False)
    finish_jobs(queue)
    assert (job.result, job.revision) == (3, 3)
    assert request_jobs(queue, Task(count_up, (3,))) == [job]


def test_a_job_that_is_no_longer_requested_is_cancelled():
    (job,) = request_jobs(queue := JobQueue(), Task(count_up, (3,)))
    request_jobs(queue, Task(count_up, (4,)))
    finish_jobs(queue)
    assert (job.result, job.generator) == (1, None)


def test_only_a_few_finished_results_are_kept():
    queue, jobs = JobQueue(), []
    for limit in range(1, 10):
        jobs += request_jobs(queue, Task(count_up, (limit,)))
        finish_jobs(queue)
    assert request_jobs(queue, jobs[-3].task) == [jobs[-3]]
    assert request_jobs(queue, jobs[0].task) != [jobs[0]]


def test_background_work_waits_for_the_foreground():
    background, _ = request_jobs(
        queue := JobQueue(), Task(count_up, (2,), is_background=True), Task(count_up, (3,))
    )
    queue.advance_jobs()
    assert background.result is None
    finish_jobs(queue)
    assert background.result == 2


def test_a_task_that_raises_fails_alone_and_is_tried_again():
    failing, other = request_jobs(queue := JobQueue(), Task(raise_error, ()), Task(count_up, (2,)))
    finish_jobs(queue)
    assert (failing.has_failed, queue.has_failures, other.result) == (True, True, 2)
    queue.drop_failed_jobs()
    assert not request_jobs(queue, failing.task)[0].has_failed


def test_a_job_takes_the_priority_of_its_latest_request_unless_it_is_done():
    queue, foreground = JobQueue(), Task(count_up, (3,))
    background = Task(count_up, (3,), is_background=True)
    request_jobs(queue, background)
    assert not request_jobs(queue, foreground)[0].task.is_background
    assert request_jobs(queue, background)[0].task.is_background
    (job,) = request_jobs(queue := JobQueue(), background)
    finish_jobs(queue)
    assert request_jobs(queue, foreground) == [job]
