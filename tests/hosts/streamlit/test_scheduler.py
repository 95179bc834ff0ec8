import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from gridsweep.hosts.streamlit import scheduler


def run_in_new_thread(coroutine):
    """Playwright may have left an event loop running in this thread."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, asyncio.wait_for(coroutine, 30)).result()


def test_edits_precede_polls_and_survive_a_cancelled_request(monkeypatch):
    monkeypatch.setattr(scheduler, "TIME_SLICE_SECONDS", 60)
    queue, order = scheduler.RequestScheduler(), []

    async def send_requests():
        names = ["poll 1", "poll 2", "edit 1", "poll 3", "edit 2"]
        calls = (queue.run_request(lambda n=n: order.append(n), "poll" in n) for n in names)
        tasks = list(map(asyncio.create_task, calls))
        await asyncio.sleep(0)
        tasks.pop(2).cancel()
        await asyncio.gather(*tasks)

    run_in_new_thread(send_requests())
    assert order == ["poll 1", "edit 1", "edit 2", "poll 2", "poll 3"]


def test_slow_request_blocks_no_other():
    queue, event = scheduler.RequestScheduler(), threading.Event()

    async def send_requests():
        slow = queue.run_request(lambda: event.wait(20), is_poll=False)
        return await asyncio.gather(slow, queue.run_request(event.set, is_poll=True))

    assert run_in_new_thread(send_requests()) == [True, None]


def test_error_reaches_only_its_own_request():
    queue = scheduler.RequestScheduler()

    async def send_requests():
        with pytest.raises(ZeroDivisionError):
            await queue.run_request(lambda: 1 / 0, is_poll=False)
        return await queue.run_request(lambda: 1, is_poll=False)

    assert run_in_new_thread(send_requests()) == 1
