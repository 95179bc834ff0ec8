import copy
import gc
import pickle
import tracemalloc
from dataclasses import replace
from itertools import islice

import pytest
from numpy.testing import assert_array_equal
from pytest import approx

from gridsweep import engine
from gridsweep.engine import ReplayableRun, TrainingSession, World, preset, solve
from tests.learners import AGENTS, get_frame, train_episodes

LEARNERS = [engine.monte_carlo, engine.sarsa, engine.q_learning, engine.dyna_q]
DETERMINISTIC_LAKE = replace(preset("frozen-lake-4x4"), slip=0).mdp
GRID = preset("russell-norvig").mdp


def start_session(build_agent, **options):
    return TrainingSession(build_agent(GRID, 0.9), GRID, 3, max_steps=15, decay=0.99, **options)


def assert_same_frame(frame, expected):
    assert frame[3:-1] == expected[3:-1]  # `values` stands for the last, `linear_table`
    for name in ("values", "best", "counts", "visits"):
        assert_array_equal(getattr(frame, name), getattr(expected, name))
    for state in range(frame.mdp.states):
        assert frame.get_latest_update(state) == expected.get_latest_update(state)


@pytest.mark.parametrize("learner", LEARNERS)
def test_defaults_learn_deterministic_lake(learner):
    frames = (get_frame(learner(DETERMINISTIC_LAKE, 0.9, seed=seed), 3000) for seed in range(20))
    values = [engine.evaluate(DETERMINISTIC_LAKE, engine.policy_of(f.best), 0.9)[0] for f in frames]
    assert sum(value >= 0.8 * 0.9**5 for value in values) >= 19


@pytest.mark.parametrize("build_agent", AGENTS)
def test_frame_keeps_agents_table_at_its_episode(build_agent):
    session = start_session(build_agent)
    pairs = [(frame, session.agent.values) for frame in islice(session, 100)]
    for episode, (frame, values) in enumerate(pairs):
        assert_array_equal(frame.values, values)
        assert (frame.episode, frame.visits.sum()) == (episode, frame.total_step_count)
    assert sum(frame.step_count for frame, _ in pairs) == frame.total_step_count
    assert_same_frame(pickle.loads(pickle.dumps(frame)), frame)


@pytest.mark.parametrize("build_agent", AGENTS)
@pytest.mark.parametrize("exploring_starts", [False, True])
def test_steps_give_same_run_as_episodes(build_agent, exploring_starts):
    session, stepped = (start_session(build_agent, exploring_starts=exploring_starts) for _ in "12")
    for frame in islice(session, 1, 20):
        steps = [stepped.run_step() for _ in range(frame.step_count)]
        assert_same_frame(stepped.get_frame(), frame)
        assert (steps[0].state, *(step.next_state for step in steps)) == frame.path
        assert (steps[-1].terminated, steps[-1].truncated) == (
            frame.terminated,
            not frame.terminated,
        )
        assert frame.total_reward == approx(sum(step.reward for step in steps))
        assert frame.discounted_return == approx(
            sum(0.9**t * s.reward for t, s in enumerate(steps))
        )


@pytest.mark.parametrize("build_agent", AGENTS)
def test_recorded_updates_reconstruct_table(build_agent):
    session, tables = start_session(build_agent), {}
    for _ in range(200):
        for u in session.run_step().updates:
            assert u.old == tables.get((u.table, u.state, u.action), 0)
            assert u.new == approx(u.old + u.step_size * u.error * u.weight)
            tables[u.table, u.state, u.action] = u.new
    frame = session.get_frame()
    for (table, state, action), value in tables.items():
        if table in ("q1", "q2"):
            assert value == getattr(session.agent, table)[state][action]
        else:
            assert value == (frame.values[state] if action is None else frame.q[state, action])
    assert len(tables) > 5


@pytest.mark.parametrize("build_agent", AGENTS)
@pytest.mark.parametrize(
    "copy_session",
    [TrainingSession.copy_session, copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))],
)
def test_mid_episode_copy_gives_identical_run(build_agent, copy_session):
    session = start_session(build_agent)
    get_frame(session, 5)
    session.run_step()
    other = copy_session(session)
    assert_same_frame(get_frame(session, 5), get_frame(other, 5))


@pytest.mark.parametrize("budget", [0, 100_000])
def test_any_episode_is_replayed_within_budget(budget):
    changes = {700: replace(preset("russell-norvig"), step=-0.5).mdp}
    run = ReplayableRun(start_session(engine.Sarsa, changes=changes), budget)
    frames = list(islice(run, 3000 if budget else 800))
    assert run.nbytes <= max(budget, 10_000)
    for episode in (1, 700, 701, len(frames) - 1):
        assert_same_frame(run.restore_session(episode).run_episode(), frames[episode])


@pytest.mark.parametrize("build_agent", AGENTS)
def test_agent_continues_in_changed_world(build_agent):
    before, after = World.parse("S.G\n##.").mdp, World.parse("S#G\n...").mdp
    agent = build_agent(before, 0.9, initial=0.5)
    frames = list(islice(engine.train_agent(agent, before, changes={20: after}), 300))
    assert (frames[20].mdp, frames[21].mdp) == (before, after)
    assert frames[20].values[1] > 0 == frames[20].values[3]
    assert frames[-1].values[3] > 0 == frames[-1].values[1] == agent.values[1]
    assert frames[-1].visits[1] == frames[20].visits[1] > 0


def test_new_session_keeps_existing_estimates():
    agent = engine.QLearning(GRID, 0.9)
    last = train_episodes(agent, GRID, 10)
    first = train_episodes(agent, GRID, 0)
    assert_array_equal(first.q, last.q)
    assert_array_equal(first.counts, last.counts)


@pytest.mark.parametrize("learner", LEARNERS[1:])
def test_truncation_is_not_termination(learner):
    frame = get_frame(learner(replace(World.parse("S"), step=1.0).mdp, 0.5, max_steps=1), 3000)
    assert not frame.terminated
    assert frame.values[0] == approx(2, abs=1e-3)
    assert frame.counts.sum() == frame.total_step_count == 3000


def test_on_cliff_sarsa_avoids_edge_and_q_learning_follows_it():
    mdp = preset("cliff").mdp
    edge, safe = (
        engine.route(mdp, get_frame(learner(mdp, 1), 3000).best).states
        for learner in (engine.q_learning, engine.sarsa)
    )
    assert edge == (36, *range(24, 36), 47)
    assert safe[-1] == 47
    assert not set(safe) & set(range(27, 33))


def test_best_epsilon_greedy_policy():
    mdp = preset("cliff").mdp
    solution = solve(engine.exploring(mdp, 0.1), 1)
    policy = 0.9 * engine.policy_of(solution.best) + 0.1 / 4
    assert engine.evaluate(mdp, policy, 1) == approx(solution.values)
    assert solution.values[36] < -13


def test_epsilon_decays_geometrically():
    decay = engine.compute_decay(0.8, 0.05, episodes=4)
    run = engine.run(engine.sarsa(DETERMINISTIC_LAKE, 0.9, epsilon=0.8, decay=decay), cap=5)
    assert [frame.epsilon for frame in run.frames[1:]] == approx([0.8, 0.4, 0.2, 0.1, 0.05])


def measure_memory(function):
    """The result, the bytes that it retains, and the peak."""
    tracemalloc.start()
    result = function()
    gc.collect()
    retained, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return result, retained, peak


def test_planning_update_memory_bound():
    frames = engine.dyna_q(World.parse("S#G").mdp, 0.9, planning_steps=20, max_steps=2000)
    _, _, peak = measure_memory(lambda: engine.run(frames, cap=3, budget=1_000_000))
    assert peak < 300_000


@pytest.mark.parametrize("build_agent", [engine.DynaQ, engine.SarsaLambda, engine.ActorCritic])
def test_nbytes_bounds_frames_that_share_nothing(build_agent):
    mdp = replace(World(("." * 6,) * 6), step=-0.3, slip=0.5).mdp

    def keep_frames():
        frames = list(islice(engine.train_agent(build_agent(mdp, 0.9), mdp), 20, 61, 10))
        assert all(frame.values.any() for frame in frames)
        return frames

    frames, retained, _ = measure_memory(keep_frames)
    assert 0.2 < retained / (len(frames) * frames[0].nbytes) < 1
