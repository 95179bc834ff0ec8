"""The fields of an MDP, from a Gymnasium environment. Gymnasium itself is not imported."""

from typing import Any

import numpy as np

from .tables import read_table

# These change no observation, action, reward or termination. A subclass might.
_TRANSPARENT_WRAPPERS = {
    "Autoreset",
    "HumanRendering",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "TimeLimit",
}


def read_environment(env: Any) -> dict[str, Any]:
    """The keyword arguments of `MDP`."""
    core = getattr(env, "unwrapped", env)
    _check_table_is_complete(env, core)
    start: Any = getattr(core, "initial_state_distrib", getattr(core, "isd", None))
    if np.ndim(start) == 1 and (total := np.sum(start)) > 0:
        start = np.divide(start, total)
    return read_table(core.P, start, _find_goals(core))


def _check_table_is_complete(env: Any, core: Any) -> None:
    name = type(core).__name__
    if not hasattr(core, "P"):
        raise ValueError(f"env is a {name}, which has no transition table `P`.")
    if getattr(core, "fickle_passenger", False):
        raise ValueError(
            f"{name}'s table `P` omits the fickle passenger, whose destination changes in "
            "step(). Create env with fickle_passenger=False."
        )
    while env is not core:
        wrapper = type(env)
        is_built_in = wrapper.__module__.partition(".")[0] in ("gym", "gymnasium")
        if not (is_built_in and wrapper.__name__ in _TRANSPARENT_WRAPPERS):
            raise ValueError(
                f"env has the wrapper {wrapper.__name__}, whose effect the table `P` omits. "
                "Pass env.unwrapped to solve the MDP without it."
            )
        env = env.env


def _find_goals(core: Any) -> Any:
    """The goals that the environment declares, or the G cells of its map, or None."""
    if hasattr(core, "goal_states"):
        return core.goal_states
    if np.size(tiles := getattr(core, "desc", ())) == len(core.P):
        is_goal = np.ravel(tiles).astype(str) == "G"
        return is_goal if is_goal.any() else None
    return None
