"""Linear function approximation (Sutton & Barto, sections 9.3, 9.4 and 16.5).

Each agent has the target of its tabular method. Only the step towards that target differs.
"""

from dataclasses import dataclass
from math import sumprod
from typing import Any

import numpy as np

from ...model.arrays import Array
from ...model.mdp import MDP
from ..checks import Fixed
from ..features import LinearTable, convert_features, fit_table
from ..target_table import TargetWeights
from ..updates import Experience, Row, Update, V
from .q_learning import QLearning
from .td_prediction import TDPrediction

DIVERGENCE_FACTOR = 100  # leaves room for extrapolation, and for an overshoot that dies down

type LinearAgent = SemiGradientTD | SemiGradientQLearning


def replace_table(agent: LinearAgent, mdp: MDP) -> tuple[LinearTable, TabularBound]:
    """Give the agent the weights that fit its initial table best."""
    initial = np.array(agent.table)
    agent.table = table = fit_table(agent.features, initial, mdp.active_mask)  # type: ignore[assignment]
    return table, TabularBound(initial)


def apply_gradient_step(
    agent: LinearAgent,
    experience: Experience,
    column: int,
    target: float,
    next_value: float,
    **details: Any,
) -> None:
    """w ← w + α [target − x(s) · w] x(s), in the active features only."""
    if agent.has_diverged:
        return
    (state, _, reward, *_), table = experience, agent.linear_table
    alpha, old = agent.count_update(state, column), table[state][column]
    indices, x = table.features.get_active(state)
    table.weights[:, column][indices] += alpha * (target - old) * x

    squared_norm = sumprod(entries := x.tolist(), entries)
    new = old + alpha * (target - old) * squared_norm
    agent.record_update(
        experience, column, old, alpha, next_value, new, weight=squared_norm, **details
    )
    agent.bound.add_update(reward, min(alpha * squared_norm, 1), agent.gamma)
    agent.has_diverged = not abs(new) <= DIVERGENCE_FACTOR * agent.bound.magnitude


@dataclass(eq=False, repr=False)
class SemiGradientTD(TDPrediction):
    """w ← w + α [r + γ V(s′) − V(s)] x(s), where V = X w.

    If the estimates diverge, `has_diverged` becomes true, and learning stops.

    Args:
        features: X, as an (S, d) array, a sparse matrix or the result of `build_features`. By
            default one feature for each state, which gives the numbers of `TDPrediction`.

    Other arguments, and errors, are those of `TDPrediction`. w starts as the best fit to `initial`.
    """

    features: Fixed[Any] = Fixed(None)

    apply_target = apply_gradient_step

    def __post_init__(self, mdp: MDP) -> None:
        self.features = convert_features(self.features, mdp)
        super().__post_init__(mdp)
        self.linear_table, self.bound = replace_table(self, mdp)

    def learn_from_step(self, experience: Experience) -> None:
        if self.n_steps > 1:
            self.n_step_backup.add_step(self, experience, self.n_steps)
            return
        _, _, reward, next_state, terminated, _ = experience
        next_value = 0.0 if terminated else self.linear_table[next_state][V]
        apply_gradient_step(self, experience, V, reward + self.gamma * next_value, next_value)

    @property
    def weights(self) -> Array:
        """(d,): a copy of w."""
        return self.linear_table.weights[:, V].copy()


@dataclass(eq=False, repr=False)
class SemiGradientQLearning(QLearning):
    """wₐ ← wₐ + α [r + γ max_a′ Q⁻(s′, a′) − Q(s, a)] x(s), where Q = X W and Q⁻ = X W⁻.

    The target weights W⁻ are a copy of W that is refreshed after `target_interval` updates. If the
    estimates diverge, `has_diverged` becomes true, and learning stops.

    Args:
        features: X, as in `SemiGradientTD`. The default gives the numbers of `QLearning`.

    Other arguments, and errors, are those of `QLearning`. W starts as the best fit to `initial`.
    """

    features: Fixed[Any] = Fixed(None)

    apply_target = apply_gradient_step

    def __post_init__(self, mdp: MDP) -> None:
        self.features = convert_features(self.features, mdp)
        super().__post_init__(mdp)
        self.linear_table, self.bound = replace_table(self, mdp)
        self.target_weights = TargetWeights(self.linear_table)
        self.rows: tuple[Row | None, Row | None] = None, None  # before the latest update

    def learn_from_step(self, experience: Experience) -> None:
        state, action, reward, next_state, terminated, _ = experience
        q, interval = self.linear_table, self.target_interval
        if interval > 1:
            next_q = self.target_weights.read_row(q, interval, state, next_state)
        else:
            next_q = q[next_state]
        next_value = 0.0 if terminated else max(next_q)
        target = reward + self.gamma * next_value
        if self.update_log is not None:
            self.rows = q[state], next_q
        apply_gradient_step(self, experience, action, target, next_value)

    def get_rows(self, update: Update) -> tuple[Row | None, Row | None]:
        return self.rows

    @property
    def weights(self) -> Array:
        """(d, A): a copy of W."""
        return self.linear_table.weights.copy()


class TabularBound:
    """No entry of a table exceeds `magnitude` after updates with these rewards and step sizes."""

    def __init__(self, initial: Array) -> None:
        self.magnitude = float(abs(initial[initial > -np.inf]).max())

    def add_update(self, reward: float, step_size: float, gamma: float) -> None:
        growth = step_size * (abs(reward) - (1 - gamma) * self.magnitude)
        self.magnitude = max(self.magnitude, self.magnitude + growth, abs(reward))
