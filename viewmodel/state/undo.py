"""Undo has one rule: it takes back the last change to the world or to any setting."""

from collections import deque
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...engine.worlds.world import World
from .settings import POSITIONS, Settings

MAX_UNDO_STEPS = 200


class Revision(NamedTuple):
    world: World
    settings: Settings

    def is_equivalent(self, other: Revision) -> bool:
        first, second = (replace(one.settings, **POSITIONS) for one in (self, other))
        return first == second and self.world == other.world


@dataclass
class UndoHistory:
    past: deque[Revision] = field(default_factory=lambda: deque(maxlen=MAX_UNDO_STEPS))
    future: list[Revision] = field(default_factory=list)
    _drag_start: Revision | None = None

    def record_change(self, before: Revision, after: Revision, is_dragging: bool = False) -> None:
        """A drag is one change, from the first event with `is_dragging` to the next without."""
        if self.past and self.past[-1] is self._drag_start:
            before = self.past.pop()
        self._drag_start = None
        if not before.is_equivalent(after):
            self.past.append(_detach_world(before))
            self.future.clear()
            self._drag_start = self.past[-1] if is_dragging else None

    def undo_change(self, current: Revision) -> Revision:
        if not self.past:
            return current
        self.future.append(_detach_world(current))
        return self.past.pop()

    def redo_change(self, current: Revision) -> Revision:
        if not self.future:
            return current
        self.past.append(_detach_world(current))
        return self.future.pop()


def _detach_world(revision: Revision) -> Revision:
    """With a copy of the world, so that the history keeps no MDP alive."""
    return revision._replace(world=replace(revision.world))
