"""A planner's Bellman backup at one cell, in numbers."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, count

from ...engine.analysis.explanation import Explanation, explain_backups
from ...engine.model.mdp import Outcome
from ...engine.planning.frames import Frame
from ...engine.worlds.world import World
from ..formatting import format_position
from ..messages import _
from ..registry import ALGORITHMS, RunSetup, planners
from .inspector import InspectorBuilder, build_line, build_token
from .picture import ACTIONS
from .types import InspectorLayout, InspectorLine, Token


def add_backups(
    builder: InspectorBuilder, setup: RunSetup, frames: Sequence[Frame], state: int
) -> None:
    """A frame's numbers are its value, each action's q, whether each counts, and each V(s′)."""
    if not frames[0].mdp.active_mask[state]:
        for _frame in frames:
            builder.add_frame(state, partial(build_idle_layout, setup.world, state))
        return
    for frame, backup in zip(frames, explain_backups(frames, state), strict=True):
        phase = "choose" if frame.phase == "improve" and frame.stable is not None else frame.phase
        counted = backup.best if backup.weights is None else backup.weights
        builder.add_frame(
            (state, phase, frame.in_place, tuple(backup.weights or ())),
            partial(_build_layout, setup, frame, phase, state, backup),
            [backup.value, *backup.q, *counted, *chain.from_iterable(backup.next_values)],
        )


def build_idle_layout(world: World, state: int) -> InspectorLayout:
    position = format_position(state, world.shape[1])
    lines = [
        build_line("heading", _("The cell at {position}", position=position)),
        build_line("note", _("The agent never acts from this cell, so its value is 0.")),
    ]
    return InspectorLayout(state=state, rule="", lines=lines)


def _build_layout(
    setup: RunSetup, frame: Frame, phase: str, state: int, backup: Explanation
) -> InspectorLayout:
    world, action_count = setup.world, len(backup.q)
    slots = count(1 + 2 * action_count)
    rows = [
        build_line(
            "row",
            *(_build_term(i, o, frame.gamma, next(slots)) for i, o in enumerate(outcomes)),
            label=ACTIONS[world.action_names[action]][1],
            result=["= ", (1 + action, "")],
            selector=1 + action_count + action,
            next_states=[outcome.next_state for outcome in outcomes],
        )
        for action, outcomes in enumerate(backup.outcomes)
    ]
    if not frame.mdp.decision_mask[state]:  # every action has the same outcome here
        rows = [rows[0] | {"label": "✣", "style": "selected", "selector": None}]
    position = format_position(state, world.shape[1])
    if phase == "start":
        heading = _("The first sweep will weigh these at {position}", position=position)
    elif frame.in_place:
        heading = _("Backup at {position}, from the newest values", position=position)
    else:
        heading = _("Backup at {position}", position=position)
    lines = [build_line("heading", heading), *rows, _build_total(phase, backup)]
    return InspectorLayout(state=state, rule=_choose_rule(setup, phase, backup), lines=lines)


def _build_term(index: int, outcome: Outcome, gamma: float, slot: int) -> list[str | Token]:
    tokens: list[str | Token] = [build_token(outcome.reward, "reward")]
    if not outcome.terminated:
        tokens += ["+", build_token(gamma, "discount"), "×", (slot, "next")]
    if outcome.probability != 1:
        tokens = [build_token(outcome.probability, "probability"), "[", *tokens, "]"]
    return ["+ ", *tokens] if index else tokens


def _build_total(phase: str, backup: Explanation) -> InspectorLine:
    name: list[str | Token] = [("V(s)", "state"), " ="]
    value: list[str | Token] = ["= ", (0, "state")]
    if phase == "start":
        return build_line("total", [*name, " ", (0, "state")], _("(the first guess)"))
    if phase == "choose":
        return build_line(
            "total", _("The policy takes the marked action."), [*name, " ", (0, "state")]
        )
    if backup.weights is None:
        numbers: list[list[str | Token]] = [
            [(1 + action, ""), ","] for action in range(len(backup.q))
        ]
        numbers[0].insert(0, "max(")
        numbers[-1][-1] = ")"
        return build_line("total", name, *numbers, value)
    weighted = [(action, weight) for action, weight in enumerate(backup.weights) if weight]
    terms: list[list[str | Token]] = [
        ["+ " * bool(i), build_token(weight, "rate"), "×", (1 + action, "probability")]
        for i, (action, weight) in enumerate(weighted)
    ]
    return build_line("total", name, *terms, value)


def _choose_rule(setup: RunSetup, phase: str, backup: Explanation) -> str:
    """The method's own rule, except where policy iteration or a linear solve takes another step."""
    rule = ALGORITHMS[setup.method].get_rule(setup.values)
    if phase == "choose":
        return planners.IMPROVEMENT_RULE
    if phase == "solve":
        return planners.EXACT_RULE
    is_greedy_step = backup.weights is None and rule == planners.EVALUATION_RULE
    return planners.OPTIMALITY_RULE if is_greedy_step else rule
