"""The order in which the server answers a class's requests."""

import asyncio
from collections.abc import Callable
from itertools import count

from starlette.concurrency import run_in_threadpool

TIME_SLICE_SECONDS = 0.025  # longer than any request on a small map


class RequestScheduler:
    """One request at a time, and edits before polls: threads that share the GIL all finish late.

    A request that outlasts its time slice continues beside the next, so none blocks the others.
    """

    def __init__(self) -> None:
        self._waiting: list[tuple[bool, int]] = []
        self._arrival_numbers, self._condition = count(), asyncio.Condition()

    async def run_request[Result](self, handle: Callable[[], Result], is_poll: bool) -> Result:
        # A cancelled request that stayed in `_waiting` would block every later one.
        return await asyncio.shield(self._run_in_order(handle, is_poll))

    async def _run_in_order[Result](self, handle: Callable[[], Result], is_poll: bool) -> Result:
        self._waiting.append(key := (is_poll, next(self._arrival_numbers)))
        async with self._condition:
            await self._condition.wait_for(lambda: min(self._waiting) == key)
            self._waiting.remove(key)
            self._condition.notify_all()
            task = asyncio.create_task(run_in_threadpool(handle))
            await asyncio.wait([task], timeout=TIME_SLICE_SECONDS)
        return await task
