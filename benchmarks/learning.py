"""Each agent's speed beside a plain loop over Gymnasium, and how well the app's defaults learn.

`python -m benchmarks.learning [speed | defaults] [AGENT ...]`
"""

import sys
import time
import tomllib
from itertools import islice
from typing import Any

import numpy as np

from gridsweep import engine
from gridsweep.engine.worlds.presets import ASSETS

from .common import print_header, print_row
from .plain_loops import PlainLoops

CONTROL_AGENTS = {
    "monte_carlo": engine.MonteCarloControl,
    "sarsa": engine.Sarsa,
    "expected_sarsa": engine.ExpectedSarsa,
    "q_learning": engine.QLearning,
    "double_q_learning": engine.DoubleQLearning,
    "dyna_q": engine.DynaQ,
    "prioritized_sweeping": engine.PrioritizedSweeping,
    "sarsa_lambda": engine.SarsaLambda,
    "actor_critic": engine.ActorCritic,
}
PREDICTION_AGENTS = {
    "monte_carlo_prediction": engine.MonteCarloPrediction,
    "td_prediction": engine.TDPrediction,
    "td_lambda": engine.TDLambda,
}
AGENTS = CONTROL_AGENTS | PREDICTION_AGENTS
SEEDS = range(1000, 1010)  # none was used to choose the defaults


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


def train_with_settings(
    key: str, settings: dict[str, Any], world: engine.World, seed: int
) -> engine.Episode:
    """The last frame of a run with one table of `learner-defaults.toml`."""
    parameters = dict(settings)
    episodes, final_epsilon = parameters.pop("episodes"), parameters.pop("final_epsilon", None)
    options = {k: parameters.pop(k) for k in ("exploring_starts", "max_steps") if k in parameters}
    if final_epsilon is not None:
        options["decay"] = engine.compute_decay(parameters["epsilon"], final_epsilon, episodes)
    agent = AGENTS[key](world.mdp, world.gamma, **parameters)
    return next(islice(engine.train_agent(agent, world.mdp, seed, **options), episodes, None))


def is_near_optimal(frame: engine.Episode) -> bool:
    """Whether the greedy policy's exact value from the start is within a fifth of the optimum."""
    mdp, starts = frame.mdp, frame.mdp.start > 0
    optimum = engine.solve(mdp, frame.gamma).values[starts] @ mdp.start[starts]
    values = engine.evaluate(mdp, engine.policy_of(frame.best), frame.gamma)
    return bool(values[starts] @ mdp.start[starts] >= optimum - 0.2 * abs(optimum))


def compute_relative_error(frame: engine.Episode) -> float:
    """The RMS error of V over the floor cells, divided by the RMS of the exact values."""
    floor = frame.mdp.decision_mask
    exact = engine.evaluate(frame.mdp, frame.policy, frame.gamma)[floor]
    return float(np.linalg.norm(frame.values[floor] - exact) / np.linalg.norm(exact))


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


def print_learning_results(keys: list[str]) -> None:
    """For control, the seeds that end near the optimum. For prediction, the median error."""
    defaults = tomllib.loads((ASSETS / "learner-defaults.toml").read_text("utf-8"))
    print_header("preset", *keys)
    for name, world in engine.load_presets().items():
        cells = []
        for key in keys:
            frames = (train_with_settings(key, defaults[key], world, seed) for seed in SEEDS)
            if key in CONTROL_AGENTS:
                cells.append(str(sum(map(is_near_optimal, frames))))
            else:
                cells.append(f"{np.median(list(map(compute_relative_error, frames))):.0%}")
        print_row(f"`{name}`", *cells)


def run_benchmarks() -> None:
    arguments = sys.argv[1:]
    keys = [key for key in AGENTS if key in arguments] or list(AGENTS)
    if "defaults" not in arguments:
        print_speeds(keys)
    if "speed" not in arguments:
        print_learning_results(keys)


if __name__ == "__main__":
    run_benchmarks()
