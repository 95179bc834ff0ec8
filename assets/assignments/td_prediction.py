# Lessons: bias-variance
import numpy as np


def td_prediction(env, V, policy, gamma, alpha, episodes):
    for episode in range(episodes):
        s, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            a = np.random.choice(env.action_space.n, p=policy[s])
            s2, r, terminated, truncated, _ = env.step(a)
            # TODO: the TD target; r alone if terminated
            target = r if terminated else r + gamma * V[s2]
            # TODO: a step of size alpha to the target
            V[s] += alpha * (target - V[s])
            s = s2
