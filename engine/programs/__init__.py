"""Check a student's own program. Importing this package loads Gymnasium."""

from ..analysis.programs.diagnosis import diagnose_updates
from ..analysis.programs.verdicts import ProgramDiagnosis
from .recorder import RecordUpdates
from .running import check_program

__all__ = ["ProgramDiagnosis", "RecordUpdates", "check_program", "diagnose_updates"]
