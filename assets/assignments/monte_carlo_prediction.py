# Lessons: visits
import numpy as np


def monte_carlo_prediction(env, V, policy, gamma, episodes):
    N = np.zeros(len(V))
    for episode in range(episodes):
        states, rewards = [], []
        s, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            a = np.random.choice(env.action_space.n, p=policy[s])
            states.append(s)
            s, r, terminated, truncated, _ = env.step(a)
            rewards.append(r)
        if not terminated:  # its returns are incomplete
            continue
        G = 0
        for t in reversed(range(len(states))):
            # TODO: the return from step t
            G = rewards[t] + gamma * G
            s = states[t]
            if s not in states[:t]:  # the first visit
                N[s] += 1
                # TODO: the step to the mean of N[s] returns
                V[s] += (G - V[s]) / N[s]
