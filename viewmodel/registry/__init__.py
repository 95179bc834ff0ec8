"""One entry for each algorithm. Controls, links, lessons, Compare and exports derive from it."""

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
]
