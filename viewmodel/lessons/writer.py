"""Slides as tables of format 3, from a screen or another lesson; and their file's text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...engine.worlds.presets import load_presets
from ...engine.worlds.toml_files import parse_toml
from ...engine.worlds.world import World
from ...engine.worlds.writer import format_scalar
from ..messages import N_, translate_text
from ..payload.run_picture import describe_world
from ..state.session_state import PAGES, ManualControl, SessionState
from ..state.settings import POSITIONS, Settings
from .effects import list_reachable_settings
from .lesson import Slide
from .slide_reader import TEXT_KEYS

_PAGE_SETTINGS = {  # besides γ and the methods' parameters
    "playground": ("method", "view", *POSITIONS),
    "discount": ("dial", "left", "right", "traffic"),
    "compare": ("frame", "compared_runs"),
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
    table, reachable = dict(slide.table), list_reachable_settings(slide)
    table["settings"] = {
        name: value
        for name, value in {**slide.settings, **changes}.items()
        if name in reachable and value is not None
    }
    table["controls"] = [name for name in slide.controls if name in reachable]
    if changes.keys() - {"frame", "cell"}:  # they were made for the slide's own settings
        table.pop("claims", None)
    if slide.is_built_in:
        table |= {key: translate_text(getattr(slide, key)) for key in TEXT_KEYS if key in table}
        table["choices"] = list(map(translate_text, slide.choices))
        boards = table.get("boards", ())
        table["boards"] = [one | {"title": translate_text(one.get("title", ""))} for one in boards]
    return {key: value for key, value in table.items() if value and key != "chapter"}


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
