"""A planner's Bellman backup at one cell: the values that it reads, and each action's sum."""

from collections.abc import Sequence
from functools import partial

from ...engine.analysis.explanation import Explanation, explain_backups
from ...engine.analysis.routes import get_intended_move
from ...engine.model.arrays import Array
from ...engine.planning.frames import Frame
from ...engine.worlds.world import World
from ..formatting import format_cell_name, format_number, format_setting
from ..messages import N_, _, translate_text
from ..registry import ALGORITHMS, RunSetup, planners
from .arrows import describe_outcome, find_offset, list_outcome_arrows
from .inspector import InspectorBuilder, build_layout, build_line, fill_message, format_probability
from .picture import ACTIONS, TILE_LABELS
from .types import InspectorAction, InspectorLayout, InspectorLine, Neighbor, Token

# A frame's numbers are V(s), the previous sweep's number, each action's total, whether each action
# counts, and the value of each state that the backup reads.
_VALUE, _PREVIOUS_STEP, _FIRST_TOTAL = 0, 1, 2
_MAX_CHIP_COLUMNS = 3


def add_backups(
    builder: InspectorBuilder,
    setup: RunSetup,
    frames: Sequence[Frame],
    state: int,
    steps: Sequence[int],
    action_masks: Array | None = None,
) -> None:
    """`steps` holds the k of each frame, and `action_masks` the arrows that the board draws."""
    if not frames[0].mdp.active_mask[state]:
        for _frame in frames:
            builder.add_frame(state, partial(build_idle_layout, setup.world, state))
        return
    backups = explain_backups(frames, state)
    for index, (step, frame, backup) in enumerate(zip(steps, frames, backups, strict=True)):
        arrows = [] if action_masks is None else action_masks[index, state].tolist()
        note = _explain_arrows(frame, backup, arrows)
        phase = "choose" if frame.phase == "improve" and frame.stable is not None else frame.phase
        counted = backup.best if backup.weights is None else backup.weights
        read_values = _collect_read_values(backup).values()
        builder.add_frame(
            (state, phase, frame.in_place, tuple(backup.weights or ()), note),
            partial(_build_layout, setup, frame, phase, state, backup, note),
            [backup.value, max(step - 1, 0), *backup.q, *counted, *read_values],
        )


def _explain_arrows(frame: Frame, backup: Explanation, arrows: list[bool]) -> str:
    """Why the cell's arrows are not the actions that the backup marks with "max"."""
    if backup.weights is not None or arrows == list(backup.best) or not any(arrows):
        return ""
    if frame.shows_policy:
        return N_("These actions tie, and the policy keeps only those that have arrows.")
    return N_(
        "“max” marks the best action for the old values. The arrows on the board are greedy for "
        "the new values, so they are one sweep ahead."
    )


def build_idle_layout(world: World, state: int) -> InspectorLayout:
    tile = translate_text(TILE_LABELS[world.get_role("".join(world.rows)[state])])
    title = fill_message(N_("Cell {cell}: {tile}"), cell=name_cell(world, state), tile=(tile, ""))
    line = build_line("note", _("The agent never acts from this cell, so its value is 0."))
    return build_layout(state, title, "", [line])


def name_cell(world: World, state: int) -> Token:
    return format_cell_name(state, world.shape[1]), "read"


def _collect_read_values(backup: Explanation) -> dict[int, float]:
    return {
        outcome.next_state: value
        for outcomes, values in zip(backup.outcomes, backup.next_values, strict=True)
        for outcome, value in zip(outcomes, values, strict=True)
        if not outcome.terminated
    }


def _build_layout(
    setup: RunSetup, frame: Frame, phase: str, state: int, backup: Explanation, note: str
) -> InspectorLayout:
    world, action_count = setup.world, len(backup.q)
    first_read = _FIRST_TOTAL + 2 * action_count
    indices = {s: index for index, s in enumerate(_collect_read_values(backup), first_read)}
    titles = {
        "start": N_("What the first sweep will compute in cell {cell}"),
        "choose": N_("How cell {cell} got its action"),
    }
    title = titles.get(phase, N_("How cell {cell} got its value"))
    caption = N_("Values at sweep {k}")
    if phase in ("solve", "choose"):
        caption = N_("Exact values") if phase == "solve" else N_("The policy's values")
    elif frame.in_place and phase != "start":
        caption = N_("The newest values")
    layout = build_layout(
        state,
        fill_message(title, cell=name_cell(world, state)),
        _choose_rule(setup, phase, backup),
        [] if phase == "start" else _build_mean(backup),
    )
    if indices or frame.mdp.decision_mask[state]:  # a terminal that pays on leaving reads no value
        layout["neighborCaption"] = fill_message(caption, k=(_PREVIOUS_STEP, ""))
        layout["neighbors"] = _place_neighbors(world, state, backup, indices)
    layout["lines"] += [build_line("note", translate_text(note))] * bool(note)
    # In a terminal or a jump, every action has the same outcome.
    for action in range(action_count if frame.mdp.decision_mask[state] else 1):
        layout["actions"].append(_build_action(world, frame, state, action, backup, indices))
    return layout


def _build_action(
    world: World,
    frame: Frame,
    state: int,
    action: int,
    backup: Explanation,
    indices: dict[int, int],
) -> InspectorAction:
    is_choice, outcomes = bool(frame.mdp.decision_mask[state]), backup.outcomes[action]
    name, sign = ACTIONS[world.action_names[action]] if is_choice else (N_("any action"), "✣")
    intended = frame.mdp.next_state.item(get_intended_move(frame.mdp, state, action))
    lines: list[InspectorLine] = []
    for outcome in sorted(outcomes, key=lambda outcome: -outcome.probability):
        tokens: list[str | Token] = [format_number(outcome.reward, 4)]
        if not outcome.terminated:
            discount = f" + {format_setting(frame.gamma)} × "
            tokens += [discount, (indices[outcome.next_state], "read")]
            tokens = tokens if outcome.probability == 1 else ["(", *tokens, ")"]
        if outcome.probability != 1:
            tokens.insert(0, f"{format_probability(outcome.probability)} × ")
        note = describe_outcome(world, state, outcome, outcome.next_state != intended)
        lines.append(build_line("sum", tokens, label="+" if lines else sign, note=note))
    lines[-1]["terms"].append([("= ", ""), (_FIRST_TOTAL + action, "result")])
    weight = backup.weights and f"× {format_probability(backup.weights[action])}"
    return InspectorAction(
        sign=sign,
        name=translate_text(name),
        totalIndex=_FIRST_TOTAL + action,
        selectorIndex=_FIRST_TOTAL + len(backup.q) + action,
        tag=weight or "max" if is_choice else "",
        lines=lines,
        outcomes=list_outcome_arrows(world, state, action, frame.mdp),
    )


def _place_neighbors(
    world: World, state: int, backup: Explanation, indices: dict[int, int]
) -> list[Neighbor]:
    """As on the board if they are all adjacent, and else in rows, each with its coordinates."""
    (height, width), symbols = world.shape, "".join(world.rows)
    reached = sorted({outcome.next_state for row in backup.outcomes for outcome in row})
    offsets = {target: find_offset(world, state, target) for target in reached}
    is_adjacent = all(max(map(abs, offset)) <= 1 for offset in offsets.values())
    if not is_adjacent:
        offsets = {target: divmod(i, _MAX_CHIP_COLUMNS) for i, target in enumerate(reached)}
    row, column = divmod(state, width)
    for down, across in world.action_directions if is_adjacent else ():
        target = state + down * width + across
        if 0 <= row + down < height and 0 <= column + across < width:
            offsets |= {target: (down, across)} if world.get_role(symbols[target]) == "wall" else {}
    top, left = map(min, zip(*offsets.values(), strict=True))
    return [
        Neighbor(
            state=target,
            row=down - top,
            column=across - left,
            valueIndex=indices.get(target),
            label="" if is_adjacent else format_cell_name(target, width),
        )
        for target, (down, across) in offsets.items()
    ]


def _build_mean(backup: Explanation) -> list[InspectorLine]:
    """The policy's mean of the totals, where it has more than one action."""
    weighted = [(action, weight) for action, weight in enumerate(backup.weights or ()) if weight]
    if len(weighted) < 2:
        return []
    totals: list[list[str | Token]] = [
        ["+ " * bool(i), f"{format_probability(weight)} × ", (_FIRST_TOTAL + action, "")]
        for i, (action, weight) in enumerate(weighted)
    ]
    if len({weight for _action, weight in weighted}) == 1:
        totals = [[_("the mean of these {count} totals", count=len(weighted))]]
    return [build_line("sum", "V(s) =", *totals, ["= ", (_VALUE, "result")])]


def _choose_rule(setup: RunSetup, phase: str, backup: Explanation) -> str:
    """The method's own rule, except where policy iteration or a linear solve takes another step."""
    rule = ALGORITHMS[setup.method].get_rule(setup.values)
    if phase == "choose":
        return planners.IMPROVEMENT_RULE
    if phase == "solve":
        return planners.EXACT_RULE
    is_greedy_step = backup.weights is None and rule == planners.EVALUATION_RULE
    return planners.OPTIMALITY_RULE if is_greedy_step else rule
