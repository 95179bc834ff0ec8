"""Off-policy Monte Carlo prediction (Sutton & Barto, sections 5.5 and 5.6)."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ...model.mdp import MDP
from ...validation import check_flag
from ..backups import get_next_value
from ..checks import Fixed
from ..updates import V
from .monte_carlo import MonteCarloPrediction

MAX_RATIO = 1e100  # an episode of the behaviour policy reaches it with probability below 1e-100


@dataclass(eq=False, repr=False)
class OffPolicyMonteCarlo(MonteCarloPrediction):
    """Every-visit V(s) of a target policy π, from the episodes of a behaviour policy b.

    A return G has the ratio ρ = Π π(a | s) / b(a | s), over the rest of its episode.

    Args:
        policy: π, as (S, A) probabilities or (S,) action numbers. By default the uniform policy.
        behavior_policy: b, in the same form. By default the uniform policy.
        weighted: Whether V(s) = Σ ρ G / Σ ρ. Otherwise V(s) = Σ ρ G / N, the ordinary estimate.

    Raises:
        ValueError: b never takes an action that π takes, or an argument is invalid, as in `Agent`.
    """

    policy: Fixed[ArrayLike | None] = Fixed(None)
    behavior_policy: Fixed[ArrayLike | None] = Fixed(None)
    weighted: bool = True
    alpha: float | None = field(default=Fixed(None), init=False)  # type: ignore[assignment]
    alpha_exponent: float | None = field(default=Fixed(None), init=False)  # type: ignore[assignment]
    first_visit: bool = field(default=Fixed(False), init=False)  # type: ignore[assignment]

    def __post_init__(self, mdp: MDP) -> None:
        super().__post_init__(mdp)
        check_flag("weighted", self.weighted)
        target = self.probabilities
        behavior = self.follow_policy(mdp, self.behavior_policy, "behavior_policy")
        for state, action in np.argwhere((target > 0) & (behavior == 0))[:1].tolist():
            raise ValueError(
                f"behavior_policy does not cover policy: at {mdp.describe_state(state)}, action "
                f"{mdp.action_names[action]!r} has probability {target[state, action]:g} under "
                "policy, and 0 under behavior_policy."
            )
        self.ratios: list[list[float]] = (target / np.where(target > 0, behavior, 1)).tolist()
        self.ratio_sums = [0.0] * mdp.states  # C(s)

    def end_episode(self) -> None:
        g, ratio = get_next_value(self, self.episode[-1]) if self.episode else 0.0, 1.0
        while self.episode:  # t = T − 1, …, 0
            state, action, reward, *_ = step = self.episode.pop()
            next_g, g = g, reward + self.gamma * g
            ratio = min(ratio * self.ratios[state][action], MAX_RATIO)
            self.counts[state][V] += 1
            self.ratio_sums[state] += ratio
            old = self.table[state][V]
            if self.weighted:
                step_size, error = ratio and ratio / self.ratio_sums[state], g - old
            else:
                step_size, error = 1 / self.counts[state][V], ratio * g - old
            self.table[state][V] = old + step_size * error
            self.record_update(
                step, V, old, step_size, next_g,
                next_state=None, time=len(self.episode), shared_error=error, ratio=ratio,
            )  # fmt: skip
