"""Sampled episodes of a fixed policy, and their statistics."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import sqrt
from random import Random
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..model.mdp import MDP, validate_problem
from ..validation import check_integer, format_value
from .exploration import sample_index
from .sampler import Sampler

ENDINGS = ("goal", "hole", "never")
_Z_95 = NormalDist().inv_cdf(0.975)


class SampledEpisode(NamedTuple):
    discounted_return: float
    ending: str  # one of ENDINGS
    path: list[int]  # the states, from the start


def sample_episodes(
    mdp: MDP, policy: ArrayLike, gamma: float, max_steps: int = 100, seed: int = 0
) -> Iterator[SampledEpisode]:
    """Episodes of `policy` without end, each truncated after `max_steps`.

    Starts and transitions are those of a `WorldEnv` that is reset with `seed`.
    """
    gamma = validate_problem(mdp, gamma)
    check_integer("max_steps", max_steps)
    check_integer("seed", seed, minimum=0)
    probabilities, sampler = mdp.validate_policy(policy).T.tolist(), Sampler(mdp)
    policy_random, mdp_random = Random(int(seed)).random, np.random.default_rng(int(seed)).random

    def sample_episode() -> SampledEpisode:
        state = sampler.sample_start(mdp_random())
        path, discounted_return = [state], 0.0
        for t in range(int(max_steps)):
            action = sample_index(probabilities[state], policy_random())
            state, reward, terminated = sampler.sample_step(state, action, mdp_random())
            discounted_return += gamma**t * reward
            path.append(state)
            if terminated:
                ending = "goal" if mdp.goal[state] else "hole"
                return SampledEpisode(discounted_return, ending, path)
        return SampledEpisode(discounted_return, "never", path)

    return iter(sample_episode, None)


@dataclass(frozen=True)
class Trial:
    """The episodes of one policy. Each ends in a "goal", in a "hole", or "never" (truncated)."""

    endings: Counter[str] = field(default_factory=Counter)
    returns: list[float] = field(default_factory=list)  # discounted, one for each episode
    first_path: list[int] = field(default_factory=list)

    def add_episode(self, episode: SampledEpisode) -> None:
        """Count one more episode of `sample_episodes`."""
        if not self.returns:
            self.first_path.extend(episode.path)
        self.endings[episode.ending] += 1
        self.returns.append(episode.discounted_return)

    def share(self, ending: str) -> tuple[float, float, float]:
        """The fraction of episodes with this ending, and the bounds of its 95% Wilson interval."""
        if ending not in ENDINGS:
            raise ValueError(f"ending must be one of {ENDINGS}, not {format_value(ending)}.")
        n, z = self.endings.total(), _Z_95
        p, denominator = self.endings[ending] / n, 1 + z * z / n
        centre = (p + z * z / (2 * n)) / denominator
        radius = z * sqrt(p * (1 - p) / n + (z / (2 * n)) ** 2) / denominator
        return p, max(0, min(p, centre - radius)), min(1, max(p, centre + radius))

    def estimate_return(self) -> tuple[float, float, float]:
        """The mean return, and the bounds of its 95% normal interval."""
        mean, n = fmean(self.returns), len(self.returns)
        radius = _Z_95 * stdev(self.returns) / sqrt(n) if n > 1 else np.inf
        return mean, mean - radius, mean + radius
