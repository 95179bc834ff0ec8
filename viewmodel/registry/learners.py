"""The registry's entries for the agents."""

import tomllib
from functools import partial
from typing import Any

from ... import engine
from ...engine.learning.agent import ControlAgent, PredictionAgent
from ...engine.worlds.presets import ASSETS
from ..messages import N_
from . import learner_parameters as p
from .algorithm import Algorithm, Call, Expression, RunSetup
from .parameter import Parameter, Value, Values
from .planners import build_policy

_PREDICTION = N_("Prediction from episodes")
_CONTROL = N_("Control from episodes")
_MODEL = N_("Learning with a model")
_APPROXIMATION = N_("Function approximation")
_POLICY_GRADIENT = N_("Policy gradient")

_DEFAULTS = tomllib.loads((ASSETS / "learner-defaults.toml").read_text("utf-8"))
_EXAMPLES = tomllib.loads((ASSETS / "example-settings.toml").read_text("utf-8"))
_V, _Q = "V(s)", "Q(s,a)"
_ONE_STEP = r"\reward{r} + \discount{\gamma}\,\next{%s}"
_N_STEP = r"\reward{\textstyle\sum_i \gamma^{i-1} r_i} + \discount{\gamma^n}\,\next{%s}"
_GREEDY_TARGET = _ONE_STEP % r"\max\nolimits_{a'} Q(s',a')"


def _format_rule(estimate: str, target: str) -> str:
    own = rf"\state{{{estimate}}}"
    return rf"{own} \gets {own} + \rate{{\alpha}}\,[{target} - {own}]"


def _format_trace_rule(estimate: str, next_estimate: str) -> str:
    own, trace = rf"\state{{{estimate}}}", "z" + estimate[1:]
    error = rf"\delta = {_ONE_STEP % next_estimate} - {estimate}"
    return rf"{own} \gets {own} + \rate{{\alpha}}\,\delta\,{trace},\quad {error}"


def _format_n_step_rule(estimate: str, next_estimate: str, values: Values) -> str:
    if values["n_steps"] == 1:
        return _format_rule(estimate, _ONE_STEP % next_estimate)
    return _format_rule(estimate, _N_STEP % next_estimate.replace("'", "_n"))


def _format_greedy_target(values: Values) -> str:
    return _GREEDY_TARGET.replace("Q", "Q" if values["target_interval"] == 1 else "Q^{-}")


def _format_linear_rule(weights: str, estimate: str, target: str) -> str:
    error = rf"{target} - \state{{{estimate}}}"
    return rf"{weights} \gets {weights} + \rate{{\alpha}}\,[{error}]\,x(s)"


def _format_importance_rule(values: Values) -> str:
    denominator = r"\sum \rho" if values["weighted"] else "N"
    ratio = r"\rho = \textstyle\prod \pi(a|s) / b(a|s)"
    return rf"\state{{V(s)}} = \textstyle\sum \rho\,\reward{{G}} \,/ {denominator},\quad {ratio}"


def _call_training(
    agent_type: type[engine.Agent], parameters: tuple[Parameter, ...], setup: RunSetup
) -> Call:
    values = setup.values
    keywords: dict[str, Any] = {
        one.keyword or one.name: values[one.name]
        for one in parameters
        if one.name in values and one.keyword != ""
    }
    if "evaluated" in values:
        keywords["policy"] = build_policy(setup, values["evaluated"])
    if "target_policy" in values:
        keywords["policy"] = target = build_policy(setup, values["target_policy"])
        epsilon, uniform = values["behavior_epsilon"], build_policy(setup, "uniform")
        keywords["behavior_policy"] = Expression(
            epsilon * uniform.value + (1 - epsilon) * target.value,
            f"{epsilon} * {uniform!r} + (1 - {epsilon}) * {target!r}",
        )
    if "features" in values:
        size = [values["block_size"]] if "block_size" in values else []
        keywords["features"] = Call(engine.build_features, setup.mdp, values["features"], *size)
    options: dict[str, Any] = {
        "seed": values["seed"],
        "max_steps": values["max_steps"] or None,
        "exploring_starts": values.get("start_anywhere", values.get("exploring_starts")),
    }
    if values.get("decay"):
        options["decay"] = values["decay_ratio"] ** (1 / values["episodes"])
    if setup.changes:
        sources = (f"{k}: engine.World.parse({world.dumps()!r}).mdp" for k, world in setup.changes)
        mdps = {k: world.mdp for k, world in setup.changes}
        options["changes"] = Expression(mdps, f"{{{', '.join(sources)}}}")
    agent = Call(agent_type, setup.mdp, gamma=setup.gamma, **keywords)
    return Call(engine.train_agent, agent, setup.mdp, **options)


def _define_learner(
    agent_type: type[engine.Agent], *own_parameters: Parameter, **fields: Any
) -> Algorithm:
    """Adds the parameters, views and charts that follow from the kind of agent."""
    is_control = issubclass(agent_type, ControlAgent)
    evaluates = issubclass(agent_type, PredictionAgent)
    is_off_policy = p.TARGET_POLICY in own_parameters  # it has its own policies and no step size
    step_size = (
        p.MONTE_CARLO_STEP_SIZE if p.SAMPLE_MEAN in own_parameters else (p.ALPHA, p.ALPHA_EXPONENT)
    )
    parameters = (
        *((p.EVALUATED,) if evaluates and not is_off_policy else ()),
        *own_parameters,
        *(() if is_off_policy else step_size),
        *(p.EPISODES, p.MAX_STEPS, p.INITIAL_VALUE, p.SEED),
        *(p.EXPLORATION if is_control else ()),
        *(() if p.EXPLORING_STARTS in own_parameters else (p.START_ANYWHERE,)),
    )
    charts = ("error", "reward", "steps", "cumulative_reward")
    return Algorithm(
        factory=partial(_call_training, agent_type, parameters),
        parameters=parameters,
        primary=(*(p.EPSILON, p.TEMPERATURE) * is_control, step_size[0], p.BEHAVIOR_EPSILON),
        views=("values", *("q",) * is_control, "visits", "error", "exact"),
        charts=charts if evaluates else ("policy_value", *charts[1:], "error"),
        tuned=_load_tuned_values(fields["key"], parameters),
        compared=_load_tuned_values("compared", parameters),
        examples=_EXAMPLES["prediction" if evaluates else "control"],
        run_settings=("runs", "stages"),
        learns=True,
        evaluates=evaluates,
        **fields,
    )


def _load_tuned_values(key: str, parameters: tuple[Parameter, ...]) -> dict[str, Value]:
    """The agent's table in learner-defaults.toml, under the names of its parameters."""
    table = dict(_DEFAULTS.get(key, {}))
    if "final_epsilon" in table:
        table |= {"decay": True, "decay_ratio": round(table["final_epsilon"] / table["epsilon"], 6)}
    table["start_anywhere"] = table.get("exploring_starts", False)
    table["sample_mean"] = table.get("alpha_exponent") == 1
    keywords = {parameter.name: parameter.keyword or parameter.name for parameter in parameters}
    return {name: table[keyword] for name, keyword in sorted(keywords.items()) if keyword in table}


LEARNERS = (
    _define_learner(
        engine.MonteCarloPrediction,
        p.FIRST_VISIT,
        p.SAMPLE_MEAN,
        key="monte_carlo_prediction",
        rival="td_prediction",
        label=N_("Monte Carlo prediction"),
        family=_PREDICTION,
        rule=_format_rule(_V, r"\reward{G}"),
    ),
    _define_learner(
        engine.OffPolicyMonteCarlo,
        p.TARGET_POLICY,
        p.BEHAVIOR_EPSILON,
        p.WEIGHTED,
        key="off_policy_monte_carlo",
        rival="weighted",
        label=N_("Off-policy Monte Carlo"),
        family=_PREDICTION,
        rule=_format_importance_rule,
    ),
    _define_learner(
        engine.TDPrediction,
        p.N_STEPS,
        key="td_prediction",
        rival="monte_carlo_prediction",
        label=N_("TD prediction"),
        family=_PREDICTION,
        rule=partial(_format_n_step_rule, _V, "V(s')"),
    ),
    _define_learner(
        engine.TDLambda,
        p.TRACE_DECAY,
        key="td_lambda",
        rival="td_prediction",
        label=N_("TD(λ)"),
        family=_PREDICTION,
        rule=_format_trace_rule(_V, "V(s')"),
    ),
    _define_learner(
        engine.MonteCarloControl,
        p.FIRST_VISIT,
        p.EXPLORING_STARTS,
        p.SAMPLE_MEAN,
        key="monte_carlo",
        rival="sarsa",
        label=N_("Monte Carlo control"),
        family=_CONTROL,
        rule=_format_rule(_Q, r"\reward{G}"),
        is_on_policy=True,
    ),
    _define_learner(
        engine.Sarsa,
        p.N_STEPS,
        key="sarsa",
        rival="q_learning",
        label=N_("SARSA"),
        family=_CONTROL,
        rule=partial(_format_n_step_rule, _Q, "Q(s',a')"),
        is_on_policy=True,
        other_target="maximum",
    ),
    _define_learner(
        engine.SarsaLambda,
        p.TRACE_DECAY,
        key="sarsa_lambda",
        rival="sarsa",
        label=N_("SARSA(λ)"),
        family=_CONTROL,
        rule=_format_trace_rule(_Q, "Q(s',a')"),
        is_on_policy=True,
    ),
    _define_learner(
        engine.ExpectedSarsa,
        key="expected_sarsa",
        rival="sarsa",
        label=N_("Expected SARSA"),
        family=_CONTROL,
        rule=_format_rule(_Q, _ONE_STEP % r"\textstyle\sum_{a'} \pi(a'|s')\,Q(s',a')"),
        is_on_policy=True,
    ),
    _define_learner(
        engine.QLearning,
        p.TARGET_INTERVAL,
        key="q_learning",
        rival="sarsa",
        label=N_("Q-learning"),
        family=_CONTROL,
        rule=lambda values: _format_rule(_Q, _format_greedy_target(values)),
        other_target="next_action",
    ),
    _define_learner(
        engine.DoubleQLearning,
        key="double_q_learning",
        rival="q_learning",
        label=N_("Double Q-learning"),
        family=_CONTROL,
        rule=_format_rule("Q_1(s,a)", _ONE_STEP % r"Q_2(s', \operatorname{arg\,max} Q_1)"),
    ),
    _define_learner(
        engine.DynaQ,
        p.PLANNING_STEPS,
        p.EXPLORATION_BONUS,
        p.MODEL_WINDOW,
        key="dyna_q",
        rival="q_learning",
        label=N_("Dyna-Q"),
        family=_MODEL,
        rule=_format_rule(_Q, _GREEDY_TARGET),
    ),
    _define_learner(
        engine.PrioritizedSweeping,
        p.QUEUE_STEPS,
        p.PRIORITY_THRESHOLD,
        key="prioritized_sweeping",
        rival="dyna_q",
        label=N_("Prioritized sweeping"),
        family=_MODEL,
        rule=_format_rule(
            _Q, _GREEDY_TARGET.replace("{r}", r"{\hat r}").replace(r"\max", r"\hat{\mathbb E}\max")
        ),
    ),
    _define_learner(
        engine.SemiGradientTD,
        p.FEATURES,
        p.BLOCK_SIZE,
        key="semi_gradient_td",
        rival="td_prediction",
        label=N_("Semi-gradient TD"),
        family=_APPROXIMATION,
        rule=_format_linear_rule("w", _V, _ONE_STEP % "V(s')"),
    ),
    _define_learner(
        engine.SemiGradientQLearning,
        p.FEATURES,
        p.BLOCK_SIZE,
        p.TARGET_INTERVAL,
        key="semi_gradient_q_learning",
        rival="q_learning",
        label=N_("Semi-gradient Q-learning"),
        family=_APPROXIMATION,
        rule=lambda values: _format_linear_rule("w_a", _Q, _format_greedy_target(values)),
    ),
    _define_learner(
        engine.ActorCritic,
        p.ACTOR_ALPHA,
        key="actor_critic",
        rival="sarsa",
        label=N_("Actor-critic"),
        family=_POLICY_GRADIENT,
        rule=_format_rule(_V, _ONE_STEP % "V(s')")
        + r",\quad h \gets h + \alpha_h \gamma^t \delta\, \nabla \ln \pi",
    ),
)
