"""The files that a page can save."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ..lessons.catalog import read_title
from ..messages import N_
from ..state.session_state import SessionState
from .boards import write_board_svg, write_strip_svg
from .html_file import write_html_file
from .latex import write_latex
from .python_script import write_script
from .source import ExportSource
from .tables import write_charts_csv, write_values_csv
from .worksheet import write_worksheets

__all__ = ["EXPORTERS", "ExportSource"]


class Exporter(NamedTuple):
    label: str
    file_name: str
    media_type: str
    write: Callable[[ExportSource], str]
    is_available: Callable[[ExportSource], bool] = lambda _source: True
    example_argument: str = ""  # an exporter that has one gets a text field, not a button
    get_stem: Callable[[SessionState], str] = lambda _state: ""  # replaces that of `file_name`

    def get_file_name(self, state: SessionState) -> str:
        stem = "-".join(re.findall(r"\w+", self.get_stem(state)))[:80]
        return f"{stem}.{self.file_name.rpartition('.')[2]}" if stem else self.file_name


def _has_run(source: ExportSource) -> bool:
    return bool(source.screen and not source.screen.is_manual)


EXPORTERS = {
    "svg": Exporter(N_("The board as SVG"), "gridsweep.svg", "image/svg+xml", write_board_svg),
    "html": Exporter(
        N_("The run as one HTML file"), "gridsweep.html", "text/html", write_html_file, _has_run
    ),
    "latex": Exporter(N_("The board as a LaTeX table"), "gridsweep.tex", "text/x-tex", write_latex),
    # The worksheet's own drawer offers these two, so they have no label.
    "worksheet": Exporter(
        "", "worksheet.html", "text/html", lambda source: write_worksheets(source.state, False)
    ),
    "answers": Exporter(
        "", "answer-key.html", "text/html", lambda source: write_worksheets(source.state, True)
    ),
    "world": Exporter(
        N_("The world's file"),
        "world.toml",
        "application/toml",
        lambda source: source.state.saved_world.dumps(),
        lambda source: source.state.page != "lessons",
    ),
    "lesson": Exporter(
        N_("Save the lesson's file"),
        "lesson.toml",
        "application/toml",
        lambda source: source.state.lesson.source,
        lambda source: source.state.page == "lessons" and bool(source.state.lesson.source),
        get_stem=lambda state: read_title(state.lesson.source),
    ),
    "csv": Exporter(
        N_("V, Q and the policy as CSV"),
        "gridsweep.csv",
        "text/csv",
        lambda source: write_values_csv(source.get_run()[1]),
        lambda source: bool(source.screen),
    ),
    "charts": Exporter(
        N_("The charts' data as CSV"),
        "gridsweep-charts.csv",
        "text/csv",
        lambda source: write_charts_csv(source.figures),
        lambda source: bool(source.figures),
    ),
    "python": Exporter(
        N_("Python that computes these values"),
        "gridsweep_frame.py",
        "text/x-python",
        lambda source: write_script(source.get_run()[1]),
        lambda source: bool(source.screen and source.screen.has_script),
    ),
    "strip": Exporter(
        N_("These frames side by side, as SVG"),
        "gridsweep-strip.svg",
        "image/svg+xml",
        write_strip_svg,
        lambda source: len(source.build_picture().panels[0].steps) > 1,
        "0, 1, 2",
    ),
}
