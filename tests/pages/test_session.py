import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridsweep.pages.session import Session, check_request
from gridsweep.viewmodel.events.handlers import HANDLERS
from gridsweep.viewmodel.payload.codec import encode_message
from gridsweep.viewmodel.state.settings import SETTINGS
from tests.driver import Driver, build_fragment

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(list(SETTINGS)), inner, max_size=2)
    ),
    max_leaves=5,
)


def build_stroke(number, column):
    return {
        "kind": "paint_cells",
        "number": number,
        "cells": [[0, column]],
        "brush": {"role": "hole"},
    }


def send_events(session, *events, **fields):
    return session.handle_request({"clientId": "a", "events": list(events), **fields})


def test_duplicate_event_is_applied_once():
    session, undo = Session(), {"kind": "undo_edit", "number": 3}
    send_events(session, build_stroke(1, 1), build_stroke(2, 2), undo, url=build_fragment("S...G"))
    reply = send_events(session, undo, build_stroke(4, 3))
    assert (session.state.world.rows, reply["appliedCount"]) == (("SH.HG",), 4)


def test_new_host_restores_session_from_its_url():
    url = Driver("S...G").paint_cells("wall", [0, 1]).history[-1]["url"]
    send_events(session := Session(), build_stroke(7, 2), url=url)
    assert session.state.world.rows == ("S#H.G",)


def test_preview_equals_final_frame():
    session = Session()
    preview = send_events(session, build_stroke(1, 3))["payload"]
    while (reply := send_events(session))["payload"]["results"] is None:
        pass
    first, second = (one["picture"]["content"] for one in (preview, reply["payload"]))
    assert (first["status"], preview["results"], second["status"]) == ("preview", None, "full")
    for name in ("values", "actionMasks", "captions", "steps"):
        assert list(first["panels"][0][name][-1:]) and str(first["panels"][0][name][-1]) == str(
            second["panels"][0][name][-1]
        )
    assert first["panels"][0]["worlds"][0]["cells"][3] == 4  # the hole


def test_cached_picture_is_not_resent():
    driver = Driver()
    versions = [driver.payload["picture"]["version"]]
    event = {"kind": "set_value", "name": "cell", "value": 0, "number": 2}
    assert (
        send_events(driver.session, event, heldVersions=versions)["payload"]["picture"]["content"]
        is None
    )


def test_only_choice_of_page_preset_or_lesson_adds_history_entry():
    driver = Driver().paint_cells("wall", [0, 0]).set_value("gamma", 0.5)
    driver.send_event("open_world", value="cliff").send_event("open_page", value="lessons")
    driver.send_event("open_lesson", value="horizon").send_event("guess_answer", value=0)
    assert [entry["isNew"] for entry in driver.history] == [False] * 3 + [True] * 3 + [False]


def test_events_in_one_request_get_entry_each():
    presets = [
        {"kind": "open_world", "value": key, "number": n} for n, key in ((2, "cliff"), (3, "windy"))
    ]
    history = send_events(Session(), build_stroke(1, 0), *presets)["history"]
    worlds = [Driver(url=entry["url"]).state.world for entry in history]
    assert [entry["isNew"] for entry in history] == [False, True, True]
    assert (worlds[0].rows[0], worlds[1].shape, worlds[2].shape) == ("H......", (4, 12), (7, 10))


@given(st.sampled_from(sorted(HANDLERS)), JSON, JSON, st.sampled_from(list(SETTINGS)))
def test_malformed_event_does_not_raise(kind, first, second, name):
    fields = dict.fromkeys(
        ("value", "cells", "action", "index", "state", "drawer", "format"), first
    )
    event = fields | dict.fromkeys(("brush", "changes", "tuned", "symbol"), second)
    reply = send_events(Session(), event | {"kind": kind, "name": name, "number": 1})
    assert encode_message(reply)
    assert reply["appliedCount"] == 1


@pytest.mark.parametrize(
    "message", [[], {"clientId": 1, "events": []}, {"clientId": "a", "events": [{}]}]
)
def test_malformed_request_is_refused(message):
    with pytest.raises(ValueError, match="Expected a clientId"):
        check_request(message)
