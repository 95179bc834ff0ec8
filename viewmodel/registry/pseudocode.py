"""Each method's box of pseudocode, for the Playground, the slides and the Code page.

A line is Markdown. Its `name` lets a page mark it as the current line.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..messages import N_
from .parameter import Values


class Line(NamedTuple):
    text: str
    name: str = ""
    depth: int = 0


type Item = Line | str | list[Item]
type Lines = Iterable[Item]


def _flatten_lines(lines: Lines, depth: int = 0) -> list[Line]:
    """A list is the body of the line before it. An empty text is left out."""
    flat = []
    for item in lines:
        if isinstance(item, list):
            flat += _flatten_lines(item, depth + 1)
        elif item:
            flat.append((item if isinstance(item, Line) else Line(str(item)))._replace(depth=depth))
    return flat


def _write_update(estimate: str, target: str, name: str = "update") -> Line:
    return Line(rf"${estimate} \gets {estimate} + \alpha\,[\,{target} - {estimate}\,]$", name)


_LOOKAHEAD = r"\sum_{s'} p\,[\,r + \gamma\, V(s')\,]"
_INITIALIZE_V = Line(N_(r"$V(s) \gets 0$ for every state $s$"), "initialize")
_INITIALIZE_Q = Line(N_(r"$Q(s, a) \gets 0$ for every $s$ and $a$"), "initialize")
_INITIALIZE_W = Line(N_(r"$w \gets 0$ for every weight"), "initialize")
_UNTIL_CONVERGED = Line(N_("Repeat until the values have converged:"), "stop")
_FOR_STATES = N_("For each state $s$:")
_GREEDY_VALUE = r"\max_{a'} Q(s', a')"
_SELECT_EXPLORING = Line(N_("Choose $a$ from $Q$, exploring at times"), "select")
_SELECT_BY_POLICY = Line(N_(r"Choose $a$ from $\pi$"), "select")
_SELECT_NEXT = Line(N_("Choose $a'$ in $s'$ in the same way"), "select_next")
_TAKE_ACTION = Line(N_("Take $a$, and observe $r$ and $s'$"), "step")
_FOR_EPISODES = N_("For each episode:")
_START = Line(N_(r"$s \gets$ the start state"), "start")
_UNTIL_TERMINAL = N_("Repeat until $s$ is terminal:")
_RECORD = Line(N_("Record $r$ and $s'$ in the model, for $s$ and $a$"), "record")
_RESET_RETURN = N_(r"$G \gets$ the last state's value, which is 0 if it is terminal")
_RESET_TRACES = N_(r"$z \gets 0$ for every trace")
_WAIT_N_STEPS = N_(r"Call the last $n$ steps $s_0, a_0, r_1, \dots, r_n$")
_FLUSH_N_STEPS = N_("Update the last states from the remaining rewards")


def _write_sweeps(values: Values, backup: str, lookahead: str = _LOOKAHEAD) -> Lines:
    is_in_place = values.get("in_place")
    body: list[Item] = [
        N_("For each action $a$:"),
        [Line(rf"$Q(s, a) \gets {lookahead}$", "action_value")],
        Line(rf"${'V' if is_in_place else "V'"}(s) \gets {backup}$", "update"),
    ]
    copy = "" if is_in_place else Line(r"$V \gets V'$", "copy")
    return _INITIALIZE_V, _UNTIL_CONVERGED, [_FOR_STATES, body, copy]


def _write_exact_evaluation(_values: Values) -> Lines:
    equation = Line(rf"$V(s) = \sum_a \pi(a \mid s) {_LOOKAHEAD}$", "update")
    return N_("Write one equation for each state $s$:"), [equation], N_("Solve them for $V$")


def _write_policy_evaluation(values: Values) -> Lines:
    if values["exact"]:
        return _write_exact_evaluation(values)
    return _write_sweeps(values, r"\sum_a \pi(a \mid s)\, Q(s, a)")


def _write_policy_iteration(values: Values) -> Lines:
    loop = N_(r"Repeat until $\pi$ no longer changes:")
    evaluation = N_("Evaluate: sweep until the values have converged")
    if "sweeps" in values:
        loop, evaluation = _UNTIL_CONVERGED.text, N_("Evaluate: sweep $j$ times")
    elif values["exact"]:
        evaluation = N_("Evaluate: solve for all states $s$ at once")
    sign = "=" if values.get("exact") else r"\gets"
    return (
        Line(N_(r"Start from any policy $\pi$"), "initialize"),
        Line(loop, "stop"),
        [
            evaluation,
            [Line(rf"$V(s) {sign} \sum_a \pi(a \mid s) {_LOOKAHEAD}$", "update")],
            N_("Improve: for each state $s$"),
            [Line(rf"$\pi(s) \gets \operatorname{{arg\,max}}_a {_LOOKAHEAD}$", "improve")],
        ],
    )


def _write_episodes(
    initialize: Line, select: Line, *updates: Item, reset: str = "", flush: str = ""
) -> Lines:
    step: list[Item] = [select, _TAKE_ACTION, *updates, r"$s \gets s'$"]
    return initialize, _FOR_EPISODES, [_START, reset, _UNTIL_TERMINAL, step, flush]


def _write_sarsa_episodes(*updates: Item, reset: str = "", flush: str = "") -> Lines:
    step: list[Item] = [_TAKE_ACTION, _SELECT_NEXT, *updates, r"$s \gets s',\; a \gets a'$"]
    body: list[Item] = [_START, reset, _SELECT_EXPLORING, _UNTIL_TERMINAL, step, flush]
    return _INITIALIZE_Q, _FOR_EPISODES, body


def _write_returns(initialize: Line, play: str, *updates: Item, reset: str = "") -> Lines:
    loop = N_("For each step $s, a, r$, from the last to the first:")
    step: list[Item] = [Line(r"$G \gets r + \gamma\, G$", "return"), *updates]
    return initialize, _FOR_EPISODES, [Line(play, "step"), _RESET_RETURN, reset, loop, step]


def _write_monte_carlo(values: Values, estimate: str) -> Lines:
    is_control = estimate.startswith("Q")
    update = _write_update(estimate, "G")
    if values["sample_mean"]:
        mean = N_(r"$Q(s, a) \gets$ the mean of its returns so far")
        update = Line(
            mean if is_control else N_(r"$V(s) \gets$ the mean of its returns so far"), "update"
        )
    condition = N_("If this is the episode's first visit:")
    play = N_(r"Play the episode with $\pi$")
    return _write_returns(
        _INITIALIZE_Q if is_control else _INITIALIZE_V,
        N_("Play the episode from $Q$, exploring at times") if is_control else play,
        *((condition, [update]) if values["first_visit"] else (update,)),
    )


def _write_importance_sampling(values: Values) -> Lines:
    denominator = r"\sum \rho" if values["weighted"] else "N(s)"
    return _write_returns(
        _INITIALIZE_V,
        N_("Play the episode with the behaviour policy $b$"),
        Line(r"$\rho \gets \rho\; \pi(a \mid s) \,/\, b(a \mid s)$", "ratio"),
        Line(rf"$V(s) \gets \sum \rho\, G \,/\, {denominator}$", "update"),
        reset=r"$\rho \gets 1$",
    )


def _write_n_step_update(estimate: str, next_estimate: str) -> Lines:
    target = rf"$G \gets r_1 + \cdots + \gamma^{{n-1}} r_n + \gamma^n\, {next_estimate}$"
    return _WAIT_N_STEPS, Line(target, "return"), _write_update(estimate, "G")


def _write_td(values: Values) -> Lines:
    if values["n_steps"] == 1:
        update = _write_update("V(s)", r"r + \gamma\, V(s')")
        return _write_episodes(_INITIALIZE_V, _SELECT_BY_POLICY, update)
    updates = _write_n_step_update("V(s_0)", "V(s')")
    return _write_episodes(_INITIALIZE_V, _SELECT_BY_POLICY, *updates, flush=_FLUSH_N_STEPS)


def _write_sarsa(values: Values) -> Lines:
    if values["n_steps"] == 1:
        return _write_sarsa_episodes(_write_update("Q(s, a)", r"r + \gamma\, Q(s', a')"))
    updates = _write_n_step_update("Q(s_0, a_0)", "Q(s', a')")
    return _write_sarsa_episodes(*updates, flush=_FLUSH_N_STEPS)


def _write_traces(estimate: str, next_estimate: str) -> Lines:
    table, trace = estimate[0], "z" + estimate[1:]
    return (
        rf"$\delta \gets r + \gamma\, {next_estimate} - {estimate}$",
        rf"${trace} \gets {trace} + 1$",
        Line(rf"${table} \gets {table} + \alpha\, \delta\, z$", "update"),
        r"$z \gets \gamma \lambda\, z$",
    )


def _write_q_learning(values: Values, is_linear: bool = False) -> Lines:
    has_copy = values["target_interval"] > 1
    target = rf"r + \gamma {_GREEDY_VALUE.replace('Q', 'Q^-') if has_copy else _GREEDY_VALUE}"
    copy = N_(r"At fixed intervals, $Q^- \gets Q$") * has_copy
    if not is_linear:
        return _write_episodes(
            _INITIALIZE_Q, _SELECT_EXPLORING, _write_update("Q(s, a)", target), copy
        )
    error = rf"$\delta \gets {target} - Q(s, a)$"
    update = Line(r"$w_a \gets w_a + \alpha\, \delta\, x(s)$", "update")
    return _write_episodes(_INITIALIZE_W, _SELECT_EXPLORING, error, update, copy)


def _write_double_q_learning(_values: Values) -> Lines:
    return _write_episodes(
        Line(N_(r"$Q_1, Q_2 \gets 0$, and let $Q$ be their mean"), "initialize"),
        _SELECT_EXPLORING,
        N_("With probability ½, swap the names $Q_1$ and $Q_2$"),
        r"$a' \gets \operatorname{arg\,max}_{a'} Q_1(s', a')$",
        _write_update("Q_1(s, a)", r"r + \gamma\, Q_2(s', a')"),
    )


def _write_dyna(values: Values) -> Lines:
    planning: list[Item] = [
        N_("Draw an earlier step from the model"),
        N_(r"Add the bonus $\kappa \sqrt{\tau}$ to its reward") * bool(values["exploration_bonus"]),
        Line(N_("Make the same update with that step"), "plan"),
    ]
    update = _write_update("Q(s, a)", rf"r + \gamma {_GREEDY_VALUE}")
    loop = N_("Repeat $n$ times:")
    return _write_episodes(_INITIALIZE_Q, _SELECT_EXPLORING, update, _RECORD, loop, planning)


def _write_prioritized_sweeping(_values: Values) -> Lines:
    planning: list[Item] = [
        N_("Take the queued pair with the largest error"),
        Line(N_("Move its $Q$ towards the model's expected target"), "update"),
        N_(r"Queue each pair that leads to it, if its error exceeds $\theta$"),
    ]
    queue = N_(r"Queue $s, a$ if its error exceeds $\theta$")
    loop = N_("Repeat up to $n$ times:")
    return _write_episodes(_INITIALIZE_Q, _SELECT_EXPLORING, _RECORD, queue, loop, planning)


_TD_ERROR = r"$\delta \gets r + \gamma\, V(s') - V(s)$"
_MAXIMUM = r"\max_a Q(s, a)"
_WRITERS: dict[str, Callable[[Values], Lines]] = {
    "value_iteration": lambda values: _write_sweeps(values, _MAXIMUM),
    "policy_iteration": _write_policy_iteration,
    "truncated": _write_policy_iteration,
    "policy_evaluation": _write_policy_evaluation,
    "own": _write_exact_evaluation,
    "epsilon_greedy": lambda values: _write_sweeps(
        values, _MAXIMUM, _LOOKAHEAD.replace(r" p\,", r" p_\varepsilon\,")
    ),
    "monte_carlo_prediction": lambda values: _write_monte_carlo(values, "V(s)"),
    "off_policy_monte_carlo": _write_importance_sampling,
    "td_prediction": _write_td,
    "td_lambda": lambda _values: _write_episodes(
        _INITIALIZE_V, _SELECT_BY_POLICY, *_write_traces("V(s)", "V(s')"), reset=_RESET_TRACES
    ),
    "monte_carlo": lambda values: _write_monte_carlo(values, "Q(s, a)"),
    "sarsa": _write_sarsa,
    "sarsa_lambda": lambda _values: _write_sarsa_episodes(
        *_write_traces("Q(s, a)", "Q(s', a')"), reset=_RESET_TRACES
    ),
    "expected_sarsa": lambda _values: _write_episodes(
        _INITIALIZE_Q,
        _SELECT_EXPLORING,
        r"$G \gets r + \gamma \sum_{a'} \pi(a' \mid s')\, Q(s', a')$",
        _write_update("Q(s, a)", "G"),
    ),
    "q_learning": _write_q_learning,
    "double_q_learning": _write_double_q_learning,
    "dyna_q": _write_dyna,
    "prioritized_sweeping": _write_prioritized_sweeping,
    "semi_gradient_td": lambda _values: _write_episodes(
        _INITIALIZE_W,
        _SELECT_BY_POLICY,
        _TD_ERROR,
        Line(r"$w \gets w + \alpha\, \delta\, x(s)$", "update"),
    ),
    "semi_gradient_q_learning": lambda values: _write_q_learning(values, is_linear=True),
    "actor_critic": lambda _values: _write_episodes(
        Line(N_(r"$V \gets 0,\; h \gets 0$, and let $\pi$ be the softmax of $h$"), "initialize"),
        _SELECT_BY_POLICY,
        _TD_ERROR,
        Line(r"$V(s) \gets V(s) + \alpha\, \delta$", "update"),
        r"$h \gets h + \alpha_h\, \gamma^t\, \delta\; \nabla \ln \pi(a \mid s)$",
    ),
}


def list_pseudocode(method: str, values: Values) -> list[Line]:
    """`values` holds all of the method's parameters, as `Settings.parameter_values` does."""
    lines = _flatten_lines(_WRITERS[method](values))
    is_from_zeros = values.get("initial", "zeros") == "zeros" and not values.get("initial_value")
    if not is_from_zeros and lines[0] in (_INITIALIZE_V, _INITIALIZE_Q, _INITIALIZE_W):
        lines[0] = Line(N_("Give every estimate its initial value"), "initialize")
    if values.get("start_anywhere") or values.get("exploring_starts"):
        text = N_(r"$s \gets$ a random state")
        lines = [line._replace(text=text) if line.name == "start" else line for line in lines]
    return lines
