"""How the app presents each of the textbook's experiments."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from ...engine.analysis.experiments import EXPERIMENTS, Progress, control, dyna, prediction
from ...engine.analysis.experiments.averaging import MAX_STEPS
from ...engine.worlds.presets import preset
from ...engine.worlds.world import World
from ..formatting import format_number
from ..messages import N_, _, translate_text
from ..registry import DrawnPolicy
from ..state.settings import Settings
from ..tasks import Report, Throttle


class Experiment(NamedTuple):
    key: str  # in EXPERIMENTS
    location: str  # in the book
    description: str  # its placeholders are `change_time` and the keys of `settings`
    x_title: str
    y_title: str
    boards: tuple[tuple[str, World], ...]  # titles and worlds
    settings: Mapping[str, Any]  # that give one of its curves in the Playground
    summarize: Callable[[Progress], str]
    y_range: tuple[float, float] | None = None  # the book's, where a few points lie far outside
    change_time: int = 0

    def describe_setup(self) -> str:
        fields = {"change_time": self.change_time, **self.settings}
        numbers = {name: f"{v:,g}" for name, v in fields.items() if isinstance(v, int | float)}
        return translate_text(self.description).format(**numbers)

    def set_up_playground(self) -> tuple[World, Settings]:
        world = self.boards[-1 if "stages" in self.settings else 0][1]
        changes = {"gamma": world.gamma, "max_steps": MAX_STEPS, **self.settings}
        return world, Settings(tuned=False).apply_changes(changes)


def compute_experiment(key: str) -> Iterator[Report[Progress]]:
    throttle = Throttle()
    for progress in EXPERIMENTS[key]():
        is_due = progress.fraction == 1 or throttle.is_due()
        yield Report(progress.fraction, progress if is_due else None)
        if is_due:
            throttle.restart_interval()


def _compute_late_length(progress: Progress, name: str) -> str:
    """Steps per episode in the last 1,000 steps, from a curve that counts episodes."""
    x, y = progress.series[name][:2]
    return format_number(1000 / (y[-1] - y[x == x[-1] - 1000][0]))


def _summarize_random_walk(progress: Progress) -> str:
    errors = {name: curve.y[-1] for name, curve in progress.series.items()}
    td, mc = (
        min((name for name in errors if name.startswith(prefix)), key=errors.__getitem__)
        for prefix in ("TD", "MC")
    )
    return _(
        "After 100 episodes, TD's smallest error is {td_error} ({td}), "
        "and Monte Carlo's is {mc_error} ({mc}).",
        td=td,
        mc=mc,
        td_error=format_number(errors[td], 2),
        mc_error=format_number(errors[mc], 2),
    )


def _summarize_wind(progress: Progress) -> str:
    return _(
        "The shortest path has {four} steps, and {eight} with king's moves. In the last 1,000 "
        "steps, SARSA's episodes average {late_four} and {late_eight}, since it still explores.",
        four=format_number(progress.references["4 moves"]),
        eight=format_number(progress.references["8 moves"]),
        late_four=_compute_late_length(progress, "4 moves"),
        late_eight=_compute_late_length(progress, "8 moves"),
    )


def _summarize_cliff(progress: Progress) -> str:
    means = {
        name: format_number(y[x >= 200].mean(), 2) for name, (x, y, *_) in progress.series.items()
    }
    return _(
        "In episodes 200 to 500, the mean reward is {sarsa} for SARSA, {q} for Q-learning and "
        "{expected} for Expected SARSA. With no exploration, the optimum is {optimum}.",
        sarsa=means["SARSA"],
        q=means["Q-learning"],
        expected=means["Expected SARSA"],
        optimum=format_number(progress.references["v*"]),
    )


def _summarize_n_steps(progress: Progress) -> str:
    errors = {name: curve.y.min() for name, curve in progress.series.items()}
    best = min(errors, key=errors.__getitem__)
    return _(
        "Each at its best α, {best} has the smallest error, {error}. "
        "With n = 1 it is {first}, and with n = 64 it is {last}.",
        best=best,
        error=format_number(errors[best], 2),
        first=format_number(errors["n = 1"], 2),
        last=format_number(errors["n = 64"], 2),
    )


def _summarize_dyna_maze(progress: Progress) -> str:
    none, few, many = (int(x[(y < 25).argmax()]) for x, y, *_ in progress.series.values())
    return _(
        "The mean first falls below 25 steps in episode {none} with n = 0, "
        "in episode {few} with n = 5, and in episode {many} with n = 50.",
        none=none,
        few=few,
        many=many,
    )


def _summarize_blocking(progress: Progress) -> str:
    time = progress.references["change_time"]
    plain, bonus = (format_number(y[-1] - y[x == time][0]) for x, y, *_ in progress.series.values())
    return _(
        "After the gap moves, Dyna-Q collects {plain} more reward, and Dyna-Q+ collects {bonus}.",
        plain=plain,
        bonus=bonus,
    )


def _summarize_shortcut(progress: Progress) -> str:
    return _(
        "In the last 1,000 steps, an episode takes Dyna-Q {plain} steps and Dyna-Q+ {bonus}. "
        "The old path has 16 steps, and the shortcut has 10.",
        plain=_compute_late_length(progress, "Dyna-Q"),
        bonus=_compute_late_length(progress, "Dyna-Q+"),
    )


def _define_walk_settings(world: World, **settings: Any) -> dict[str, Any]:
    """TD prediction of the policy that goes left or right with equal probability."""
    policy = DrawnPolicy().paint_cells(world.mdp, range(world.mdp.states), (1, 0, 1, 0))
    return {"method": "td_prediction", "evaluated": "drawn", "policy": policy.text, **settings}


def _define_changing_maze(maze: dyna.ChangingMaze, episodes: int) -> dict[str, Any]:
    """The Playground changes a world after a number of episodes, and the book after steps."""
    agent = {
        "alpha": dyna.CHANGE_ALPHA,
        "planning_steps": dyna.CHANGE_PLANNING_STEPS,
        "exploration_bonus": dyna.KAPPA,
    }
    return {
        "x_title": N_("time step"),
        "y_title": N_("Cumulative reward"),
        "boards": ((N_("Before the change"), maze.before), (N_("After the change"), maze.after)),
        "settings": {**_DYNA, "episodes": 150, "stages": [(episodes, maze.before)], **agent},
        "change_time": maze.change_time,
    }


_SARSA = {"method": "sarsa", "alpha": control.ALPHA, "epsilon": control.EPSILON}
_DYNA = {"method": "dyna_q", "epsilon": dyna.EPSILON, "model_window": dyna.MODEL_WINDOW}
_WALK = preset("random-walk")
SETUPS = (
    Experiment(
        "example-6-2",
        N_("Example 6.2: random walk"),
        N_(
            "TD(0) against every-visit Monte Carlo, going left or right at random, "
            "from V₀ = {initial_value}."
        ),
        N_("episode"),
        N_("RMS error"),
        (("", _WALK),),
        _define_walk_settings(
            _WALK, episodes=prediction.WALK_EPISODES, initial_value=prediction.WALK_INITIAL_VALUE
        ),
        _summarize_random_walk,
    ),
    Experiment(
        "example-6-5",
        N_("Example 6.5: wind"),
        N_("SARSA in the wind, with α = {alpha} and ε = {epsilon}. King's moves are Exercise 6.9."),
        N_("time step"),
        N_("Episodes"),
        tuple(zip((N_("4 moves"), N_("8 moves")), control.WINDY_WORLDS.values(), strict=True)),
        {**_SARSA, "episodes": 170},
        _summarize_wind,
    ),
    Experiment(
        "example-6-6",
        N_("Example 6.6: cliff"),
        N_("Reward while learning on the cliff, with α = {alpha} and ε = {epsilon}."),
        N_("episode"),
        N_("Reward per episode"),
        (("", preset("cliff")),),
        {**_SARSA, "episodes": control.CLIFF_EPISODES},
        _summarize_cliff,
        (-100, 0),
    ),
    Experiment(
        "figure-7-2",
        N_("Figure 7.2: n steps"),
        N_("n-step TD on the 19-state walk: the mean error of the first {episodes} episodes."),
        N_("step size α"),
        N_("RMS error"),
        (("", prediction.LONG_WALK),),
        _define_walk_settings(
            prediction.LONG_WALK, episodes=prediction.LONG_WALK_EPISODES, n_steps=4, alpha=0.4
        ),
        _summarize_n_steps,
        (0.2, 0.6),
    ),
    Experiment(
        "figure-8-2",
        N_("Figure 8.2: Dyna maze"),
        N_(
            "Dyna-Q with n planning steps, α = {alpha} and ε = {epsilon}, "
            "from the second episode on."
        ),
        N_("episode"),
        N_("Steps per episode"),
        (("", preset("dyna-maze")),),
        {**_DYNA, "planning_steps": 5, "alpha": dyna.MAZE_ALPHA, "episodes": dyna.MAZE_EPISODES},
        _summarize_dyna_maze,
    ),
    Experiment(
        "figure-8-4",
        N_("Figure 8.4: blocking"),
        N_(
            "The gap moves after {change_time} steps. α = {alpha}, n = {planning_steps}, "
            "and Dyna-Q+ has κ = {exploration_bonus}."
        ),
        summarize=_summarize_blocking,
        **_define_changing_maze(dyna.BLOCKING_MAZE, 40),
    ),
    Experiment(
        "figure-8-5",
        N_("Figure 8.5: shortcut"),
        N_(
            "A shortcut opens after {change_time} steps. α = {alpha}, n = {planning_steps}, "
            "and Dyna-Q+ has κ = {exploration_bonus}."
        ),
        summarize=_summarize_shortcut,
        **_define_changing_maze(dyna.SHORTCUT_MAZE, 120),
    ),
)
