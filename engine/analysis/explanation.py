"""One state's Bellman backup, term by term."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..model.arrays import mask_maxima
from ..model.mdp import Outcome
from ..planning.frames import Frame


@dataclass(frozen=True)
class Explanation:
    """q[a] = Σ probability · (reward + γ · next_value) over the outcomes of action a."""

    outcomes: list[list[Outcome]]  # for each action; empty if it is unavailable
    next_values: list[list[float]]  # for each outcome, as this step read it; 0 on termination
    q: list[float]  # −inf for an unavailable action
    best: list[bool]
    weights: list[float] | None  # the policy that averages q; None where the maximum is taken
    value: float


def explain_backups(frames: Sequence[Frame], state: int) -> list[Explanation]:
    """The backup that gave `state` its value in each frame. Frame 0 shows the first sweep's.

    `frames` are a planner's. The result has one explanation for each of them. Raises ValueError
    if `state` is not a state.
    """
    if not (isinstance(frames, Sequence) and frames and isinstance(frames[0], Frame)):
        raise ValueError("frames must be a non-empty list of a planner's frames.")
    mdp = frames[0].mdp
    state = mdp.validate_state("state", state)
    outcomes = [mdp.get_outcomes(state, action) for action in range(mdp.actions)]
    return [_explain_backup(frame, state, outcomes) for frame in frames]


def _explain_backup(frame: Frame, state: int, outcomes: list[list[Outcome]]) -> Explanation:
    def get_next_value(outcome: Outcome) -> float:
        reads_new = frame.phase == "solve" or (frame.in_place and outcome.next_state < state)
        values = frame.values if reads_new else frame.previous
        return 0.0 if outcome.terminated else values.item(outcome.next_state)

    next_values = [list(map(get_next_value, row)) for row in outcomes]
    q = [
        sum(o.probability * (o.reward + frame.gamma * v) for o, v in zip(row, values, strict=True))
        if row
        else -np.inf
        for row, values in zip(outcomes, next_values, strict=True)
    ]
    best = mask_maxima(np.array(q), abs(frame.mdp.expected_reward[:, state]))
    best &= frame.mdp.available_actions[state]
    is_mean = frame.phase != "improve" and not (frame.phase == "start" and frame.round)
    weights = frame.policy[state].tolist() if is_mean and frame.policy is not None else None
    return Explanation(outcomes, next_values, q, best.tolist(), weights, frame.values.item(state))
