"""Runs a student's program. Only frontend/code/worker.ts imports this, in the student's browser."""

import io
import json
import math
import sys
from contextlib import redirect_stderr, redirect_stdout
from types import ModuleType

# Gymnasium imports these for its vector environments, and Pyodide has neither.
for _name in ("_multiprocessing", "multiprocessing.synchronize"):
    sys.modules[_name] = ModuleType(_name)

from ...engine.analysis.programs.setups import ProgramSetup, list_checker_setups  # noqa: E402
from ...engine.programs.running import run_source  # noqa: E402
from ...viewmodel.code.transfer import MAX_OUTPUT_LENGTH, pack_recording  # noqa: E402

# A right program can need minutes in the user's world. The checker's worlds still give a verdict.
_MAX_SCREEN_SECONDS = 4


class _BoundedOutput(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(MAX_OUTPUT_LENGTH + 1 - self.tell(), 0)])
        return len(text)


def run_job(source: str, setups_json: str) -> str:
    """For each setup's id, its packed recording and what it printed; as JSON."""
    results = {}
    for setup_id, data in json.loads(setups_json).items():
        setup, output = ProgramSetup.from_json(data), _BoundedOutput()
        is_checker = setup in list_checker_setups(setup.algorithm)
        with redirect_stdout(output), redirect_stderr(output):
            recording = run_source(source, setup, math.inf if is_checker else _MAX_SCREEN_SECONDS)
        if (failure := recording.failure) and "MemoryError" in failure.detail:
            return json.dumps({"cause": "memory", "line": failure.line})
        results[setup_id] = pack_recording(recording), output.getvalue()
    return json.dumps({"results": results})
