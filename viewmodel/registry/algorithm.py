"""What the app knows of an algorithm, and of one run of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...engine.worlds.world import World
from .drawn_policy import DrawnPolicy
from .parameter import Parameter, Value, Values


class Expression(NamedTuple):
    """A value, with the Python that makes it."""

    value: Any
    source: str

    def __repr__(self) -> str:
        return self.source


class Call:
    """A call of one of the engine's public functions. It can be made, or exported as Python."""

    def __init__(self, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> None:
        self.function, self.arguments, self.keywords = function, arguments, keywords

    @property
    def value(self) -> Any:
        def evaluate_argument(argument: Any) -> Any:
            return argument.value if isinstance(argument, Call | Expression) else argument

        keywords = {name: evaluate_argument(value) for name, value in self.keywords.items()}
        return self.function(*map(evaluate_argument, self.arguments), **keywords)

    def __repr__(self) -> str:
        keywords = (f"{name}={value!r}" for name, value in self.keywords.items())
        arguments = ", ".join([*map(repr, self.arguments), *keywords])
        return f"engine.{self.function.__name__}({arguments})"


@dataclass(frozen=True)
class RunSetup:
    """Everything that determines a run, and nothing else: equal setups give equal runs."""

    world: World
    method: str
    gamma: float
    parameters: tuple[tuple[str, Value], ...]  # those that the method uses
    policy: DrawnPolicy
    changes: tuple[tuple[int, World], ...] = ()  # each world replaces the last after k episodes

    @property
    def values(self) -> Values:
        return dict(self.parameters)

    @property
    def mdp(self) -> Expression:
        return Expression(self.world.mdp, "mdp")

    @property
    def final_world(self) -> World:
        return self.changes[-1][1] if self.changes else self.world

    @property
    def last_change(self) -> int:
        """The number of episodes before the final world."""
        return self.changes[-1][0] if self.changes else 0

    def get_world(self, episode: int) -> World:
        return next((world for k, world in reversed(self.changes) if k < episode), self.world)

    @property
    def episode_count(self) -> int:
        """A learner has `episodes` episodes in its final world."""
        return self.values["episodes"] + self.last_change


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    key: str
    label: str
    family: str
    rule: str | Callable[[Values], str]  # TeX; frontend/controls/text.ts has the colour macros
    factory: Callable[[RunSetup], Call]  # gives the generator of frames
    parameters: tuple[Parameter, ...] = ()
    primary: tuple[Parameter, ...] = ()  # those that are in use get a slider beside γ's
    tuned: Mapping[str, Value] = field(default_factory=dict)  # the app's own defaults
    compared: Mapping[str, Value] = field(default_factory=dict)  # those that it shares in Compare
    examples: Mapping[str, Values] = field(default_factory=dict)  # a textbook's, by preset
    views: tuple[str, ...] = ("values", "q", "successor", "matrices")
    charts: tuple[str, ...] = ("convergence",)
    run_settings: tuple[str, ...] = ()  # the fields of `Settings` that only its family reads
    learns: bool = False  # its frames are episodes
    evaluates: bool = False  # its target is a fixed policy's value, not the optimum
    draws_policy: bool = False  # the brushes paint arrows, and only the result is shown
    is_on_policy: bool = False  # with a constant ε, it can reach only the best ε-greedy policy
    rival: str = ""  # in Compare: another method's key, or a switch of its own to turn over
    is_comparable: bool = True
    other_target: str = ""  # "maximum" or "next_action": what the inspector sets beside its own

    def get_rule(self, values: Values) -> str:
        return self.rule if isinstance(self.rule, str) else self.rule(values)

    def list_parameters(self, values: Values) -> list[Parameter]:
        """Those that have an effect, given the values of all."""
        return [parameter for parameter in self.parameters if parameter.is_used(values)]
