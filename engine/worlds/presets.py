"""The worlds that come with gridsweep."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType

from ..errors import WorldError
from ..validation import format_value
from .world import World

ASSETS = Path(__file__).resolve().parents[2] / "assets"


@cache
def load_preset_groups() -> Mapping[str, tuple[str, ...]]:
    """The keys of the presets by source, in menu order."""
    groups = tomllib.loads((ASSETS / "preset-groups.toml").read_text("utf-8"))
    return MappingProxyType({source: tuple(keys) for source, keys in groups.items()})


@cache
def load_presets() -> Mapping[str, World]:
    """Every preset by its key, which is the stem of its file, in menu order."""
    keys = [key for group in load_preset_groups().values() for key in group]
    return MappingProxyType({key: World.load(ASSETS / "worlds" / f"{key}.toml") for key in keys})


def preset(name: str) -> World:
    """The built-in `World` called `name`. Raises ValueError if `load_presets` has no such key."""
    if not isinstance(name, str) or name not in load_presets():
        raise WorldError(
            "There is no preset with the name {name}. Use one of {names}.",
            name=format_value(name),
            names=", ".join(load_presets()),
        )
    return load_presets()[name]
