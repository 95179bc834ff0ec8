from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from gridsweep import engine
from gridsweep.engine import MDP, TrainingSession, World, preset, solve
from tests.case_files import load_cases
from tests.learners import AGENTS, CONTROL_AGENTS, PREDICTION_AGENTS, train_episodes

(CASE,) = load_cases("updates")
CORRIDOR = World.parse("S.G").mdp
DETERMINISTIC_LAKE = replace(preset("frozen-lake-4x4"), slip=0).mdp


@pytest.mark.parametrize("expected", CASE["expected"], ids=lambda case: case["agent"])
def test_worked_updates(expected):
    mdp = World.parse(CASE["world"]).mdp
    agent = getattr(engine, expected["agent"])(mdp, CASE["gamma"], **expected["parameters"])
    for episode in CASE["episodes"]:
        for transition in episode:
            agent.observe_transition(*transition)
        agent.end_episode()
    table = np.array(expected["table"])
    assert (agent.q if table.ndim == 2 else agent.values) == approx(table, abs=1e-10)


@pytest.mark.parametrize("build_agent", CONTROL_AGENTS)
def test_control_agents_find_optimal_policy(build_agent):
    mdp = World.parse("S..\n.H.\n..G").mdp
    best = train_episodes(build_agent(mdp, 0.9), mdp, 600, exploring_starts=True).best
    assert engine.evaluate(mdp, engine.policy_of(best), 0.9)[0] == approx(0.9**3)


@pytest.mark.parametrize("build_agent", PREDICTION_AGENTS)
def test_prediction_agents_estimate_value_of_their_policy(build_agent):
    mdp, policy = World.parse("H.S.G").mdp, np.tile([0.25, 0, 0.75, 0], (5, 1))
    agent = build_agent(mdp, 0.9, alpha=None, alpha_exponent=0.8, policy=policy)
    frame = train_episodes(agent, mdp, 2000, exploring_starts=True)
    assert frame.values == approx(engine.evaluate(mdp, policy, 0.9), abs=0.03)
    assert frame.policy[1:4] == approx(policy[1:4])
    assert frame.q is None
    assert not hasattr(agent, "q")


@pytest.mark.parametrize("build_agent", AGENTS)
def test_initial_applies_to_non_terminal_states(build_agent):
    mdp = World.parse("S.#G").mdp
    assert build_agent(mdp, 0.9, initial=5.0).values.tolist() == [5, 5, 0, 0]
    assert build_agent(mdp, 0.9, initial=[1, 2, 3, 4]).values.tolist() == [1, 2, 0, 0]


@pytest.mark.parametrize("build_agent", AGENTS)
def test_agent_learns_from_moves_without_next_action(build_agent):
    agent = build_agent(CORRIDOR, 0.9)
    for _ in range(2):
        agent.observe_transition(0, 2, 0.0, 1, False)
        agent.observe_transition(1, 2, 1.0, 2, True)
        agent.end_episode()
    assert agent.values[1] > 0


@pytest.mark.parametrize("build_agent", AGENTS)
@pytest.mark.parametrize("exploring_starts", [False, True])
def test_unavailable_action_is_never_chosen(build_agent, exploring_starts):
    table = {
        0: {1: [(1.0, 1, -1.0, False)]},
        1: {0: [(0.5, 0, -1.0, False), (0.5, 2, -1.0, False)], 2: [(1.0, None, -9.0, True)]},
        2: {},
    }
    mdp = MDP.from_table(table, start=0)
    agent = build_agent(mdp, 0.9, initial=1.0)
    session = TrainingSession(agent, mdp, exploring_starts=exploring_starts)
    pairs = {session.run_step()[:2] for _ in range(500)}
    assert pairs - {(2, 0)} == {(0, 1), (1, 0), (1, 2)}
    frame = session.get_frame()
    assert (frame.values[:2] < 0).all()
    assert frame.values[2] == 0
    assert not (frame.best & ~mdp.available_actions).any()
    with pytest.raises(ValueError, match="action 0 is not available in state 0"):
        agent.observe_transition(0, 0, 0.0, 1, False)


def test_agent_learns_table_with_many_outcomes():
    rng = np.random.default_rng(0)
    mdp = MDP.from_arrays(rng.dirichlet([0.3] * 40, (40, 2)), rng.random((40, 2)))
    frame = train_episodes(engine.QLearning(mdp, 0.5, None, 1, alpha_exponent=0.8), mdp, 500)
    assert frame.q == approx(solve(mdp, 0.5).q, abs=0.05)


@pytest.mark.parametrize(("first_visit", "value", "count"), [(True, 0.25, 1), (False, 0.375, 2)])
def test_first_visit_and_every_visit(first_visit, value, count):
    mdp = World.parse("SG").mdp
    session = TrainingSession(engine.MonteCarloControl(mdp, 0.5, first_visit=first_visit), mdp)
    updates = [session.run_step(action) for action in (0, 0, 2)][-1].updates
    frame = session.get_frame()
    assert (frame.q[0, 0], frame.counts[0, 0], frame.visits[0]) == (value, count, 3)
    assert [(u.time, u.reward, u.target) for u in updates] == [(2, 1, 1), (1, 0, 0.5), (0, 0, 0.25)]


def test_step_size_decays_with_update_count():
    session = TrainingSession(engine.QLearning(CORRIDOR, 0.9, None, alpha_exponent=0.5), CORRIDOR)
    step_sizes = [session.run_step(0).updates[0].step_size for _ in range(4)]
    assert step_sizes == approx([1, 2**-0.5, 3**-0.5, 0.5])


def test_softmax_exploration_has_boltzmann_probabilities():
    q = np.tile(np.log([1, 2, 3, 4]) * 0.5, (3, 1))
    agent = engine.ExpectedSarsa(CORRIDOR, 1.0, alpha=1, temperature=0.5, initial=q)
    frequencies = np.bincount([agent.select_action(0) for _ in range(5000)]) / 5000
    assert frequencies == approx([0.1, 0.2, 0.3, 0.4], abs=0.02)
    agent.observe_transition(0, 2, 0.0, 1, False)
    assert agent.q[0, 2] == approx(q[1] @ [0.1, 0.2, 0.3, 0.4])


def test_actor_follows_gradient_of_its_log_policy():
    agent = engine.ActorCritic(CORRIDOR, 0.5, alpha=0.1, actor_alpha=2.0)
    agent.observe_transition(0, 2, 0.0, 1, False)
    agent.observe_transition(1, 2, 1.0, 2, True)
    assert agent.q[1] == approx(2.0 * 0.5 * np.array([-0.25, -0.25, 0.75, -0.25]))
    assert agent.values == approx([0, 0.1, 0])
    assert agent.probabilities[1, 2] == approx(np.e / (np.e + 3))


def test_double_q_learning_evaluates_one_tables_argmax_in_other():
    agent = engine.DoubleQLearning(CORRIDOR, 1.0, alpha=1)
    agent.q1[1], agent.q2[1] = [9.0, 2.0, 0.0, 0.0], [1.0, 8.0, 0.0, 0.0]
    for _ in range(20):
        agent.observe_transition(0, 2, 0.0, 1, False)
    assert (agent.q1[0][2], agent.q2[0][2], agent.q[0, 2]) == (1, 2, 1.5)


@pytest.mark.parametrize(
    "build_agent",
    [lambda *a: engine.DynaQ(*a, 0.002, 1), lambda *a: engine.PrioritizedSweeping(*a, epsilon=1)],
)
def test_learned_model_with_stochastic_transitions(build_agent):
    mdp = replace(World.parse("H\nS\nG"), slip=0.5).mdp
    frame = train_episodes(build_agent(mdp, 0.9), mdp, 4000)
    assert frame.q[1] == approx(solve(mdp, 0.9).q[1], abs=0.06)


def test_prioritized_sweeping_propagates_first_reward_to_start():
    mdp = World.parse("S....G").mdp
    session = TrainingSession(engine.PrioritizedSweeping(mdp, 0.9), mdp)
    updates = [session.run_step(2) for _ in range(5)][-1].updates
    assert [update.state for update in updates] == [4, 3, 2, 1, 0]
    assert session.agent.values == approx(solve(mdp, 0.9).values)


def test_dyna_q_plus_plans_untried_actions_with_bonus():
    agent = engine.DynaQ(CORRIDOR, 0.0, alpha=1, planning_steps=50, exploration_bonus=0.5)
    for _ in range(4):
        agent.observe_transition(0, 2, 0.0, 1, False)
    assert agent.q[0] == approx([1, 1, 0, 1])  # κ √4


def test_traces_accumulate_and_decay():
    session = TrainingSession(engine.SarsaLambda(CORRIDOR, 0.5, trace_decay=0.5), CORRIDOR)
    traces = [session.run_step(action).traces for action in (0, 0, 2, 2)]
    assert traces[2] == {(0, 0): 1.25}  # a steered update comes one step later
    assert traces[3] == {(0, 0): 1.25 / 16, (0, 2): 0.25, (1, 2): 1}
    assert [session.run_step(0).traces for _ in range(2)] == [{}, {(0, 0): 1}]


def test_greedy_action_follows_direct_write_to_table():
    agent = engine.QLearning(CORRIDOR, 0.9, epsilon=0)
    agent.observe_transition(0, 1, 1.0, 0, False)
    assert agent.select_action(0) == 1
    agent.table[0][2] = 5
    assert agent.select_action(0) == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: engine.QLearning(World.parse("SG"), 0.9), "mdp"),
        (lambda: engine.QLearning(CORRIDOR, 1.1), "gamma"),
        (lambda: engine.QLearning(CORRIDOR, 0.9, alpha=-1), "alpha"),
        (lambda: engine.QLearning(CORRIDOR, 0.9, epsilon=2), "epsilon"),
        (lambda: engine.QLearning(CORRIDOR, 0.9, temperature=0), "temperature"),
        (lambda: engine.QLearning(CORRIDOR, 0.9, alpha_exponent=2), "alpha_exponent"),
        (lambda: engine.QLearning(CORRIDOR, 0.9, initial=[1, 2]), "initial"),
        (lambda: engine.QLearning(CORRIDOR, 0.9, initial=np.nan), "initial"),
        (lambda: engine.QLearning(CORRIDOR, 0.9, target_interval=0), "target_interval"),
        (lambda: engine.Sarsa(CORRIDOR, 0.9, n_steps=1.5), "n_steps"),
        (lambda: engine.TDLambda(CORRIDOR, 0.9, trace_decay=2), "trace_decay"),
        (lambda: engine.TDPrediction(CORRIDOR, 0.9, policy=np.ones((3, 4))), "policy"),
        (lambda: engine.MonteCarloControl(CORRIDOR, 0.9, first_visit="no"), "first_visit"),
        (lambda: engine.DynaQ(CORRIDOR, 0.9, exploration_bonus=-1), "exploration_bonus"),
        (lambda: engine.PrioritizedSweeping(CORRIDOR, 0.9, theta=-1), "theta"),
        (lambda: engine.ActorCritic(CORRIDOR, 0.9, actor_alpha=np.inf), "actor_alpha"),
        (lambda: engine.Sarsa(CORRIDOR, 0.9).select_action(-1), "state"),
        (lambda: engine.Sarsa(CORRIDOR, 0.9).observe_transition(0, 4, 0, 1, False), "action"),
        (lambda: engine.Sarsa(CORRIDOR, 0.9).observe_transition(0, 0, 0, 3, False), "next_state"),
        (lambda: engine.Sarsa(CORRIDOR, 0.9).observe_transition(0, 0, np.nan, 1, False), "reward"),
        (lambda: engine.sarsa(CORRIDOR, 0.9, decay=2), "decay"),
        (lambda: engine.q_learning(CORRIDOR, 0.9, max_steps=0), "max_steps"),
        (lambda: engine.dyna_q(CORRIDOR, 0.9, planning_steps=-1), "planning_steps"),
        (lambda: engine.monte_carlo(CORRIDOR, 0.9, seed=0.5), "seed"),
        (lambda: engine.q_learning(World.parse("#G").mdp, 0.9), "no floor"),
        (lambda: engine.train_agent(engine.Sarsa(DETERMINISTIC_LAKE, 0.9), CORRIDOR), "mdp has"),
        (lambda: engine.train_agent(engine.Sarsa, CORRIDOR), "agent"),
        (lambda: engine.compute_decay(0.1, 0.2, 10), "final_epsilon"),
    ],
)
def test_invalid_argument_is_named_at_call(call, message):
    with pytest.raises(ValueError, match=message):
        call()
