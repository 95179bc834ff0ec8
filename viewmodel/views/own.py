"""A student's own values, beside the exact ones."""

from dataclasses import replace

import numpy as np

from ..formatting import format_number, format_position
from ..messages import _
from ..payload.diagnostics import Diagnostic, describe_no_limit
from ..payload.figure import Figure, get_color
from ..payload.picture import PanelData, PictureData
from ..results.own_run import OwnRun, SourceLine
from ..tasks import JobQueue
from .planner import PlannerView
from .run_view import RunView


class OwnView(PlannerView[OwnRun]):
    def build_panel(self, view: str) -> PanelData:
        """A program's steps are its own, so no note names their phase."""
        return replace(super().build_panel(view), notes=(), marked=None)

    def describe_values(self) -> str:
        return _("The numbers are your program's V.")

    def add_to_picture(self, picture: PictureData, view: str, state: int | None) -> None:
        RunView.add_to_picture(self, picture, view, state)

    def diagnose_run(self, jobs: JobQueue) -> list[Diagnostic]:
        result, reference = self.result, self.result.reference
        world, k = result.setup.world, f"{result.step_count:,}"
        if not reference or (exact := reference.values) is None:
            state = reference and reference.no_limit_state
            return [Diagnostic(describe_no_limit(world, state or 0), "status")]
        summary = _("At iteration {k}, your values equal the exact ones.", k=k)
        if result.final_error:
            values = result.last_frame.values
            differing = np.flatnonzero(values != exact)  # equal infinities have no difference
            worst_state = differing.item(abs(values[differing] - exact[differing]).argmax())
            summary = _(
                "At iteration {k}, the largest error is {error}, at {position}.",
                k=k,
                error=format_number(result.final_error),
                position=format_position(worst_state, world.shape[1]),
            )
        if not (result.diverges and result.line):
            return [Diagnostic(summary, "status")]
        text = _(
            "The values of {function} diverge: their error keeps growing. "
            "Check that each backup multiplies by γ, and replaces the old value.",
            function=result.line.function_name,
        )
        return [Diagnostic(text, "error"), *quote_line(result.line), Diagnostic(summary, "status")]

    def build_charts(self, jobs: JobQueue, run_count: int) -> tuple[list[Figure], str]:
        if not (errors := self.result.trace.errors):
            return [], ""
        figure = Figure(
            _("True error"),
            self._select_term(_("sweep"), _("iteration")),
            is_logarithmic=True,
            has_cursor=True,
        )
        figure.add_line(_("true error"), self.result.track.steps, errors, get_color(1))
        return [figure], ""

    def _caption_step(self, k: str) -> str:
        return self._select_term(_("Sweep {k}", k=k), _("Iteration {k}", k=k))

    def _select_term(self, for_sweeps: str, for_iterations: str) -> str:
        """A notebook's generator may yield at any time."""
        return for_iterations if self.result.line or self.result.last_frame.round else for_sweeps


def quote_line(line: SourceLine) -> list[Diagnostic]:
    text = _("Line {number}: {code}", number=line.number, code=line.text)
    return [Diagnostic(text, "status")] if line.text else []
