"""A world and its settings as the text of a link: a version, a dot, and deflated JSON."""

import base64
import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, NamedTuple

from ...engine.validation import format_value
from ...engine.worlds.world import World
from ..messages import _, translate_error
from ..registry import PARAMETERS
from .settings import Settings, check_world_size

VERSION = "2"
MAX_LENGTH = 500_000  # characters, which every browser keeps in a URL's fragment
MAX_UNPACKED_BYTES = 1_500_000


class Link(NamedTuple):
    world: World
    settings: Settings
    lesson: Mapping[str, Any] = {}  # the positions of a lesson's controls, and the guess
    program: str = ""  # for the Code page


def encode_link(link: Link) -> str:
    """Every value in use is stored, so a link does not depend on any default."""
    settings = link.settings
    values = {definition.name: settings[definition.name] for definition in fields(settings)}
    del values["is_compared"]
    values |= dict(values.pop("overrides")) | settings.parameter_values
    values["stages"] = [(episode, world.dumps()) for episode, world in settings.stages]
    values["contenders"] = [
        dict(changes) | settings.build_compared_method(dict(changes)).parameter_values
        for changes in settings.contenders
    ]
    content = {"world": link.world.dumps(), "settings": values, "lesson": link.lesson}
    content |= {"program": link.program} if link.program else {}
    text = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
    packed = zlib.compress(text.encode("utf-8", "replace"))
    return f"{VERSION}.{base64.urlsafe_b64encode(packed).decode().rstrip('=')}"


def decode_link(text: str) -> Link:
    version, content = unpack_link(text)
    match {"lesson": {}} | content if isinstance(content, dict) else None:
        case {"world": str(world_text), "settings": dict(values), "lesson": dict(lesson)}:
            try:
                check_world_size(world := World.parse(world_text))
                read_settings = _migrate_settings if version == "1" else _read_settings
                settings = read_settings(values)
                check_stages(world, settings)
            except ValueError as error:
                raise ValueError(_("In the link: {error}", error=translate_error(error))) from None
            return Link(world, settings, lesson, str(content.get("program", "")))
    raise _build_damage_error(text)


def _read_settings(values: dict[str, Any]) -> Settings:
    """A value that equals its default is no override, so it follows a change of method."""
    stored = Settings().apply_changes(values)
    overrides = [pair for pair in stored.overrides if pair[1] != stored.get_default(pair[0])]
    settings = replace(stored, overrides=tuple(overrides))
    contenders = []
    for changes in map(dict, settings.contenders):
        own = {name: value for name, value in changes.items() if name not in PARAMETERS}
        inherited = settings.build_compared_method(own)
        contenders.append(own | {n: v for n, v in changes.items() if v != inherited[n]})
    return settings.apply_changes({"contenders": contenders})


def _migrate_settings(differences: dict[str, Any]) -> Settings:
    """Version 1 stored differences from what are now the textbook's defaults."""
    settings = Settings(traffic=True).apply_changes(differences)
    has_learner = any(one.algorithm.learns for one in (settings, *settings.list_compared_methods()))
    # Compared methods had the same defaults as single ones, with Monte Carlo's exploring starts.
    compared = [
        dict(changes)
        | {n: v for n, v in single.parameter_values.items() if v != shared[n] and n != "exact"}
        for changes in settings.contenders
        for single in [replace(settings, tuned=False).apply_changes(dict(changes))]
        for shared in [replace(settings, tuned=False).build_compared_method(dict(changes))]
    ]
    return settings.apply_changes({"tuned": not has_learner, "contenders": compared})


def check_stages(world: World, settings: Settings) -> None:
    episodes = [episode for episode, _world in settings.stages]
    if episodes != sorted(set(episodes)):
        raise ValueError(
            _("The episodes of stages must increase, but are {value}.", value=episodes)
        )
    for episode, earlier in settings.stages:
        if not is_continuation(earlier, world):
            raise ValueError(
                _(
                    "In stages, the world up to episode {episode} must have a start, and the "
                    "final world's actions and size, {size}. Its size is {value}.",
                    episode=episode,
                    size="×".join(map(str, world.shape)),
                    value="×".join(map(str, earlier.shape)),
                )
            )


def is_continuation(earlier: World, later: World) -> bool:
    """Whether an agent from one world can go on in the other."""
    is_same_shape = (earlier.shape, earlier.action_names) == (later.shape, later.action_names)
    return is_same_shape and bool(earlier.mdp.start.any() and later.mdp.start.any())


def unpack_link(text: str) -> tuple[str, Any]:
    """The link's version and its JSON data."""
    if len(text) > MAX_LENGTH:
        raise ValueError(
            _("The link is longer than the limit of {limit} characters.", limit=f"{MAX_LENGTH:,}")
        )
    version, _dot, body = text.partition(".")
    if version not in ("1", VERSION):
        raise ValueError(
            _(
                "The link starts with {version}, but this gridsweep reads versions 1 to {latest}.",
                version=format_value(version),
                latest=VERSION,
            )
        )
    inflater = zlib.decompressobj()
    try:
        packed = base64.urlsafe_b64decode(re.sub(r"[^\w-]", "", body) + "===")
        data = inflater.decompress(packed, MAX_UNPACKED_BYTES)
        content = json.loads(data) if inflater.eof else None
    except ValueError, zlib.error, RecursionError:
        raise _build_damage_error(text) from None
    if len(data) == MAX_UNPACKED_BYTES:
        limit = f"{MAX_UNPACKED_BYTES:,}"
        raise ValueError(
            _("The link unpacks to more than the limit of {limit} bytes.", limit=limit)
        )
    return version, content


def _build_damage_error(text: str) -> ValueError:
    return ValueError(
        _(
            "The link is cut off or damaged: it stops at character {length}. "
            "Copy the whole address again.",
            length=f"{len(text):,}",
        )
    )
