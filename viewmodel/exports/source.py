"""What an exporter can read."""

from collections.abc import Callable
from typing import NamedTuple

from ..messages import _
from ..payload.figure import Figure
from ..payload.picture import PictureData
from ..results.run_result import AnyResult
from ..screen import Screen
from ..state.session_state import SessionState


class ExportSource(NamedTuple):
    state: SessionState
    build_picture: Callable[[], PictureData]
    step: int  # of the picture's timeline; -1 is its end
    figures: list[Figure]
    result: AnyResult | None  # on a page with one run
    screen: Screen | None
    argument: str = ""  # what the user typed for this export

    def get_run(self) -> tuple[AnyResult, Screen]:
        if not (self.result and self.screen):
            raise ValueError(_("This page has no single run to export."))
        return self.result, self.screen
