import json
from pathlib import Path


def load_cases(name):
    return json.loads((Path(__file__).parent / "cases" / f"{name}.json").read_text("utf-8"))
