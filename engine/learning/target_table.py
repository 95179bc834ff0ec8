"""The copy Q⁻ from which Q-learning can read its targets (Sutton & Barto, section 16.5)."""

from .features import LinearTable


class TargetTable:
    """A copy of a table that is refreshed after `interval` updates. It stores only what differs."""

    def __init__(self) -> None:
        self.rows: dict[int, list[float]] = {}
        self.update_count = 0

    def read_row(
        self, q: list[list[float]], interval: int, state: int, next_state: int
    ) -> list[float]:
        """Q⁻(s′, ·), for an update that is about to change Q(s, ·)."""
        if self.update_count % interval == 0:
            self.rows.clear()
        self.update_count += 1
        self.rows.setdefault(state, q[state].copy())
        return self.rows.get(next_state, q[next_state])

    def get_stored_row(self, state: int | None) -> tuple[float, ...]:
        """Q⁻(s, ·), or () if it equals Q(s, ·)."""
        return () if state is None else tuple(self.rows.get(state, ()))


class TargetWeights:
    """The same for a linear table. A refresh copies only the features that were updated."""

    def __init__(self, q: LinearTable) -> None:
        self.table = q.copy_table()
        self.stale_features: set[int] = set()
        self.update_count = 0

    def read_row(
        self, q: LinearTable, interval: int, state: int, next_state: int
    ) -> tuple[float, ...]:
        """Q⁻(s′, ·), for an update that is about to change the weights of x(s)."""
        if self.update_count % interval == 0:
            for index in self.stale_features:
                self.table.weights[index] = q.weights[index]
            self.stale_features.clear()
        self.update_count += 1
        self.stale_features.update(q.features.get_active(state)[0].tolist())
        return self.table[next_state]
