"""The model that a planning agent learns from its own transitions."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..validation import check_integer
from .sampler import Sample
from .updates import Pair

DEFAULT_WINDOW = 1000  # enough outcomes to estimate a probability to about ±0.015


@dataclass(slots=True)
class ModelEntry:
    state: int
    action: int
    outcomes: list[Sample]  # the latest, oldest first; equal outcomes share one tuple
    counts: dict[Sample, int] = field(default_factory=dict)  # of the real ones among them
    time: int = 0  # of the latest real step


class LearnedModel:
    """The latest `window` outcomes of each pair, so that memory is bounded by the table."""

    def __init__(self, window: int) -> None:
        check_integer("model_window", window)
        self.window, self.time = window, 0
        self.entries: dict[Pair, ModelEntry] = {}
        self.predecessors: dict[int, dict[Pair, None]] = {}  # ordered sets, for exact replay
        self._entry_list: list[ModelEntry] = []

    def add_outcome(self, state: int, action: int, outcome: Sample) -> None:
        entry = self.entries.get((state, action)) or self._add_entry(state, action)
        self.time = entry.time = self.time + 1
        outcomes, counts = entry.outcomes, entry.counts
        if not counts:
            outcomes.clear()  # any assumption of `add_untried_actions`
        if outcome in counts:
            outcome = outcomes[outcomes.index(outcome)]
        else:
            self.predecessors.setdefault(outcome[0], {})[state, action] = None
        outcomes.append(outcome)
        counts[outcome] = counts.get(outcome, 0) + 1
        if len(outcomes) > self.window:
            counts[oldest := outcomes.pop(0)] -= 1
            if not counts[oldest]:
                del counts[oldest]

    def add_untried_actions(self, state: int, actions: list[int]) -> None:
        """Assume that they return to `state` with reward 0, as Dyna-Q+ does."""
        for action in actions:
            if (state, action) not in self.entries:
                self._add_entry(state, action).outcomes.append((state, 0.0, False))

    def sample_outcome(self, random: Callable[[], float]) -> tuple[ModelEntry, Sample]:
        """A uniformly random pair, and one of its outcomes."""
        entry = self._entry_list[int(random() * len(self._entry_list))]
        return entry, entry.outcomes[int(random() * len(entry.outcomes))]

    def get_only_next_state(self, pair: Pair) -> int | None:
        """None if the pair has several outcomes."""
        entry = self.entries[pair]
        return entry.outcomes[0][0] if len(entry.counts) == 1 else None

    def _add_entry(self, state: int, action: int) -> ModelEntry:
        self.entries[state, action] = entry = ModelEntry(state, action, [])
        self._entry_list.append(entry)
        return entry
