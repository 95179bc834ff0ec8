"""Everything that a user can set besides the world."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from ...engine.model.arrays import Array
from ...engine.validation import format_value
from ...engine.worlds.world import World
from ..messages import N_, _
from ..registry import ALGORITHMS, PARAMETERS, Algorithm, DrawnPolicy, Parameter, RunSetup, Value

MAX_SIDE = 100
MAX_COMPARED_METHODS = 4
MAX_STAGES = 8
MAX_MIXTURES = 100
_MAX_STEP = 50_000 * (MAX_STAGES + 1)

VIEWS = {
    "values": N_("V"),
    "q": N_("Q"),
    "tracks": N_("Tracks"),
    "visits": N_("Visits"),
    "error": N_("Error"),
    "exact": N_("Beside the exact values"),
    "greedy": N_("Greedy policy"),
    "loss": N_("Loss"),
    "successor": N_("Discounted visits"),
    "matrices": N_("Matrices"),
}
DIALS = {"gamma": N_("Discount γ"), "step": N_("Step reward"), "slip": N_("Slip")}
_GAMMA_STOPS = (
    *(n / 100 for n in range(90)),
    *(n / 1000 for n in range(900, 990, 2)),
    *(n / 1000 for n in range(990, 1000)),
    *(0.9995, 0.9999, 1.0),
)
# What Compare tries when it sets one method against itself.
SWEPT_VALUES: dict[str, tuple[float, ...]] = {
    "alpha": (0.05, 0.1, 0.5, 1.0),
    "n_steps": (1, 2, 4, 16),
    "trace_decay": (0.0, 0.4, 0.8, 0.95),
    "epsilon": (0.01, 0.1, 0.3, 1.0),
    "planning_steps": (0, 5, 50),
    "sweeps": (1, 3, 10, 30),
}

# Where the timeline and the inspector stand, with their defaults. Undo ignores these settings.
POSITIONS: dict[str, Any] = {"frame": -1, "cell": -1, "panel": -1, "opened": 0, "substep": 0}
# These change what is shown of a run, and not the run.
VIEW_SETTINGS = {*POSITIONS, "view", "runs", "keep_learning"}
_OWN_DEFAULTS = ("behavior_epsilon", "features")  # no textbook example has these
_EXAMPLES = sorted({name for algorithm in ALGORITHMS.values() for name in algorithm.examples})

type Changes = tuple[tuple[str, Value], ...]


def locate_gamma(gamma: Array) -> Array:
    """γ's position on a slider or an axis. It needs room near 1, where the horizon grows."""
    return 1 - np.sqrt(1 - gamma)


def _define_setting(default: Any, label: str = "", *limits: float, **options: Any) -> Any:
    return field(default=default, metadata={"parameter": (label, limits, options)})


def _copy_setting(name: str, default: Value, **changes: Any) -> Any:
    options = vars(PARAMETERS[name]) | changes
    del options["name"], options["default"]
    return _define_setting(default, **options)


@dataclass(frozen=True)
class Settings:
    """`settings[name]` is the value of any setting, or of any of the registry's parameters."""

    gamma: float = _define_setting(
        0.9,
        N_("Discount factor"),
        step=0.01,
        symbol="γ",
        stops=_GAMMA_STOPS,
        stop_labels=(0, 0.5, 0.9, 0.99, 1),
        locate_stop=locate_gamma,
    )
    method: str = _define_setting(
        "value_iteration", N_("Method"), choices={key: a.label for key, a in ALGORITHMS.items()}
    )
    overrides: Changes = ()  # the parameters that the user has set
    tuned: bool = _define_setting(
        True
    )  # whether the others have the app's defaults, or the textbook's
    example: str = _define_setting(
        "", choices=dict.fromkeys(("", *_EXAMPLES), "")
    )  # a preset whose textbook example sets the defaults
    is_compared: bool = field(
        default=False, compare=False
    )  # it has the defaults that Compare shares
    policy: str = ""  # with `mixtures`, a DrawnPolicy
    mixtures: tuple[tuple[float, ...], ...] = ()

    view: str = _define_setting("values", N_("Show"), choices=VIEWS)
    frame: int = _define_setting(-1, "", -1, _MAX_STEP)  # where the timeline rests; -1 is its end
    cell: int = _define_setting(-1, "", -1, MAX_SIDE**2)  # the inspected cell; -1 is the start
    panel: int = _define_setting(-1, "", -1, MAX_COMPARED_METHODS - 1)  # that Compare inspects
    opened: int = _define_setting(
        0, "", 0, _MAX_STEP
    )  # the episode or sweep that is stepped through
    substep: int = _define_setting(0, "", -1, 10**6)  # the position in it; -1 is its end

    checks_sweep: bool = _define_setting(False, N_("Check one sweep, not the optimum"))
    checked_sweep: int = _define_setting(1, N_("Sweep k, from zeros"), 0, 10_000)

    runs: int = _define_setting(1, N_("Runs to average"), 1, 100)
    keep_learning: bool = _define_setting(
        False,
        N_("Keep what was learned when I paint"),
        help=N_("The agent goes on in the changed world from the episode on screen."),
    )
    stages: tuple[tuple[int, World], ...] = ()  # earlier worlds, each up to an episode

    dial: str = _define_setting("gamma", N_("Vary"), choices=DIALS)
    left: float | None = None  # the dial's values on the Discount page's two boards
    right: float | None = None
    traffic: bool = _define_setting(False, N_("Show expected visits on the boards"))

    contenders: tuple[Changes, ...] = tuple(
        (("method", key),) for key in ("value_iteration", "truncated", "policy_iteration")
    )
    compared_runs: int = _define_setting(5, N_("Runs to average"), 1, 100)

    # The arguments of a program on the Code page.
    program_alpha: float = _copy_setting("alpha", 0.2)
    program_epsilon: float = _copy_setting("epsilon", 0.1)
    program_theta: float = _copy_setting("theta", 1e-4, symbol="θ", help="", low=1e-12)
    program_episodes: int = _copy_setting("episodes", 100, high=5000)

    scale: float = _define_setting(
        1.0, N_("Multiply rewards by a"), 0.1, 100, step=0.5
    )  # in lessons
    shift: float = _define_setting(0.0, N_("Add b to rewards"), -100, 100, step=0.5)
    size: int = _define_setting(10, N_("Cells on each side"), 5, 50, step=5)

    def __getitem__(self, name: str) -> Any:
        if name not in PARAMETERS:
            return getattr(self, name)
        return dict(self.overrides).get(name, self.get_default(name))

    @property
    def algorithm(self) -> Algorithm:
        return ALGORITHMS[self.method]

    @property
    def drawn_policy(self) -> DrawnPolicy:
        return DrawnPolicy(self.policy, self.mixtures)

    @property
    def shown_view(self) -> str:
        return self.view if self.view in self.algorithm.views else "values"

    @property
    def parameter_values(self) -> dict[str, Any]:
        """The values of all of the method's parameters."""
        return {parameter.name: self[parameter.name] for parameter in self.algorithm.parameters}

    def get_default(self, name: str) -> Value:
        algorithm, textbook = self.algorithm, PARAMETERS[name].default
        if name == "exploring_starts" and self.is_compared:  # Monte Carlo's is on in the textbook
            return self._has_tuned_defaults
        is_own = self.is_compared and name not in algorithm.compared  # such as the features
        if self._has_tuned_defaults or (is_own and self.tuned and name in _OWN_DEFAULTS):
            table = algorithm.compared if self.is_compared and not is_own else algorithm.tuned
            return table.get(name, textbook)
        return algorithm.examples.get(self.example, {}).get(name, textbook)

    @property
    def _has_tuned_defaults(self) -> bool:
        # The examples are tabular, and too short for a linear agent to learn.
        is_exempt = PARAMETERS["features"] in self.algorithm.parameters and not self.is_compared
        return self.tuned and (is_exempt or self.example not in self.algorithm.examples)

    def list_primary_parameters(self) -> list[Parameter]:
        used = self.list_parameters()
        return [parameter for parameter in self.algorithm.primary if parameter in used]

    def reset_parameters(self, tuned: bool, example: str) -> Settings:
        """Every learner's, the compared ones' too, to the recommended values or the textbook's."""
        learners = [algorithm for algorithm in ALGORITHMS.values() if algorithm.learns]
        names = {p.name for one in learners for p in one.parameters} - {"evaluated", "seed"}

        def remove_names(changes: Changes) -> Changes:
            return tuple(pair for pair in changes if pair[0] not in {*names, "tuned"})

        return replace(
            self.apply_changes(
                {"tuned": tuned, "example": example if example in _EXAMPLES else ""}
            ),
            overrides=remove_names(self.overrides),
            contenders=tuple(map(remove_names, self.contenders)),
        )

    def list_parameters(self) -> list[Parameter]:
        return self.algorithm.list_parameters(self.parameter_values)

    def list_run_settings(self) -> list[str]:
        """Besides γ and the method: the names that have an effect on the run or on its charts."""
        names = [parameter.name for parameter in self.list_parameters()]
        is_drawn = self.algorithm.draws_policy or any(self[name] == "drawn" for name in names)
        return [*names, *("policy", "mixtures") * is_drawn, *self.algorithm.run_settings]

    def apply_changes(self, changes: Mapping[str, Any]) -> Settings:
        """A copy with changes that are checked, since they may come from a link or a file."""
        checked = {name: validate_setting(name, value) for name, value in changes.items()}
        overrides = dict(self.overrides) | {n: v for n, v in checked.items() if n in PARAMETERS}
        others = {name: value for name, value in checked.items() if name not in PARAMETERS}
        return replace(self, overrides=tuple(sorted(overrides.items())), **others)

    def choose_rival(self) -> Settings:
        """Compare the method with its natural rival."""
        if not (rival := self.algorithm.rival):
            return replace(self, contenders=Settings().contenders)
        own = {"method": self.method}
        other = {"method": rival} if rival in ALGORITHMS else own | {rival: not self[rival]}
        return self.apply_changes({"contenders": [own, other]})

    def list_compared_methods(self) -> list[Settings]:
        return [self.build_compared_method(dict(changes)) for changes in self.contenders]

    def build_compared_method(self, changes: Mapping[str, Any]) -> Settings:
        """Planners are compared by their sweeps, so none evaluates exactly."""
        common = replace(self, stages=(), is_compared=True)
        return common.apply_changes({**changes, "exact": False})

    def build_setup(self, world: World) -> RunSetup:
        parameters = {parameter.name: self[parameter.name] for parameter in self.list_parameters()}
        names = self.list_run_settings()
        stages = self.stages if "stages" in names else ()
        worlds = [*(earlier for _episode, earlier in stages), world]
        return RunSetup(
            worlds[0],
            self.method,
            self.gamma,
            tuple(parameters.items()),
            self.drawn_policy if "policy" in names else DrawnPolicy(),
            tuple((episode, worlds[i + 1]) for i, (episode, _world) in enumerate(stages)),
        )


# Every setting with a plain value, by the name that links and lessons store.
SETTINGS = PARAMETERS | {
    definition.name: Parameter(definition.name, label, definition.default, *limits, **options)  # type: ignore[arg-type]
    for definition in fields(Settings)
    for label, limits, options in definition.metadata.values()
}
DIAL_VALUE = Parameter("left", N_("The varied value"), 0.0, -1e101, 1e101)
WEIGHT = Parameter("mixtures", N_("A weight"), 0.0, 0, 1e9)
_EPISODE = Parameter("stages", "", 0, 0, _MAX_STEP)
_EXPECTED_FORMS = {
    "policy": (N_("policy must be text of at most {limit} characters, not {value}."), MAX_SIDE**2),
    "mixtures": (
        N_("mixtures must be at most {limit} lists of 1 to 9 weights, not {value}."),
        MAX_MIXTURES,
    ),
    "stages": (
        N_("stages must be at most {limit} pairs of an episode and a world, not {value}."),
        MAX_STAGES,
    ),
}


def validate_setting(name: str, value: Any) -> Any:
    match name, value:
        case _ if name in SETTINGS:
            return SETTINGS[name].validate_value(value)
        case ("left" | "right", _):
            return None if value is None else DIAL_VALUE.validate_value(value)
        case ("policy", str()) if len(value) <= MAX_SIDE**2:
            return value
        case ("mixtures", [*rows]) if len(rows) <= MAX_MIXTURES and _has_lengths(rows, 1, 9):
            return tuple(tuple(map(WEIGHT.validate_value, row)) for row in rows)
        case ("stages", [*stages]) if len(stages) <= MAX_STAGES and _has_lengths(stages, 2, 2):
            return tuple((_EPISODE.validate_value(k), _read_world(world)) for k, world in stages)
        case ("contenders", [*contenders]) if 2 <= len(contenders) <= MAX_COMPARED_METHODS:
            return tuple(map(_validate_compared_method, contenders))
        case ("contenders", _):
            raise ValueError(_("Compare needs two to four methods."))
        case ("policy" | "mixtures" | "stages", _):
            message, limit = _EXPECTED_FORMS[name]
            raise ValueError(_(message, limit=f"{limit:,}", value=format_value(value)))
    raise ValueError(_("There is no setting called {name}.", name=format_value(name)))


def check_world_size(world: World) -> None:
    height, width = world.shape
    if max(height, width) > MAX_SIDE:
        raise ValueError(
            _(
                "The map is {height}×{width}, and the app shows at most {limit}×{limit}. "
                "The Python engine takes larger maps.",
                height=height,
                width=width,
                limit=MAX_SIDE,
            )
        )


def has_legible_q(world: World) -> bool:
    """Whether each action's number fits its cell on a laptop's screen."""
    height, width = world.shape
    return height <= 5 and width <= 8 and world.moves == 4


def _has_lengths(rows: list[Any], low: int, high: int) -> bool:
    return all(isinstance(row, list | tuple) and low <= len(row) <= high for row in rows)


def _read_world(source: object) -> World:
    world = source if isinstance(source, World) else World.parse(str(source))
    check_world_size(world)
    return world


def _validate_compared_method(contender: Any) -> Changes:
    changes = dict(contender) if isinstance(contender, dict | tuple) else {}
    methods = [key for key, algorithm in ALGORITHMS.items() if algorithm.is_comparable]
    if changes.get("method") not in methods:
        raise ValueError(
            _("Each compared method must be one of {methods}.", methods=", ".join(methods))
        )
    # Only these can affect a compared run. Format 1 accepted, and ignored, the others.
    kept = {name: value for name, value in changes.items() if name != "contenders"}
    checked = {name: validate_setting(name, value) for name, value in kept.items()}
    names = sorted(checked.keys() & {"method", "tuned", *PARAMETERS})
    return tuple((name, checked[name]) for name in names)
