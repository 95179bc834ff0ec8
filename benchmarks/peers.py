"""The same MDP in the peers' own forms, and their times."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import mdpsolver
import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse

from gridsweep.engine import MDP

from .common import measure_minimum

EPSILON = 1e-9
Timer = Callable[[], tuple[float, Any]]


def build_transitions(mdp: MDP) -> sparse.csr_matrix:
    """A row for each state and action. On these maps a terminal state is absorbing."""
    size, (action, move) = mdp.states, np.nonzero(mdp.probability)
    rows = (np.arange(size) * mdp.actions + action[:, None]).ravel()
    entries = np.repeat(mdp.probability[action, move], size), (rows, mdp.next_state[move].ravel())
    return sparse.csr_matrix(entries, shape=(size * mdp.actions, size))


def convert_to_quantecon(mdp: MDP, gamma: float) -> DiscreteDP:
    state, action = np.divmod(np.arange(mdp.states * mdp.actions), mdp.actions)
    return DiscreteDP(mdp.expected_reward.T.ravel(), build_transitions(mdp), gamma, state, action)


def generate_timers(mdp: MDP, gamma: float) -> Iterator[tuple[str, Timer]]:
    """Each peer method's name, and a timer that gives its time and values. Setting up is not timed.

    Policy iteration is left out above 32×32, and mdpsolver's value iteration above 100×100:
    there they take several times as long as the same library's best.
    """
    problem, is_small = convert_to_quantecon(mdp, gamma), mdp.states <= 32 * 32

    def time_quantecon(method: str) -> tuple[float, Any]:
        max_iterations = 250 if method == "pi" else 10**6  # its policy iteration can cycle on ties
        elapsed, result = measure_minimum(
            lambda: problem.solve(method, None, EPSILON, max_iterations)
        )
        return elapsed, result.v

    for method in ("vi", "mpi", "pi")[: 2 + is_small]:
        yield f"QuantEcon {method.upper()}", partial(time_quantecon, method)

    table = build_transitions(mdp).tolil()
    probabilities, columns = (
        part.reshape(mdp.states, -1).tolist() for part in (table.data, table.rows)
    )
    rewards = mdp.expected_reward.T.tolist()

    def create_model() -> Any:
        model = mdpsolver.model()
        model.mdp(
            discount=gamma, rewards=rewards, tranMatProbs=probabilities, tranMatColumns=columns
        )
        return model

    methods = [
        ("mpi", "standard"),
        ("vi", "standard"),
        ("mpi", "gs"),
        ("vi", "gs"),
        ("pi", "standard"),
    ]

    def time_mdpsolver(method: str, update: str) -> tuple[float, Any]:
        def solve_model(model: Any) -> Any:
            model.solve(algorithm=method, update=update, tolerance=EPSILON, parallel=False)
            return model

        elapsed, solved = measure_minimum(solve_model, create_model, seconds=0.05)
        return elapsed, np.array(solved.getValueVector())

    for method, update in methods[: 5 if is_small else 4 if mdp.states <= 10_000 else 1]:
        yield f"mdpsolver {method.upper()} {update}", partial(time_mdpsolver, method, update)
