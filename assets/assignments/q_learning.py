# Lessons: exploration cliff
import numpy as np


def select_action(Q, s, epsilon):
    if np.random.random() < epsilon:
        return np.random.randint(len(Q[s]))
    return np.random.choice(np.flatnonzero(Q[s] == Q[s].max()))


def q_learning(env, Q, gamma, alpha, epsilon, episodes):
    for episode in range(episodes):
        s, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            a = select_action(Q, s, epsilon)
            s2, r, terminated, truncated, _ = env.step(a)
            # TODO: the TD target; r alone if terminated
            target = r if terminated else r + gamma * Q[s2].max()
            # TODO: a step of size alpha to the target
            Q[s, a] += alpha * (target - Q[s, a])
            s = s2
