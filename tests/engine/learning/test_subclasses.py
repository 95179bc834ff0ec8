"""Agents as a student writes them."""

from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pytest import approx

from gridsweep import engine
from tests.learners import AGENTS, train_episodes

CORRIDOR = engine.World.parse("S.G").mdp


def write_directly(self, state, action, reward, next_state, terminated, next_action=None):
    target = reward + self.gamma * (0 if terminated else max(self.table[next_state]))
    self.table[state][action] += self.alpha * (target - self.table[state][action])
    self.table[len(self.table) - 2][0] -= 1  # a state that the step need not visit


def pass_target(self, state, action, reward, next_state, terminated, next_action=None):
    self.update_estimate(state, action, reward + self.gamma * 3)


def define_agent(base, observe_transition):
    return type("StudentAgent", (base,), {"observe_transition": observe_transition})


@pytest.mark.parametrize("base", [engine.Agent, engine.QLearning])
@pytest.mark.parametrize("width", [3, 400])
def test_frames_show_direct_writes(base, width):
    mdp = engine.World.parse("SG" + "." * width).mdp
    agent = define_agent(base, write_directly)(mdp, 0.9)
    pairs = [(frame, agent.q) for frame in islice(engine.train_agent(agent, mdp), 30)]
    for frame, q in pairs:
        assert_array_equal(frame.q, q)
    assert agent.q[0, 2] == approx(1 - 0.9**29)


def test_frame_shows_write_between_episodes():
    session = engine.TrainingSession(engine.QLearning(CORRIDOR, 0.9), CORRIDOR)
    first = session.get_frame()
    session.agent.table[1] = [1.0, 2.0, 3.0, 4.0]
    assert (first.values[1], session.get_frame().values[1]) == (0, 4)


@pytest.mark.parametrize("build_agent", AGENTS)
def test_ignored_assignment_raises_error(build_agent):
    agent = build_agent(CORRIDOR, 0.9)
    with pytest.raises(ValueError, match="read-only"):
        agent.values[0] += 1
    with pytest.raises(AttributeError, match="initial cannot change"):
        agent.initial = 1.0


def test_write_to_copy_of_table_raises_error():
    with pytest.raises(ValueError, match="read-only"):
        engine.QLearning(CORRIDOR, 0.9).q[0, 0] += 1
    with pytest.raises(TypeError):
        engine.SemiGradientQLearning(CORRIDOR, 0.9).table[0][0] += 1
    with pytest.raises(AttributeError, match="alpha cannot change"):
        engine.OffPolicyMonteCarlo(CORRIDOR, 0.9).alpha = 0.2


@pytest.mark.parametrize("build_agent", AGENTS[:-1])
def test_assigned_parameters_take_effect(build_agent):
    agent = build_agent(CORRIDOR, 0.5)
    agent.alpha, agent.gamma = 0.25, 0.9
    expected = train_episodes(build_agent(CORRIDOR, 0.9, 0.25), CORRIDOR, 10)
    actual = train_episodes(agent, CORRIDOR, 10)
    assert_array_equal(actual.values, expected.values)
    assert actual.gamma == 0.9


@pytest.mark.parametrize("gamma", [0, 0.5])
@pytest.mark.parametrize("base", [engine.Agent, engine.SemiGradientQLearning])
def test_record_has_target_without_next_value(base, gamma):
    agent = define_agent(base, pass_target)(CORRIDOR, gamma, 0.5)
    (update,) = engine.TrainingSession(agent, CORRIDOR).run_step(2).updates
    assert (update.target, update.new) == (3 * gamma, 1.5 * gamma)
    assert np.max(agent.q) == update.new
