"""The worlds on offer besides the presets: a course's own, and the user's recent ones."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ...engine.worlds.presets import load_presets
from ...engine.worlds.world import World
from ..messages import _, translate_error
from .settings import check_world_size
from .storage import BrowserStorage

COURSE_DIRECTORY = Path("worlds")  # where the app was started
MAX_RECENT_WORLDS = 8
RECENT_PREFIX = "recent/"  # and an index; no file's stem has a slash
_RECENT_WORLDS = "recent-worlds"


def list_course_paths(directory: Path = COURSE_DIRECTORY) -> dict[str, Path]:
    """By stem. A file with a preset's name never replaces it, since built-in lessons use that."""
    paths = sorted(directory.glob("*.toml"))
    return {path.stem: path for path in paths if path.stem not in load_presets()}


def load_course_world(path: Path) -> World:
    """Saving the file takes effect at once. Raises ValueError, which names the file."""
    try:
        return _load_cached(path.resolve(), path.stat().st_mtime_ns)
    except ValueError as error:
        raise ValueError(
            _("In {file}: {error}", file=path.name, error=translate_error(error))
        ) from None


@lru_cache(maxsize=256)
def _load_cached(path: Path, _modified_time: int) -> World:
    check_world_size(world := World.load(path))
    return replace(world, name=world.name or path.stem)


def find_named_world(name: str) -> World | None:
    """A preset, or one of the course's worlds."""
    path = list_course_paths().get(name)
    return load_course_world(path) if path else load_presets().get(name)


def list_recent_worlds(storage: BrowserStorage) -> list[tuple[str, str]]:
    """The name and the file of each, from the latest, except the one that is being edited."""
    entries = (e for e in storage.read_list(_RECENT_WORLDS) if isinstance(e, list) and len(e) == 2)
    pairs = ((str(name), str(text)) for name, text in entries)
    return [pair for pair in pairs if pair != storage.autosaved_world][:MAX_RECENT_WORLDS]


def find_preset_key(world: World) -> str:
    """Of the preset that equals `world`, or "". A link may hold an earlier description of it."""
    named = ((key, one) for key, one in load_presets().items() if one.name == world.name)
    return next(
        (k for k, one in named if one == replace(world, about=one.about, gamma=one.gamma)), ""
    )


def autosave_world(storage: BrowserStorage, world: World) -> None:
    """After each edit, in case the tab is closed. It replaces that world's previous version."""
    if storage.autosaved_world and storage.autosaved_world[0] != world.name:
        storage.autosaved_world = None  # Undo has gone back to another world
    if find_preset_key(world):  # the menu has it already
        storage.autosaved_world = None
        return
    entry, others = (world.name, world.dumps()), list_recent_worlds(storage)
    storage.write_list(_RECENT_WORLDS, [entry, *(other for other in others if other != entry)])
    storage.autosaved_world = None if entry in others else entry


def remember_world(storage: BrowserStorage, world: World) -> None:
    """Before another world replaces it."""
    autosave_world(storage, world)
    storage.autosaved_world = None
