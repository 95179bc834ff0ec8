"""A slide's worked example: its board, and its calculation up to the line that is revealed."""

import numpy as np

from ...viewmodel.formatting import format_setting
from ...viewmodel.lessons.calculations import Calculation, CalculationLine
from ...viewmodel.lessons.examples import Example
from ...viewmodel.lessons.lesson import Slide
from ...viewmodel.messages import _
from ...viewmodel.payload.blocks import build_text
from ...viewmodel.payload.picture import PanelData, PictureData, create_empty_panel
from ...viewmodel.payload.types import Annotations, CellLabel, Listing, ListingLine
from ...viewmodel.screen import describe_frame
from ...viewmodel.state.session_state import SessionState
from ..content import Deferred, PageContent
from ..playground.linear_system import show_matrices
from ..runs import Runs
from .contents import defer_map

_PATH_KINDS = ("path", "return", "ratio")
_KINDS_THAT_READ_V = ("action_value", "backup", "improvement", "lookahead", "td")


def build_example_page(state: SessionState, slide: Slide, example: Example) -> PageContent:
    """The values are the example's own, or else with `show = "runs"` those of the slide's frame."""
    world, settings = slide.set_up_board(0, state.lesson.changes)
    screen, heading = None, slide.translate_text(slide.boards[0].title)
    if slide.show == "runs" and not (example.values or example.q):
        if not (views := Runs(state, [settings.build_setup(world)]).views):
            return PageContent(defer_map(world), results=None)
        screen = describe_frame(views[0].result, settings.frame, "values")
        if settings.frame >= 0 and not heading:
            heading = _("Values after sweep {k}", k=f"{screen.step:,}")
    calculation = Calculation(example, world, settings, screen.frame.values if screen else None)
    lines = calculation.list_lines()
    index = (len(lines) if example.revealed else min(state.lesson.line_count, len(lines))) - 1
    version = f"example {id(slide)} {state.lesson.changes} {index} {screen and screen.step}"
    page = PageContent(
        Deferred(
            version, lambda: _build_picture(slide, calculation, lines[index], heading, version)
        ),
        current_lines=[lines[index].code_line],
    )
    if screen and settings.view == "matrices":
        show_matrices(page, screen, [example.cell])
    if example.kind != "path":
        listing = _build_listing(calculation, lines, index)
        is_short = example.kind in (*_PATH_KINDS, "outcomes")
        page.results = [listing] if is_short or page.footer else []
        page.footer += [] if page.results else [listing]
        if index + 1 < len(lines):
            page.results.append(
                build_text(_("Work out the next line, and then press Next."), "hint")
            )
    return page


def _build_listing(calculation: Calculation, lines: list[CalculationLine], index: int) -> Listing:
    def convert_line(line: CalculationLine, is_pending: bool) -> ListingLine:
        name, sign, _rest = line.text.partition(" = ")
        text, result = (
            (f"{name} = …" if sign else "…", "") if is_pending else (line.text, line.result)
        )
        return ListingLine(
            depth=0, label=line.label, text=text, result=result, isPending=is_pending
        )

    title = _("With γ = {gamma}", gamma=format_setting(calculation.gamma))
    return Listing(
        kind="listing",
        title=title if calculation.example.kind == "return" else "",
        style="",
        lines=[convert_line(line, other > index) for other, line in enumerate(lines)],
        currentIndices=[index],
    )


def _build_picture(
    slide: Slide, calculation: Calculation, line: CalculationLine, heading: str, version: str
) -> PictureData:
    example, world = calculation.example, calculation.world
    labels = [
        CellLabel(state=state, text=slide.translate_text(text), style="plain")
        for state, text in example.labels.items()
    ]
    if example.kind in _KINDS_THAT_READ_V and world.pay == "enter":
        reached = {arrow["target"] for one in calculation.list_lines() for arrow in one.arrows}
        ends = sorted(state for state in reached if not world.mdp.active_mask[state])
        labels += [CellLabel(state=s, text=_("the episode ends: V = 0"), style="tag") for s in ends]
    panel = create_empty_panel(world)
    panel.values, panel.captions = calculation.values[None], [heading]
    panel.annotations = Annotations(
        arrows=line.arrows,
        labels=[*line.labels, *labels],
        outlinedStates=[*slide.marks, *[example.cell] * (example.kind not in _PATH_KINDS)],
        outlinedActions=line.read_actions,
    )
    if example.kind == "path":
        panel.trails = [[example.cell]]
    picture = PictureData([panel], version, description="", decimals=calculation.count_decimals())
    picture.has_legend = False
    if example.q:
        picture.quantity = "q"
        _show_q(panel, calculation.q if line.q is None else line.q)
    if example.second_q:
        picture.panels.append(second := create_empty_panel(world, "Q₂"))
        _show_q(second, calculation.second_q)
        panel.title, panel.captions, second.annotations = "Q₁", [""], panel.annotations
    return picture


def _show_q(panel: PanelData, q: np.ndarray) -> None:
    panel.q, panel.values = q[None], q.max(axis=1)[None]
