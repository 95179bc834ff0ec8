# Lessons: cliff
import numpy as np


def select_action(Q, s, epsilon):
    if np.random.random() < epsilon:
        return np.random.randint(len(Q[s]))
    return np.random.choice(np.flatnonzero(Q[s] == Q[s].max()))


def sarsa(env, Q, gamma, alpha, epsilon, episodes):
    for episode in range(episodes):
        s, _ = env.reset()
        a = select_action(Q, s, epsilon)
        terminated = truncated = False
        while not (terminated or truncated):
            s2, r, terminated, truncated, _ = env.step(a)
            a2 = select_action(Q, s2, epsilon)
            # TODO: the TD target; r alone if terminated
            target = r if terminated else r + gamma * Q[s2, a2]
            # TODO: a step of size alpha to the target
            Q[s, a] += alpha * (target - Q[s, a])
            # TODO: the next state and the next action
            s, a = s2, a2
