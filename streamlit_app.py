"""The app: `streamlit run streamlit_app.py`."""

import asyncio
import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

from gridsweep.hosts.streamlit.routes import build_routes
from gridsweep.hosts.streamlit.sessions import CLEANUP_INTERVAL_SECONDS, store


async def clean_periodically() -> None:
    while True:
        await asyncio.sleep(CLEANUP_INTERVAL_SECONDS)
        await asyncio.to_thread(store.release_resources)


@asynccontextmanager
async def run_workers(_app: st.App) -> AsyncIterator[None]:
    store.executor.start_workers()
    gc.freeze()  # a full collection of the libraries' objects would pause every user for 200 ms
    sys.setswitchinterval(0.001)  # an edit waits that long, several times, behind a large payload
    cleanup = asyncio.create_task(clean_periodically())
    yield
    cleanup.cancel()
    store.executor.stop_workers()


app = st.App("hosts/streamlit/shell.py", routes=build_routes(), lifespan=run_workers)
