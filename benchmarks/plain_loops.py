"""Each agent as a student writes it: numpy tables, and a loop over a Gymnasium environment."""

import heapq
from collections import Counter, defaultdict

import gymnasium
import numpy as np

GAMMA, ALPHA, EPSILON, LAMBDA, PLANNING_STEPS, THETA = 0.99, 0.1, 0.1, 0.8, 10, 1e-4


class PlainLoops:
    """A `run_*` method runs one episode on FrozenLake-v1."""

    def __init__(self) -> None:
        self.env, self.rng = gymnasium.make("FrozenLake-v1"), np.random.default_rng(0)
        self.env.reset(seed=0)
        self.q, self.q2, self.counts = np.zeros((3, 16, 4))
        self.v, self.step_count = np.zeros(16), 0
        self.model, self.pairs = {}, []
        self.outcomes, self.predecessors, self.queue = defaultdict(Counter), defaultdict(set), []

    def select_uniform(self, s: int) -> int:
        return int(self.rng.integers(4))

    def select_epsilon_greedy(self, s: int) -> int:
        if self.rng.random() < EPSILON:
            return self.env.action_space.sample()
        return int(self.q[s].argmax())

    def generate_steps(self, select_action, is_on_policy: bool = False):
        s, a, done = self.env.reset()[0], None, False
        while not done:
            a = select_action(s) if a is None else a
            s2, r, terminated, truncated, _ = self.env.step(a)
            a2 = select_action(s2) if is_on_policy else None
            yield s, a, r, s2, a2, 0.0 if terminated else GAMMA
            s, a, done = s2, a2, terminated or truncated
            self.step_count += 1

    def run_q_learning(self) -> None:
        q = self.q
        for s, a, r, s2, _, discount in self.generate_steps(self.select_epsilon_greedy):
            q[s, a] += ALPHA * (r + discount * q[s2].max() - q[s, a])

    def run_sarsa(self) -> None:
        q = self.q
        for s, a, r, s2, a2, discount in self.generate_steps(self.select_epsilon_greedy, True):
            q[s, a] += ALPHA * (r + discount * q[s2, a2] - q[s, a])

    def run_expected_sarsa(self) -> None:
        q = self.q
        for s, a, r, s2, _, discount in self.generate_steps(self.select_epsilon_greedy):
            expected = (1 - EPSILON) * q[s2].max() + EPSILON * q[s2].mean()
            q[s, a] += ALPHA * (r + discount * expected - q[s, a])

    def run_sarsa_lambda(self) -> None:
        q, z = self.q, np.zeros((16, 4))
        for s, a, r, s2, a2, discount in self.generate_steps(self.select_epsilon_greedy, True):
            z[s, a] += 1
            q += ALPHA * (r + discount * q[s2, a2] - q[s, a]) * z
            z *= GAMMA * LAMBDA

    def run_double_q_learning(self) -> None:
        def select_action(s: int) -> int:
            if self.rng.random() < EPSILON:
                return self.env.action_space.sample()
            return int((self.q[s] + self.q2[s]).argmax())

        for s, a, r, s2, _, discount in self.generate_steps(select_action):
            q1, q2 = (self.q, self.q2) if self.rng.random() < 0.5 else (self.q2, self.q)
            q1[s, a] += ALPHA * (r + discount * q2[s2, q1[s2].argmax()] - q1[s, a])

    def run_dyna_q(self) -> None:
        q = self.q
        for s, a, r, s2, _, discount in self.generate_steps(self.select_epsilon_greedy):
            q[s, a] += ALPHA * (r + discount * q[s2].max() - q[s, a])
            if (s, a) not in self.model:
                self.pairs.append((s, a))
            self.model[s, a] = r, s2, discount
            for _ in range(PLANNING_STEPS):
                pair = self.pairs[self.rng.integers(len(self.pairs))]
                r, s2, discount = self.model[pair]
                q[pair] += ALPHA * (r + discount * q[s2].max() - q[pair])

    def run_prioritized_sweeping(self) -> None:
        q = self.q

        def compute_target(pair: tuple[int, int]) -> float:
            counts = self.outcomes[pair]
            total = sum(n * (r + d * q[s2].max()) for (r, s2, d), n in counts.items())
            return total / counts.total()

        def queue_pair(pair: tuple[int, int]) -> None:
            if (priority := abs(compute_target(pair) - q[pair])) > THETA:
                heapq.heappush(self.queue, (-priority, pair))

        def select_action(s: int) -> int:
            # With ties broken by argmax, it seldom finds a reward, and has nothing to plan.
            return self.select_epsilon_greedy(s) if q[s].any() else self.select_uniform(s)

        for s, a, r, s2, _, discount in self.generate_steps(select_action):
            self.outcomes[s, a][r, s2, discount] += 1
            self.predecessors[s2].add((s, a))
            queue_pair((s, a))
            for _ in range(PLANNING_STEPS):
                if not self.queue:
                    break
                _, pair = heapq.heappop(self.queue)
                q[pair] = compute_target(pair)
                for predecessor in self.predecessors[pair[0]]:
                    queue_pair(predecessor)

    def run_actor_critic(self) -> None:
        def compute_policy(s: int) -> np.ndarray:
            weights = np.exp(self.q[s] - self.q[s].max())
            return weights / weights.sum()

        def select_action(s: int) -> int:
            return int(self.rng.choice(4, p=compute_policy(s)))

        v, i = self.v, 1.0
        for s, a, r, s2, _, discount in self.generate_steps(select_action):
            error, gradient = r + discount * v[s2] - v[s], -compute_policy(s)
            gradient[a] += 1
            v[s] += ALPHA * error
            self.q[s] += ALPHA * i * error * gradient
            i *= GAMMA

    def run_monte_carlo(self) -> None:
        self._average_returns(self.select_epsilon_greedy, is_control=True)

    def run_monte_carlo_prediction(self) -> None:
        self._average_returns(self.select_uniform, is_control=False)

    def run_td_prediction(self) -> None:
        v = self.v
        for s, _, r, s2, _, discount in self.generate_steps(self.select_uniform):
            v[s] += ALPHA * (r + discount * v[s2] - v[s])

    def run_td_lambda(self) -> None:
        v, z = self.v, np.zeros(16)
        for s, _, r, s2, _, discount in self.generate_steps(self.select_uniform):
            z[s] += 1
            v += ALPHA * (r + discount * v[s2] - v[s]) * z
            z *= GAMMA * LAMBDA

    def _average_returns(self, select_action, is_control: bool) -> None:
        steps = list(self.generate_steps(select_action))
        pairs, g = [(s, a * is_control) for s, a, *_ in steps], 0.0
        for t in reversed(range(len(steps))):
            g, pair = steps[t][2] + GAMMA * g, pairs[t]
            if pair not in pairs[:t]:
                self.counts[pair] += 1
                self.q[pair] += (g - self.q[pair]) / self.counts[pair]
