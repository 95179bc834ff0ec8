"""Right programs in many styles, and each of them with one mistake put in."""

# ruff: noqa: E501

import random
from collections import defaultdict

import gymnasium
import numpy as np
import pytest

from gridsweep import engine
from gridsweep.engine.analysis.programs.diagnosis import diagnose_runs
from gridsweep.engine.analysis.programs.setups import ProgramSetup, list_checker_setups
from gridsweep.engine.programs import RecordUpdates, check_program, diagnose_updates
from gridsweep.engine.programs.running import run_source

HEADER = """import random
import numpy as np
def choose(row, epsilon):
    if random.random() < epsilon:
        return random.randrange(len(row))
    return int(np.argmax(row))
"""
Q_LEARNING = """
def q_learning(env, Q, gamma, alpha, epsilon, episodes):
    for episode in range(episodes):
        s, _ = env.reset()
        while True:
            a = choose(Q[s], epsilon)
            s2, r, terminated, truncated, _ = env.step(a)
            future = 0 if terminated else max(Q[s2])
            Q[s][a] += alpha * (r + gamma * future - Q[s][a])
            s = s2
            if terminated or truncated:
                break
"""
SARSA = """
def sarsa(env, Q, gamma, alpha, epsilon, episodes):
    for episode in range(episodes):
        s, _ = env.reset()
        a = choose(Q[s], epsilon)
        while True:
            s2, r, terminated, truncated, _ = env.step(a)
            a2 = choose(Q[s2], epsilon)
            future = 0 if terminated else Q[s2][a2]
            Q[s][a] += alpha * (r + gamma * future - Q[s][a])
            s, a = s2, a2
            if terminated or truncated:
                break
"""
DELAYED_SARSA = """
def sarsa(env, Q, gamma, alpha, epsilon, episodes):
    def learn(s, a, r, future):
        Q[s][a] += alpha * (r + gamma * future - Q[s][a])
    for episode in range(episodes):
        (s, _), previous, done = env.reset(), None, False
        while not done:
            a = choose(Q[s], epsilon)
            s2, r, terminated, truncated, _ = env.step(a)
            if previous:
                learn(*previous, Q[s][a])
            previous, s, done = (s, a, r), s2, terminated or truncated
        if terminated:
            learn(*previous, 0)
"""
CLASS = """
class Agent:
    def __init__(self, table):
        self.table = table
    def learn(self, s, a, target, alpha):
        row = self.table[s]
        row[a] = np.float32((1 - alpha) * row[a] + alpha * target)
def q_learning(env, Q, gamma, alpha, epsilon, episodes):
    agent, (s, _) = Agent(Q), env.reset()
    while episodes:
        a = choose(Q[s], epsilon)
        s2, r, terminated, truncated, _ = env.step(a)
        following = s2
        if terminated or truncated:
            following, episodes = env.reset()[0], episodes - 1
        agent.learn(s, a, r + gamma * max(Q[s2]) * (not terminated), alpha)
        s = following
"""
TD = """
def td_prediction(env, V, policy, gamma, alpha, episodes):
    for episode in range(episodes):
        (s, _), done = env.reset(), False
        while not done:
            a = random.choices(range(len(policy[s])), policy[s])[0]
            s2, r, terminated, truncated, _ = env.step(a)
            V[s] += alpha * (r + gamma * V[s2] * (not terminated) - V[s])
            s, done = s2, terminated or truncated
"""
MONTE_CARLO = """
def monte_carlo_prediction(env, V, policy, gamma, episodes):
    returns, G = {}, 0
    for episode in range(episodes):
        (s, _), done, states, rewards = env.reset(), False, [], []
        while not done:
            a = random.choices(range(len(policy[s])), policy[s])[0]
            s2, r, terminated, truncated, _ = env.step(a)
            states.append(s)
            rewards.append(r)
            s, done = s2, terminated or truncated
        G = 0
        for t in reversed(range(len(states))):
            s = states[t]
            G = rewards[t] + gamma * G
            if s not in states[:t]:
                returns.setdefault(s, []).append(G)
                V[s] = np.mean(returns[s])
"""
VALUE_ITERATION = """
def value_iteration(P, gamma, theta):
    V = np.zeros(len(P))
    while True:
        old = V.copy()
        for s in range(len(P)):
            q = [sum(p * (r + gamma * old[n] * (not end)) for p, n, r, end in P[s][a])
                 for a in range(len(P[s]))]
            V[s] = max(q)
        yield V
        if abs(V - old).max() < theta:
            return
"""
POLICY_EVALUATION = """
def policy_evaluation(P, policy, gamma, theta):
    V = np.zeros(len(P))
    while True:
        old = V.copy()
        for s in range(len(P)):
            total = 0
            for a in range(len(P[s])):
                for p, n, r, end in P[s][a]:
                    total += policy[s][a] * p * (r + gamma * old[n] * (not end))
            V[s] = total
        yield V
        if abs(V - old).max() < theta:
            return
"""
POLICY_ITERATION = """
def policy_iteration(P, gamma, theta):
    V, policy = np.zeros(len(P)), np.zeros(len(P), int)
    while True:
        while True:
            old = V.copy()
            for s in P:
                V[s] = sum(p * (r + gamma * V[n]) for p, n, r, end in P[s][policy[s]])
            if abs(V - old).max() < theta:
                break
        previous = policy.copy()
        for s in P:
            q = [sum(w * (x + gamma * V[m]) for w, m, x, end in P[s][a]) for a in P[s]]
            policy[s] = np.argmax(q)
        yield policy, V
        if (policy == previous).all():
            return
"""
UPDATE = "Q[s][a] += alpha * (r + gamma * future - Q[s][a])"
RETURNING = ("        yield V\n", "", "return\n", "return V\n")
RETURNING_PAIR = ("        yield policy, V\n", "", "return\n", "return policy, V\n")
MEAN = "V[s] = np.mean(returns[s])"

# A cause, a program, and pairs of texts to replace in it.
LEARNERS = [
    (None, Q_LEARNING),
    (None, CLASS),
    (None, SARSA),
    (None, DELAYED_SARSA),
    (None, Q_LEARNING, UPDATE, "Q[s][a] = (1 - alpha) * Q[s][a] + alpha * (r + gamma * future)"),
    (None, Q_LEARNING, "0 if terminated else ", ""),
    (None, Q_LEARNING, "+= alpha", "+= alpha / (1 + episode / 9)"),
    (None, Q_LEARNING, "Q[s], epsilon", "Q[s], epsilon * 0.97**episode"),
    (None, SARSA, "            a2 =", "            if truncated: break\n            a2 ="),
    (None, Q_LEARNING, UPDATE, f"if episode < 20: {UPDATE}"),
    ("missing_next_value", Q_LEARNING, "0 if terminated", "0 if not terminated"),
    ("missing_discount", Q_LEARNING, UPDATE, f"if episode < 20: {UPDATE}", "gamma * future", "future"),
    ("missing_discount", Q_LEARNING, "gamma * future", "future"),
    ("missing_discount", DELAYED_SARSA, "gamma * future", "future"),
    ("missing_reward", Q_LEARNING, "r + gamma", "gamma"),
    ("missing_subtraction", SARSA, " - Q[s][a])", ")"),
    ("wrong_sign", Q_LEARNING, "+= alpha", "-= alpha"),
    ("wrong_sign", SARSA, "future - Q", "future + Q"),
    ("overwritten_estimate", Q_LEARNING, "+= alpha", "= alpha"),
    ("discounted_estimate", Q_LEARNING, "future - Q[s][a]", "(future - Q[s][a])"),
    ("double_subtraction", Q_LEARNING, "+= alpha", "= (1 - alpha) * Q[s][a] + alpha"),
    ("wrong_step_size", Q_LEARNING, "+= alpha", "+= (1 - alpha)"),
    ("argmax_for_max", Q_LEARNING, "max(Q[s2])", "np.argmax(Q[s2])"),
    ("mean_for_max", Q_LEARNING, "max(Q[s2])", "np.mean(Q[s2])"),
    ("same_action_target", SARSA, "Q[s2][a2]", "Q[s2][a]"),
    ("current_state_target", SARSA, "Q[s2][a2]", "Q[s][a2]"),
    ("next_action_for_max", SARSA, "def sarsa", "def q_learning"),
    ("max_for_next_action", Q_LEARNING, "def q_learning", "def sarsa"),
    ("resampled_action", SARSA, "s, a = s2, a2", "s, a = s2, choose(Q[s2], epsilon)"),
    ("wrong_entry", Q_LEARNING, "            s = s2\n", ""),
    ("wrong_entry", Q_LEARNING, "Q[s][a] +=", "Q[s2][a] +="),
    ("reversed_epsilon", SARSA, "random() <", "random() >"),
    ("no_exploration", SARSA, "< epsilon", "< 0"),
    ("wrong_exploration", Q_LEARNING, "np.argmax(row)", "np.argmin(row)"),
    ("missing_update", Q_LEARNING, "            future =", "            if terminated: break\n            future ="),
    ("wrong_discount", Q_LEARNING, "gamma * future", "0.99 * future"),
    ("unknown", Q_LEARNING, "r + gamma", "2 * r + gamma"),
]  # fmt: skip
PROGRAMS = [
    *LEARNERS,
    ("no_updates", Q_LEARNING, "    for episode", "    Q = Q.copy()\n    for episode"),
    ("stopped_early", Q_LEARNING, "break", "return"),
    ("integer_table", Q_LEARNING, "+= alpha * (r + gamma * future - Q[s][a])", "= int(Q[s][a] + alpha * (r + gamma * future - Q[s][a]))"),
    ("missing_discount", Q_LEARNING, "gamma * future", "future", "0 if terminated", "0 if terminated or truncated"),
    ("missing_update", Q_LEARNING, UPDATE, f"if episode < 2: {UPDATE}"),
    ("wrong_exploration", SARSA, "a2 = choose(Q[s2]", "a2 = choose(Q[s]"),
    ("wrong_exploration", Q_LEARNING, "randrange(len(row))", "randrange(3)"),
    (None, TD),
    ("current_state_target", TD, "V[s2]", "V[s]"),
    ("truncation_as_termination", TD, "not terminated", "not (terminated or truncated)"),
    ("wrong_policy", TD, ", policy[s])[0]", ")[0]"),
    (None, MONTE_CARLO),
    (None, MONTE_CARLO, "s not in states[:t]", "True"),
    (None, MONTE_CARLO, MEAN, "V[s] += (G - V[s]) / len(returns[s])"),
    (None, MONTE_CARLO, MEAN, "V[s] += 0.1 * (G - V[s])"),
    (None, MONTE_CARLO, MEAN, "V[s] += 0.1 * (G - V[s])", "s not in states[:t]", "True"),
    (None, MONTE_CARLO, f"                {MEAN}", f"    for s in returns:\n        {MEAN}"),
    (None, MONTE_CARLO, MEAN, "V[s] += G\n    for s in returns:\n        V[s] /= len(returns[s])"),
    ("last_visit", MONTE_CARLO, "states[:t]", "states[t + 1:]"),
    ("last_visit", MONTE_CARLO, "states[:t]", "states[t + 1:]", MEAN, "V[s] += 0.1 * (G - V[s])"),
    ("missing_discount", MONTE_CARLO, "gamma * G", "G"),
    ("discounted_reward", MONTE_CARLO, "rewards[t] + gamma * G", "gamma * (rewards[t] + G)"),
    ("forward_return", MONTE_CARLO, "reversed(range(len(states)))", "range(len(states))"),
    ("accumulated_returns", MONTE_CARLO, "        G = 0\n", ""),
    ("reward_for_return", MONTE_CARLO, "append(G)", "append(rewards[t])"),
    ("wrong_step_size", MONTE_CARLO, MEAN, "V[s] = G"),
    ("wrong_entry", MONTE_CARLO, "states.append(s)", "states.append(s2)"),
    ("wrong_policy", MONTE_CARLO, ", policy[s])[0]", ")[0]"),
    ("no_updates", MONTE_CARLO, MEAN, "pass"),
]  # fmt: skip
# With these mistakes a program never returns, so only its yields can show the cause.
ENDLESS = {"gamma * V[m]", "x + gamma", "V[s]", "p * (r", "np.argmax(q)"}
for source, changes in [
    (VALUE_ITERATION, [
        (None,),
        (None, "old[n]", "V[n]"),
        (None, "old[n]", "V[n]", "s in range(len(P))", "s in reversed(P)"),
        (None, "old[n]", "V[n]", "s in range(len(P))", "s in random.sample(list(P), len(P))"),
        (None, "np.zeros(len(P))", "np.zeros(len(P), np.float32)"),
        (None, "np.zeros(len(P))", "np.random.rand(len(P))"),
        (None, " * (not end)", ""),
        (None, "abs(V - old).max() < theta", "np.allclose(V, old, atol=theta)"),
        ("missing_discount", "gamma * old[n]", "V[n]"),
        ("discounted_reward", "(r + gamma * old[n]", "gamma * (r + old[n]"),
        ("unweighted_reward", "p * (r + gamma", "(r + p * gamma"),
        ("missing_probability", "p * (r", "(r"),
        ("current_state_target", "old[n]", "old[s]"),
        ("first_outcome_only", "P[s][a])", "P[s][a][:1])"),
        ("max_from_zero", "max(q)", "max(0, *q)"),
        ("argmax_for_max", "max(q)", "np.argmax(q)"),
        ("mean_for_max", "max(q)", "np.mean(q)"),
        ("skipped_action", "range(len(P[s]))", "range(3)"),
        ("skipped_action", "range(len(P[s]))", "range(1, 4)"),
        ("integer_table", "np.zeros(len(P))", "np.array([0] * len(P))"),
        ("stopped_early", "V.copy()", "V"),
        ("stopped_early", "abs(V - old)", "(V - old)"),
        ("stopped_early", "< theta", "< 0.1"),
        ("unknown", "(r + gamma", "(2 * r + gamma"),
    ]),
    (POLICY_EVALUATION, [
        (None,),
        (None, "old[n]", "V[n]"),
        ("missing_discount", "gamma * old[n]", "old[n]"),
        ("last_outcome_only", "total +=", "total ="),
        ("ignored_policy", "policy[s][a] * p", "0.25 * p"),
        ("skipped_action", "range(len(P[s]))", "range(3)"),
        ("stopped_early", "V.copy()", "V"),
    ]),
    (POLICY_ITERATION, [
        (None,),
        (None, "np.zeros(len(P), int)", "np.random.randint(4, size=len(P))"),
        (None, "abs(V - old).max() < theta", "True", "(policy == previous).all()", "abs(V - old).max() < theta and (policy == previous).all()"),
        ("missing_discount", "gamma * V[n]", "V[n]"),
        ("wrong_improvement", "gamma * V[m]", "V[m]"),
        ("wrong_improvement", "x + gamma", "gamma"),
        ("current_state_target", "V[n]", "V[s]"),
        ("min_for_max", "np.argmax(q)", "np.argmin(q)"),
        ("skipped_action", "np.argmax(q)", "np.argmax(q[:3])"),
        ("stopped_early", "policy.copy()", "policy"),
    ]),
]:  # fmt: skip
    returning = RETURNING_PAIR if source is POLICY_ITERATION else RETURNING
    for cause, *texts in changes:
        PROGRAMS.append((cause, source, *texts))
        PROGRAMS += [(cause, source, *texts, *returning)] * (not ENDLESS & set(texts[:2]))


def build_program(source, *texts):
    """The algorithm, the function and the text."""
    source = HEADER + source
    for old, new in zip(texts[::2], texts[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    exec(source, namespace := {})
    name = list(namespace)[-1]
    return name, namespace[name], source


def name_case(case):
    return f"{case[1].rpartition('\ndef ')[2].partition('(')[0]}-{case[0]}"


@pytest.mark.parametrize("case", PROGRAMS, ids=name_case)
def test_check_program(case):
    algorithm, function, _ = build_program(*case[1:])
    diagnosis = check_program(function, algorithm)
    assert (diagnosis.cause, diagnosis.is_correct) == (case[0], not case[0]), diagnosis.message


@pytest.mark.parametrize("case", [case for case in PROGRAMS if not case[0]], ids=name_case)
def test_right_program_is_right_in_any_world(case):
    algorithm, _, source = build_program(*case[1:])
    rng = random.Random(source)
    for name in rng.sample(["cliff", "frozen-lake-4x4", "zhao-2x2", "three-routes", "windy"], 2):
        gamma, alpha, epsilon = (rng.choice(one) for one in ((0, 0.5, 0.9), (0.1, 1), (0, 0.5, 1)))
        own = ProgramSetup(algorithm, engine.preset(name), gamma, alpha, epsilon, 1e-3, 12, 1, 40)
        setups = own, list_checker_setups(algorithm)[0]
        diagnosis = diagnose_runs([(setup, run_source(source, setup)) for setup in setups])
        assert diagnosis.is_correct, diagnosis.message


TABLES = {
    "array": lambda: np.zeros((48, 4)),
    "float32": lambda: np.zeros((48, 4), np.float32),
    "lists": lambda: [[0.0] * 4 for _ in range(48)],
    "defaultdict": lambda: defaultdict(lambda: np.zeros(4)),
}


def record_cliff(function, table, episodes=25):
    random.seed(0)
    env = RecordUpdates(gymnasium.make("CliffWalking-v1", max_episode_steps=150), table)
    function(env, table, 0.9, 0.3, 0.2, episodes)
    return env.recording


@pytest.mark.parametrize(("index", "case"), list(enumerate(LEARNERS)))
def test_recorded_loop(index, case):
    algorithm, function, _ = build_program(*case[1:])
    recording = record_cliff(function, list(TABLES.values())[index % len(TABLES)]())
    diagnosis = diagnose_updates(recording, algorithm, gamma=0.9, alpha=0.3, epsilon=0.2)
    assert (diagnosis.cause, diagnosis.is_correct) == (case[0], not case[0]), diagnosis.message
    if not any(
        name in str(case[0])
        for name in ("exploration", "epsilon", "step_size", "wrong_discount", "unknown")
    ):
        inferred = diagnose_updates(recording, algorithm, gamma=0.9)
        assert inferred.cause == case[0], inferred.message


def test_action_mask_is_no_mistake():
    choice = "a = choose(Q[s][:3], epsilon)"  # the untried last action always looks best
    _, function, _ = build_program(Q_LEARNING, "a = choose(Q[s], epsilon)", choice)
    recording = record_cliff(function, np.zeros((48, 4)))
    assert not diagnose_updates(recording, "q_learning", gamma=0.9, alpha=0.3, epsilon=0.2).cause


@pytest.mark.parametrize(("reduce", "cause"), [(np.max, None), (np.mean, "unknown")])
def test_target_may_follow_action_mask(reduce, cause):
    q, rng = np.zeros((500, 6)), np.random.default_rng(0)
    env = RecordUpdates(gymnasium.make("Taxi-v4"), q)
    for episode in range(10):
        (s, info), is_over = env.reset(seed=episode), False
        while not is_over:
            a = rng.choice(np.flatnonzero(info["action_mask"]))
            s2, r, terminated, truncated, info = env.step(a)
            next_value = 0 if terminated else reduce(q[s2][info["action_mask"] == 1])
            q[s, a] += 0.3 * (r + 0.9 * next_value - q[s, a])
            s, is_over = s2, terminated or truncated
    diagnosis = diagnose_updates(env.recording, "q_learning", gamma=0.9, alpha=0.3)
    assert (diagnosis.is_correct, diagnosis.cause) == (not cause, cause)


def test_count_that_starts_at_one_is_pointed_out():
    for count, is_noted in (("len(returns[s])", False), ("(len(returns[s]) + 1)", True)):
        mean = f"V[s] = sum(returns[s]) / {count}"
        algorithm, function, _ = build_program(MONTE_CARLO, MEAN, mean)
        assert ("not the plain mean" in check_program(function, algorithm).message) == is_noted


def test_change_of_last_state_alone_stops_early():
    algorithm, function, _ = build_program(VALUE_ITERATION, "abs(V - old)", "abs(V - old)[-1:]")
    assert check_program(function, algorithm).cause == "stopped_early"


def test_repeated_next_states_must_add_up():
    def value_iteration(P, gamma, theta):  # noqa: N803
        values = np.zeros(len(P))
        for _sweep in range(200):
            terms = [
                [{n: p * (r + gamma * values[n]) for p, n, r, _ in row} for row in P[s].values()]
                for s in P
            ]
            values = np.array([max(sum(one.values()) for one in rows) for rows in terms])
        return values

    assert check_program(value_iteration, "value_iteration").is_correct is False


def test_recorded_loop_names_line_and_numbers():
    algorithm, function, source = build_program(Q_LEARNING, "max(Q[s2])", "Q[s2][a]")
    diagnosis = diagnose_updates(record_cliff(function, np.zeros((48, 4))), algorithm, 0.9, 0.3)
    wrong = diagnosis.wrong_number
    assert UPDATE in source.splitlines()[diagnosis.line - 1]
    assert [term.text for term in wrong.actual_calculation.terms if term.is_marked] == ["(−0.3)"]
    assert wrong.actual - wrong.expected == pytest.approx(0.3 * 0.9 * -0.3)


def test_integer_array_and_nonzero_terminal_row():
    algorithm, function, _ = build_program(Q_LEARNING, "0 if terminated else ", "")
    for table, cause in [
        (np.zeros((48, 4), int), "integer_table"),
        (np.ones((48, 4)), "missing_termination"),
    ]:
        assert diagnose_updates(record_cliff(function, table), algorithm, 0.9, 0.3).cause == cause


def test_first_of_tied_actions_is_explained_and_is_no_mistake():
    table = np.zeros((64, 4))
    env = RecordUpdates(gymnasium.make("FrozenLake-v1", map_name="8x8", is_slippery=False), table)
    random.seed(0)
    build_program(Q_LEARNING)[1](env, table, 0.9, 0.1, 0.1, 20)
    diagnosis = diagnose_updates(env.recording, "q_learning", 0.9, 0.1, 0.1)
    assert (diagnosis.is_correct, diagnosis.cause) == (None, None)
    assert "too little" in diagnosis.message
    assert "Break ties at random" in diagnosis.message


def test_observations_may_be_tuples():
    values, policy = defaultdict(float), defaultdict(lambda: [0.5, 0.5])
    env = RecordUpdates(gymnasium.make("Blackjack-v1"), values)
    env.reset(seed=0)
    random.seed(0)
    build_program(MONTE_CARLO)[1](env, values, policy, 0.9, 300)
    assert diagnose_updates(env.recording, "monte_carlo_prediction", 0.9).is_correct
    assert diagnose_updates(env.recording, "monte_carlo_prediction", 0.5).cause == "unknown"


@pytest.mark.parametrize(
    ("source", "texts", "cause", "line_text", "message"),
    [
        (Q_LEARNING, ("Q[s2]", "Q[s2 + 99]"), "exception", "future =", "IndexError"),
        (Q_LEARNING, ("max(Q[s2])", "np.random.choice([])"), "exception", "future =", "ValueError"),
        (Q_LEARNING, ("env.step(a)", "env.step(7)"), "exception", "env.step", "from 0 to 3"),
        (Q_LEARNING, ("terminated or truncated", "False"), "step_after_end", "env.step", "env.reset"),
        (Q_LEARNING, ("for episode in range(episodes)", "while True"), "endless_loop", "env.reset", "not end"),
        (Q_LEARNING, ("s = s2", "while True: pass"), "endless_loop", "while True: pass", "not end"),
        (Q_LEARNING, (", episodes):", "):"), "missing_function", None, "q_learning(env, Q,"),
        (VALUE_ITERATION, ("< theta", "< 0"), "endless_loop", "yield", "not end"),
        (VALUE_ITERATION, ("< theta", "< 0", *RETURNING), "endless_loop", "while True", "not end"),
        (VALUE_ITERATION, ("yield V", "yield V[1:]"), "wrong_shape", "yield", "ndarray[11]"),
        (VALUE_ITERATION, ("yield V", "pass"), "wrong_shape", "return", "None"),
        (POLICY_ITERATION, ("yield policy, V", "yield V, policy"), "wrong_shape", "yield", "policy, V"),
    ],
)  # fmt: skip
def test_failure_names_its_line(source, texts, cause, line_text, message):
    algorithm, function, source = build_program(source, *texts)
    diagnosis = check_program(function, algorithm)
    assert (diagnosis.cause, diagnosis.is_correct) == (cause, False)
    assert message in diagnosis.message
    assert line_text in source.splitlines()[diagnosis.line - 1] if line_text else not diagnosis.line


def test_syntax_error_names_its_line():
    setup = list_checker_setups("sarsa")[0]
    assert run_source("x = 1\ndef sarsa(:", setup).failure[:2] == ("exception", 2)
    assert run_source("x = 1", setup).failure == ("missing_function", None, "")


def test_check_restores_global_random_state():
    states = random.getstate(), np.random.get_state()[1].tolist()
    check_program(build_program(SARSA)[1], "sarsa")
    assert (random.getstate(), np.random.get_state()[1].tolist()) == states


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: check_program(len, "dqn"), "algorithm must be one of"),
        (lambda: check_program("text", "sarsa"), "function must be callable"),
        (lambda: RecordUpdates(gymnasium.make("CartPole-v1"), {}), "discrete observations"),
        (lambda: RecordUpdates(gymnasium.make("FrozenLake-v1"), np.zeros(5)), r"\(16, 4\) for Q"),
        (lambda: diagnose_updates([], "sarsa", 0.9), "env.recording"),
    ],
)
def test_invalid_argument(call, message):
    with pytest.raises(ValueError, match=message):
        call()
