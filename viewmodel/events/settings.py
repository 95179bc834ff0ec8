"""Events that change settings, or ask for a trial, a check or an export."""

from dataclasses import replace
from typing import Any

from ...engine.planning.algorithms import improve
from ..payload.types import Event
from ..registry import ALGORITHMS, PARAMETERS
from ..state.session_state import SessionState
from ..state.settings import MAX_CONTENDERS, SWEPT_VALUES, Settings
from .handlers import register_handler


def _change_settings(state: SessionState, changes: dict[str, Any]) -> None:
    if state.page == "lessons":  # a lesson has settings of its own
        Settings().apply_changes(changes)
        rewind = {} if changes.keys() <= {"frame", "cell"} else {"frame": -1}
        state.lesson = replace(state.lesson, changes={**state.lesson.changes, **rewind, **changes})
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
    _change_settings(state, {event["name"]: value})


@register_handler
def open_step(state: SessionState, _event: Event) -> None:
    """The episode or sweep on screen; or the first, from either end of the timeline."""
    _change_settings(state, {"opened": max(state.settings.frame, 1)})


@register_handler
def set_values(state: SessionState, event: Event) -> None:
    _change_settings(state, dict(event["changes"]))


@register_handler
def reset_parameters(state: SessionState, event: Event) -> None:
    """To the app's defaults if `tuned`, or else to the textbook's."""
    tuned_names = {name for algorithm in ALGORITHMS.values() for name in algorithm.tuned}
    state.change_settings(tuned=event["tuned"])
    kept = tuple(pair for pair in state.settings.overrides if pair[0] not in tuned_names)
    state.settings = replace(state.settings, overrides=kept)


@register_handler
def set_contender(state: SessionState, event: Event) -> None:
    contenders = [dict(changes) for changes in state.settings.contenders]
    contenders[event["index"]][event["name"]] = event["value"]
    state.change_settings(contenders=contenders)


@register_handler
def add_contender(state: SessionState, _event: Event) -> None:
    """A method that is not there yet, of the same kind as the last if one is left."""
    present = [settings.algorithm for settings in state.settings.list_contenders()]
    absent = [one for one in ALGORITHMS.values() if one.is_comparable and one not in present]
    last = present[-1]
    added = min(absent, key=lambda a: (a.evaluates != last.evaluates, a.learns != last.learns))
    if len(present) < MAX_CONTENDERS:
        state.change_settings(contenders=[*state.settings.contenders, {"method": added.key}])


@register_handler
def remove_contender(state: SessionState, event: Event) -> None:
    contenders = list(state.settings.contenders)
    del contenders[event["index"]]
    state.change_settings(contenders=contenders)
    state.drawer = ""


@register_handler
def sweep_parameter(state: SessionState, event: Event) -> None:
    """Set one contender against itself, at several values of one parameter."""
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
    state.trial, state.steering = state.create_request("trial"), None


@register_handler
def export_file(state: SessionState, event: Event) -> None:
    request = state.create_request(str(event["format"]))
    state.export = request._replace(argument=str(event.get("value", "")))
