"""The last frame's policy as a linear system: its matrices, and one row of its inverse."""

from fractions import Fraction

import numpy as np

from ...engine.analysis.linear_system import build_linear_system, compute_successor_row
from ...engine.errors import NoLimitError
from ...engine.markov.evaluation import evaluate
from ...engine.model.arrays import Array
from ...viewmodel.formatting import format_number, format_position, format_setting
from ...viewmodel.messages import _
from ...viewmodel.payload.blocks import build_group, build_text
from ...viewmodel.payload.picture import PanelData, PictureData
from ...viewmodel.payload.run_picture import describe_setup
from ...viewmodel.payload.types import Text
from ...viewmodel.results.run_result import RunResult
from ..content import Deferred, PageContent
from ..run_parts import get_inspected_state

MAX_MATRIX_STATES = 16


def _get_policy(result: RunResult) -> Array:
    """The policy that is evaluated, or else the last frame's arrows."""
    if result.algorithm.evaluates:
        return result.last_frame.policy
    return result.get_policy(result.last_index)


def show_successor_row(page: PageContent, result: RunResult, picked_cell: int) -> None:
    setup, policy = result.setup, _get_policy(result)
    cell, mdp = get_inspected_state(setup, picked_cell), result.last_frame.mdp
    position = format_position(cell, setup.world.shape[1])
    version = f"{page.picture.version} {cell}"

    def build_picture() -> PictureData:
        row = compute_successor_row(mdp, policy, setup.gamma, cell)
        mask = (policy > 0) & mdp.decision_mask[:, None]
        panel = PanelData(
            [setup.world], row[None], mask[None], marked=np.arange(mdp.states) == cell
        )
        panel.captions = [_("The row of (I − γP)⁻¹ for {position}", position=position)]
        labels = {"marked": _("picked cell")}
        return PictureData(
            [panel], version, "successor", caption=describe_setup(setup), labels=labels
        )

    text = _(
        "Each number is the expected visits to that cell, starting from {position} "
        "and following these arrows, with a visit t steps later counting γᵗ. "
        "Its value is the sum of these numbers times each cell's expected reward. "
        "Drag γ to see how far it looks.",
        position=position,
    )
    equation = r"v_\pi = (I - \discount{\gamma} P_\pi)^{-1}\, \reward{r_\pi}"
    page.picture, page.inspector, page.timeline = Deferred(version, build_picture), None, None
    page.results = [*page.banner, Text(kind="math", text=equation, style=""), build_text(text)]


def show_matrices(page: PageContent, result: RunResult) -> None:
    mdp, gamma, policy = result.last_frame.mdp, result.setup.gamma, _get_policy(result)
    states = np.flatnonzero(mdp.active_mask)
    if not 0 < len(states) <= MAX_MATRIX_STATES:
        text = _(
            "Matrices are shown for 1 to {limit} cells in which the agent acts; "
            "this world has {count}.",
            limit=MAX_MATRIX_STATES,
            count=len(states),
        )
        page.toolbar.append(build_text(text, "warning"))
        return
    try:
        values = _format_matrix(evaluate(mdp, policy, gamma)[states, None])
    except NoLimitError:
        return  # the run's diagnostic says why
    transitions, rewards = build_linear_system(mdp, policy)
    width = result.setup.world.shape[1]
    labels = r"\\".join(rf"\scriptstyle{divmod(int(s), width)}" for s in states)
    matrix = _format_matrix(transitions[np.ix_(states, states)], as_fractions=True)
    vector = rf"\underset{{\textstyle v_\pi}}{{{values}}}"
    equation = (
        rf"\begin{{matrix}}{labels}\end{{matrix}}\;\state{{{vector}}} = "
        rf"\reward{{\underset{{\textstyle r_\pi}}{{{_format_matrix(rewards[states, None])}}}}} + "
        rf"\discount{{{_convert_to_tex(format_setting(gamma))}}}\;"
        rf"\underset{{\textstyle P_\pi}}{{{matrix}}} \next{{{vector}}}"
    )
    block = build_group(
        "matrices", "matrices presented", [Text(kind="math", text=equation, style="")]
    )
    page.toolbar[1:] = [block]


def _convert_to_tex(text: str) -> str:
    return text.replace(",", "{,}").replace("−", "-")


def _format_matrix(matrix: Array, as_fractions: bool = False) -> str:
    def format_entry(value: float) -> str:
        if as_fractions and not value:
            return r"\cdot"
        if as_fractions and round(value, 2) != round(value, 9):
            fraction = Fraction(value).limit_denominator(12)
            return str(fraction) if abs(fraction - value) < 1e-9 else f"{value:.2g}"
        return _convert_to_tex(format_number(value))

    rows = r"\\".join("&".join(map(format_entry, row)) for row in matrix.tolist())
    return rf"\begin{{bmatrix}}{rows}\end{{bmatrix}}"
