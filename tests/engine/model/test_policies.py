import numpy as np
import pytest

from gridsweep import engine

MDP = engine.World.parse("S.\n#G").mdp


@pytest.mark.parametrize("actions", [[2, 1, 0, 0], [[2, 1], [None, -1]], np.array([2.0, 1, 9, 9])])
def test_policy_as_action_numbers(actions):
    assert engine.evaluate(MDP, actions, 0.5).tolist() == [0.5, 1, 0, 0]
    assert engine.prospects(MDP, actions).goal == 1
    assert engine.improve(MDP, actions, 0.5)[:2].argmax(axis=1).tolist() == [2, 1]
    assert engine.summarize_policy(MDP, actions, 0.5).discounted_return == 0.5
    assert engine.build_linear_system(MDP, actions)[1][1] == 1
    run = engine.run(engine.policy_iteration(MDP, 0.5, policy=actions))
    assert run.frames[-1].values[0] == 0.5


@pytest.mark.parametrize("action", [4, -1, 0.5, None])
def test_invalid_action_number(action):
    with pytest.raises(ValueError, match=r"row 0, column 1 is .*actions \[0, 1, 2, 3\]"):
        engine.evaluate(MDP, [2, action, 0, 0], 0.5)
