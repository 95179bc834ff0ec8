"""The probability of reaching a lake's goal, which is its value at γ = 1, by Storm."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import stormpy

from gridsweep.engine import MDP

from .peers import build_transitions


def format_drn(mdp: MDP) -> str:
    """The MDP in Storm's explicit format. The goal is the last state."""
    table, labels = build_transitions(mdp).tolil(), {0: "init", mdp.states - 1: "goal"}
    lines = ["@type: MDP", "@parameters", "", "@reward_models", "", "@nr_states", f"{mdp.states}"]
    lines += ["@nr_choices", f"{table.shape[0]}", "@model"]
    for row, (columns, probabilities) in enumerate(zip(table.rows, table.data, strict=True)):
        state, action = divmod(row, mdp.actions)
        if action == 0:
            lines.append(f"state {state} {labels.get(state, '')}".rstrip())
        lines.append(f"\taction {action}")
        lines += [f"\t\t{s} : {p}" for s, p in zip(columns, probabilities, strict=True)]
    return "\n".join([*lines, ""])


def prepare_storm(mdp: MDP) -> Callable[[], np.ndarray]:
    """A function that runs optimistic value iteration to 1e-9."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "lake.drn")
        path.write_text(format_drn(mdp), "utf-8")
        model = stormpy.build_model_from_drn(path)
    environment = stormpy.Environment()
    settings = environment.solver().min_max()
    settings.method = stormpy.environments.MinMaxMethod.OPTIMISTIC_VALUE_ITERATION
    settings.precision = stormpy.Rational("1/1000000000")
    formula = stormpy.parse_property('Pmax=? [F "goal"]')

    def check_model() -> np.ndarray:
        values = stormpy.model_checking(model, formula, environment=environment).get_value_vector()
        return np.append(values[:-1], 0)

    return check_model
