"""Real replies must type-check against frontend/payload.ts, so the two declarations agree."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.driver import Driver

ROOT = Path(__file__).parents[3]


def write_typescript(value):
    if isinstance(value, np.ndarray):
        return f"new {value.dtype.name.capitalize()}Array()"
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(f"{json.dumps(k)}: {write_typescript(v)}" for k, v in value.items())
            + "}"
        )
    if isinstance(value, list):
        return "[" + ", ".join(map(write_typescript, value[:20])) + "]"
    return json.dumps(value)


@pytest.fixture
def check_replies(tmp_path):
    def run_compiler(replies):
        shutil.copy(ROOT / "frontend" / "payload.ts", tmp_path)
        source = "".join(
            f"export const reply{i}: Reply = {write_typescript(r)};\n"
            for i, r in enumerate(replies)
        )
        (tmp_path / "replies.ts").write_text(
            f'import type {{ Reply }} from "./payload";\n{source}', "utf-8"
        )
        command = [ROOT / "node_modules" / ".bin" / "tsc", "--strict", "--noEmit", "replies.ts"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    return run_compiler


def test_replies_match_boards_types(check_replies):
    drivers = [
        Driver(view="q").press_button("Run episodes").send_event("open_drawer", value="edit-text"),
        Driver(method="own").send_event("export_file", format="csv"),
        Driver(method="td_lambda", episodes=3, opened=1).press_button("Settings"),
        Driver(method="sarsa", episodes=3).press_button("Be the agent"),
        Driver(page="discount"),
        Driver(page="compare").open_all_formats(),
        Driver(page="lessons"),
        *(Driver(url=f"#page=lessons&lesson=horizon&slide={slide}") for slide in range(1, 6)),
    ]
    assert check_replies([driver.reply | {"payload": driver.payload} for driver in drivers]) == ""


def test_undeclared_field_is_detected(check_replies):
    assert "undeclared" in check_replies([Driver("SG").reply | {"undeclared": 1}])
