"""Runs a student's program. Only frontend/code/worker.ts imports this, in the student's browser."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from types import ModuleType

# Gymnasium imports these for its vector environments, and Pyodide has neither.
for _name in ("_multiprocessing", "multiprocessing.synchronize"):
    sys.modules[_name] = ModuleType(_name)

from ...engine.analysis.programs.setups import ProgramSetup  # noqa: E402
from ...engine.programs.running import run_source  # noqa: E402
from ...viewmodel.code.transfer import MAX_OUTPUT_LENGTH, pack_recording  # noqa: E402


class _BoundedOutput(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(MAX_OUTPUT_LENGTH + 1 - self.tell(), 0)])
        return len(text)


def run_job(source: str, setups_json: str) -> str:
    """For each setup's id, its packed recording and what it printed; as JSON."""
    results = {}
    for setup_id, setup in json.loads(setups_json).items():
        output = _BoundedOutput()
        with redirect_stdout(output), redirect_stderr(output):
            recording = run_source(source, ProgramSetup.from_json(setup))
        if (failure := recording.failure) and "MemoryError" in failure.detail:
            return json.dumps({"cause": "memory", "line": failure.line})
        results[setup_id] = pack_recording(recording), output.getvalue()
    return json.dumps({"results": results})
