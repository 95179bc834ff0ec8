"""The records of `run_step`, and agents that the user steers."""

from functools import partial

import numpy as np
import pytest
from pytest import approx

from gridsweep import engine
from gridsweep.engine import TrainingSession, World
from tests.learners import CONTROL_AGENTS

LEFT, DOWN, RIGHT, UP = range(4)
CORRIDOR = World.parse("S..G").mdp
GRID = engine.preset("russell-norvig").mdp
INITIAL_Q = np.arange(16.0).reshape(4, 4)  # UP is greedy everywhere
ON_POLICY_AGENTS = [engine.Sarsa, partial(engine.Sarsa, n_steps=2), engine.SarsaLambda]


def test_steered_sarsa_waits_for_next_action():
    session = TrainingSession(engine.Sarsa(CORRIDOR, 0.5, 1, initial=INITIAL_Q), CORRIDOR)
    first = session.run_step(RIGHT)
    assert (first.is_waiting, first.next_action, first.updates) == (True, None, [])
    (update,) = session.run_step(DOWN).updates
    assert (update.state, update.action, update.next_action, update.new) == (0, RIGHT, DOWN, 2.5)
    assert (update.row, update.next_row) == ((0, 1, 2, 3), (4, 5, 6, 7))
    assert (update.is_exploratory, update.is_next_exploratory) == (True, True)
    assert session.run_step(UP).updates[0].is_next_exploratory is False


@pytest.mark.parametrize("build_agent", ON_POLICY_AGENTS)
@pytest.mark.parametrize("seed", range(3))
def test_steered_agent_learns_from_user_actions_only(build_agent, seed):
    session = TrainingSession(build_agent(GRID, 0.9, 0.5, epsilon=1), GRID, seed, max_steps=10_000)
    expected, rng = build_agent(GRID, 0.9, 0.5), np.random.default_rng(seed)
    steps = [session.run_step(rng.integers(4))]
    while session.is_episode_open:
        session = session.copy_session()
        steps.append(session.run_step(rng.integers(4)))
    for step, next_action in zip(steps, [s.action for s in steps[1:]] + [None], strict=True):
        expected.observe_transition(*step[:5], next_action)
    assert session.agent.table == expected.table
    assert not steps[-1].is_waiting


@pytest.mark.parametrize("finish", [TrainingSession.run_episode, TrainingSession.run_step])
def test_agent_supplies_next_action_when_steering_stops(finish):
    session = TrainingSession(engine.Sarsa(CORRIDOR, 0.9), CORRIDOR)
    session.run_step(RIGHT)
    finish(session)
    frame = session.get_frame()
    assert frame.counts.sum() == frame.total_step_count > 1


def test_truncated_steered_step_reports_next_action():
    session = TrainingSession(engine.Sarsa(CORRIDOR, 0.9), CORRIDOR, max_steps=1)
    step = session.run_step(RIGHT)
    assert step.truncated
    assert step.updates[0].next_action == step.next_action in range(4)


@pytest.mark.parametrize("build_agent", CONTROL_AGENTS[:-1])
def test_rows_precede_update(build_agent):
    session = TrainingSession(build_agent(GRID, 0.9), GRID, max_steps=15)
    for _ in range(200):
        for update in session.run_step().updates:
            assert update.row[update.action] == update.old
            assert (update.is_exploratory is None) == update.is_planning
            if update.next_action is not None:
                assert update.next_row[update.next_action] == update.next_value


@pytest.mark.parametrize("target_interval", [1, 5])
def test_q_learning_record_matches_table_at_choice(target_interval):
    agent = engine.QLearning(GRID, 0.9, epsilon=0.5, target_interval=target_interval)
    session, flags = TrainingSession(agent, GRID), set()
    for _ in range(200):
        step = session.run_step()
        (update,) = step.updates
        assert update.is_exploratory == step.is_exploratory == (update.old < max(update.row))
        assert update.next_value == approx(0 if step.terminated else max(update.next_row))
        flags.add(update.is_exploratory)
    assert flags == {False, True}
