from gridsweep.hosts.streamlit import sessions
from gridsweep.viewmodel.tasks import InlineExecutor


def send_request(store, client_id, *events):
    numbered = [event | {"number": number} for number, event in enumerate(events, 1)]
    return store.handle_request({"clientId": client_id, "events": numbered})


def test_each_tab_has_its_own_world():
    store = sessions.SessionStore(InlineExecutor())
    send_request(store, "first", {"kind": "open_preset", "value": "cliff"})
    heights = [
        send_request(store, client_id)["payload"]["picture"]["content"]["panels"][0]["worlds"][0][
            "height"
        ]
        for client_id in ("first", "second")
    ]
    assert heights == [4, 5]


def test_the_least_recently_used_session_is_evicted(monkeypatch):
    monkeypatch.setattr(sessions, "MAX_SESSIONS", 2)
    store = sessions.SessionStore(InlineExecutor())
    for client_id in "abac":
        send_request(store, client_id, {"kind": "undo_edit"})
    assert [send_request(store, client_id)["appliedCount"] for client_id in "acb"] == [1, 1, 0]
