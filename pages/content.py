"""What a page contributes to the payload."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from ..viewmodel.payload.blocks import build_button, build_charts, build_text
from ..viewmodel.payload.diagnostics import Diagnostic
from ..viewmodel.payload.figure import Figure
from ..viewmodel.payload.picture import PictureData
from ..viewmodel.payload.types import (
    Animation,
    Block,
    Brush,
    Event,
    Inspector,
    Program,
    SlideLayout,
    Timeline,
)
from ..viewmodel.results.run_result import AnyResult
from ..viewmodel.screen import Screen
from ..viewmodel.views.run_view import AnyView

# The parts of a screen's results, in the order in which a page shows them. A slide takes some.
type PartName = Literal[
    "diagnostics", "remedy", "moves", "summary", "inspector", "return", "charts", "note", "details"
]
ALL_PARTS: tuple[PartName, ...] = get_args(PartName.__value__)


@dataclass
class Deferred[Content]:
    """A large part, which is built only if the board lacks this version of it."""

    version: str
    build: Callable[[], Content]


@dataclass
class PageContent:
    picture: Deferred[PictureData]
    headline: str = ""  # of the presenter view
    subject: str = ""  # for the browser's tab; by default the world
    toolbar: list[Block] = field(default_factory=list)
    brushes: list[Brush] = field(default_factory=list)
    tools: list[Block] = field(default_factory=list)
    options: list[Block] = field(default_factory=list)  # beside the heading
    footer: list[Block] = field(default_factory=list)  # under the board
    timeline: Timeline | None = None
    inspector: Deferred[Inspector] | None = None
    is_inspectable: bool = False
    agent_state: int | None = None
    animation: Animation | None = None
    controls: list[Block] = field(default_factory=list)
    results: list[Block] | None = field(default_factory=list)  # None keeps the previous ones
    parts: dict[PartName, list[Block]] | None = None  # None until the results are ready
    actions: list[Block] = field(default_factory=list)
    banner: list[Block] = field(default_factory=list)
    drawer: list[Block] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)  # for exports
    run: AnyView | None = None  # on a page with one run
    screen: Screen | None = None  # its frame on screen
    slide: SlideLayout | None = None
    program: Program | None = None
    current_lines: Sequence[str] = ()  # in each frame, the name of a line of the pseudocode

    @property
    def result(self) -> AnyResult | None:
        return self.run.result if self.run else None

    def set_charts(self, figures: list[Figure], note: str = "") -> None:
        charts: list[Block] = [*build_charts("charts", [one.build_chart() for one in figures])]
        notes: list[Block] = [build_text(note, "quiet")] if note and charts else []
        self.figures, self.parts = figures, (self.parts or {}) | {"charts": charts, "note": notes}

    def add_diagnostics(self, diagnostics: Iterable[Diagnostic]) -> None:
        """The presenter view shows the warnings too."""
        self.parts = parts = self.parts or {}
        for text, style, remedy in diagnostics:
            parts.setdefault("diagnostics", []).append(block := build_text(text, style))
            if style == "warning":
                self.banner.append(block)
            if remedy:
                parts["remedy"] = [build_button("remedy", *remedy, style="small")]

    def show_parts(
        self, names: Iterable[PartName] = ALL_PARTS, under_board: Collection[PartName] = ()
    ) -> None:
        """Compose the results, and add to the footer."""
        self.results = None if self.parts is None else []
        for name in names if self.parts else ():
            blocks = (self.parts or {}).get(name, [])
            if name in under_board:
                self.footer = [*self.footer, *blocks]
            else:
                self.results = [*(self.results or ()), *blocks]


def build_timeline(
    step: int, play_id: str = "", name: str = "frame", blocks: Iterable[Block] = ()
) -> Timeline:
    event: Event = {"kind": "set_value", "name": name}
    return Timeline(
        step=step,
        event=event,
        playId=play_id,
        beforeFirst=None,
        afterLast=None,
        blocks=list(blocks),
    )
