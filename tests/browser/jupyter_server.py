"""A real JupyterLab, for the tests and the benchmarks."""

import json
import os
import secrets
import subprocess
import sys
from contextlib import contextmanager

from tests.browser.driver import ROOT, find_free_port, wait_for_server

_IS_KERNEL_READY = """() => {
  const context = window.jupyterapp?.shell.currentWidget?.context;
  const kernel = context?.sessionContext.session?.kernel;
  return context?.isReady && kernel?.connectionStatus === "connected" && kernel.status === "idle";
}"""
SETTINGS = {
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false"},
}


@contextmanager
def run_jupyterlab(directory):
    """Yields a function from the name of a notebook in `directory` to its URL."""
    (directory / "lib").mkdir()
    (directory / "lib" / "gridsweep").symlink_to(ROOT)
    for plugin, values in SETTINGS.items():
        path = directory / "settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    port, token = find_free_port(), secrets.token_hex()
    directories = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")
    environment = {name: str(directory / name) for name in directories} | {
        "JUPYTERLAB_SETTINGS_DIR": str(directory / "settings"),
        "JUPYTER_TOKEN": token,
        "PYTHONPATH": str(directory / "lib"),
    }
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", f"--port={port}"]
    command += [
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with subprocess.Popen(command, cwd=directory, env=os.environ | environment) as process:
        try:
            wait_for_server(f"http://localhost:{port}/api", process)
            yield lambda name: f"http://localhost:{port}/doc/tree/{name}?token={token}"
        finally:
            process.terminate()


def run_all_cells(page):
    page.wait_for_function(_IS_KERNEL_READY, timeout=60_000)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
