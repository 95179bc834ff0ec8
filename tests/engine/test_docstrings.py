import doctest
import inspect

import pytest

from gridsweep import engine

PUBLIC_NAMES = [name for name in engine.__all__ if callable(getattr(engine, name))]
MAIN_NAMES = [
    *("World", "MDP", "solve", "evaluate", "prospects", "value_iteration", "policy_iteration"),
    *("run", "QLearning", "q_learning", "train_agent", "TrainingSession", "route_bands"),
]


@pytest.mark.parametrize("name", PUBLIC_NAMES)
def test_public_name_has_docstring(name):
    value = getattr(engine, name)
    assert value.__doc__
    assert not value.__doc__.startswith(f"{name}(")  # what a dataclass generates
    members = [key for key in vars(value) if inspect.isclass(value) and not key.startswith("_")]
    methods = [key for key in members if inspect.isfunction(getattr(value, key))]
    assert [key for key in methods if not inspect.getdoc(getattr(value, key))] == []


@pytest.mark.parametrize("name", MAIN_NAMES)
def test_docstring_example(name):
    text = getattr(engine, name).__doc__
    test = doctest.DocTestParser().get_doctest(text, {"engine": engine}, name, None, 0)
    failed_count, attempted_count = doctest.DocTestRunner().run(test)
    assert failed_count == 0 < attempted_count
