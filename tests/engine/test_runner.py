import pickle
from dataclasses import replace
from itertools import count, islice

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from gridsweep import engine
from gridsweep.engine import World, preset, run, value_iteration
from gridsweep.engine.planning.custom import ValueFrame, attach_mdp


class SizedFrame(ValueFrame):
    nbytes = property(lambda self: self.values.nbytes)


def test_iteration_limit_is_not_convergence():
    frames = value_iteration(preset("frozen-lake-4x4").mdp, 0.99)
    result = run(frames, cap=10)
    assert (result.sweeps, result.converged, result.reason) == (10, False, "cap")
    assert run(frames, seconds=-1).reason == "time"


def test_gain_below_theta_is_not_convergence():
    result = run(value_iteration(replace(World.parse("S."), step=1e-9).mdp, 1))
    assert (result.converged, result.reason) == (False, "unbounded")


def test_long_run_keeps_its_early_frames_and_its_last_within_budget():
    mdp = preset("sutton-barto-3-5").mdp
    result = run(value_iteration(mdp, 1), cap=5001, budget=100_000)
    assert 40_000 < sum(frame.nbytes for frame in result.frames) <= 100_000
    assert result.indices[:15] == list(range(15))
    assert result.sweeps == 5001
    all_frames = list(islice(value_iteration(mdp, 1), 5002))
    for k, frame in zip(result.indices, result.frames, strict=True):
        assert_array_equal(frame.values, all_frames[k].values)


@given(st.lists(st.sampled_from([1, 10, 100, 450]), min_size=1, max_size=300), st.integers(2, 50))
def test_budget_holds_for_frames_of_any_size(sizes, max_frames):
    frames = [SizedFrame(np.zeros(size, np.int8), np.zeros(0), np.inf) for size in sizes]
    recorder = engine.RunRecorder(frames, budget=1000, max_frames=max_frames)
    for index in range(len(sizes)):
        assert not recorder.record_frames(-1)
        result = recorder.get_run()
        assert sum(frame.nbytes for frame in result.frames) <= 1000
        assert len(result.frames) <= max_frames
        assert (result.indices[0], result.sweeps, result.reason) == (0, index, "time")
        assert result.indices == sorted(set(result.indices))
    assert recorder.record_frames()
    assert recorder.get_run().reason == "exhausted"


def test_run_in_time_slices_equals_one_run():
    mdp = preset("frozen-lake-4x4").mdp
    recorder = engine.RunRecorder(value_iteration(mdp, 0.99), max_frames=30)
    while not recorder.record_frames(-1):
        pass
    actual, expected = recorder.get_run(), run(value_iteration(mdp, 0.99), max_frames=30)
    assert (actual.indices, actual.reason) == (expected.indices, "converged")


def test_generator_of_arrays_may_update_one_array_in_place():
    def generate_values():
        values = np.zeros((1, 3))
        for _ in count():
            yield values
            values[0, :2] = 0.5 * values[0, 1], 1

    result = run(generate_values())
    assert [frame.values[0] for frame in result.frames] == [0, 0, 0.5, 0.5]
    assert result.converged
    frame = attach_mdp(result.frames[-1], World.parse("S.G").mdp, 0.5)
    assert frame.best[0].tolist() == [False, False, True, False]


def test_every_frame_has_one_interface():
    mdp = World.parse("S.G").mdp
    agents = engine.TDPrediction(mdp, 0.9), engine.QLearning(mdp, 0.9)
    sources = [
        value_iteration(mdp, 0.9),
        [[0, 1, 0]],
        *(engine.train_agent(a, mdp) for a in agents),
    ]
    frames = [run(source, cap=1).frames[-1] for source in sources]
    assert all(isinstance(frame, engine.AnyFrame) for frame in frames)
    assert [frame.q is None for frame in frames] == [False, True, True, False]
    assert [frame.target_policy is None for frame in frames] == [True, True, False, True]


def test_results_can_be_pickled():
    mdp = preset("three-routes").mdp
    result, solution, bands, switches, error = pickle.loads(
        pickle.dumps(
            (
                run(engine.policy_iteration(mdp, 0.9)),
                engine.solve(mdp, 0.9),
                engine.route_bands(engine.Dial.gamma(mdp)),
                engine.switch_points(mdp),
                engine.NoLimitError(3, "state 3"),
            )
        )
    )
    assert_array_equal(result.frames[-1].best, solution.best)
    assert bands[1].low in [switch.gamma for switch in switches]
    assert (error.state, "from state 3 has no limit" in str(error)) == (3, True)
