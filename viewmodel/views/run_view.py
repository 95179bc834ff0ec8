"""What a page can ask of any run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Final, NamedTuple, Self

from ..messages import _
from ..payload.diagnostics import Diagnostic
from ..payload.figure import Figure
from ..payload.picture import PanelData, PictureData
from ..payload.types import Inspector, TimelineMark
from ..results.run_result import AnyResult
from ..screen import Screen
from ..tasks import JobQueue


class OpenedStep(NamedTuple):
    """One sweep cell by cell, or one episode step by step; or one window of a long one."""

    version: str
    substeps: Sequence[int]  # those of the window
    substep_count: int
    screen: Screen
    build_picture: Callable[[], PictureData]
    build_inspector: Callable[[], Inspector]
    current_lines: Sequence[str] = ()  # for each substep, the name of a line of the pseudocode


class RunView[Result: AnyResult](ABC):
    """`view` is a key of `VIEWS` wherever it is a parameter."""

    max_recorded_cells = 30_000  # frames × states of a saved run, which bounds its inspectors' time

    def __init__(self, result: Result) -> None:
        self.result: Final = result

    @property
    @abstractmethod
    def step_caption(self) -> str:
        """The heading over several boards, with the placeholder {step}; empty without steps."""

    @property
    def last_step(self) -> int:
        """The last sweep or episode that can be opened."""
        return self.result.step_count

    @abstractmethod
    def build_panel(self, view: str) -> PanelData: ...

    @abstractmethod
    def describe_values(self) -> str:
        """What the numbers of the V view are."""

    @abstractmethod
    def list_labels(self, view: str) -> dict[str, str]:
        """Of the legend's symbols that need their own."""

    @abstractmethod
    def diagnose_run(self, jobs: JobQueue) -> list[Diagnostic]:
        """How the run went."""

    @abstractmethod
    def describe_stop(self) -> str:
        """Empty unless the run was stopped before it had an answer."""

    @abstractmethod
    def list_metrics(self, jobs: JobQueue, run_count: int) -> dict[str, str]:
        """Its column of Compare's table, by the rows' labels."""

    @abstractmethod
    def build_inspector(self, state: int) -> Inspector: ...

    @abstractmethod
    def build_charts(self, jobs: JobQueue, run_count: int) -> tuple[list[Figure], str]:
        """Of this run alone, and a note on them."""

    @classmethod
    @abstractmethod
    def compare_runs(
        cls, views: dict[int, Self], names: Sequence[str], jobs: JobQueue, run_count: int
    ) -> tuple[list[Figure], str]:
        """For several runs of this family. A key of `views` selects a name and a colour."""

    @abstractmethod
    def open_step(
        self, jobs: JobQueue, step: int, substep: int, view: str
    ) -> OpenedStep | Diagnostic | None:
        """None until it is ready, and a diagnostic if it has no parts."""

    def add_to_picture(self, picture: PictureData, view: str, state: int | None) -> None:
        """What only a picture of this run alone shows. `state` is the inspected one."""
        result = self.result
        if view == "exact" and (reference := result.reference) and reference.values is not None:
            optimum = None if result.algorithm.evaluates else reference.optimum
            mask = optimum.best if optimum else result.last_mask
            worlds, values = [result.setup.final_world], reference.values[None]
            picture.panels[0].title = picture.panels[0].title or _("Estimate")
            picture.panels.append(PanelData(worlds, values, mask[None], _("Exact")))

    def create_stop_mark(self) -> TimelineMark:
        step = self.result.step_count
        return TimelineMark(step=step, label=_("stopped: {k}", k=f"{step:,}"), kind="stopped")

    def count_skipped_steps(self) -> list[int]:
        """For each frame, the steps before it that the timeline leaves out."""
        steps = self.result.track.steps
        return [max(last - first - 1, 0) for first, last in pairwise([steps[0], *steps])]


type AnyView = RunView[AnyResult]
