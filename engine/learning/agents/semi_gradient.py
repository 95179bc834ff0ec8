"""Linear function approximation (Sutton & Barto, sections 9.3, 9.4 and 16.5).

Each agent has the target of its tabular twin. Only the step towards that target differs.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...model.arrays import Array
from ...model.mdp import MDP
from ..agent import Agent
from ..features import LinearTable, convert_features, fit_table
from ..updates import Row, Update, V
from .q_learning import QLearning
from .td_prediction import TDPrediction

DIVERGENCE_FACTOR = 100  # leaves room for extrapolation, and for an overshoot that dies down


@dataclass(eq=False, repr=False)
class LinearAgent(Agent):
    """An `Agent` whose estimates are x(s) · w, with one weight vector for each column."""

    features: Any = None

    def __post_init__(self, mdp: MDP) -> None:
        super().__post_init__(mdp)
        self.features, initial = convert_features(self.features, mdp), np.array(self.table)
        self.table = self.linear_table = fit_table(self.features, initial, mdp.active_mask)  # type: ignore[assignment]
        self._bound = float(abs(initial[initial > -np.inf]).max())

    def update_estimate(self, state: int, column: int, target: float, *_: Any) -> None:
        """w ← w + α [target − x(s) · w] x(s), in the active features only."""
        if self.has_diverged:
            return
        self.counts[state][column] += 1
        alpha, old = self.get_step_size(state, column), self.table[state][column]
        indices, x = self.features.get_active(state)
        step, squared_norm = alpha * (target - old), float(x.dot(x))
        new = old + step * squared_norm
        self.record_update(state, column, old, new, alpha, weight=squared_norm)
        self.linear_table.weights[:, column][indices] += step * x
        self._detect_divergence(new, abs(self._source[0]), min(alpha * squared_norm, 1))

    def copy_linear_table(self) -> LinearTable:
        return self.linear_table.copy_table()

    def change_mdp(self, mdp: MDP) -> None:
        """Keep the weights, which also give the estimates of newly active states."""
        self.check_compatible(mdp)
        self.active_mask = mdp.active_mask

    def _detect_divergence(self, estimate: float, reward: float, step_size: float) -> None:
        """No entry of a table exceeds `_bound` after updates with these rewards and step sizes."""
        growth = step_size * (reward - (1 - self.gamma) * self._bound)
        self._bound = max(self._bound, self._bound + growth, reward)
        self.has_diverged = not abs(estimate) <= DIVERGENCE_FACTOR * self._bound


@dataclass(eq=False, repr=False)
class SemiGradientTD(LinearAgent, TDPrediction):
    """w ← w + α [r + γ V(s′) − V(s)] x(s), where V = X w.

    If the estimates diverge, `has_diverged` becomes true, and learning stops.

    Args:
        features: X, as an (S, d) array, a sparse matrix or the result of `build_features`. By
            default one feature for each state, which gives the numbers of `TDPrediction`.

    Other arguments, and errors, are those of `TDPrediction`. w starts as the best fit to `initial`.
    """

    @property
    def weights(self) -> Array:
        """(d,): a copy of w."""
        return self.linear_table.weights[:, V].copy()


@dataclass(eq=False, repr=False)
class SemiGradientQLearning(LinearAgent, QLearning):
    """wₐ ← wₐ + α [r + γ max_a′ Q⁻(s′, a′) − Q(s, a)] x(s), where Q = X W and Q⁻ = X W⁻.

    The target weights W⁻ are a copy of W that is refreshed after `target_interval` updates. If the
    estimates diverge, `has_diverged` becomes true, and learning stops.

    Args:
        features: X, as in `SemiGradientTD`. The default gives the numbers of `QLearning`.

    Other arguments, and errors, are those of `QLearning`. W starts as the best fit to `initial`.
    """

    def __post_init__(self, mdp: MDP) -> None:
        super().__post_init__(mdp)
        has_copy = self.target_interval > 1
        self.target_table = self.copy_linear_table() if has_copy else self.linear_table
        self._stale_features: set[int] = set()  # those in which W⁻ may differ from W

    @property
    def weights(self) -> Array:
        """(d, A): a copy of W."""
        return self.linear_table.weights.copy()

    def get_rows(self, update: Update) -> tuple[Row | None, Row | None]:
        return tuple(self.table[update.state]), tuple(self.target_table[update.next_state or 0])

    def _read_target_row(self, state: int, next_state: int) -> list[float]:
        if self.update_count % self.target_interval == 0:
            stale, self._stale_features = list(self._stale_features), set()
            self.target_table.weights[stale] = self.linear_table.weights[stale]
        self.update_count += 1
        self._stale_features.update(self.features.get_active(state)[0].tolist())
        return self.target_table[next_state]
