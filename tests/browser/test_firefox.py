import json
import os
import shutil
import subprocess

from tests.browser.driver import ROOT
from tests.driver import build_fragment


def test_painting_stepping_back_and_video_export(server_url, tmp_path):
    firefox = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    assert firefox, "Install Firefox, or set FIREFOX to its path."
    command = [
        "node",
        "tests/browser/firefox.mjs",
        firefox,
        f"{server_url}/{build_fragment('.S.G')}",
        tmp_path,
    ]
    output = subprocess.run(
        command, cwd=ROOT, check=True, stdout=subprocess.PIPE, timeout=120
    ).stdout
    seen = json.loads(output)
    assert "Row 0: hole 0, start 0.9 right, 1 right, goal +1" in seen["painted"]
    assert "Sweep 1." in seen["restored"]
    assert "Row 0: hole 0, start 0 right, 1 right" in seen["restored"]
    assert seen["videoSize"] > 2000
