"""The loop of policy iteration (Howard, Dynamic Programming and Markov Processes, 1960)."""

from collections.abc import Callable, Iterator

from ..model.arrays import Array


def iterate_policies[Evaluation](
    policy: Array,
    evaluate: Callable[[Array], Evaluation],
    improve: Callable[[Array, Evaluation], Array],
) -> Iterator[tuple[Array, Evaluation]]:
    """Yield each policy with its evaluation, until improvement gives an earlier policy.

    That is the current policy, unless rounding errors have caused a cycle. Invariant: no
    policy is evaluated twice, so the loop ends.
    """
    seen = set()
    while (key := hash(policy.tobytes())) not in seen:
        seen.add(key)
        evaluation = evaluate(policy)
        yield policy, evaluation
        policy = improve(policy, evaluation)


def find_stable_policy[Evaluation](
    policy: Array,
    evaluate: Callable[[Array], Evaluation],
    improve: Callable[[Array, Evaluation], Array],
) -> tuple[Array, Evaluation]:
    """The last pair of `iterate_policies`."""
    for pair in iterate_policies(policy, evaluate, improve):
        last_pair = pair
    return last_pair
