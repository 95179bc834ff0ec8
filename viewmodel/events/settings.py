"""Events that change settings, or ask for a trial, a check or an export."""

from dataclasses import replace
from typing import Any

from ...engine import Dial
from ...engine.model.tables import MAX_REWARD
from ...engine.planning.improvement import improve
from ..payload.types import Event
from ..registry import ALGORITHMS, PARAMETERS, Algorithm
from ..results.dial import get_dial_range
from ..state.session_state import SessionState
from ..state.settings import (
    DIAL_VALUE,
    DIALS,
    MAX_COMPARED_METHODS,
    POSITIONS,
    SETTINGS,
    SWEPT_VALUES,
    Settings,
    has_legible_q,
)
from .handlers import register_handler


def _change_settings(state: SessionState, changes: dict[str, Any]) -> None:
    if state.page == "lessons":  # a lesson has settings of its own
        Settings().apply_changes(changes)
        is_viewing = changes.keys() <= POSITIONS.keys()  # else the slide's frame returns
        kept = {n: v for n, v in state.lesson.changes.items() if is_viewing or n != "frame"}
        state.lesson.changes = kept | changes
        return
    if "dial" in changes:
        changes |= {"left": None, "right": None}
    if changes.get("opened"):
        changes = {"substep": 0} | changes
    state.change_settings(**changes)


@register_handler
def set_value(state: SessionState, event: Event) -> None:
    """A timeline reports its end as -1, which in one window of an episode is `lastStep`."""
    value = event["lastStep"] if "lastStep" in event and event["value"] == -1 else event["value"]
    changes = {event["name"]: _read_typed_value(event["name"], value)}
    if event["name"] in ("left", "right") and value is not None and state.page == "discount":
        _check_dial_value(state, changes[event["name"]])
    if "panel" in event and state.page == "compare":  # the board whose cell was clicked
        changes["panel"] = event["panel"]
    if "method" in changes and state.page == "playground":
        changes |= _start_method(state, ALGORITHMS[changes["method"]])
    _change_settings(state, changes)


def _check_dial_value(state: SessionState, value: float) -> None:
    name, limits = state.settings.dial, (-MAX_REWARD, MAX_REWARD)
    low, high = limits if name == "step" else get_dial_range(Dial.of(state.world, name, 0))
    replace(DIAL_VALUE, label=DIALS[name], low=low, high=high).validate_value(value)


def _read_typed_value(name: str, value: Any) -> Any:
    parameter = (
        DIAL_VALUE if name in ("left", "right") and value is not None else SETTINGS.get(name)
    )
    return parameter.read_typed_value(value) if parameter else value


def _start_method(state: SessionState, algorithm: Algorithm) -> dict[str, Any]:
    """A learner shows its Q if that is legible, and plays from its first episode."""
    previous, view = state.settings.algorithm, state.settings.view
    shows_q, showed_q = (one.learns and "q" in one.views for one in (algorithm, previous))
    if shows_q != showed_q and view in ("values", "q"):
        view = "q" if shows_q and has_legible_q(state.world) else "values"
    state.is_method_new = True
    if algorithm.learns:
        state.request_playback()
    return {"view": view, "frame": 1 if algorithm.learns else -1}


@register_handler
def open_step(state: SessionState, event: Event) -> None:
    """The episode or sweep on screen; or from the end of the timeline, the one that `end` names."""
    settings = state.settings
    if event.get("value") == "whole":
        _change_settings(state, {"opened": 0, "frame": settings.opened or settings.frame})
    elif not settings.opened:
        opened = max(settings.frame, 1) if settings.frame >= 0 else event.get("end", 1)
        _change_settings(state, {"opened": opened, **event.get("changes", {})})


@register_handler
def set_values(state: SessionState, event: Event) -> None:
    _change_settings(state, dict(event["changes"]))


@register_handler
def reset_parameters(state: SessionState, event: Event) -> None:
    """To the app's defaults if `tuned`, or else to the textbook's."""
    example = "" if event["tuned"] else state.preset_key
    state.settings = state.settings.reset_parameters(event["tuned"], example)
    state.change_settings(frame=-1, opened=0)


@register_handler
def set_compared_value(state: SessionState, event: Event) -> None:
    compared = [dict(changes) for changes in state.settings.contenders]
    compared[event["index"]][event["name"]] = _read_typed_value(event["name"], event["value"])
    state.change_settings(contenders=compared)


@register_handler
def add_compared_method(state: SessionState, _event: Event) -> None:
    """A method that is not there yet, of the same kind as the last if one is left."""
    present = [settings.algorithm for settings in state.settings.list_compared_methods()]
    absent = [one for one in ALGORITHMS.values() if one.is_comparable and one not in present]
    last = present[-1]
    added = min(absent, key=lambda a: (a.evaluates != last.evaluates, a.learns != last.learns))
    if len(present) < MAX_COMPARED_METHODS:
        state.change_settings(contenders=[*state.settings.contenders, {"method": added.key}])


@register_handler
def remove_compared_method(state: SessionState, event: Event) -> None:
    compared = list(state.settings.contenders)
    del compared[event["index"]]
    state.change_settings(contenders=compared)
    state.drawer = ""


@register_handler
def sweep_parameter(state: SessionState, event: Event) -> None:
    """Compare one method with itself, at several values of one parameter."""
    changes, name = dict(state.settings.contenders[event["index"]]), event["name"]
    variants = [changes | {PARAMETERS[name].name: value} for value in SWEPT_VALUES[name]]
    state.change_settings(contenders=variants)
    state.drawer = ""


@register_handler
def improve_policy(state: SessionState, _event: Event) -> None:
    mdp, drawn = state.world.mdp, state.settings.drawn_policy
    improved = improve(mdp, drawn.compute_probabilities(mdp), state.settings.gamma)
    state.edit_world(state.world, policy=drawn.adopt_improvement(mdp, improved).text)


@register_handler
def try_policy(state: SessionState, _event: Event) -> None:
    state.trial, state.drawer = state.create_request("trial"), ""


@register_handler
def export_file(state: SessionState, event: Event) -> None:
    request = state.create_request(str(event["format"]))
    state.export = request._replace(argument=str(event.get("value", "")))
