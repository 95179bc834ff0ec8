from types import SimpleNamespace

import pytest

from gridsweep.hosts.site import workers
from gridsweep.viewmodel.tasks import JobQueue, Task
from tests.viewmodel.test_tasks import count_up, request_jobs


class FakePort:
    def __init__(self, owner):
        self.owner, self.messages, self.is_terminated = owner, [], False
        self.send_message = self.messages.append

    def terminate(self):
        self.is_terminated = True

    def answer_messages(self):
        while self.messages:
            reply = workers.run_command(SimpleNamespace(to_bytes=self.messages.pop))
            self.owner.handle_message(SimpleNamespace(to_bytes=lambda reply=reply: reply))


@pytest.fixture
def site():
    ports = []
    executor = workers.SiteExecutor(lambda owner: ports.append(FakePort(owner)) or ports[-1])
    return JobQueue(executor), ports


def test_jobs_run_inline_until_worker_is_ready(site):
    queue, ports = site
    (job,) = request_jobs(queue, Task(count_up, (3,)))
    assert job.result == 1
    ports[0].owner.handle_message(None)
    while not job.is_done:
        queue.advance_jobs()
        ports[0].answer_messages()
    assert (job.result, workers._slices) == (3, {})


def test_stuck_worker_is_avoided_and_replaced(site, monkeypatch):
    queue, ports = site
    monkeypatch.setattr(workers, "_CANCEL_TIMEOUT_SECONDS", -1)
    for port in ports:
        port.owner.handle_message(None)
    request_jobs(queue, Task(count_up, (9,)))
    (job,) = request_jobs(queue, Task(count_up, (1,)))
    ports[1].answer_messages()
    queue.advance_jobs()
    ports[1].answer_messages()
    assert (job.result, [port.is_terminated for port in ports]) == (1, [True, False, False])
