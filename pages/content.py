"""What a page contributes to the payload."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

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
    SlideLayout,
    Timeline,
)
from ..viewmodel.results.run_result import RunResult
from ..viewmodel.screen import Screen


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
    actions: list[Block] = field(default_factory=list)
    banner: list[Block] = field(default_factory=list)
    drawer: list[Block] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)  # for exports
    result: RunResult | None = None  # on a page with one run
    screen: Screen | None = None  # its frame on screen
    has_wide_board: bool = False
    slide: SlideLayout | None = None

    def add_charts(self, key: str, note: str = "") -> None:
        """The figures, under a wide board or else among the results."""
        blocks: list[Block] = [
            *build_charts(key, [figure.build_chart() for figure in self.figures])
        ]
        blocks += [build_text(note, "quiet")] if note and blocks else []
        if self.has_wide_board:
            self.footer = blocks
        else:
            self.results = [*(self.results or []), *blocks]

    def add_diagnostics(self, diagnostics: Iterable[Diagnostic]) -> None:
        """The presenter view shows the warnings too."""
        self.results = self.results or []
        for text, style, remedy in diagnostics:
            self.results.append(block := build_text(text, style))
            if style == "warning":
                self.banner.append(block)
            if remedy:
                self.results.append(build_button("remedy", *remedy, style="small"))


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
