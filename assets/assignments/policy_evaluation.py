# Lessons: expectation
import numpy as np


def policy_evaluation(P, policy, gamma, theta):
    V = np.zeros(len(P))
    while True:
        new_V = np.zeros(len(P))
        for s in P:
            for a in P[s]:
                for p, s2, r, terminated in P[s][a]:
                    weight = policy[s, a] * p
                    # TODO: V[s2], or 0 if terminated
                    next_value = 0 if terminated else V[s2]
                    # TODO: this outcome's term of V(s)
                    new_V[s] += weight * (r + gamma * next_value)
        # TODO: the largest change of a value
        delta = np.abs(new_V - V).max()
        V = new_V
        yield V
        if delta < theta:
            break
