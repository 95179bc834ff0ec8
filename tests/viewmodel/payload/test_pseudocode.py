import pytest

from gridsweep.viewmodel.payload.pseudocode import build_pseudocode
from gridsweep.viewmodel.registry import ALGORITHMS
from gridsweep.viewmodel.state.settings import Settings


def read_box(**changes):
    box = build_pseudocode(Settings(tuned=False).apply_changes(changes))
    return "\n".join(line["text"] for line in box["lines"])


@pytest.mark.parametrize("method", ALGORITHMS)
def test_every_method_has_a_box_with_an_update(method):
    box = build_pseudocode(Settings(method=method), ["update", "unknown"])
    update_index, unknown_index = box["currentIndices"]
    assert (update_index > 0, unknown_index) == (True, -1)
    assert all(line["text"].count("$") % 2 == 0 for line in box["lines"])


@pytest.mark.parametrize(
    ("method", "change", "text"),
    [
        ("value_iteration", {"in_place": True}, r"$V(s) \gets \max_a"),
        ("value_iteration", {"initial": "random"}, "its initial value"),
        ("policy_evaluation", {"exact": True}, "Solve them"),
        ("sarsa", {"n_steps": 3}, r"\gamma^n"),
        ("q_learning", {"target_interval": 5}, "Q^-"),
        ("q_learning", {"start_anywhere": True}, "a random state"),
        ("dyna_q", {"exploration_bonus": 0.1}, r"\kappa"),
        ("monte_carlo_prediction", {"sample_mean": False}, r"\alpha"),
        ("off_policy_monte_carlo", {"weighted": False}, "N(s)"),
    ],
)
def test_box_follows_settings(method, change, text):
    assert text not in read_box(method=method)
    assert text in read_box(method=method, **change)
