"""One user's world, settings and page, and the way back through their edits."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from secrets import token_hex
from typing import Any, NamedTuple
from urllib.parse import urlencode

from ...engine import TrainingSession, Transition
from ...engine.worlds.presets import preset
from ...engine.worlds.tiles import Tile
from ...engine.worlds.world import World
from ..messages import N_
from ..registry import RunSetup
from ..tasks import JobQueue
from .links import Link, encode_link
from .settings import Settings, check_world_size

PAGES = {
    "playground": N_("Playground"),
    "discount": N_("Discount"),
    "compare": N_("Compare"),
    "lessons": N_("Lessons"),
}
MAX_UNDO_STEPS = 200
# These change what is shown of a run, and not the run.
_VIEWING = {"view", "cell", "frame", "opened", "substep", "runs", "keep_learning"}


class Edit(NamedTuple):
    """A world, and the former values of only those settings that one action set."""

    world: World
    settings: Mapping[str, Any]


@dataclass(frozen=True)
class LessonState:
    name: str = ""  # "" is the first lesson
    changes: Mapping[str, Any] = field(default_factory=dict)
    guess: int | None = None  # the index of a choice; -1 for "Just show me"
    figure: int = 1  # among the textbook's figures


@dataclass
class Steering:
    """The user as the agent."""

    setup: RunSetup
    session: TrainingSession
    transition: Transition | None = None
    id: str = field(default_factory=lambda: token_hex(8))


class Request(NamedTuple):
    """Something that the user asked for once, about the frame that was on screen."""

    subject: str
    setup: RunSetup
    frame: int
    id: str
    argument: str = ""  # what the user typed with it


class MapImport(NamedTuple):
    """A map whose unknown symbols await a legend."""

    text: str
    legend: Mapping[str, str | Tile]


@dataclass
class SessionState:
    world: World = field(default_factory=lambda: preset("three-routes"))
    settings: Settings = field(default_factory=Settings)
    page: str = "playground"
    lesson: LessonState = field(default_factory=LessonState)
    language: str = ""  # the user's choice; "" follows the browser
    has_url: bool = True  # a notebook's board has none
    is_open: bool = False  # whether a URL has been opened yet

    drawer: str = ""
    error: str = ""  # why the latest event was refused
    notice: str = ""  # how the latest map was read
    play_id: str = ""  # the board plays from the start whenever this is new
    random_holes: float = 0.15
    random_seed: int = 0
    homework: str = ""
    worksheet: dict[str, Any] = field(default_factory=dict)  # the options that the user has set
    map_import: MapImport | None = None
    steering: Steering | None = None
    trial: Request | None = None
    export: Request | None = None
    own_values: Any = None  # a notebook's OwnAlgorithm or OwnRun, which the Playground plays

    undo_stack: deque[Edit] = field(default_factory=lambda: deque(maxlen=MAX_UNDO_STEPS))
    redo_stack: list[Edit] = field(default_factory=list)
    before_resize: Edit | None = None  # so that cells that one resize cuts off return with the next
    jobs: JobQueue = field(default_factory=JobQueue)

    @property
    def setup(self) -> RunSetup:
        return self.settings.build_setup(self.world)

    @property
    def saved_world(self) -> World:
        return replace(self.world, gamma=self.settings.gamma)

    @property
    def url(self) -> str:
        """The query and the fragment. A fragment never reaches a proxy, so it has no limit."""
        fields, lesson = {"page": self.page}, {}
        if self.page == "lessons":
            fields |= {"lesson": self.lesson.name, "figure": str(self.lesson.figure)}
            lesson = {"settings": self.lesson.changes, "guess": self.lesson.guess}
        fields["w"] = encode_link(Link(self.world, self.settings, lesson))
        implicit = {"page": "playground", "lesson": "", "figure": "1"}
        fragment = urlencode({k: v for k, v in fields.items() if v != implicit.get(k)})
        return f"{f'?lang={self.language}' if self.language else ''}#{fragment}"

    def change_settings(self, **changes: Any) -> None:
        """Unless only the view changes, the timeline goes to the new answer."""
        rewind = {} if changes.keys() <= _VIEWING else {"frame": -1, "opened": 0}
        self.settings = self.settings.apply_changes(rewind | changes)

    def edit_world(self, world: World, **changes: Any) -> None:
        """A change that Undo takes back. It restores these settings, and leaves the others."""
        check_world_size(world)
        before, old_settings = self._save_edit(["stages", *changes]), self.settings
        self.change_settings(**{"stages": ()} | changes)
        if world != self.world or any(old_settings[n] != self.settings[n] for n in before.settings):
            self._push_edit(before)
        self.world, self.before_resize = world, None

    def load_world(self, world: World) -> None:
        fresh = {"policy": "", "mixtures": (), "cell": -1, "left": None, "right": None}
        self.edit_world(world, gamma=world.gamma, **fresh)

    def replace_all(self, world: World, settings: Settings) -> None:
        """Open a link or a lesson's setup. Undo takes it back if it changed the world."""
        if world != self.world:
            self._push_edit(self._save_edit(list(vars(self.settings))))
        self.world, self.settings, self.before_resize = world, settings, None

    def undo_edit(self) -> None:
        if self.undo_stack:
            self.redo_stack.append(self._restore_edit(self.undo_stack.pop()))

    def redo_edit(self) -> None:
        if self.redo_stack:
            self.undo_stack.append(self._restore_edit(self.redo_stack.pop()))

    def create_request(self, subject: str) -> Request:
        return Request(subject, self.setup, self.settings.frame, token_hex(8))

    def request_playback(self) -> None:
        self.play_id = token_hex(8)

    def _push_edit(self, edit: Edit) -> None:
        self.undo_stack.append(edit)
        self.redo_stack.clear()

    def _save_edit(self, names: list[str]) -> Edit:
        """With a copy of the world, so that the history keeps no MDP alive."""
        return Edit(replace(self.world), {name: getattr(self.settings, name) for name in names})

    def _restore_edit(self, edit: Edit) -> Edit:
        current = self._save_edit(list(edit.settings))
        self.settings = replace(self.settings, **{"frame": -1, "opened": 0, **edit.settings})
        self.world, self.before_resize = edit.world, None
        return current
