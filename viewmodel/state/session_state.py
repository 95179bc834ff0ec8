"""One user's world, settings and page."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from secrets import token_hex
from typing import Any, NamedTuple
from urllib.parse import urlencode

from ...engine import TrainingSession, Transition
from ...engine.worlds.presets import load_presets, preset
from ...engine.worlds.tiles import Tile
from ...engine.worlds.world import World
from ..messages import N_
from ..registry import RunSetup
from ..tasks import JobQueue
from .code_state import CodeState
from .links import Link, encode_link
from .rules import get_dial_value
from .settings import VIEW_SETTINGS, Settings, check_world_size, has_legible_q
from .storage import BrowserStorage
from .undo import Revision, UndoHistory
from .world_library import remember_world

PAGES = {
    "playground": N_("Playground"),
    "discount": N_("Discount"),
    "compare": N_("Compare"),
    "lessons": N_("Lessons"),
    "code": N_("Code"),
}


@dataclass
class Attempt:
    """The user's work on an exercise. Each answer is text, by the index of its entry."""

    variant: int = 0  # added to the exercise's seed
    answers: dict[int, str] = field(default_factory=dict)
    checked_answers: dict[int, str] | None = None  # at the latest Check
    worked_entry: int | None = None  # whose working is shown
    rules: dict[str, float] = field(default_factory=dict)  # the values of a challenge's controls
    painted_cells: set[int] = field(default_factory=set)  # in a challenge


@dataclass
class LessonState:
    name: str = ""  # "" is the table of contents
    slide: int = 1  # counted from 1, as in the URL
    changes: Mapping[str, Any] = field(default_factory=dict)
    guess: int | None = None  # the index of a choice; -1 for "Just show me"
    figure: int = 1  # among the textbook's figures
    source: str = ""  # the file's text, if the lesson is the draft or came in a link
    attempt: Attempt = field(default_factory=Attempt)
    manual_control: ManualControl | None = None
    measurements: dict[Any, Any] = field(default_factory=dict)  # of the slide's fixed metrics
    line_count: int = 1  # of the worked example's lines, those that are revealed
    has_stored_attempt: bool = False  # whether `attempt` has been read from the browser's storage
    refused_texts: dict[str, str] = field(default_factory=dict)  # by the editor's field
    before_handout: LessonState | None = None  # while a handout is made, the state to return to
    visited_slides: dict[int, LessonState] = field(default_factory=dict)


@dataclass
class ManualControl:
    """The user as the agent."""

    setup: RunSetup
    session: TrainingSession
    seed: int
    actions: list[int] = field(default_factory=list)  # of all episodes
    rewards: list[float] = field(default_factory=list)  # of this episode
    transition: Transition | None = None
    id: str = field(default_factory=lambda: token_hex(8))


class Request(NamedTuple):
    """Something that the user asked for once, about the frame that was on screen."""

    subject: str
    setup: RunSetup
    position: tuple[int, ...]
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
    code: CodeState = field(default_factory=CodeState)
    language: str = ""  # the user's choice; "" follows the browser
    has_url: bool = True  # a notebook's board has none
    is_open: bool = False  # whether a URL has been opened yet

    drawer: str = ""
    expanded: set[str] = field(default_factory=set)  # the sections under More that are open
    error: str = ""  # why the latest event was refused
    notice: str = ""  # how the latest map was read
    play_id: str = ""  # the board plays from the start whenever this is new
    is_method_new: bool = False  # chosen since Compare was last opened
    random_holes: float = 0.15
    random_seed: int = 0
    random_map: World | None = None  # the latest, which the next one must differ from
    is_presenting: bool = False  # a lesson
    homework: str = ""
    homework_reading: dict[str, str] = field(default_factory=dict)  # the user's conventions
    worksheet: dict[str, Any] = field(default_factory=dict)  # the options that the user has set
    map_import: MapImport | None = None
    manual_control: ManualControl | None = None
    trial: Request | None = None
    export: Request | None = None
    own_values: Any = None  # a notebook's OwnAlgorithm or OwnRun, which the Playground plays

    history: UndoHistory = field(default_factory=UndoHistory)
    past_drafts: list[str] = field(default_factory=list)  # the lesson editor's Undo
    future_drafts: list[str] = field(default_factory=list)
    before_resize: Revision | None = None  # cells that one resize cuts off return with the next
    storage: BrowserStorage = field(default_factory=BrowserStorage)
    jobs: JobQueue = field(default_factory=JobQueue)

    @property
    def setup(self) -> RunSetup:
        return self.settings.build_setup(self.world)

    @property
    def revision(self) -> Revision:
        return Revision(self.world, self.settings)

    @property
    def position(self) -> tuple[int, ...]:
        """What selects the frame on screen, and its arrows."""
        settings = self.settings
        return settings.frame, settings.opened, settings.substep, settings.view == "greedy"

    @property
    def preset_key(self) -> str:
        """Of the preset that the world is, or was before it was edited."""
        return next((key for key, one in load_presets().items() if one.name == self.world.name), "")

    @property
    def saved_world(self) -> World:
        return replace(self.world, gamma=self.settings.gamma)

    @property
    def pages(self) -> dict[str, str]:
        """A notebook has no Code page: its user has Python already."""
        return {key: label for key, label in PAGES.items() if self.has_url or key != "code"}

    @property
    def url(self) -> str:
        return self.build_url(self.code.shared_source)

    def build_url(self, program: str) -> str:
        """The query and the fragment. A fragment never reaches a proxy, so it has no limit."""
        fields, lesson = {"page": self.page}, dict[str, Any]()
        if self.page == "lessons":
            fields |= {"lesson": self.lesson.name, "figure": str(self.lesson.figure)}
            fields["slide"] = str(self.lesson.slide)
            lesson = {"settings": self.lesson.changes, "guess": self.lesson.guess}
            lesson |= {"source": self.lesson.source} if self.lesson.source else {}
            lesson |= {"lines": self.lesson.line_count, "editor": "editor" in self.expanded}
        if self.page == "code":
            fields["assignment"] = self.code.assignment
        program *= self.page == "code"
        fields["w"] = encode_link(Link(self.world, self.settings, lesson, program))
        implicit = {"page": "playground", "lesson": "", "figure": "1", "slide": "1"}
        fragment = urlencode({k: v for k, v in fields.items() if v != implicit.get(k)})
        return f"{f'?lang={self.language}' if self.language else ''}#{fragment}"

    def change_settings(self, **changes: Any) -> None:
        """Unless only the view changes, the timeline goes to the new answer."""
        rewind = {} if changes.keys() <= VIEW_SETTINGS else {"frame": -1, "opened": 0}
        self.settings = self.settings.apply_changes(rewind | changes)

    def edit_world(self, world: World, **changes: Any) -> None:
        check_world_size(world)
        dial = self.settings.dial  # Discount's slider follows a new value of its rule
        if dial != "gamma" and get_dial_value(world, dial) != get_dial_value(self.world, dial):
            changes["left"] = None
        self.change_settings(**{"stages": ()} | changes)
        self.world, self.before_resize = world, None

    def remember_world(self) -> None:
        """Among the recent worlds, before another replaces it."""
        remember_world(self.storage, self.saved_world)

    def load_world(self, world: World) -> None:
        """A preset from a textbook brings its example's settings."""
        check_world_size(world)
        self.remember_world()
        fresh = {"policy": "", "mixtures": (), "cell": -1, "left": None, "right": None}
        self.edit_world(world, gamma=world.gamma, example="", **fresh)
        if self.settings.view == "q" and not has_legible_q(world):
            self.change_settings(view="values")
        if (reset := self.settings.reset_parameters(True, self.preset_key)).example:
            self.settings = reset

    def show_page(self, page: str) -> None:
        if page != self.page:
            self.page, self.drawer, self.manual_control = page, "", None

    def replace_all(self, world: World, settings: Settings) -> None:
        self.world, self.settings, self.before_resize = world, settings, None

    @contextmanager
    def record_change(self, is_dragging: bool = False) -> Iterator[None]:
        """Undo takes back what happens inside."""
        before = self.revision
        yield
        self.history.record_change(before, self.revision, is_dragging)

    def create_request(self, subject: str) -> Request:
        return Request(subject, self.setup, self.position, token_hex(8))

    def request_playback(self) -> None:
        self.play_id = token_hex(8)
