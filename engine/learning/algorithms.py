"""Four common learners as single calls, and the MDP whose optimum on-policy learners approach."""

from collections.abc import Iterator
from typing import Unpack

from ..model.mdp import MDP, check_mdp
from ..validation import check_unit_interval
from .agents.dyna_q import DynaQ
from .agents.monte_carlo import MonteCarloControl
from .agents.q_learning import QLearning
from .agents.sarsa import Sarsa
from .episodes import Episode
from .training import TrainingOptions, train_agent


def monte_carlo(
    mdp: MDP,
    gamma: float,
    epsilon: float = 0.1,
    seed: int = 0,
    *,
    first_visit: bool = True,
    bootstrap_truncated: bool = False,
    **options: Unpack[TrainingOptions],
) -> Iterator[Episode]:
    """Monte Carlo control: Q(s, a) is the mean return after first visits, or after all visits.

    `first_visit` and `bootstrap_truncated` are as in `MonteCarloControl`. Set the second if
    `max_steps` truncates episodes, or their returns lack the rewards that were cut off. The other
    arguments, the result and the errors are those of `q_learning`, but there is no `alpha`, and
    `exploring_starts` is true by default.
    """
    agent = MonteCarloControl(
        mdp,
        gamma,
        epsilon=epsilon,
        first_visit=first_visit,
        bootstrap_truncated=bootstrap_truncated,
    )
    options.setdefault("exploring_starts", True)
    return train_agent(agent, mdp, seed, **options)


def sarsa(
    mdp: MDP,
    gamma: float,
    epsilon: float = 0.1,
    seed: int = 0,
    *,
    alpha: float = 0.1,
    **options: Unpack[TrainingOptions],
) -> Iterator[Episode]:
    """SARSA: Q(s, a) ← Q(s, a) + α [r + γ Q(s′, a′) − Q(s, a)], ε-greedily.

    The arguments, the result and the errors are those of `q_learning`.
    """
    return train_agent(Sarsa(mdp, gamma, alpha, epsilon), mdp, seed, **options)


def q_learning(
    mdp: MDP,
    gamma: float,
    epsilon: float = 0.1,
    seed: int = 0,
    *,
    alpha: float = 0.1,
    **options: Unpack[TrainingOptions],
) -> Iterator[Episode]:
    """Q-learning: Q(s, a) ← Q(s, a) + α [r + γ max_a′ Q(s′, a′) − Q(s, a)], ε-greedily.

    Args:
        mdp, gamma: The problem, with γ from 0 to 1.
        epsilon: The probability ε of a random action.
        seed: One seed gives one run.
        alpha: The step size α.
        **options: `decay`, `max_steps`, `exploring_starts` and `changes`, as in `TrainingSession`.

    Returns:
        An endless iterator of `Episode`s: frame 0, and then one for each episode.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.

    >>> frames = engine.q_learning(engine.World.parse("S.G").mdp, 0.9, seed=1)
    >>> engine.run(frames, cap=100).frames[-1].best[0].tolist()
    [False, False, True, False]
    """
    return train_agent(QLearning(mdp, gamma, alpha, epsilon), mdp, seed, **options)


def dyna_q(
    mdp: MDP,
    gamma: float,
    epsilon: float = 0.1,
    seed: int = 0,
    *,
    alpha: float = 0.1,
    planning_steps: int = 10,
    **options: Unpack[TrainingOptions],
) -> Iterator[Episode]:
    """Dyna-Q: Q-learning, with `planning_steps` updates from a model after each real step.

    The other arguments, the result and the errors are those of `q_learning`.
    """
    agent = DynaQ(mdp, gamma, alpha, epsilon, planning_steps=planning_steps)
    return train_agent(agent, mdp, seed, **options)


def exploring(mdp: MDP, epsilon: float) -> MDP:
    """The MDP in which each action is replaced by a random one with probability ε.

    Its optimum is the value of the best ε-greedy policy: all that on-policy learners can reach.

    Returns an `MDP` of the same shape. Raises ValueError unless `epsilon` is from 0 to 1.
    """
    check_mdp(mdp)
    check_unit_interval("epsilon", epsilon)
    return mdp.mix_actions(epsilon)
