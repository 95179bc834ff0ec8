import numpy as np
import pytest

from gridsweep import engine
from gridsweep.engine.analysis import timing
from gridsweep.engine.analysis.trace import Trace, compute_policy_loss
from gridsweep.engine.markov.evaluation import evaluate_from_start


def test_trace_measures_every_sweep():
    mdp = engine.World.parse("S..G").mdp
    solution = engine.solve(mdp, 0.5)
    trace = Trace(solution.values, solution.best)
    engine.run(trace.record_frames(engine.value_iteration(mdp, 0.5)))
    assert trace.errors == [1, 0.5, 0.25, 0, 0]
    assert trace.deltas == [0, 1, 0.5, 0.25, 0]
    assert trace.optimal_from == 2


def test_loss_of_policy_and_its_improving_actions():
    mdp = engine.World.parse("S.G").mdp
    action_mask, optimal_values = np.eye(4, dtype=bool)[[0, 2, 2]], engine.solve(mdp, 0.5).values
    loss, improving = compute_policy_loss(mdp, engine.policy_of(action_mask), 0.5, optimal_values)
    assert evaluate_from_start(mdp, action_mask, 0.5) == 0
    assert loss.tolist() == [0.5, 0, 0]
    assert np.argwhere(improving).tolist() == [[0, 2]]


def test_timings_are_extrapolated_by_their_complexity():
    assert timing.Timings(10, 2.0, 3.0).extrapolate_to(100) == (100, 20, 3000)
    assert timing.measure_timings(4).state_count == 16
    with pytest.raises(ValueError, match="side must be at most 50"):
        timing.measure_timings(51)
