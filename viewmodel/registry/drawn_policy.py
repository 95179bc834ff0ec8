"""A policy that the user paints, stored as one character a cell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...engine.model.arrays import Array
from ...engine.model.mdp import MDP

_MASK_BASE = ord("@")  # plus one bit an action: an even choice among those, or among all if none
_MIXTURE_BASE = 0x4E00  # plus an index into `mixtures`


@dataclass(frozen=True)
class DrawnPolicy:
    text: str = ""
    mixtures: tuple[tuple[float, ...], ...] = ()  # unequal weights of the actions

    def compute_probabilities(self, mdp: MDP) -> Array:
        """(S, A): π(a | s)."""
        codes = np.array([ord(character) for character in self._list_characters(mdp)])
        masks = np.where(codes < _MIXTURE_BASE, (codes - _MASK_BASE) % 512, 0)
        weights = (masks[:, None] >> np.arange(mdp.actions) & 1).astype(float)
        for index, mixture in enumerate(self.mixtures):
            weights[codes == _MIXTURE_BASE + index] = (mixture + (0,) * mdp.actions)[: mdp.actions]
        weights[~weights.any(axis=1)] = 1
        return weights / weights.sum(axis=1, keepdims=True)

    def paint_cells(self, mdp: MDP, states: Sequence[int], weights: Sequence[float]) -> DrawnPolicy:
        """Give `states` a distribution that is proportional to `weights`, one for each action."""
        characters, mixtures = self._list_characters(mdp), list(self.mixtures)
        if len(set(weights) - {0}) <= 1:
            code = _MASK_BASE + sum(1 << a for a, weight in enumerate(weights) if weight)
        else:
            if tuple(weights) not in mixtures:
                mixtures.append(tuple(weights))
            code = _MIXTURE_BASE + mixtures.index(tuple(weights))
        for state in states:
            characters[state] = chr(code)
        return DrawnPolicy("".join(characters).rstrip("@"), tuple(mixtures))

    def resize_grid(self, old_width: int, height: int, width: int) -> DrawnPolicy:
        rows = (self.text[row * old_width :][: min(old_width, width)] for row in range(height))
        return replace(self, text="".join(row.ljust(width, "@") for row in rows).rstrip("@"))

    def adopt_improvement(self, mdp: MDP, improved: Array) -> DrawnPolicy:
        """Redraw the cells where an (S, A) policy, uniform on its actions, differs from this."""
        characters = self._list_characters(mdp)
        codes = _MASK_BASE + (improved > 0) @ (1 << np.arange(mdp.actions))
        differs = ~np.isclose(improved, self.compute_probabilities(mdp)).all(axis=1)
        for state in np.flatnonzero(differs & mdp.decision_mask):
            characters[state] = chr(codes[state])
        return replace(self, text="".join(characters).rstrip("@"))

    def _list_characters(self, mdp: MDP) -> list[str]:
        return list(self.text[: mdp.states].ljust(mdp.states, "@"))
