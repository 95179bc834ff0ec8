"""The same edits in the local app, the static site and a notebook; and the site's first load."""

import argparse
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import numpy as np

from gridsweep.engine import World
from gridsweep.hosts.site.build import build_site
from tests.browser.driver import App, launch_chromium, run_server
from tests.browser.jupyter_server import run_all_cells, run_jupyterlab
from tests.browser.static_server import serve_directory
from tests.driver import build_fragment

from .browser import VIEWPORT, measure_edit, measure_gamma_move, wait_for_picture
from .common import build_lake, print_header, print_row
from .stopwatch import NEW_PICTURE, measure_latency, measure_median

EDIT_COUNT = 11
SEED = 2027


def measure_host(app: App) -> tuple[float, float]:
    """Only one page is open at a time, so that no other host's search takes the processor."""
    return measure_median(partial(measure_edit, app), EDIT_COUNT), measure_gamma_move(app)


def measure_page(browser: Any, url: str, world: World) -> tuple[float, float]:
    with browser.new_page(viewport=VIEWPORT) as page:
        return measure_host(App(page, f"{url}/{build_fragment(world)}", wait_for_picture))


def measure_widget(browser: Any, world: World) -> tuple[float, float]:
    source = (
        "from gridsweep.engine import World, notebook\n"
        f"notebook.Playground(World.parse({world.dumps()!r}))"
    )
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python"}
    notebook.cells[0].metadata.jupyter = {"source_hidden": True}
    with TemporaryDirectory() as directory, run_jupyterlab(Path(directory)) as get_url:
        nbformat.write(notebook, Path(directory, "lake.ipynb"))
        with browser.new_page(
            viewport=VIEWPORT | {"height": 1000}, reduced_motion="reduce"
        ) as page:
            app = App(page, get_url("lake.ipynb"), lambda app: run_all_cells(app.page))
            wait_for_picture(app)
            return measure_host(app)


def measure_load(browser: Any, url: str) -> list[float]:
    """Milliseconds to the opening's first frame, and to Python's first answer."""
    with browser.new_page(viewport=VIEWPORT) as page:
        start_time, times = time.perf_counter(), []
        page.set_default_timeout(90_000)
        page.goto(url, wait_until="commit")
        for selector in ("canvas[data-run]", 'canvas[data-pending="0"]'):
            page.wait_for_function("selector => document.querySelector(selector)", arg=selector)
            times.append(1000 * (time.perf_counter() - start_time))
        return times


def measure_busy_edits(browser: Any, url: str) -> list[float]:
    """The median edit at 64×64 when idle, and while the previous edit's run is computed.

    At γ = 0.999 with slip, that run has an exact solve, which cannot be interrupted.
    """
    with browser.new_page(viewport=VIEWPORT, reduced_motion="reduce") as page:
        fragment = build_fragment(build_lake(64, 2 / 3, SEED), gamma=0.999, cap=100)
        app = App(page, f"{url}/{fragment}", wait_for_picture)
        page.wait_for_timeout(12_000)  # for the job workers to load

        def measure_click(index: int) -> float:
            click = partial(page.mouse.click, *app.get_point(10 + 3 * index, 20), delay=80)
            return measure_latency(app.board, NEW_PICTURE, click)

        app.get_button("Wall").click()
        pairs = []
        for index in range(0, 6, 2):
            idle = measure_click(index)
            page.wait_for_timeout(150)
            assert app.board.get_attribute("data-status") != "full", "The job has ended."
            pairs.append((idle, measure_click(index + 1)))
            wait_for_picture(app)
        return np.median(pairs, axis=0).tolist()


def compare_sites(browser: Any, urls: dict[str, str]) -> None:
    """The sites alternate, so that a change in the machine's speed affects all alike."""
    loads = [[measure_load(browser, url) for url in urls.values()] for _ in range(3)]
    print_header("site", "opening drawn, ms", "Python answers")
    for name, load in zip(urls, np.median(loads, axis=0), strict=True):
        print_row(name, *load)


def compare_links(browser: Any, url: str) -> None:
    fragments = ("", "#page=discount", "#page=lessons&lesson=rewards&slide=2")
    compare_sites(browser, {fragment or "opening": f"{url}/{fragment}" for fragment in fragments})


def run_benchmarks() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", type=Path, help="other builds of the site, to compare")
    paths = parser.parse_args().sites
    with TemporaryDirectory() as directory:
        build_site(Path(directory))
        with (
            serve_directory(directory) as site,
            run_server() as (app_url, _),
            launch_chromium() as browser,
            ExitStack() as stack,
        ):
            print_header("size", "edit: app, ms", "site", "widget", "γ: app, ms", "site", "widget")
            for size in (8, 32, 100):
                world = build_lake(size, 0.2, SEED)
                times = [measure_page(browser, url, world) for url in (app_url, site.url)]
                edits, moves = zip(*times, measure_widget(browser, world), strict=True)
                print_row(size, *edits, *moves)
            others = {str(path): stack.enter_context(serve_directory(path)).url for path in paths}
            compare_sites(browser, {"this checkout": site.url} | others)
            compare_links(browser, site.url)
            print_header("site: idle edit, ms", "edit during a job")
            print_row(*measure_busy_edits(browser, site.url))


if __name__ == "__main__":
    run_benchmarks()
