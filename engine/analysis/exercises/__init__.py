"""Exercises to solve by hand: what is given, what is asked for, and how an answer is marked."""

from ...validation import check_integer, check_unit_interval, format_value
from ...worlds.world import World
from .episodes import ReturnExercise, UpdateExercise, create_return_exercise, create_update_exercise
from .exercise import ExerciseSetup, choose_decimals
from .sweeps import PolicyExercise, SweepExercise, create_policy_exercise, create_sweep_exercise

type Exercise = SweepExercise | PolicyExercise | ReturnExercise | UpdateExercise

SWEEP_KINDS = ("values", "evaluation", "policy")
KINDS = (*SWEEP_KINDS, "return", "td", "sarsa", "q_learning")


def create_exercise(
    world: World, gamma: float, kind: str, sweep: int = 2, seed: int = 0, alpha: float = 0.2
) -> Exercise:
    """An exercise whose answers follow from its given numbers alone.

    Args:
        world: The world in which the exercise is set.
        gamma: The discount factor. A variant of the kind "return" has its own.
        kind: "values" for a sweep of value iteration, "evaluation" for a sweep that evaluates the
            uniform random policy, "policy" for greedy actions, "return" for discounted returns,
            and "td", "sarsa" or "q_learning" for the updates along an episode.
        sweep: The sweep to compute; for "policy", the sweep whose values are given.
        seed: 0 gives the values of a real run from zeros. Any other seed gives a variant, which
            has other numbers and as many entries.
        alpha: The step size of the updates.

    Raises:
        WorldError: `world` has no such exercise. The message names the cause.
        ValueError: Another argument is invalid.
    """
    if kind not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {format_value(kind)}.")
    check_unit_interval("gamma", gamma)
    check_unit_interval("alpha", alpha)
    check_integer("sweep", sweep)
    check_integer("seed", seed, minimum=0)
    setup = ExerciseSetup(kind, world, float(gamma), int(seed), choose_decimals(world.mdp))
    if kind in SWEEP_KINDS:
        create = create_policy_exercise if kind == "policy" else create_sweep_exercise
        return create(setup, int(sweep))
    if kind == "return":
        return create_return_exercise(setup)
    return create_update_exercise(setup, alpha)
