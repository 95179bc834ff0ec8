"""Reachability in the transition graph. Only whether a probability is 0 matters here."""

from functools import cached_property

import numpy as np

from ..model.arrays import ActionStateArray, Array, MoveArray, StateArray, pad_terminal
from ..model.backups import can_make
from ..model.mdp import MDP


class Graph:
    """The edges of the moves in `move_mask`, reversed. Node S is termination."""

    def __init__(self, mdp: MDP, move_mask: MoveArray, successor: MoveArray | None = None) -> None:
        self.state_count = mdp.states
        self._targets = (mdp.successor if successor is None else successor)[move_mask]
        self._sources = np.broadcast_to(mdp.moves.origin, move_mask.shape)[move_mask]

    @cached_property
    def _adjacency(self) -> tuple[memoryview, memoryview]:
        """All predecessors, sorted by node; and each node's offset among them."""
        counts = np.bincount(self._targets, minlength=self.state_count + 1)
        predecessors = self._sources[np.argsort(self._targets, kind="stable")]
        return predecessors.data, np.append(0, counts.cumsum()).data

    @property
    def is_deterministic(self) -> bool:
        """Whether every state has exactly one edge."""
        return bool((np.bincount(self._sources, minlength=self.state_count) == 1).all())

    @property
    def is_symmetric(self) -> bool:
        """Whether the edges from s to s′ are always as many as those from s′ to s."""
        ends = np.array((self._sources, self._targets))
        return np.array_equal(*np.sort(ends * (self.state_count + 1) + ends[::-1]))

    @staticmethod
    def from_actions(mdp: MDP, action_mask: ActionStateArray | None = None) -> Graph:
        """The graph of the actions in `action_mask`; by default, of all actions."""
        action_mask = np.ones((mdp.actions, mdp.states)) if action_mask is None else action_mask
        return Graph(mdp, mdp.moves.weight_by_policy(action_mask) > 0)

    def compute_distances(self, target_mask: StateArray, to_terminal: bool = False) -> StateArray:
        """The length of the shortest path to a target, or −1 where there is no path."""
        predecessors, offsets = self._adjacency
        is_target = np.append(target_mask, to_terminal)
        queue, distances = np.flatnonzero(is_target).tolist(), (is_target - 1).tolist()
        for node in queue:
            for source in predecessors[offsets[node] : offsets[node + 1]]:
                if distances[source] < 0:
                    distances[source] = distances[node] + 1
                    queue.append(source)
        return np.array(distances[:-1])

    def can_reach(self, target_mask: StateArray, to_terminal: bool = False) -> StateArray:
        return self.compute_distances(target_mask, to_terminal) >= 0

    def label_components(self, state_mask: StateArray) -> StateArray:
        """For each state in `state_mask`, a representative of its strongly connected component.

        Other states get −1. This is Gabow's path-based algorithm (2000), with an explicit stack.
        Invariant: `root_depths` splits `pending` into the strongly connected parts of the path.
        """
        predecessors, offsets = self._adjacency
        excluded = self.state_count
        labels = np.where(state_mask, -1, excluded).tolist()
        depths: dict[int, int] = {}  # in `pending`, of each visited state
        pending: list[int] = []
        root_depths: list[int] = []
        stack = [(-1, iter(np.flatnonzero(state_mask).tolist()))]
        while stack:
            node, neighbours = stack[-1]
            for neighbour in neighbours:
                if labels[neighbour] >= 0:
                    continue
                if neighbour not in depths:
                    root_depths.append(depths.setdefault(neighbour, len(pending)))
                    pending.append(neighbour)
                    edges = predecessors[offsets[neighbour] : offsets[neighbour + 1]]
                    stack.append((neighbour, iter(edges)))
                    break
                while root_depths[-1] > depths[neighbour]:
                    root_depths.pop()
            else:
                stack.pop()
                if stack and root_depths[-1] == depths[node]:
                    for _ in range(len(pending) - root_depths.pop()):
                        labels[pending.pop()] = node
        return np.where(state_mask, labels, -1)

    def label_recurrent_classes(self) -> StateArray:
        """For each recurrent state, a representative of its class. Transient states get −1."""
        if self.is_deterministic:
            return self._label_cycles()
        never_terminates = ~self.can_reach(np.zeros(self.state_count, bool), to_terminal=True)
        if not never_terminates.any():
            return np.full(self.state_count, -1)
        labels: Array = np.append(self.label_components(never_terminates), -1)
        source_labels = labels[self._sources]
        open_labels = source_labels[source_labels != labels[self._targets]]
        return np.where(np.isin(labels, open_labels), -1, labels)[:-1]

    def _label_cycles(self) -> StateArray:
        """The recurrent classes of a deterministic graph, by repeated squaring.

        Invariant: after k passes, `successor` is 2^k steps ahead, and each label is the smallest
        state before that. After S steps or more, every path is on its cycle.
        """
        labels = np.arange(self.state_count + 1)
        successor = labels.copy()
        successor[self._sources] = self._targets
        for _ in range(self.state_count.bit_length()):
            labels, successor = np.minimum(labels, labels[successor]), successor[successor]
        return np.where(np.bincount(successor) > 0, labels, -1)[:-1]


def find_closed_actions(
    mdp: MDP, allowed: ActionStateArray, allow_termination: bool
) -> ActionStateArray:
    """The largest subset of `allowed` whose actions lead only to states that keep an action.

    Invariant: `allowed` contains that subset, and shrinks in each pass.
    """
    while True:
        is_dead_end = pad_terminal(~np.logical_or.reduce(allowed))
        is_dead_end[-1] = not allow_termination
        remaining = allowed & ~can_make(mdp, is_dead_end[mdp.successor])
        if np.array_equal(remaining, allowed):
            return allowed
        allowed = remaining


def find_end_components(mdp: MDP, allowed: ActionStateArray) -> ActionStateArray:
    """The actions of the maximal end components: those that a policy can repeat indefinitely.

    The method is de Alfaro's (1997). Invariant: `allowed` contains every end component.
    """
    while True:
        allowed = find_closed_actions(mdp, allowed, allow_termination=False)
        graph = Graph.from_actions(mdp, allowed)
        if graph.is_symmetric:  # every move can be reversed, so none leaves its component
            return allowed
        labels = graph.label_components(allowed.any(axis=0))
        leaves = can_make(mdp, np.append(labels, -1)[mdp.successor] != labels[mdp.moves.origin])
        if not (allowed & leaves).any():
            return allowed
        allowed = allowed & ~leaves
