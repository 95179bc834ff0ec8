"""The Bellman backup as a student's loops compute it, with and without their common mistakes."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from ...model.arrays import Array
from .setups import ProgramSetup
from .verdicts import fill_terms

_MAX_SHOWN_TERMS = 6


def _reduce_rightly(q: Array, policy: Array | None, old: Array) -> Array:
    return q.max(axis=1) if policy is None else (policy * q).sum(axis=1)


class Backup(NamedTuple):
    """Each default is the right way to do one part."""

    cause: str | None = None
    template: str = "{p} × ({r} + {g} × {v})"
    compute_term: Callable[[Array, Array, float, Array], Array] = lambda p, r, g, v: p * (r + g * v)
    outcomes: str = "all"  # or only the "first" or the "last"
    reads_current_state: bool = False
    ignores_termination: bool = False
    accumulates_actions: bool = False
    reduce_actions: Callable[[Array, Array | None, Array], Array] = _reduce_rightly  # q, π, old V
    reduction: str = ""  # its template, if it is not the right one


RIGHT_BACKUP = Backup()


@cache
def list_mistaken_backups(has_policy: bool) -> list[Backup]:
    """The most common first. Each may also leave out the test of `terminated`."""

    def weight_by_policy(q: Array, policy: Array | None) -> Array:
        return q * np.asarray(policy)

    def define_backup(cause: str, reduction: str, function: Callable[..., Array]) -> Backup:
        return Backup(cause, reduce_actions=function, reduction=reduction)

    backups = [
        Backup("missing_discount", "{p} × ({r} + {v})", lambda p, r, g, v: p * (r + v)),
        Backup("discounted_reward", "{p} × {g} × ({r} + {v})", lambda p, r, g, v: p * g * (r + v)),
        Backup("current_state_target", reads_current_state=True),
        Backup(
            "unweighted_reward", "{r} + {p} × {g} × {v}", lambda p, r, g, v: r * (p > 0) + p * g * v
        ),
        Backup(
            "missing_probability", "({r} + {g} × {v})", lambda p, r, g, v: (p > 0) * (r + g * v)
        ),
        Backup("missing_reward", "{p} × {g} × {v}", lambda p, r, g, v: p * g * v),
        Backup("missing_next_value", "{p} × {r}", lambda p, r, g, v: p * r),
        Backup("last_outcome_only", outcomes="last"),
        Backup("first_outcome_only", outcomes="first"),
        Backup("first_outcome_only", "{r} + {g} × {v}", lambda p, r, g, v: r + g * v, "first"),
        Backup("accumulated_actions", accumulates_actions=True),
        define_backup("integer_table", "int({right})", lambda *a: np.trunc(_reduce_rightly(*a))),
        define_backup(
            "accumulated_sweeps", "{old} + {right}", lambda *a: a[2] + _reduce_rightly(*a)
        ),
    ]
    if has_policy:
        last_action = define_backup(
            "last_outcome_only", "…", lambda q, pi, _: weight_by_policy(q, pi)[:, -1]
        )
        backups += [
            last_action,
            last_action._replace(outcomes="last"),
            define_backup("ignored_policy", "sum({all})", lambda q, *_: q.sum(axis=1)),
            define_backup("ignored_policy", "mean({all})", lambda q, *_: q.mean(axis=1)),
            define_backup("ignored_policy", "max({all})", lambda q, *_: q.max(axis=1)),
            define_backup(
                "skipped_action", "…", lambda q, pi, _: weight_by_policy(q, pi)[:, :-1].sum(axis=1)
            ),
            define_backup(
                "skipped_action", "…", lambda q, pi, _: weight_by_policy(q, pi)[:, 1:].sum(axis=1)
            ),
            define_backup(
                "accumulated_states",
                "…",
                lambda q, pi, _: weight_by_policy(q, pi).sum(axis=1).cumsum(),
            ),
        ]
    else:
        backups += [
            define_backup("max_from_zero", "max(0, {all})", lambda q, *_: q.max(axis=1, initial=0)),
            define_backup("argmax_for_max", "argmax({all})", lambda q, *_: q.argmax(axis=1)),
            define_backup("mean_for_max", "mean({all})", lambda q, *_: q.mean(axis=1)),
            define_backup("min_for_max", "min({all})", lambda q, *_: q.min(axis=1)),
            define_backup("skipped_action", "max({but_last})", lambda q, *_: q[:, :-1].max(axis=1)),
            define_backup("skipped_action", "max({but_first})", lambda q, *_: q[:, 1:].max(axis=1)),
            define_backup("skipped_action", "{last}", lambda q, *_: q[:, -1]),
        ]
    unmasked = [backup._replace(ignores_termination=True) for backup in backups]
    return [Backup("missing_termination", ignores_termination=True), *backups, *unmasked]


class OutcomeTable:
    """P as (S, A, K) arrays, in the order in which a program's loops meet the outcomes."""

    def __init__(self, setup: ProgramSetup) -> None:
        mdp, gamma = setup.world.mdp, setup.gamma
        rows = [setup.list_outcomes(*pair) for pair in np.ndindex(mdp.states, mdp.actions)]
        width = max(map(len, rows))
        padded = np.array([[*row, *[(0, 0, 0, True)] * (width - len(row))] for row in rows], float)
        columns = np.moveaxis(padded.reshape(mdp.states, mdp.actions, width, 4), 3, 0)
        self.probability, self.reward, self.gamma = columns[0], columns[2], gamma
        self.next_state, self.terminated = columns[1].astype(int), columns[3] > 0
        self.state = np.arange(mdp.states)[:, None, None]

    def compute_q(self, backup: Backup, old: Array, new: Array, order: int) -> Array:
        """(S, A). With an `order` of ±1, states that the sweep has passed are read from `new`."""
        next_values = self._read_values(backup, old, new, order)
        terms = backup.compute_term(self.probability, self.reward, self.gamma, next_values)
        q = np.where(self._mask_outcomes(backup), terms, 0).sum(axis=2)
        return q.cumsum(axis=1) if backup.accumulates_actions else q

    def back_up(
        self, backup: Backup, old: Array, new: Array, order: int, policy: Array | None
    ) -> Array:
        return backup.reduce_actions(self.compute_q(backup, old, new, order), policy, old)

    def list_terms(
        self,
        backup: Backup | None,
        state: int,
        old: Array,
        new: Array,
        order: int,
        policy: Array | None,
    ) -> tuple[int | None, list[str], list[str]]:
        """The action whose q is written out, and the terms of `backup` and of the right one."""
        action, backups = None, (backup or RIGHT_BACKUP, RIGHT_BACKUP)
        q, right_q = (self.compute_q(one, old, new, order)[state] for one in backups)
        if (is_different := ~np.isclose(q, right_q) & (policy is None or policy[state] > 0)).any():
            action = int(np.where(is_different, np.maximum(q, right_q), -np.inf).argmax())

        def write_terms(one: Backup, q: Array) -> list[str]:
            numbers = {f"q{a}": value for a, value in enumerate(q)} | {
                "old": old[state],
                "g": self.gamma,
            }
            names = [f"{{q{a}}}" for a in range(len(q))]
            if action is not None:
                parts = [f"{{q{action - 1}}}"] if one.accumulates_actions and action else []
                read = self._read_values(one, old, new, order)
                for k in np.flatnonzero(self._mask_outcomes(one)[state, action])[
                    : _MAX_SHOWN_TERMS + 1
                ]:
                    index = state, action, k
                    arrays = {"p": self.probability, "r": self.reward, "v": read}
                    numbers |= {f"{name}{k}": array[index] for name, array in arrays.items()}
                    parts.append(one.template.format(g="{g}", **{n: f"{{{n}{k}}}" for n in arrays}))
                parts[_MAX_SHOWN_TERMS:] = ["…"] * (len(parts) > _MAX_SHOWN_TERMS)
                names[action] = " + ".join(parts)
            right = f"max({', '.join(names)})"
            if policy is not None:
                numbers |= {f"pi{a}": p for a, p in enumerate(policy[state])}
                operands = [f"[{name}]" if a == action else name for a, name in enumerate(names)]
                right = " + ".join(
                    f"{{pi{a}}} × {operands[a]}" for a in np.flatnonzero(policy[state])
                )
            lists = {
                "all": names,
                "but_last": names[:-1],
                "but_first": names[1:],
                "last": names[-1:],
            }
            fields = {name: ", ".join(items) for name, items in lists.items()}
            template = (one.reduction or "{right}").format(right=right, old="{old}", **fields)
            return fill_terms(template, numbers)

        is_shown = backup and backup.reduction != "…"
        return (
            action,
            write_terms(backups[0], q) if is_shown else [],
            write_terms(RIGHT_BACKUP, right_q),
        )

    def _read_values(self, backup: Backup, old: Array, new: Array, order: int) -> Array:
        read = (
            np.broadcast_to(self.state, self.reward.shape)
            if backup.reads_current_state
            else self.next_state
        )
        values = np.where(order * (self.state - read) > 0, new[read], old[read])
        is_zero = self.probability == 0 if backup.ignores_termination else self.terminated
        return np.where(is_zero, 0, values)

    def _mask_outcomes(self, backup: Backup) -> Array:
        is_possible = self.probability > 0
        if backup.outcomes == "all":
            return is_possible
        index = 0 if backup.outcomes == "first" else is_possible.sum(axis=2, keepdims=True) - 1
        return is_possible & (np.arange(is_possible.shape[2]) == index)
