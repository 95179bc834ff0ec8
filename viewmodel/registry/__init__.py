"""One entry for each algorithm. Controls, links, lessons, Compare and exports derive from it."""

from dataclasses import replace

from ...engine import TrainingSession
from .algorithm import Algorithm, Call, RunSetup
from .drawn_policy import DrawnPolicy
from .learners import LEARNERS
from .parameter import Parameter, Value, Values
from .planners import PLANNERS

ALGORITHMS = {algorithm.key: algorithm for algorithm in (*PLANNERS, *LEARNERS)}
PARAMETERS = {
    parameter.name: parameter
    for algorithm in reversed(ALGORITHMS.values())
    for parameter in algorithm.parameters
}


def start_session(setup: RunSetup) -> TrainingSession:
    """Of a learner."""
    call = ALGORITHMS[setup.method].factory(setup)
    return Call(TrainingSession, *call.arguments, **call.keywords).value


def change_parameters(setup: RunSetup, changes: Values) -> RunSetup:
    algorithm = ALGORITHMS[setup.method]
    values = {one.name: one.default for one in algorithm.parameters} | {**setup.values, **changes}
    used = algorithm.list_parameters(values)
    return replace(setup, parameters=tuple((one.name, values[one.name]) for one in used))


__all__ = [
    "ALGORITHMS",
    "PARAMETERS",
    "Algorithm",
    "Call",
    "DrawnPolicy",
    "Parameter",
    "RunSetup",
    "Value",
    "Values",
    "change_parameters",
    "start_session",
]
