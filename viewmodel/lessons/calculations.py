"""A worked example as lines of arithmetic, each with what the board draws while it is current."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ...engine.analysis.routes import get_intended_move
from ...engine.model.arrays import Array, mask_maxima
from ...engine.model.mdp import Outcome
from ...engine.worlds.world import World
from ..exercises.notation import format_actions
from ..formatting import format_cell_name, format_number, format_setting, format_subscript
from ..messages import _, ngettext
from ..payload.arrows import build_arrow, describe_outcome, list_outcome_arrows
from ..payload.inspector import format_probability
from ..payload.types import Arrow, CellLabel
from ..registry.planners import build_policy
from ..state.settings import Settings
from .examples import Example, Move, follow_actions


@dataclass
class CalculationLine:
    label: str  # the three columns of a `ListingLine`
    text: str
    result: str = ""
    arrows: list[Arrow] = field(default_factory=list)
    labels: list[CellLabel] = field(default_factory=list)
    read_actions: list[tuple[int, int]] = field(default_factory=list)  # outlined entries of Q
    code_line: str = "update"  # its name in the method's pseudocode
    q: Array | None = None  # the table after this line, if the line changes it


def _label_cell(state: int, text: str, index: int, current: int) -> CellLabel:
    """Of line `index`, while the line `current` is shown."""
    style: Literal["plain", "current"] = "current" if index >= current - 1 else "plain"
    if index > current:
        return CellLabel(state=state, text=text.partition("=")[0] + "= ?", style="pending")
    return CellLabel(state=state, text=text, style=style)


def _fill_table(rows: Mapping[int, float | Sequence[float]], *shape: int) -> Array:
    table = np.full(shape, np.nan)
    for state, row in rows.items():
        table[state] = row
    return table


class Calculation:
    """`values` and `q` are on the board. An estimate that the example does not give reads as 0."""

    def __init__(
        self, example: Example, world: World, settings: Settings, run_values: Array | None = None
    ) -> None:
        self.example, self.world, self.settings, mdp = example, world, settings, world.mdp
        self.state, self.gamma = example.cell, settings.gamma
        self.moves = follow_actions(world, example.cell, example.actions)
        self.values = _fill_table(example.values, mdp.states) if run_values is None else run_values
        self.q, self.second_q = (
            _fill_table(rows, mdp.states, mdp.actions) for rows in (example.q, example.second_q)
        )
        largest = np.fmax.reduce(
            abs(np.vstack([self.values, self.q.T, self.second_q.T])), axis=None
        )
        self.max_decimals = 3 if largest < 1 else 2

    def list_lines(self) -> list[CalculationLine]:
        """Their number does not depend on the values."""
        return list(_GENERATORS[self.example.kind](self))

    def count_decimals(self) -> int:
        """The fewest with which the board shows every table of the calculation in full."""
        changed = [line.q for line in self.list_lines() if line.q is not None]
        shown = np.nan_to_num(np.concatenate([self.values, self.q, self.second_q, *changed], None))
        exact = (n for n in range(self.max_decimals) if np.allclose(shown.round(n), shown, 0, 1e-9))
        return next(exact, self.max_decimals)

    def _format_number(self, value: float) -> str:
        """Rounded as on the board; but a small number never reads as 0."""
        rounded = round(value * (1 + 2**-50), self.max_decimals)
        return format_number(rounded, 9) if rounded else format_number(round(value, 12) + 0.0, 2)

    def _format_factor(self, value: float, is_read: bool = True) -> str:
        text = "*{}*" if is_read else "{}"
        return ("({})" if value < 0 else "{}").format(text.format(self._format_number(value)))

    def _format_target(self, reward: float, next_value: float) -> str:
        discount = f"{format_setting(self.gamma)} × {self._format_factor(next_value)}"
        return f"{format_number(reward, 6)} + {discount}"

    def _format_result(self, value: float) -> str:
        return f"**{self._format_number(value)}**"

    def _name_cell(self, state: int) -> str:
        return format_cell_name(state, self.world.shape[1])

    def _name_pair(self, state: int, action: int) -> str:
        return f"Q({self._name_cell(state)}, {format_actions(self.world, [action])})"

    def _name_new_value(self) -> str:
        """At the end of a run, a backup gives the value that the cell has already."""
        is_fixed_point = self.settings.frame < 0 and not self.example.values
        return f"**V{'' if is_fixed_point else '′'}{self._name_cell(self.state)}**"

    def _read_value(self, outcome: Outcome) -> float:
        value = self.values.item(outcome.next_state)
        return 0.0 if outcome.terminated or np.isnan(value) else value

    def _read_row(self, state: int, table: Array | None = None) -> Array:
        return np.nan_to_num((self.q if table is None else table)[state])

    def _compute_term(self, outcome: Outcome) -> tuple[str, float]:
        """One outcome's part of an action's value."""
        value, probability = self._read_value(outcome), outcome.probability
        text = self._format_target(outcome.reward, value)
        text = text if probability == 1 else f"{format_probability(probability)} × ({text})"
        return text, probability * (outcome.reward + self.gamma * value)

    def _get_policy(self) -> Array:
        """π(· | s) of the policy that the slide evaluates."""
        is_drawn = self.settings.algorithm.draws_policy or self.settings["evaluated"] == "drawn"
        setup = self.settings.build_setup(self.world)
        return np.asarray(build_policy(setup, "drawn" if is_drawn else "uniform").value[self.state])

    def _draw_path(self, current: Iterable[int] = (), moves: Sequence[Move] = ()) -> list[Arrow]:
        """Each move with its reward. `current` holds indices."""
        moves, indices = moves or self.moves, set(current)
        names = (
            [format_subscript("R", t + 1) for t in range(len(moves))] if len(moves) > 1 else ["r"]
        )
        return [
            build_arrow(self.world, *move, f"{name} = {format_number(move.outcome.reward, 6)}")
            | {"weight": 0.5, "isCurrent": t in indices}
            for t, (name, move) in enumerate(zip(names, moves, strict=False))
        ]

    def generate_path(self) -> Iterator[CalculationLine]:
        yield CalculationLine("", "", arrows=self._draw_path(), code_line="")

    def _generate_backwards(
        self, symbol: str, value: float, step: Callable[[Move, float], tuple[str, float]]
    ) -> Iterator[CalculationLine]:
        """A quantity that each step of the path computes from that of the next step."""
        results = []
        for t, move in reversed(list(enumerate(self.moves))):
            text, value = step(move, value)
            results.append((t, format_subscript(symbol, t), text, self._format_number(value)))
        for index, (t, name, text, number) in enumerate(results):
            labels = [
                _label_cell(self.moves[k].state, f"{other} = {shown}", i, index)
                for i, (k, other, _text, shown) in enumerate(results)
            ]
            line = " = ".join(filter(None, [name, text, f"**{number}**"]))
            code_line = self.example.kind
            yield CalculationLine("", line, "", self._draw_path([t]), labels[::-1], [], code_line)

    def generate_returns(self) -> Iterator[CalculationLine]:
        def add_reward(move: Move, later: float) -> tuple[str, float]:
            reward, rest = self._format_target(move.outcome.reward, later).split(" ", 1)
            text = "" if move is self.moves[-1] else f"*{reward}* {rest}"
            return text, move.outcome.reward + self.gamma * later

        return self._generate_backwards("G", 0.0, add_reward)

    def generate_ratios(self) -> Iterator[CalculationLine]:
        """The target policy takes the path's actions, and the behaviour policy is uniform."""
        probability = 1 / self.world.mdp.actions
        quotient = f"1 / {format_probability(probability)}"

        def multiply_ratio(move: Move, later: float) -> tuple[str, float]:
            factor = "" if move is self.moves[-1] else f" × {self._format_factor(later)}"
            return quotient + factor, later / probability

        for line in self._generate_backwards("ρ", 1.0, multiply_ratio):
            line.arrows = [arrow | {"label": quotient} for arrow in line.arrows]
            yield line

    def _generate_outcomes(
        self, format_columns: Callable[[Outcome], tuple[str, str]], total: CalculationLine
    ) -> Iterator[CalculationLine]:
        world, state, action = self.world, self.state, self.example.actions[0]
        intended = world.mdp.next_state.item(get_intended_move(world.mdp, state, action))
        total.arrows, total.code_line = list_outcome_arrows(world, state, action), "action_value"
        if len(total.arrows) == 1 and self.example.kind == "action_value":
            total.arrows = self._draw_path([0])  # its reward says more than the probability 1
        for index, outcome in enumerate(world.mdp.get_outcomes(state, action)):
            label = describe_outcome(world, state, outcome, outcome.next_state != intended)
            arrows = [one | {"isCurrent": i == index} for i, one in enumerate(total.arrows)]
            yield CalculationLine(label, *format_columns(outcome), arrows, code_line="action_value")
        yield total

    def generate_probabilities(self) -> Iterator[CalculationLine]:
        condition = (
            f"{self._name_cell(self.state)}, {format_actions(self.world, self.example.actions)}"
        )
        return self._generate_outcomes(
            lambda one: (
                f"p({self._name_cell(one.next_state)} | {condition})",
                format_probability(one.probability),
            ),
            CalculationLine(f"**{_('Sum')}**", "", "**1**"),
        )

    def generate_action_value(self) -> Iterator[CalculationLine]:
        def format_columns(outcome: Outcome) -> tuple[str, str]:
            text, value = self._compute_term(outcome)
            return text, self._format_number(value)

        action = self.example.actions[0]
        total = self._format_result(self._compute_action_value(action)[1])
        name = f"**{self._name_pair(self.state, action)}**"
        if self.settings.algorithm.evaluates and self._get_policy()[action] == 1:
            name = self._name_new_value()
        return self._generate_outcomes(format_columns, CalculationLine(name, "", total))

    def _compute_action_value(self, action: int) -> tuple[str, float]:
        terms = list(map(self._compute_term, self.world.mdp.get_outcomes(self.state, action)))
        return " + ".join(text for text, _value in terms), sum(value for _text, value in terms)

    def _draw_actions(self, current: Sequence[int]) -> list[Arrow]:
        """Every action with its reward; or where moves slip, the outcomes of the first."""
        world, state = self.world, self.state
        if not world.mdp.is_deterministic:
            return list_outcome_arrows(world, state, current[0])
        moves = (follow_actions(world, state, [action]) for action in range(world.mdp.actions))
        return [self._draw_path([0] * (one[0].action in current), one)[0] for one in moves]

    def generate_backup(self) -> Iterator[CalculationLine]:
        """Each action's value; then the policy's mean, the maximum, or the greedy action."""
        actions, name = range(self.world.mdp.actions), self._name_new_value()
        is_mean = self.example.kind == "backup" and self.settings.algorithm.evaluates
        is_improvement = self.example.kind == "improvement"
        weights = self._get_policy() if is_mean else np.ones(len(actions))
        shown = [action for action in actions if weights[action]]
        texts, q = zip(*map(self._compute_action_value, actions), strict=True)
        for a in shown:
            sign, result = format_actions(self.world, [a]), self._format_number(q[a])
            code_line = "improve" if is_improvement else "action_value"
            yield CalculationLine(
                sign, texts[a], result, self._draw_actions([a]), code_line=code_line
            )
        if is_mean:
            terms = (
                f"{format_probability(weights[a])} × {self._format_factor(q[a], False)}"
                for a in shown
            )
            result = self._format_result(float(weights @ q))
            yield CalculationLine(name, " + ".join(terms), result, self._draw_actions(shown))
            return
        greedy = np.flatnonzero(mask_maxima(np.array(q), abs(np.array(q)))).tolist()
        signs, arrows = format_actions(self.world, greedy), self._draw_actions(greedy)
        text = _("the largest of these, for {actions}", actions=signs)
        if is_improvement:
            name = f"**π′{self._name_cell(self.state)}**"
            yield CalculationLine(name, text, f"**{signs}**", arrows, code_line="improve")
        else:
            yield CalculationLine(name, text, self._format_result(max(q)), arrows)

    def generate_transitions(self) -> Iterator[CalculationLine]:
        """One row of the policy's transition matrix, and its entry of the reward vector."""
        mdp, policy = self.world.mdp, self._get_policy()
        groups: dict[int, list[Move]] = {}
        for action in np.flatnonzero(policy).tolist():
            for one in mdp.get_outcomes(self.state, action):
                weighted = one._replace(probability=one.probability * policy[action])
                groups.setdefault(one.next_state, []).append(Move(self.state, action, weighted))
        rows, arrows = [groups[target] for target in sorted(groups)], []
        for moves in rows:
            total = sum(move.outcome.probability for move in moves)
            outcome = moves[0].outcome._replace(probability=total)
            arrows.append(
                build_arrow(self.world, *moves[0][:2], outcome, format_probability(total))
            )
        for moves, arrow in zip(rows, arrows, strict=True):
            signs = format_actions(self.world, [move.action for move in moves])
            label = _(
                "to {cell}, by {actions}", cell=self._name_cell(arrow["target"]), actions=signs
            )
            text = " + ".join(format_probability(move.outcome.probability) for move in moves)
            shown = [one | {"isCurrent": one is arrow} for one in arrows]
            yield CalculationLine(label, text, arrow["label"], shown)
        rewarded = [move.outcome for moves in rows for move in moves if move.outcome.reward]
        terms = (
            f"{format_probability(o.probability)} × {self._format_factor(o.reward, False)}"
            for o in rewarded
        )
        total = sum(one.probability * one.reward for one in rewarded)
        label = f"**{_('Expected reward')}**"
        yield CalculationLine(label, " + ".join(terms), self._format_result(total), arrows)

    def _write_update(self, name: str, old: float, target: float) -> tuple[CalculationLine, float]:
        alpha = self.settings["alpha"]
        error = f"{self._format_number(target)} − {self._format_factor(old)}"
        text = f"*{self._format_number(old)}* + {format_setting(alpha)} × ({error})"
        label, new = _("New {quantity}", quantity=name), old + alpha * (target - old)
        return CalculationLine(f"**{label}**", text, self._format_result(new)), new

    def _write_n_step_return(self, label: str, n: int) -> tuple[CalculationLine, float]:
        """The rewards of the path's first `n` steps, and then the value of the state reached."""
        rewards = [move.outcome.reward for move in self.moves[:n]]
        numbers = [*rewards, self._read_value(self.moves[n - 1].outcome)]
        total = sum(self.gamma**t * number for t, number in enumerate(numbers))
        terms = [format_number(rewards[0], 6)] + [
            f"{format_setting(self.gamma**t)} × {self._format_factor(number, t == n)}"
            for t, number in enumerate(numbers[1:], start=1)
        ]
        arrows, result = self._draw_path(range(n)), self._format_number(total)
        return CalculationLine(label, " + ".join(terms), result, arrows), total

    def generate_lookahead(self) -> Iterator[CalculationLine]:
        """The path for more and more steps, and after them the policy whose values are shown."""
        value = self._format_number(float(np.nan_to_num(self.values[self.state])))
        for n in range(len(self.moves) + 1):
            label = ngettext("{count} step", "{count} steps", n)
            first = CalculationLine(label, f"*{value}*", value, self._draw_path())
            yield self._write_n_step_return(label, n)[0] if n else first

    def generate_td(self) -> Iterator[CalculationLine]:
        line, target = self._write_n_step_return(_("Target"), len(self.moves))
        line.code_line = "return" if len(self.moves) > 1 else "update"
        yield line
        old = float(np.nan_to_num(self.values[self.state]))
        line, _new = self._write_update(f"V{self._name_cell(self.state)}", old, target)
        line.arrows = self._draw_path()
        yield line

    def _write_target(
        self, label: str, move: Move, next_action: int | None = None, table: Array | None = None
    ) -> tuple[CalculationLine, float]:
        """With the next action's estimate, which is by default the largest."""
        next_state, reward = move.outcome.next_state, move.outcome.reward
        row = self._read_row(next_state, table) * (not move.outcome.terminated)
        next_action = int(row.argmax()) if next_action is None else next_action
        target, text = (
            reward + self.gamma * row.item(next_action),
            self._format_target(reward, row[next_action]),
        )
        line = CalculationLine(
            label, text, self._format_number(target), self._draw_path([0], [move])
        )
        line.read_actions = [(next_state, next_action)] * (not move.outcome.terminated)
        return line, target

    def generate_q_learning(self) -> Iterator[CalculationLine]:
        state, action, _outcome = move = self.moves[0]
        line, target = self._write_target(_("Target"), move)
        yield line
        line, _new = self._write_update(
            self._name_pair(state, action), self._read_row(state)[action], target
        )
        line.arrows, line.read_actions = self._draw_path(), [(state, action)]
        yield line

    def generate_targets(self) -> Iterator[CalculationLine]:
        """Of one step, after which the agent takes the second action."""
        first, second = self.moves
        yield self._write_target(_("Q-learning's target"), first)[0]
        yield self._write_target(_("SARSA's target"), first, second.action)[0]

    def generate_replay(self) -> Iterator[CalculationLine]:
        """Q-learning's updates along the path, from its last step to its first."""
        table = self.q
        for t, move in reversed(list(enumerate(self.moves))):
            (state, action, _outcome), is_real = move, move is self.moves[-1]
            target_line, target = self._write_target(_("Target"), move, table=table)
            old = self._read_row(state, table)[action]
            line, new = self._write_update(self._name_pair(state, action), old, target)
            target_line.q, line.q = table, (table := table.copy())
            table[state, action], line.read_actions = new, [(state, action)]
            for one in (target_line, line):
                one.arrows, one.code_line = self._draw_path([t]), "update" if is_real else "plan"
                yield one

    def generate_double(self) -> Iterator[CalculationLine]:
        first, second = (self._read_row(self.state, table) for table in (self.q, self.second_q))
        sign = format_actions(self.world, [action := int(first.argmax())])
        texts = (
            (_("Q-learning"), _("the largest estimate of Q₁, for {action}", action=sign), first),
            (_("Double Q-learning"), _("the estimate of Q₂ for {action}", action=sign), second),
        )
        for label, text, row in texts:
            result = self._format_result(row[action])
            yield CalculationLine(label, text, result, read_actions=[(self.state, action)])

    def generate_exploration(self) -> Iterator[CalculationLine]:
        """An ε-greedy policy's probabilities."""
        row, epsilon = self._read_row(self.state), self.settings["epsilon"]
        is_greedy = row == row.max()
        shares = epsilon / len(row) + is_greedy * (1 - epsilon) / is_greedy.sum()
        moves = [follow_actions(self.world, self.state, [a])[0] for a in range(len(row))]
        random_share = f"{format_setting(epsilon)} / {len(row)}"
        greedy_share = format_setting(1 - epsilon) + f" / {is_greedy.sum()}" * int(
            is_greedy.sum() > 1
        )
        for mask, text in (
            (~is_greedy, random_share),
            (is_greedy, f"{random_share} + {greedy_share}"),
        ):
            arrows = [
                build_arrow(self.world, *move, format_probability(share))
                | {"weight": share, "isCurrent": is_current}
                for move, share, is_current in zip(
                    moves, shares.tolist(), mask.tolist(), strict=True
                )
            ]
            if actions := np.flatnonzero(mask).tolist():
                result = f"**{format_probability(shares[actions[0]])}**"
                yield CalculationLine(
                    format_actions(self.world, actions), text, result, arrows, code_line="select"
                )


_GENERATORS: dict[str, Callable[[Calculation], Iterator[CalculationLine]]] = {
    "path": Calculation.generate_path,
    "return": Calculation.generate_returns,
    "ratio": Calculation.generate_ratios,
    "outcomes": Calculation.generate_probabilities,
    "transitions": Calculation.generate_transitions,
    "action_value": Calculation.generate_action_value,
    "backup": Calculation.generate_backup,
    "improvement": Calculation.generate_backup,
    "lookahead": Calculation.generate_lookahead,
    "td": Calculation.generate_td,
    "q_learning": Calculation.generate_q_learning,
    "targets": Calculation.generate_targets,
    "double": Calculation.generate_double,
    "replay": Calculation.generate_replay,
    "exploration": Calculation.generate_exploration,
}
