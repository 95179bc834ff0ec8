import re
from pathlib import Path

from gridsweep.engine.planning.value_iteration import value_iteration
from gridsweep.viewmodel.registry import ALGORITHMS, PARAMETERS, Algorithm, Call, planners
from gridsweep.viewmodel.state.settings import SETTINGS
from tests.driver import Driver


def test_parameters_with_one_name_have_one_default_and_range():
    for algorithm in ALGORITHMS.values():
        for parameter in algorithm.parameters:
            shared = PARAMETERS[parameter.name]
            assert (parameter.default, parameter.low, parameter.high) == (
                shared.default,
                shared.low,
                shared.high,
            )
        for name, value in algorithm.tuned.items():
            assert PARAMETERS[name].validate_value(value) == value


def test_new_planner_needs_only_registry_entry(monkeypatch):
    algorithm = Algorithm(
        key="optimistic",
        label="Optimistic value iteration",
        family="Mine",
        rule=planners.OPTIMALITY_RULE,
        factory=lambda setup: Call(value_iteration, setup.mdp, gamma=setup.gamma, initial=5.0),
        parameters=(planners.THETA, planners.CAP),
        primary=(planners.THETA,),
    )
    monkeypatch.setitem(ALGORITHMS, algorithm.key, algorithm)
    monkeypatch.setitem(SETTINGS["method"].choices, algorithm.key, algorithm.label)
    driver = Driver(url=Driver("S.G", method="optimistic").history[-1]["url"])
    assert driver.get_values(0).tolist() == [5, 5, 0]
    assert "initial=5.0" in driver.open_all_formats().text
    contenders = [{"method": "optimistic"}, {"method": "value_iteration"}]
    assert "Optimistic value iteration" in Driver("S.G", "compare", contenders=contenders).text


def test_no_module_outside_registry_compares_methods_key():
    root = Path(planners.__file__).parents[2]
    paths = [*root.glob("viewmodel/**/*.py"), *root.glob("pages/**/*.py")]
    sources = [path for path in paths if path.parent.name != "registry"]
    # Some kinds of exercise have the name of a method.
    comparison = re.compile(f'(?<!kind) [=!]= "({"|".join(ALGORITHMS)})"')
    assert [path.name for path in sources if comparison.search(path.read_text("utf-8"))] == []
