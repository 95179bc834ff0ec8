"""A learner's updates in numbers: a cell's latest, one step's, or Monte Carlo's table."""

from collections.abc import Sequence

from ...engine import Transition, Update
from ...engine.worlds.world import World
from ..formatting import format_number, format_position
from ..messages import _, ngettext, translate_text
from ..results.replay import EpisodeReplay, Substep
from ..results.snapshot import Snapshot
from .inspector import InspectorBuilder, build_line, build_token
from .picture import ACTIONS
from .types import InspectorLine, Token

_TABLE_ROWS = 6
_TABLE_NAMES = {"q1": "Q₁", "q2": "Q₂", "preferences": "h"}


def add_latest_updates(
    builder: InspectorBuilder, world: World, rule: str, snapshots: Sequence[Snapshot], state: int
) -> None:
    position = format_position(state, world.shape[1])
    heading = build_line("heading", _("Latest update at {position}", position=position))
    for snapshot in snapshots:
        if update := snapshot.get_latest_update(state):
            lines = [_describe_source(world, update), *_build_update_lines(world, update)]
            lines.append(_build_counts(world, snapshot, state))
        else:
            lines = [build_line("note", _("No estimate of this cell has been updated yet."))]
        builder.add_layout(state, rule, [heading, *lines])


def add_substep(
    builder: InspectorBuilder,
    world: World,
    rule: str,
    substep: Substep,
    step: int = 0,
    replay: EpisodeReplay | None = None,
) -> None:
    state, lines = substep.trail[-1], []
    if transition := substep.transition:
        state = transition.state
        lines = [build_line("heading", describe_move(world, transition))]
        if not (replay and replay.moves):
            lines += _build_transition_lines(world, transition)
    elif substep.update:
        lines = _build_update_lines(world, substep.update)
    else:
        position = format_position(state, world.shape[1])
        lines = [build_line("heading", _("The episode starts at {position}.", position=position))]
    if replay and replay.moves and step:
        lines += _build_episode_table(world, replay, step)
    builder.add_layout(state, rule, lines)


def describe_move(world: World, transition: Transition) -> str:
    fields = {
        "action": translate_text(ACTIONS[world.action_names[transition.action]][0]),
        "position": format_position(transition.next_state, world.shape[1]),
        "reward": format_number(transition.reward),
    }
    if transition.terminated:
        return _(
            "The action “{action}” pays {reward}, and ends the episode at {position}.", **fields
        )
    return _("The action “{action}” pays {reward}, and leads to {position}.", **fields)


def _get_sign(world: World, action: int | None) -> str:
    return "" if action is None else ACTIONS[world.action_names[action]][1]


def _describe_source(world: World, update: Update) -> InspectorLine:
    if update.is_planning:
        return build_line("note", _("It came from planning, with the learned model."))
    if update.next_state is None:
        return build_line("note", _("It came from the return that followed a visit."))
    position = format_position(update.next_state, world.shape[1])
    return build_line("note", _("It came from a step that reached {position}.", position=position))


def _build_update_lines(world: World, update: Update) -> list[InspectorLine]:
    old, alpha = build_token(update.old, "state"), build_token(update.step_size, "rate")
    name = _TABLE_NAMES.get(update.table or "", "V" if update.action is None else "Q")
    label = name + _get_sign(world, update.action)
    result: list[str | Token] = ["= ", build_token(update.new, "state")]
    next_states = [] if update.next_state is None else [update.next_state]
    reward, discount = (
        build_token(update.reward, "reward"),
        build_token(update.discount, "discount"),
    )
    target: list[str | Token] = [
        reward,
        " + ",
        discount,
        "×",
        build_token(update.next_value, "next"),
    ]
    if update.next_state is None and not update.is_planning:  # a Monte Carlo return
        target = [build_token(update.target, "reward")]
        if update.step_size == 0 and update.time is not None:
            return [build_line("note", _("This is not a first visit, so nothing is updated."))]
    if update.shared_error is None:
        terms: list[list[str | Token]] = [[old], ["+ ", alpha, "[", *target], ["− ", old, "]"]]
        return [build_line("selected", *terms, label=label, result=result, next_states=next_states)]
    error = build_token(update.shared_error, "probability")
    estimate = build_token(update.target - update.shared_error, "probability")
    product: list[str | Token] = [
        "+ ",
        alpha,
        "×",
        error,
        "×",
        build_token(update.weight, "probability"),
    ]
    return [
        build_line("row", target, ["− ", estimate], label="δ", result=["= ", error]),
        build_line("selected", [old], product, label=label, result=result, next_states=next_states),
    ]


def _build_transition_lines(world: World, transition: Transition) -> list[InspectorLine]:
    """The update of the state that was left, or else the first; and a count of the others."""
    if not transition.updates:
        return [build_line("note", _("No update is due at this step."))]
    own = (u for u in transition.updates if u.state == transition.state and not u.is_planning)
    shown = {u.table: u for u in own if u.action in (None, transition.action)}
    updates = list(shown.values()) or transition.updates[:1]
    lines = [line for update in updates for line in _build_update_lines(world, update)]
    if updates[0].state != transition.state:
        position = format_position(updates[0].state, world.shape[1])
        lines.insert(0, build_line("note", _("This updates {position}:", position=position)))
    if count := len(transition.updates) - len(updates):
        text = ngettext(
            "The step makes {count} more update.", "The step makes {count} more updates.", count
        )
        lines.append(build_line("note", text))
    return lines


def _build_counts(world: World, snapshot: Snapshot, state: int) -> InspectorLine:
    counts = snapshot.counts[state]
    if counts.ndim == 0:
        return build_line("note", f"N(s) = {counts:,}")
    terms = (f"{_get_sign(world, a)}\u00a0{count:,}\u2002" for a, count in enumerate(counts))
    return build_line("note", "N(s, a):", *terms)


def _build_episode_table(world: World, replay: EpisodeReplay, step: int) -> list[InspectorLine]:
    """The rows (s, a, r, G) around the current one. G is filled in from the last row backwards."""
    is_backward = step > replay.move_count
    current = 2 * replay.move_count - step if is_backward else step - 1
    known_count = replay.move_count if is_backward else step
    first = max(min(current - 1, known_count - _TABLE_ROWS), 0)
    lines = []
    for t in range(first, min(first + _TABLE_ROWS, known_count)):
        state, action, reward = replay.moves[t]
        row, column = divmod(state, world.shape[1])
        is_filled = is_backward and t >= current
        lines.append(
            build_line(
                "selected" if t == current else "row",
                [(f"s = ({row}, {column})", "state"), ",\u2002"],
                f"a = {_get_sign(world, action)},\u2002",
                ["r = ", build_token(reward, "reward")],
                label=f"t = {t}",
                result=["G = ", build_token(replay.returns[t], "reward") if is_filled else "…"],
            )
        )
    return lines
