"""The policy on screen as a linear system: its matrices, and one row of its inverse."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ...engine.analysis.linear_system import build_linear_system, compute_successor_row
from ...engine.errors import NoLimitError
from ...engine.markov.evaluation import evaluate
from ...engine.model.arrays import Array
from ...viewmodel.formatting import format_cell_name, format_number, format_setting
from ...viewmodel.messages import _
from ...viewmodel.payload.blocks import build_group, build_text
from ...viewmodel.payload.picture import PanelData, PictureData
from ...viewmodel.payload.run_picture import describe_setup
from ...viewmodel.payload.types import Block, Text
from ...viewmodel.screen import Screen
from ..content import Deferred, PageContent
from ..runs import get_inspected_state

MAX_MATRIX_STATES = 16
_MAX_SMALL_MATRIX_STATES = 6  # more rows than this would crowd out the board


def show_successor_row(page: PageContent, screen: Screen, picked_cell: int) -> None:
    setup, policy = screen.setup, screen.policy
    cell, mdp = get_inspected_state(setup, picked_cell), screen.frame.mdp
    position = format_cell_name(cell, setup.world.shape[1])
    version = f"{page.picture.version} {screen.step} {cell}"

    def build_picture() -> PictureData:
        row = compute_successor_row(mdp, policy, setup.gamma, cell)
        mask = (policy > 0) & mdp.decision_mask[:, None]
        panel = PanelData([screen.world], row[None], mask[None], trails=[[cell]])
        panel.captions = [_("From {cell}", cell=position)]
        labels = {"agent": _("First cell"), "policy": _("Policy")}
        return PictureData(
            [panel], version, "successor", caption=describe_setup(setup), labels=labels
        )

    text = _(
        "The board shows the row of (I − γP)⁻¹ for cell {cell}, under the policy that the arrows "
        "show. The value of that cell is the sum of these numbers, each multiplied by its cell's "
        "expected reward. Drag γ to see how far ahead the agent looks.",
        cell=position,
    )
    equation = r"v_\pi = (I - \discount{\gamma} P_\pi)^{-1}\, \reward{r_\pi}"
    page.screen = replace(screen, cell=cell)
    page.picture, page.inspector, page.timeline = Deferred(version, build_picture), None, None
    summary: list[Block] = [Text(kind="math", text=equation, style=""), build_text(text)]
    page.parts, page.figures = {"diagnostics": list(page.banner), "summary": summary}, []


def show_matrices(page: PageContent, screen: Screen, marked_states: Sequence[int] = ()) -> None:
    mdp, gamma, policy = screen.frame.mdp, screen.setup.gamma, screen.policy
    states = np.flatnonzero(mdp.active_mask)
    if not 0 < len(states) <= MAX_MATRIX_STATES:
        text = _(
            "Matrices are shown for at most {limit} cells in which the agent acts. "
            "This world has {count}.",
            limit=MAX_MATRIX_STATES,
            count=len(states),
        )
        page.footer = [build_text(text, "warning")]
        return
    try:
        values = _format_matrix(evaluate(mdp, policy, gamma)[states, None])
    except NoLimitError:
        return  # the run's diagnostic says why
    transitions, rewards = build_linear_system(mdp, policy)
    width = screen.world.shape[1]
    marked_rows = np.flatnonzero(np.isin(states, marked_states)).tolist()
    labels = _join_rows([[rf"\scriptstyle{divmod(int(s), width)}"] for s in states], marked_rows)
    matrix = _format_matrix(transitions[np.ix_(states, states)], marked_rows, as_fractions=True)
    reward_vector = _format_matrix(rewards[states, None], marked_rows)
    vector = rf"\underset{{\textstyle v_\pi}}{{{values}}}"
    equation = (
        rf"\begin{{matrix}}{labels}\end{{matrix}}\;\state{{{vector}}} = "
        rf"\reward{{\underset{{\textstyle r_\pi}}{{{reward_vector}}}}} + "
        rf"\discount{{{_convert_to_tex(format_setting(gamma))}}}\;"
        rf"\underset{{\textstyle P_\pi}}{{{matrix}}} \next{{{vector}}}"
    )
    caption = _(
        "These are the matrices and the exact values of the policy at sweep {k}.",
        k=f"{screen.step:,}",
    )
    blocks = [Text(kind="math", text=equation, style="")]
    blocks += [] if screen.algorithm.evaluates else [build_text(caption, "quiet")]
    style = "matrices column presented" + " large" * (len(states) > _MAX_SMALL_MATRIX_STATES)
    page.footer = [build_group("matrices", style, blocks)]


def _join_rows(rows: Iterable[Iterable[str]], marked_rows: Sequence[int]) -> str:
    return r"\\".join(
        "&".join(rf"\htmlClass{{role-marked}}{{{one}}}" if i in marked_rows else one for one in row)
        for i, row in enumerate(rows)
    )


def _convert_to_tex(text: str) -> str:
    return text.replace(",", "{,}").replace("−", "-")


def _format_matrix(
    matrix: Array, marked_rows: Sequence[int] = (), as_fractions: bool = False
) -> str:
    def format_entry(value: float) -> str:
        if as_fractions and not value:
            return r"\cdot"
        if as_fractions and round(value, 2) != round(value, 9):
            fraction = Fraction(value).limit_denominator(12)
            return str(fraction) if abs(fraction - value) < 1e-9 else f"{value:.2g}"
        return _convert_to_tex(format_number(value))

    rows = _join_rows((map(format_entry, row) for row in matrix.tolist()), marked_rows)
    return rf"\begin{{bmatrix}}{rows}\end{{bmatrix}}"
