"""The `gridsweep` command: `streamlit run` on the app, with the same options."""

import os
import re
import runpy
import signal
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
CONFIG_PATH = Path(".streamlit", "config.toml")


def flatten_table(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from flatten_table(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def read_config(directory: Path) -> dict[str, Any]:
    path = directory / CONFIG_PATH
    try:
        return dict(flatten_table(tomllib.loads(path.read_text("utf-8")))) if path.exists() else {}
    except ValueError as error:
        sys.exit(f"{path} cannot be read: {error}")


def list_user_overrides() -> list[str]:
    """Options that give the user's config files priority over the packaged one.

    Streamlit itself gives the highest priority to the file beside the script.
    """
    user_config = read_config(Path.home()) | ({} if Path.cwd() == ROOT else read_config(Path.cwd()))
    options = []
    for name in read_config(ROOT).keys() & user_config.keys():
        variable = "STREAMLIT_" + re.sub(r"\.|(?<=[a-z])(?=[A-Z])", "_", name).upper()
        value = user_config[name]
        if variable not in os.environ:
            options.append(f"--{name}={str(value).lower() if isinstance(value, bool) else value}")
    return options


def run_app() -> None:
    script = str(ROOT / "streamlit_app.py")
    sys.argv[:] = ["streamlit", "run", script, *list_user_overrides(), *sys.argv[1:]]
    # Uvicorn shuts down on Ctrl+C and then raises the signal again, which Streamlit calls an abort.
    signal.signal(signal.SIGINT, lambda _signal, _frame: sys.exit())
    runpy.run_module("streamlit", run_name="__main__")


if __name__ == "__main__":
    run_app()
