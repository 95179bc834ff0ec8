"""Each agent's speed beside a plain loop over Gymnasium.

`python -m benchmarks.learning [AGENT ...]`
"""

import sys
import time
from itertools import islice

import numpy as np

from gridsweep import engine

from .common import print_header, print_row
from .plain_loops import PlainLoops

AGENTS = {
    "monte_carlo": engine.MonteCarloControl,
    "sarsa": engine.Sarsa,
    "expected_sarsa": engine.ExpectedSarsa,
    "q_learning": engine.QLearning,
    "double_q_learning": engine.DoubleQLearning,
    "dyna_q": engine.DynaQ,
    "prioritized_sweeping": engine.PrioritizedSweeping,
    "sarsa_lambda": engine.SarsaLambda,
    "actor_critic": engine.ActorCritic,
    "monte_carlo_prediction": engine.MonteCarloPrediction,
    "td_prediction": engine.TDPrediction,
    "td_lambda": engine.TDLambda,
}


def measure_step_rates(key: str, episodes: int) -> tuple[float, float]:
    """Steps per CPU second on Frozen Lake 4×4, of the plain loop and then of `train_agent`."""
    loops, start_time = PlainLoops(), time.process_time()
    run_episode = getattr(loops, f"run_{key}")
    for _ in range(episodes):
        run_episode()
    plain_rate = loops.step_count / (time.process_time() - start_time)

    mdp, start_time = engine.preset("frozen-lake-4x4").mdp, time.process_time()
    frames = engine.train_agent(AGENTS[key](mdp, 0.99), mdp)
    step_count = next(islice(frames, episodes, None)).total_step_count
    return plain_rate, step_count / (time.process_time() - start_time)


def print_speeds(keys: list[str]) -> None:
    print_header("agent", "plain loop, steps a second", "`train_agent`", "ratio")
    for key in keys:
        episodes = 300 if key in ("dyna_q", "prioritized_sweeping") else 3000
        plain, ours = np.array([measure_step_rates(key, episodes) for _ in range(11)]).T
        print_row(
            AGENTS[key].__name__,
            np.median(plain),
            np.median(ours),
            f"{np.median(ours / plain):.1f}×",
        )


if __name__ == "__main__":
    print_speeds(sys.argv[1:] or list(AGENTS))
