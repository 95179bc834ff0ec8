"""The sentence for each mistake in a program."""

from .recordings import Failure
from .setups import PARAMETERS
from .verdicts import Check, ProgramDiagnosis, Sentence

CAUSES = {
    # Learners and planners
    "missing_discount": Sentence("Your calculation leaves out the discount factor γ."),
    "discounted_reward": Sentence(
        "Your calculation multiplies the reward by γ too. Only the next value is discounted."
    ),
    "missing_reward": Sentence("Your calculation leaves out the reward."),
    "missing_termination": Sentence(
        "Your calculation adds a next value after the episode has terminated. "
        "Use the reward alone when terminated is true."
    ),
    "missing_next_value": Sentence(
        "Your calculation leaves out the next value. Leave it out only when terminated is true."
    ),
    "current_state_target": Sentence(
        "Your calculation reads the current state s, where it needs the next state s′."
    ),
    "argmax_for_max": Sentence(
        "Your calculation uses argmax, which is an action's number. It needs max, the value."
    ),
    "mean_for_max": Sentence("Your calculation takes the mean over actions, not the maximum."),
    "min_for_max": Sentence("Your calculation takes the minimum over actions, not the maximum."),
    "integer_table": Sentence(
        "Your table holds integers, so each value loses its decimals. Create it with floats."
    ),
    "unknown": Sentence("None of the common mistakes gives this number."),
    # Temporal-difference learners
    "same_action_target": Sentence(
        "Your target uses Q(s′, a), for the action that was just taken in s."
    ),
    "next_action_for_max": Sentence(
        "Your target uses Q(s′, a′) for one chosen action, as SARSA does. "
        "Q-learning uses the largest entry of Q(s′, ·)."
    ),
    "max_for_next_action": Sentence(
        "Your target uses the largest entry of Q(s′, ·), as Q-learning does. "
        "SARSA uses Q(s′, a′), for the action that is taken next."
    ),
    "resampled_action": Sentence(
        "Your target uses one action a′, and the next step takes another. "
        "Keep a′ for the next step, and do not choose again."
    ),
    "truncation_as_termination": Sentence(
        "Your target drops the next value when a time limit cuts the episode off. "
        "Drop it only when terminated is true: after truncated, s′ still has a future."
    ),
    "missing_subtraction": Sentence("Your update does not subtract the old estimate."),
    "double_subtraction": Sentence(
        "Your update subtracts the old estimate twice: with (1 − α), and again in the brackets."
    ),
    "discounted_estimate": Sentence(
        "Your update multiplies the old estimate by γ. Check its parentheses."
    ),
    "overwritten_estimate": Sentence(
        "Your update replaces the estimate with the change. It needs += in place of =."
    ),
    "wrong_sign": Sentence("Your update has a wrong sign."),
    "wrong_step_size": Sentence("Your update has the right target, but another step size."),
    "wrong_discount": Sentence("Your update has the right form, but another γ than the given one."),
    "wrong_entry": Sentence(
        "This entry belongs to another state or action than the step's. "
        "Check the indices, and that the state advances with s = s′."
    ),
    "missing_update": Sentence(
        "Your program makes no update here. Check that the loop does not end before the update."
    ),
    # Monte Carlo
    "last_visit": Sentence(
        "Your program uses the return after the last visit to a state. In a loop that runs "
        "backwards, the visit that it meets first is the last one of the episode."
    ),
    "forward_return": Sentence(
        "Your return sums the rewards before the visit. Loop over the episode backwards."
    ),
    "episode_return": Sentence(
        "Your program gives each state the return of the whole episode. "
        "A state's return starts at its visit."
    ),
    "discount_from_start": Sentence(
        "Your return counts the powers of γ from the start of the episode, and not from the visit."
    ),
    "reward_for_return": Sentence("Your program averages one reward, and not the whole return."),
    "accumulated_returns": Sentence("Your return G is not reset to 0 for each episode."),
    # Planners
    "last_outcome_only": Sentence("Your sum keeps only its last term. It needs += in place of =."),
    "first_outcome_only": Sentence("Your sum reads only the first outcome of each action."),
    "unweighted_reward": Sentence(
        "Your sum does not multiply the reward by its probability. It needs p × (r + γ V(s′))."
    ),
    "missing_probability": Sentence("Your sum does not multiply each outcome by its probability."),
    "accumulated_actions": Sentence("Your sum is not reset to 0 for each action."),
    "accumulated_states": Sentence("Your sum is not reset to 0 for each state."),
    "accumulated_sweeps": Sentence("Your sum is added to the old V(s). It should replace it."),
    "max_from_zero": Sentence("Your maximum starts at 0, so it is never negative. Start it at −∞."),
    "skipped_action": Sentence("Your loop over the actions leaves out at least one of them."),
    "ignored_policy": Sentence("Your sum does not weight each action by π(a | s)."),
    "wrong_improvement": Sentence(
        "This action is not greedy for your values. Check that each q is r + γ V(s′) summed from "
        "0, and that the search for the largest starts at −∞."
    ),
    "stopped_early": Sentence(
        "One more sweep would still change this value. Check the stopping test: old = V makes no "
        "copy, so use V.copy(), and Δ must be the largest absolute change over all states."
    ),
}


def describe_failure(failure: Failure, algorithm: str) -> ProgramDiagnosis:
    cause, line, detail = failure
    headline = Sentence("Your program stopped at line {line}.", line=line)
    if line is None:
        headline = Sentence("Your program could not be checked.")
    match cause:
        case "endless_loop":
            explanation = Sentence(
                "It does not end, so it was stopped. Check this loop's condition."
            )
        case "step_after_end":
            explanation = Sentence(
                "It calls env.step when no episode is running. Leave the loop when terminated or "
                "truncated is true, and begin each episode with env.reset."
            )
        case "wrong_shape" if algorithm == "policy_iteration":
            explanation = Sentence(
                "It must yield or return policy, V: an action and a number for each state. "
                "It gave {result}.",
                result=detail,
            )
        case "wrong_shape":
            explanation = Sentence(
                "It must yield or return V, with one number for each state. It gave {result}.",
                result=detail,
            )
        case "missing_function":
            signature = f"{algorithm}({', '.join(PARAMETERS[algorithm])})"
            explanation = Sentence("It must define the function {signature}.", signature=signature)
        case _:
            explanation = Sentence("Python reports: {error}", error=detail)
    checks = [Check(Sentence("The program runs to its end"), "failed")]
    return ProgramDiagnosis(False, headline, [explanation], cause, line, checks=checks)
