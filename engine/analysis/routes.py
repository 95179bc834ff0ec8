"""The path from a start state that a set of actions describes."""

import heapq
import math
from dataclasses import dataclass

from numpy.typing import ArrayLike

from ..markov.evaluation import validate_action_mask
from ..model.arrays import StateActionArray
from ..model.mdp import MDP, check_mdp


@dataclass(frozen=True)
class Route:
    """A path, as `route` returns it.

    Attributes:
        states: Its states, from the start.
        actions: The action between each state and the next.
        terminated: Whether it ends the episode.
        slips: Whether it relies on a move other than its action's intended one.
    """

    states: tuple[int, ...]
    actions: tuple[int, ...]
    terminated: bool
    slips: bool = False

    def is_allowed_by(self, mdp: MDP, action_mask: StateActionArray) -> bool:
        """Whether an (S, A) mask has each action of this route."""
        steps = zip(self.states, self.actions, strict=False)
        return all(action_mask[s, a] or not mdp.decision_mask[s] for s, a in steps)


def route(
    mdp: MDP, arrows: ArrayLike, start: int | None = None, *, allow_slips: bool = True
) -> Route:
    """Follow the first marked action in each state, with its intended move.

    On ice the optimal action often points at a wall. Where the intended moves cycle, the result
    is the most probable path to a goal, if there is one. A table has no intended moves, so
    there that path comes first.

    Args:
        mdp: The MDP.
        arrows: An (S, A) mask, such as `solution.best`.
        start: The first state. By default, the first of the most probable starts.
        allow_slips: If false, only intended moves are followed.

    Returns:
        A `Route`.

    Raises:
        ValueError: An argument is out of range, or has the wrong shape.
    """
    check_mdp(mdp)
    action_mask = validate_action_mask(arrows, mdp)
    if start is None and not mdp.start.any():
        return Route((0,), (), False)
    start = int(mdp.start.argmax()) if start is None else mdp.validate_state("start", start)
    direct = _follow_intended_moves(mdp, action_mask, start)
    is_cycle = not direct.terminated and direct.states[-1] in direct.states[:-1]
    needs_search = is_cycle or (mdp.shape is None and bool(direct.actions))
    if needs_search and allow_slips and not mdp.is_deterministic:
        return _find_most_probable_path(mdp, action_mask, start) or direct
    return direct


def get_intended_move(mdp: MDP, state: int, action: int) -> int:
    """A flat move index. In a table: the most probable move, or the middle one of several."""
    if mdp.table_index is None:
        return action * mdp.states + state
    moves = mdp.moves.list_moves(state, action)
    threshold = max(moves)[0] * (1 - 1e-9)
    candidates = [move for probability, move in moves if probability >= threshold]
    return candidates[len(candidates) // 2]


def _merge_moves(mdp: MDP, state: int, action: int) -> list[tuple[float, int]]:
    """On a grid, moves that end alike are one, which the intended move stands for if it can."""
    moves = mdp.moves.list_moves(state, action)
    if mdp.table_index is not None:
        return moves
    intended = get_intended_move(mdp, state, action)
    merged = {mdp.next_state.item(intended): (0.0, intended)}
    for probability, move in moves:
        total, first = merged.get(next_state := mdp.next_state.item(move), (0.0, move))
        merged[next_state] = total + probability, first
    return [pair for pair in merged.values() if pair[0]]


def _follow_intended_moves(mdp: MDP, action_mask: StateActionArray, state: int) -> Route:
    states, actions, visited = [state], list[int](), set()
    while state not in visited:
        visited.add(state)
        marked, available = action_mask[state].tolist(), mdp.available_actions[state].tolist()
        if marked == available and sum(available) > 1:
            break  # all actions tie, so none describes a route
        action = (marked if any(marked) else available).index(True)
        move = get_intended_move(mdp, state, action)
        state, terminated = mdp.next_state.item(move), mdp.terminated.item(move)
        if not (terminated and state == states[-1]):
            states.append(state)
            actions.append(action)
        if terminated:
            return Route(tuple(states), tuple(actions), True)
    return Route(tuple(states), tuple(actions), False)


def _find_most_probable_path(mdp: MDP, action_mask: StateActionArray, start: int) -> Route | None:
    """Dijkstra's algorithm, with −log p as the length of a move."""
    chosen = (action_mask * 1 + mdp.available_actions).argmax(axis=1).tolist()
    predecessors: dict[int, tuple[int, int]] = {}  # state → the previous state, and the move
    queue = [(0.0, False, start, start, -1)]
    while queue:
        length, is_success, state, previous, move = heapq.heappop(queue)
        if is_success:
            steps = [] if state == previous else [(previous, move)]
            while previous != start:
                steps.append(predecessors[previous])
                previous = steps[-1][0]
            steps.reverse()
            slips = any(move != get_intended_move(mdp, s, chosen[s]) for s, move in steps)
            states = tuple(s for s, _ in steps)
            return Route((*states, state), tuple(chosen[s] for s in states), True, slips)
        if state in predecessors:
            continue
        predecessors[state] = previous, move
        for probability, move in _merge_moves(mdp, state, chosen[state]):
            successor, is_success = mdp.successor.item(move), mdp.success_mask.item(move)
            if is_success or not (successor == mdp.states or successor in predecessors):
                total = round(length - math.log(probability), 9)
                heapq.heappush(queue, (total, is_success, mdp.next_state.item(move), state, move))
    return None
