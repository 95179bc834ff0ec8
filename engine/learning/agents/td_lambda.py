"""TD(λ) with accumulating traces (Sutton & Barto, section 12.2)."""

from dataclasses import dataclass

from ...validation import check_unit_interval
from ..agent import PredictionAgent
from ..backups import backup_traces
from ..updates import Experience


@dataclass(eq=False, repr=False, kw_only=True)
class TDLambda(PredictionAgent):
    """δ = r + γ V(s′) − V(s);  V ← V + α δ z, for traces z that decay by γ · `trace_decay`.

    Args:
        trace_decay: λ, from 0 to 1.

    Other arguments, and errors, are those of `Agent` and `PredictionAgent`.
    """

    trace_decay: float = 0.8

    has_traces = True

    def initialize_memory(self) -> None:
        check_unit_interval("trace_decay", self.trace_decay)

    def learn_from_step(self, experience: Experience) -> None:
        backup_traces(self, experience, self.trace_decay)
