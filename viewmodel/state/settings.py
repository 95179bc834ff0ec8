"""Everything that a user can set besides the world."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from ...engine.validation import format_value
from ...engine.worlds.world import World
from ..messages import N_, _
from ..registry import ALGORITHMS, PARAMETERS, Algorithm, DrawnPolicy, Parameter, RunSetup, Value

MAX_SIDE = 100
MAX_CONTENDERS = 4
MAX_STAGES = 8
MAX_MIXTURES = 100
_MAX_STEP = 50_000 * (MAX_STAGES + 1)

VIEWS = {
    "values": N_("V"),
    "q": N_("Q"),
    "visits": N_("Visits"),
    "error": N_("Error"),
    "exact": N_("Beside exact"),
    "loss": N_("Loss"),
    "successor": N_("Successor row"),
    "matrices": N_("Matrices"),
}
DIALS = {"gamma": N_("Discount γ"), "step": N_("Step reward"), "slip": N_("Slip")}
# γ needs room near 1, where the horizon 1 / (1 − γ) grows fastest.
_GAMMA_STOPS = (
    *(n / 100 for n in range(90)),
    *(n / 1000 for n in range(900, 990, 2)),
    *(n / 10_000 for n in range(9900, 9991, 5)),
    *(0.9995, 0.9999, 1.0, 1.0, 1.0, 1.0),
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

type Changes = tuple[tuple[str, Value], ...]


def _define_setting(default: Any, label: str = "", *limits: float, **options: Any) -> Any:
    return field(default=default, metadata={"parameter": (label, limits, options)})


@dataclass(frozen=True)
class Settings:
    """`settings[name]` is the value of any setting, or of any of the registry's parameters."""

    gamma: float = _define_setting(
        0.9,
        N_("γ: discount each later reward"),
        step=0.01,
        symbol="γ",
        stops=_GAMMA_STOPS,
        stop_labels=(0, 0.5, 0.9, 0.99, 1),
        help=N_("An orange mark shows a γ at which the best route changes."),
    )
    method: str = _define_setting(
        "value_iteration", N_("Method"), choices={key: a.label for key, a in ALGORITHMS.items()}
    )
    overrides: Changes = ()  # the parameters that the user has set
    tuned: bool = _define_setting(
        True
    )  # whether the others have the app's defaults, or the textbook's
    policy: str = ""  # with `mixtures`, a DrawnPolicy
    mixtures: tuple[tuple[float, ...], ...] = ()

    view: str = _define_setting("values", N_("Show"), choices=VIEWS)
    frame: int = _define_setting(-1, "", -1, _MAX_STEP)  # where the timeline rests; -1 is its end
    cell: int = _define_setting(-1, "", -1, MAX_SIDE**2)  # the inspected cell; -1 is the start
    opened: int = _define_setting(
        0, "", 0, _MAX_STEP
    )  # the episode or sweep that is stepped through
    substep: int = _define_setting(0, "", -1, 10**6)  # the position in it; -1 is its end

    checks_sweep: bool = _define_setting(False, N_("Check one sweep, not the optimum"))
    checked_sweep: int = _define_setting(1, N_("Sweep k, from zeros"), 0, 10_000)

    runs: int = _define_setting(1, N_("Runs to average"), 1, 100)
    keep_learning: bool = _define_setting(
        False,
        N_("Painting keeps what was learned"),
        help=N_("The agent goes on in the changed world from the episode on screen."),
    )
    stages: tuple[tuple[int, World], ...] = ()  # earlier worlds, each up to an episode

    dial: str = _define_setting("gamma", N_("Vary"), choices=DIALS)
    left: float | None = None  # the dial's values on the Discount page's two boards
    right: float | None = None
    traffic: bool = _define_setting(
        True, N_("Expected visits"), help=N_("Where the agent really goes, and where it ends.")
    )

    contenders: tuple[Changes, ...] = tuple(
        (("method", key),) for key in ("value_iteration", "truncated", "policy_iteration")
    )
    compared_runs: int = _define_setting(5, N_("Runs to average"), 1, 100)

    scale: float = _define_setting(
        1.0, N_("Multiply rewards by a"), 0.1, 100, step=0.5
    )  # in lessons
    shift: float = _define_setting(0.0, N_("Then add b"), -100, 100, step=0.5)
    size: int = _define_setting(10, N_("Cells a side"), 5, 50, step=5)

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
        return (self.algorithm.tuned if self.tuned else {}).get(name, PARAMETERS[name].default)

    def list_parameters(self) -> list[Parameter]:
        return self.algorithm.list_parameters(self.parameter_values)

    def apply_changes(self, changes: Mapping[str, Any]) -> Settings:
        """A copy with changes that are checked, since they may come from a link or a file."""
        checked = {name: validate_setting(name, value) for name, value in changes.items()}
        overrides = dict(self.overrides) | {n: v for n, v in checked.items() if n in PARAMETERS}
        others = {name: value for name, value in checked.items() if name not in PARAMETERS}
        return replace(self, overrides=tuple(sorted(overrides.items())), **others)

    def list_contenders(self) -> list[Settings]:
        """Planners are compared by their sweeps, so none evaluates exactly."""
        shared = {"exact": False, "gamma": self.gamma}
        common = replace(self, stages=())
        return [common.apply_changes(dict(changes) | shared) for changes in self.contenders]

    def build_setup(self, world: World) -> RunSetup:
        parameters = {parameter.name: self[parameter.name] for parameter in self.list_parameters()}
        uses_policy = self.algorithm.draws_policy or "drawn" in parameters.values()
        stages = self.stages if self.algorithm.learns else ()
        worlds = [*(earlier for _episode, earlier in stages), world]
        return RunSetup(
            worlds[0],
            self.method,
            self.gamma,
            tuple(parameters.items()),
            self.drawn_policy if uses_policy else DrawnPolicy(),
            tuple((episode, worlds[i + 1]) for i, (episode, _world) in enumerate(stages)),
        )


# Every setting with a plain value, by the name that links and lessons store.
SETTINGS = PARAMETERS | {
    definition.name: Parameter(definition.name, label, definition.default, *limits, **options)  # type: ignore[arg-type]
    for definition in fields(Settings)
    for label, limits, options in definition.metadata.values()
}
_DIAL_VALUE = Parameter("left, right", "", 0.0, -1e101, 1e101)
_WEIGHT = Parameter("mixtures", N_("A weight"), 0.0, 0, 1e9)
_EPISODE = Parameter("stages", "", 0, 0, _MAX_STEP)


def validate_setting(name: str, value: Any) -> Any:
    match name, value:
        case _ if name in SETTINGS:
            return SETTINGS[name].validate_value(value)
        case ("left" | "right", _):
            return None if value is None else _DIAL_VALUE.validate_value(value)
        case ("policy", str()) if len(value) <= MAX_SIDE**2:
            return value
        case ("mixtures", [*rows]) if len(rows) <= MAX_MIXTURES and _has_lengths(rows, 1, 9):
            return tuple(tuple(map(_WEIGHT.validate_value, row)) for row in rows)
        case ("stages", [*stages]) if len(stages) <= MAX_STAGES and _has_lengths(stages, 2, 2):
            return tuple((_EPISODE.validate_value(k), _read_world(world)) for k, world in stages)
        case ("contenders", [*contenders]) if 2 <= len(contenders) <= MAX_CONTENDERS:
            return tuple(map(_validate_contender, contenders))
        case ("contenders", _):
            raise ValueError(_("The setting contenders must list two to four methods."))
        case ("policy" | "mixtures" | "stages", _):
            raise ValueError(_("The setting {name} is malformed or too long.", name=name))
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


def _has_lengths(rows: list[Any], low: int, high: int) -> bool:
    return all(isinstance(row, list | tuple) and low <= len(row) <= high for row in rows)


def _read_world(source: object) -> World:
    world = source if isinstance(source, World) else World.parse(str(source))
    check_world_size(world)
    return world


def _validate_contender(contender: Any) -> Changes:
    changes = dict(contender) if isinstance(contender, dict | tuple) else {}
    methods = [key for key, algorithm in ALGORITHMS.items() if algorithm.is_comparable]
    if changes.get("method") not in methods:
        raise ValueError(
            _("Each contender's method must be one of {methods}.", methods=", ".join(methods))
        )
    # Only these can affect a contender's run. Format 1 accepted, and ignored, the others.
    kept = {name: value for name, value in changes.items() if name != "contenders"}
    checked = {name: validate_setting(name, value) for name, value in kept.items()}
    names = sorted(checked.keys() & {"method", "tuned", *PARAMETERS})
    return tuple((name, checked[name]) for name in names)
