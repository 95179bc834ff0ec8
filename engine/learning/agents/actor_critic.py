"""One-step actor-critic (Sutton & Barto, section 13.5), with tables."""

from dataclasses import dataclass
from math import inf

import numpy as np

from ...model.arrays import Array
from ...model.mdp import MDP
from ...validation import check_minimum
from ..agent import Agent
from ..checks import convert_initial
from ..exploration import compute_softmax, sample_index
from ..updates import Experience, V


@dataclass(eq=False, repr=False, kw_only=True)
class ActorCritic(Agent):
    """δ = r + γ V(s′) − V(s);  V(s) ← V(s) + α δ

    For each action b:  h(s, b) ← h(s, b) + α_h γᵗ δ [1(b = a) − π(b | s)]

    The policy π is the softmax of the preferences h, and α_h is `actor_alpha`. A row of the table
    is h(s, ·), followed by V(s).

    Other arguments, and errors, are those of `Agent`.
    """

    actor_alpha: float = 0.1

    learns_q = False

    def initialize_memory(self) -> None:
        check_minimum("actor_alpha", self.actor_alpha, is_finite=True)
        self.discount = 1.0  # γᵗ, the book's I

    def build_table(self, mdp: MDP) -> Array:
        preferences = np.where(mdp.available_actions, 0.0, -inf)
        return np.hstack((preferences, convert_initial(self.initial, mdp, 1)))

    def sample_action(self, state: int) -> int:
        return sample_index(compute_softmax(self.table[state][:V]), self.random())

    def learn_from_step(self, experience: Experience) -> None:
        state, action, reward, next_state, terminated, _ = experience
        row, alpha = self.table[state], self.count_update(state, V)
        next_value = 0.0 if terminated else self.table[next_state][V]
        error = reward + self.gamma * next_value - row[V]
        for b, probability in enumerate(compute_softmax(row[:V])):  # the actor
            weight, old = self.discount * ((b == action) - probability), row[b]
            row[b] = old + self.actor_alpha * error * weight
            if self.update_log is not None and old > -inf:
                details = {"weight": weight, "shared_error": error, "table": "preferences"}
                self.log_update(experience, b, old, self.actor_alpha, next_value, **details)
        old = row[V]
        row[V] = old + alpha * error  # the critic
        self.record_update(experience, V, old, alpha, next_value)
        self.discount *= self.gamma

    def end_episode(self) -> None:
        self.discount = 1.0

    @classmethod
    def extract_q(cls, table: Array, active_mask: Array) -> Array:
        """The preferences h(s, a). They rank the actions, but are not returns."""
        return table[:, :V]

    @staticmethod
    def extract_probabilities(table: Array) -> Array:
        """(S, A): the softmax of the preferences in a copy of `table`."""
        weights = np.exp(table[:, :V] - table[:, :V].max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    @property
    def probabilities(self) -> Array:
        """(S, A): π(a | s)."""
        return self.extract_probabilities(np.array(self.table))
