import numpy as np

from gridsweep.hosts.streamlit import sessions
from gridsweep.viewmodel.tasks import Task
from tests.hosts.streamlit.test_workers import block_forever, poll_until
from tests.viewmodel.test_tasks import request_jobs


def send_request(store, client_id, *events):
    numbered = [event | {"number": number} for number, event in enumerate(events, 1)]
    return store.handle_request({"clientId": client_id, "events": numbered})


def test_sessions_are_isolated(executor):
    store = sessions.SessionStore(executor)
    send_request(store, "first", {"kind": "open_world", "value": "cliff"})
    heights = [
        send_request(store, client_id)["payload"]["picture"]["content"]["panels"][0]["worlds"][0][
            "height"
        ]
        for client_id in ("first", "second")
    ]
    assert heights == [4, 5]


def test_least_recently_used_session_is_evicted(executor, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_SESSIONS", 2)
    store = sessions.SessionStore(executor)
    for client_id in "abac":
        send_request(store, client_id, {"kind": "undo_edit"})
    store.release_resources()
    assert [send_request(store, client_id)["appliedCount"] for client_id in "acb"] == [1, 1, 0]


def test_measure_bytes_counts_shared_buffers_once():
    array = np.zeros(1_000_000)
    assert 8e6 < sessions.measure_bytes([array[:1], {"again": array[1:]}, np.sum]) < 8.1e6


def test_budget_evicts_oldest_results_and_keeps_state(executor, monkeypatch):
    store = sessions.SessionStore(executor)
    monkeypatch.setattr(sessions, "COMPUTING_TIMEOUT_SECONDS", 0)
    for client_id in "abc":
        send_request(store, client_id, {"kind": "open_world", "value": "cliff"})
    store.release_resources()
    entries = list(store._entries.values())
    monkeypatch.setattr(sessions, "MAX_RESULT_BYTES", sum(e.byte_count for e in entries) - 1)
    store.release_resources()
    assert [bool(e.session.state.jobs.list_results()) for e in entries] == [False, True, True]
    assert "cliff walking" in send_request(store, "a")["payload"]["title"]


def test_job_without_polls_is_cancelled_and_restarts_on_poll(executor, monkeypatch):
    store = sessions.SessionStore(executor)
    send_request(store, "tab")
    queue = store._entries["tab"].session.state.jobs
    (job,) = request_jobs(queue, Task(block_forever, ()))
    poll_until(queue, lambda: job.result)
    for timeout, expected in (60, True), (0, False):
        monkeypatch.setattr(sessions, "COMPUTING_TIMEOUT_SECONDS", timeout)
        store.release_resources()
        assert executor.is_computing(job) == expected
    queue.advance_jobs()
    assert executor.is_computing(job)
