"""`diagnose_policy`: whether a policy is optimal, and what a wrong action loses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...markov.evaluation import policy_of, uniform_policy
from ...model.arrays import StateActionArray, StateArray
from ...model.mdp import MDP, validate_problem
from ...solvers.solution import solve
from ..optimality import mask_suboptimal_actions
from .problem import mask_reachable


@dataclass(frozen=True, eq=False)
class PolicyDiagnosis:
    """The result of `diagnose_policy`."""

    wrong_states: StateArray  # bool
    greedy_mask: StateActionArray  # the right actions
    message: str
    state: int | None = None  # the first wrong state
    action: int | None = None  # a wrong action that the policy takes there
    loss: float = 0.0  # v*(state) − q*(state, action); 0 if it ties, but can repeat for ever

    @property
    def is_correct(self) -> bool:
        return self.state is None

    def __repr__(self) -> str:
        return f"<PolicyDiagnosis: {self.message}>"


def diagnose_policy(mdp: MDP, gamma: float, policy: ArrayLike) -> PolicyDiagnosis:
    """Check that a policy is optimal. Where actions tie, any of them is correct.

    Args:
        mdp: The MDP, with S states and A actions.
        gamma: The discount factor, from 0 to 1.
        policy: (S, A) probabilities, an (S, A) mask such as `solution.best`, or action numbers as
            (S,) or shaped like the grid. Terminal and unreachable states are ignored.

    Returns:
        A `PolicyDiagnosis`, with `is_correct`, `state`, `action`, `loss` and `message`.

    Raises:
        ValueError: An argument is invalid.
        NoLimitError: `gamma` is 1, and an optimal sum of rewards has no limit.
    """
    gamma = validate_problem(mdp, gamma)
    checked, given = mask_reachable(mdp) & mdp.decision_mask, mdp.convert_policy("policy", policy)
    if given.shape in ((mdp.states,), mdp.shape):
        given = np.where(checked, given.ravel(), mdp.available_actions.argmax(axis=1))
    elif given.shape == (mdp.states, mdp.actions):
        given = policy_of(given) if np.isin(given, (0, 1)).all() else given  # a mask of actions
        given = np.where(checked[:, None], given, uniform_policy(mdp))
    pi, optimum = mdp.validate_policy(given).T, solve(mdp, gamma)
    wrong = mask_suboptimal_actions(optimum, pi, checked)
    return describe_wrong_actions(mdp, wrong, optimum.best, optimum.q)


def describe_wrong_actions(
    mdp: MDP, wrong: StateActionArray, greedy_mask: StateActionArray, q: StateActionArray
) -> PolicyDiagnosis:
    wrong_states = wrong.any(axis=1)
    if not wrong.any():
        return PolicyDiagnosis(wrong_states, greedy_mask, "The policy is optimal.")
    state, action = np.argwhere(wrong)[0].tolist()
    is_tied = mdp.select_greedy(q.T)[action, state]
    loss = 0.0 if is_tied else float(q[state].max() - q[state, action])
    effect = (
        "ties with them for one step, but under this policy it never attains that value"
        if is_tied
        else f"has q = {q[state, action]:.6g}, so it loses {loss:.6g}"
    )
    message = (
        f"Wrong actions in {wrong_states.sum()} of {mdp.states} states. At the first, "
        f"{mdp.describe_state(state)}, the optimal actions "
        f"{mdp.describe_actions(greedy_mask[state])} have q = {q[state].max():.6g}. "
        f"Action {mdp.describe_action(action)} {effect}."
    )
    return PolicyDiagnosis(wrong_states, greedy_mask, message, state, action, loss)
