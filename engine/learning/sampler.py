"""Samples from an MDP. Each method takes `uniform`, in [0, 1), so a sampler has no random state."""

from array import array
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from ..model.mdp import MDP

type Sample = tuple[int, float, bool]  # next state, reward, terminated
# Cumulative probabilities without the last, and the samples between those bounds.
type Distribution = tuple[Sequence[float], list[Sample] | PackedSamples]

MAX_UNPACKED_OUTCOMES = 32


class PackedSamples:
    """Many samples in arrays, at a sixth of the memory of tuples."""

    def __init__(self, samples: list[Sample]) -> None:
        next_states, rewards, terminated = zip(*samples, strict=True)
        self.columns = array("i", next_states), array("d", rewards), bytes(terminated)

    def __getitem__(self, index: int) -> Sample:
        next_states, rewards, terminated = self.columns
        return next_states[index], rewards[index], bool(terminated[index])


class Sampler:
    def __init__(self, mdp: MDP) -> None:
        if not mdp.start.any():
            raise ValueError("mdp has no start state: its world has no floor cell.")
        self.mdp = mdp
        starts = np.flatnonzero(mdp.start)
        self._start_states: list[int] = starts.tolist()
        self._start_bounds: list[float] = mdp.start[starts].cumsum()[:-1].tolist()
        decision_mask = mdp.decision_mask if mdp.decision_mask.any() else mdp.start
        self._decision_states = np.flatnonzero(decision_mask).data
        self.distributions: list[list[Distribution] | None] = [None] * mdp.states

    def __reduce__(self) -> tuple[type[Sampler], tuple[MDP]]:
        return Sampler, (self.mdp,)  # the rest is a cache

    def sample_start(self, uniform: float) -> int:
        return self._start_states[bisect(self._start_bounds, uniform)]

    def sample_decision_state(self, uniform: float) -> int:
        return self._decision_states[int(uniform * len(self._decision_states))]

    def sample_step(self, state: int, action: int, uniform: float) -> Sample:
        bounds, samples = (self.distributions[state] or self.load_state(state))[action]
        return samples[bisect(bounds, uniform)]

    def load_state(self, state: int) -> list[Distribution]:
        distributions: list[Distribution] = []
        for action in range(self.mdp.actions):
            outcomes = self.mdp.get_outcomes(state, action)
            bounds = list(accumulate(outcome.probability for outcome in outcomes[:-1]))
            samples = [outcome[1:] for outcome in outcomes]
            if len(samples) > MAX_UNPACKED_OUTCOMES:
                distributions.append((array("d", bounds), PackedSamples(samples)))
            else:
                distributions.append((bounds, samples))
        self.distributions[state] = distributions
        return distributions
