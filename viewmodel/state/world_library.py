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
    """The name and the file of each, from the latest."""
    entries = storage.read_list(_RECENT_WORLDS)[:MAX_RECENT_WORLDS]
    return [(str(e[0]), str(e[1])) for e in entries if isinstance(e, list) and len(e) == 2]


def find_preset_key(world: World) -> str:
    """Of the preset that equals `world`, or "". A link may hold an earlier description of it."""
    named = ((key, one) for key, one in load_presets().items() if one.name == world.name)
    return next(
        (k for k, one in named if one == replace(world, about=one.about, gamma=one.gamma)), ""
    )


def remember_world(storage: BrowserStorage, world: World) -> None:
    """Unless the menu has it already."""
    if find_preset_key(world):
        return
    entry = world.name, world.dumps()
    others = [other for other in list_recent_worlds(storage) if other != entry]
    storage.write_list(_RECENT_WORLDS, [entry, *others][:MAX_RECENT_WORLDS])
