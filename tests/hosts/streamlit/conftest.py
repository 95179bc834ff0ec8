import pytest

from gridsweep.hosts.streamlit.workers import ProcessExecutor


@pytest.fixture
def executor():
    yield (executor := ProcessExecutor())
    executor.stop_workers()
