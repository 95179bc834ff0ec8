# Lessons: improvement
import numpy as np


def compute_q(P, V, s, a, gamma):
    return sum(
        p * (r + (0 if terminated else gamma * V[s2]))
        for p, s2, r, terminated in P[s][a]
    )


def policy_iteration(P, gamma, theta):
    V = np.zeros(len(P))
    policy = np.zeros(len(P), int)
    is_stable = False
    while not is_stable:
        # Evaluate the policy.
        delta = theta
        while delta >= theta:
            old_V = V.copy()
            for s in P:
                # TODO: the value of the policy's action
                V[s] = compute_q(P, old_V, s, policy[s], gamma)
            delta = np.abs(V - old_V).max()
        # Improve the policy.
        is_stable = True
        for s in P:
            q = [compute_q(P, V, s, a, gamma) for a in P[s]]
            if max(q) > q[policy[s]] + theta:
                # TODO: the greedy action
                policy[s] = np.argmax(q)
                is_stable = False
        yield policy, V
