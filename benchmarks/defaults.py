"""Every learner on every preset, with the app's defaults: how it ends, and what the page offers.

A run that falls short must have a cause, and a button that leads near the target.
"""

import sys

from gridsweep import engine
from gridsweep.viewmodel.registry import ALGORITHMS
from tests.driver import Driver

MAX_PRESS_COUNT = 3


def measure_defaults(preset_key: str, method: str) -> str:
    """The buttons that lead near the target."""
    driver = Driver("S.G").send_event("open_world", value=preset_key).set_value("method", method)
    labels: list[str] = []
    while len(labels) <= MAX_PRESS_COUNT:
        results = [result for _arguments, result in driver.state.jobs.list_results()]
        run = next(r for r in results if getattr(r, "setup", None) == driver.state.setup)
        if run.shortfall is None:
            return ", then ".join(labels) or "near"
        button = next((b for b in driver.wait_for_jobs().blocks if b.get("key") == "remedy"), None)
        if button is None:
            break
        labels.append(button["label"])
        driver.press_button(button["label"])
    return ", then ".join([*labels, "NO REMEDY"])


def print_table(preset_keys: list[str]) -> None:
    print("| Preset | Near their target | The others, with the page's buttons |\n|---|---|---|")
    methods = [key for key, algorithm in ALGORITHMS.items() if algorithm.learns]
    for key in preset_keys:
        outcomes = {method: measure_defaults(key, method) for method in methods}
        others = [f"`{method}`: {text}" for method, text in outcomes.items() if text != "near"]
        print(f"| `{key}` | {len(methods) - len(others)} | {'; '.join(others)} |", flush=True)


if __name__ == "__main__":
    print_table(sys.argv[1:] or list(engine.load_presets()))
