# Lessons: optimality
import numpy as np


def value_iteration(P, gamma, theta):
    V = np.zeros(len(P))
    while True:
        new_V = np.zeros(len(P))
        for s in P:
            q = np.zeros(len(P[s]))
            for a in P[s]:
                for p, s2, r, terminated in P[s][a]:
                    next_value = 0 if terminated else V[s2]
                    # TODO: this outcome's term of Q(s, a)
                    q[a] += p * (r + gamma * next_value)
            # TODO: the value of the best action
            new_V[s] = q.max()
        delta = np.abs(new_V - V).max()
        V = new_V
        yield V
        if delta < theta:
            break
