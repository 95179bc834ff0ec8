"""A learner's updates in numbers: a cell's latest, one step's, or Monte Carlo's table."""

from collections.abc import Sequence

from ...engine import Features, Transition, Update
from ...engine.worlds.world import World
from ..formatting import format_cell_name, format_number, format_setting, format_subscript
from ..messages import N_, _, ngettext, translate_text
from ..registry import ALGORITHMS, RunSetup
from ..results.replay import EpisodeReplay, Substep
from ..results.snapshot import Snapshot
from .backup_inspector import name_cell
from .inspector import InspectorBuilder, build_layout, build_line, fill_message
from .picture import ACTIONS
from .types import InspectorLine, LargeCell, Token

_TABLE_ROWS = 5
_TABLE_NAMES = {"q1": "Q₁:", "q2": "Q₂:", "preferences": "h:"}


class _UpdateFrame:
    """Builds one frame's layout, and collects the numbers that the board formats."""

    def __init__(self, setup: RunSetup, state: int, title: list[Token]) -> None:
        self.world, self.algorithm = setup.world, ALGORITHMS[setup.method]
        self.values = setup.values
        self.numbers: list[float] = []
        self.layout = build_layout(state, title, self.algorithm.get_rule(setup.values), [])

    def add_to(self, builder: InspectorBuilder) -> None:
        builder.add_frame(object(), lambda: self.layout, self.numbers)

    def store_number(self, value: float, role: str = "") -> Token:
        self.numbers.append(value)
        return len(self.numbers) - 1, role

    def add_note(self, *parts: str | list[Token]) -> None:
        self.layout["lines"].append(build_line("note", *parts))

    def add_large_cell(self, caption: str, values: Sequence[float], selected: list[int]) -> None:
        indices = [int(self.store_number(value)[0]) for value in values]
        cell = LargeCell(caption=caption, valueIndices=indices, selected=selected)
        self.layout["largeCells"].append(cell)

    def describe_pair(self, prime: str, state: int, action: int | None) -> str:
        text = f"s{prime} = {format_cell_name(state, self.world.shape[1])}"
        return text if action is None else f"{text}, a{prime} = {get_sign(self.world, action)}"

    def add_cells(self, update: Update) -> None:
        """The estimate that changes, and the one that its target reads."""
        selected = [update.action if update.row and update.action is not None else 0]
        caption = self.describe_pair("", update.state, update.action)
        self.add_large_cell(caption, update.row or [update.old], selected)
        if update.next_state is None:
            return
        row = update.next_row if self.world.mdp.active_mask[update.next_state] else None
        if row and update.next_action is not None:
            selected = [update.next_action]
        elif row:  # a maximum reads one value, and an expectation all
            actions = range(len(row))
            selected = [a for a in actions if row[a] == update.next_value][:1] or list(actions)
        else:
            row, selected = (update.next_value,), [0]
        caption = self.describe_pair("′", update.next_state, update.next_action)
        self.add_large_cell(caption, row, selected)
        name = "r" if update.time is None else "Σ γⁱr"
        self.layout["connector"] = f"{name} = {format_number(update.reward)}"

    def add_sum(self, update: Update) -> None:
        is_return = update.next_state is None and not update.is_planning
        if update.ratio is not None:
            return self.add_importance_sum(update, update.ratio)
        if is_return and update.step_size == 0 and update.time is not None:
            return self.add_note(_("This is not a first visit, so nothing is updated."))
        old, alpha = self.store_number(update.old, "read"), format_number(update.step_size)
        result: list[str | Token] = ["= ", self.store_number(update.new, "result")]
        discount = f" + {format_setting(update.discount)} × "
        target: list[str | Token] = [
            self.store_number(update.target if is_return else update.reward)
        ]
        target += [] if is_return else [discount, self.store_number(update.next_value, "read")]
        label, lines = _TABLE_NAMES.get(update.table or "", ""), self.layout["lines"]
        if update.shared_error is None:
            change: list[list[str | Token]] = [[f"+ {alpha} × (", *target], ["− ", old, ")"]]
            if abs(update.weight - 1) > 1e-9:
                change.append([f"× {format_number(update.weight)}"])
        else:
            error = self.store_number(update.shared_error)
            estimate = self.store_number(update.target - update.shared_error, "read")
            lines.append(build_line("sum", "δ =", target, ["− ", estimate], ["= ", error]))
            change = [[f"+ {alpha} × ", error, " × ", self.store_number(update.weight)]]
        lines.append(build_line("sum", [old], *change, result, label=label))
        if update.shared_error is None and len(change) > 2:
            self.add_note(_("The last factor is x(s) · x(s), the squared length of the features."))
        return None

    def add_importance_sum(self, update: Update, ratio: float) -> None:
        old, g = self.store_number(update.old, "read"), self.store_number(update.target)
        rho, step_size = format_number(ratio), format_number(update.step_size)
        is_weighted = self.values["weighted"]
        if is_weighted and not ratio:
            return self.add_note(_("Here ρ = 0, so this return has no weight and changes nothing."))
        change: list[str | Token] = [f"+ {step_size} × (", *[f"{rho} × "] * (not is_weighted), g]
        result: list[str | Token] = ["= ", self.store_number(update.new, "result")]
        self.layout["lines"].append(build_line("sum", [old], change, ["− ", old, ")"], result))
        message = (
            N_("The ratio is ρ = {ratio}, and the step size is ρ / Σρ.")
            if is_weighted
            else N_("The ratio is ρ = {ratio}, and the step size is 1 / N.")
        )
        return self.add_note(_(message, ratio=rho))

    def add_exploration(self, update: Update) -> None:
        sentences: list[str | list[Token]] = []
        for name, action, is_exploratory in (
            ("a", update.action, update.is_exploratory),
            ("a′", update.next_action, update.is_next_exploratory),
        ):
            message = (
                N_("{action} was exploratory.") if is_exploratory else N_("{action} was greedy.")
            )
            if is_exploratory is not None:
                sentences.append(_(message, action=f"{name} = {get_sign(self.world, action)}"))
        if sentences:
            self.add_note(*sentences)

    def add_other_target(self, update: Update, next_action: int | None) -> None:
        """What the other of SARSA and Q-learning would read."""
        row = update.next_row
        if not (row and self.algorithm.other_target and update.discount) or update.time is not None:
            return
        if not self.world.mdp.active_mask[update.next_state] or update.is_planning:
            return
        if self.algorithm.other_target == "maximum":
            other = max(row)
            message = N_(
                "Q-learning would read the maximum, {other}, and its target would be {target}."
            )
            if other == update.next_value:
                message = N_("Q-learning would read the same value, since it is the maximum.")
        elif next_action is None:
            return self.add_note(_("SARSA would read the value of the next action that is taken."))
        else:
            other = row[next_action]
            message = N_(
                "SARSA would read {other}, for a′ = {action}, and its target would be {target}."
            )
            if other == update.next_value:
                message = N_("SARSA would read the same value, since a′ = {action} is greedy.")
        fields = {
            "other": self.store_number(other),
            "target": self.store_number(update.reward + update.discount * other),
            "action": (get_sign(self.world, next_action), ""),
        }
        return self.add_note(fill_message(message, **fields))


def get_sign(world: World, action: int | None) -> str:
    return "" if action is None else ACTIONS[world.action_names[action]][1]


def add_latest_updates(
    builder: InspectorBuilder, setup: RunSetup, snapshots: Sequence[Snapshot], state: int
) -> None:
    """The cell's estimates in each frame, and the last update that it had."""
    title = fill_message(N_("The latest update of cell {cell}"), cell=name_cell(setup.world, state))
    for snapshot in snapshots:
        frame, update = _UpdateFrame(setup, state, title), snapshot.get_latest_update(state)
        if snapshot.q is not None:
            selected = [] if not update or update.action is None else [update.action]
            frame.add_large_cell(_("Q(s, a) now"), snapshot.q[state].tolist(), selected)
        if update:
            frame.add_sum(update)
            frame.add_note(
                _describe_source(frame, update), _describe_counts(snapshot, state, update)
            )
        elif snapshot.features:
            frame.add_note(_("Only updates in other cells can have moved this cell's estimates."))
        else:
            frame.add_note(_("No estimate of this cell has been updated yet."))
        if snapshot.features:
            frame.add_note(_describe_features(snapshot.features, state))
        frame.add_to(builder)


def add_substep(
    builder: InspectorBuilder,
    setup: RunSetup,
    substep: Substep,
    step: int = 0,
    replay: EpisodeReplay | None = None,
) -> None:
    world, transition = setup.world, substep.transition
    state = transition.state if transition else substep.trail[-1]
    has_table = bool(replay and replay.moves)
    updates = [substep.update] if substep.update else []
    if transition and not has_table:
        updates = _select_updates(transition)
    frame = _UpdateFrame(setup, state, [(_("This update") if updates else _("This step"), "")])
    frame.layout["nextState"] = transition.next_state if transition else None
    if updates and not has_table:
        frame.add_cells(updates[0])
        frame.layout["state"], frame.layout["nextState"] = updates[0].state, updates[0].next_state
    for update in updates:
        frame.add_sum(update)
    if transition and updates:
        frame.add_exploration(updates[0])
        frame.add_other_target(updates[0], substep.next_action)
        if count := len(transition.updates) - len(updates):
            frame.add_note(
                ngettext(
                    "This step makes {count} more update.",
                    "This step makes {count} more updates.",
                    count,
                )
            )
    elif transition:
        frame.add_note(describe_move(world, transition))
        if transition.is_waiting:
            frame.add_note(_("Its update needs a′, so it waits for your next move."))
        elif "features" in setup.values:
            frame.add_note(_("The estimates have diverged, so learning has stopped."))
        elif not has_table:
            frame.add_note(_("No update is due at this step."))
    elif not updates:
        frame.add_note(_("The episode starts in cell {cell}.", cell=name_cell(world, state)[0]))
    if replay and has_table and step:
        frame.layout["lines"] += _build_episode_table(world, replay, step)
        if step == replay.move_count + 1 and substep.update and substep.update.next_value:
            frame.add_note(_("The episode was cut off, so G starts from the last cell's estimate."))
    frame.add_to(builder)


def describe_move(world: World, transition: Transition) -> str:
    message = (
        N_("The action “{action}” has reward {reward}, and ends the episode in cell {cell}.")
        if transition.terminated
        else N_("The action “{action}” has reward {reward}, and leads to cell {cell}.")
    )
    return _(
        message,
        action=translate_text(ACTIONS[world.action_names[transition.action]][0]),
        cell=format_cell_name(transition.next_state, world.shape[1]),
        reward=format_number(transition.reward),
    )


def _select_updates(transition: Transition) -> list[Update]:
    """Those of the state that was left, one for each table; or else the first."""
    own = (u for u in transition.updates if u.state == transition.state and not u.is_planning)
    shown = {u.table: u for u in own if u.action in (None, transition.action)}
    return list(shown.values()) or transition.updates[:1]


def _describe_source(frame: _UpdateFrame, update: Update) -> str:
    if update.is_planning:
        return _("It came from planning with the learned model.")
    if update.next_state is None:
        return _("It came from the return that followed a visit.")
    pair = frame.describe_pair("′", update.next_state, update.next_action)
    return _("Its target read {pair}.", pair=pair)


def _describe_features(features: Features, state: int) -> str:
    indices, x = features.get_active(state)
    return _(
        "The active features of this cell, out of {count}: {entries}.",
        entries=_(", ").join(
            f"{format_subscript('x', index)} = {format_number(value)}"
            for index, value in zip(indices + 1, x, strict=True)
        ),
        count=f"{features.shape[1]:,}",
    )


def _describe_counts(snapshot: Snapshot, state: int, update: Update) -> str:
    counts = snapshot.counts[state]
    count = int(counts if counts.ndim == 0 else counts[update.action or 0])
    return ngettext(
        "Experience has updated this estimate {count} time.",
        "Experience has updated this estimate {count} times.",
        count,
    )


def _build_episode_table(world: World, replay: EpisodeReplay, step: int) -> list[InspectorLine]:
    """The rows (s, a, r, G) around the current one. G is filled in from the last row backwards."""
    is_backward = step > replay.move_count
    current = 2 * replay.move_count - step if is_backward else step - 1
    known_count = replay.move_count if is_backward else step
    first = max(min(current - 1, known_count - _TABLE_ROWS), 0)
    lines = []
    for t in range(first, min(first + _TABLE_ROWS, known_count)):
        state, action, reward = replay.moves[t]
        update, note = replay.updates.get(t), "G = …"
        if update and is_backward and t >= current:
            note = f"G = {format_number(update.target, 4)}"
            note += "" if update.ratio is None else f", ρ = {format_number(update.ratio)}"
        lines.append(
            build_line(
                "selected" if t == current else "row",
                f"s = {format_cell_name(state, world.shape[1])},",
                f"a = {get_sign(world, action)},",
                f"r = {format_number(reward, 4)}",
                label=f"t = {t}:",
                note=note,
            )
        )
    return lines
