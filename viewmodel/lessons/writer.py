"""Slides as tables of format 3, from a screen or another lesson; and their file's text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...engine import route, solve
from ...engine.worlds.presets import load_presets
from ...engine.worlds.toml_files import parse_toml
from ...engine.worlds.world import World
from ...engine.worlds.writer import format_scalar
from ..messages import N_, _, translate_text
from ..payload.run_picture import describe_world
from ..state.session_state import PAGES, LessonState, ManualControl, SessionState
from ..state.settings import POSITIONS, Settings
from .challenges import build_route, design_challenge
from .effects import find_unused_names, generate_reachable_settings
from .examples import MAX_PATH_LENGTH, check_small_world
from .lesson import Slide
from .reader import COVER_KEYS
from .slide_reader import TEXT_KEYS

_PAGE_SETTINGS = {  # besides γ and the methods' parameters
    "playground": ("method", "view", *(name for name in POSITIONS if name != "panel")),
    "discount": ("dial", "left", "right", "traffic"),
    "compare": ("view", "frame", "opened", "substep", "compared_runs"),
}


def capture_screen(state: SessionState) -> dict[str, Any]:
    """Settings are stored as differences from the textbook's defaults, which never change."""
    settings, base, show = state.settings, Settings(tuned=False), state.page
    names, subject, keys = list(_PAGE_SETTINGS[show]), PAGES[show], dict[str, Any]()
    values: dict[str, Any] = {"gamma": settings.gamma}
    if show == "playground":
        setup, subject = state.setup, settings.algorithm.label
        names += [name for name in settings.list_run_settings() if name != "stages"]
        if setup.changes:
            values["stages"] = [[episode, world.dumps()] for episode, world in settings.stages]
        if state.trial and (state.trial.setup, state.trial.position) == (setup, state.position):
            show = "episodes"
        elif state.manual_control:
            show, keys = "steering", {"detail": "backup", **capture_walk(state.manual_control)}
            subject = subject if settings.algorithm.learns else N_("Be the agent")
        elif settings.algorithm.learns and settings.cell < 0 and not settings.opened:
            keys["detail"] = "convergence"
    elif show == "compare":
        values["contenders"] = [
            {"method": one.method} | {p.name: one[p.name] for p in one.list_parameters()}
            for one in settings.list_compared_methods()
        ]
    values |= {name: settings[name] for name in names if settings[name] != base[name]}
    title = f"{describe_world(state.world)} · {translate_text(subject)}"
    world = _convert_world(state.world)
    return {"title": title, "show": show, **keys, "settings": values, "world": world}


def capture_challenge(state: SessionState) -> dict[str, Any]:
    """The route of the policy that the user has drawn, or else the optimal route."""
    world, settings = check_small_world("challenge", state.saved_world), state.settings
    if settings.algorithm.draws_policy:
        action_mask = settings.drawn_policy.compute_probabilities(world.mdp) == 1
    else:
        action_mask = solve(world.mdp, world.gamma).best
    found = route(world.mdp, action_mask, allow_slips=False)
    states = list(found.states[:-1])
    is_drawn = (action_mask[states].any(axis=1) | ~world.mdp.decision_mask[states]).all()
    if not (is_drawn and 0 < len(found.actions) <= MAX_PATH_LENGTH):
        raise ValueError(
            _(
                "A challenge needs a route of 1 to {limit} arrows from the start.",
                limit=MAX_PATH_LENGTH,
            )
        )
    world, table = design_challenge(world, build_route(world, found.actions))
    keys = {"settings": {"gamma": world.gamma}, "world": _convert_world(world)}
    return {"title": _("Make this route optimal"), "challenge": table, **keys}


def copy_shown_slide(slide: Slide, work: LessonState) -> dict[str, Any]:
    return copy_slide(slide, work.changes) | capture_walk(work.manual_control)


def capture_walk(control: ManualControl | None) -> dict[str, Any]:
    """The slide's key that repeats the user's moves, if there are any."""
    if not (control and control.actions):
        return {}
    return {"walk": {"seed": control.seed, "actions": list(control.actions)}}


def _convert_world(world: World) -> str | dict[str, Any]:
    """A preset's key, or else the table of the world's file."""
    presets = load_presets().items()
    key = next((key for key, one in presets if one == replace(world, gamma=one.gamma)), "")
    return key or parse_toml(world.dumps())


def copy_slide(slide: Slide, changes: Mapping[str, Any]) -> dict[str, Any]:
    """A table that needs none of its file's defaults, with the controls at `changes`."""
    table, settings = dict(slide.table), {**slide.settings, **changes}
    unused = find_unused_names([*settings, *slide.controls], generate_reachable_settings(slide))
    table["settings"] = {n: v for n, v in settings.items() if n not in unused and v is not None}
    table["controls"] = [name for name in slide.controls if name not in unused]
    if changes.keys() - {"frame", "cell"}:  # they were made for the slide's own settings
        table.pop("claims", None)
    if slide.is_built_in:
        table |= {key: translate_text(getattr(slide, key)) for key in TEXT_KEYS if key in table}
        table["choices"] = list(map(translate_text, slide.choices))
        boards = table.get("boards", ())
        table["boards"] = [one | {"title": translate_text(one.get("title", ""))} for one in boards]
        table["terms"] = [
            {"term": translate_text(term), "definition": translate_text(definition)}
            for term, definition in slide.terms
        ]
        if slide.example and (labels := slide.example.labels):
            translated = {str(state): translate_text(text) for state, text in labels.items()}
            table["example"] = table["example"] | {"labels": translated}
    return {key: value for key, value in table.items() if value and key not in COVER_KEYS[1:]}


def format_lesson(keys: Mapping[str, Any], slides: Sequence[Mapping[str, Any]]) -> str:
    blocks = [
        "".join(f"{_format_pair(*pair)}\n" for pair in one.items()) for one in (keys, *slides)
    ]
    return "\n[[slides]]\n".join(blocks)


def _format_pair(key: str, value: Any) -> str:
    name = key if re.fullmatch("[A-Za-z0-9_-]+", key) else format_scalar(key)
    return f"{name} = {_format_value(value)}"


def _format_value(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_format_pair(*pair) for pair in value.items())} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_format_value, value))}]"
    is_literal = isinstance(value, str) and not re.search(r"'''|'\Z|[\0-\t\v-\x1f\x7f]", value)
    if is_literal and re.search(r"[\n\\]", value):  # a map or TeX stays readable
        return f"'''\n{value}'''"
    return format_scalar(value)
