"""The app in Chromium: edits beside release 0.2.0 and Plotly frames, frame rates, and features."""

import argparse
import base64
import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridsweep.engine import World
from gridsweep.viewmodel.lessons.catalog import list_lesson_paths
from tests.browser.driver import GAMMA, App, launch_chromium, run_server
from tests.driver import build_fragment

from .common import build_lake, extract_release, print_header, print_row
from .stopwatch import (
    NEW_FIGURE,
    NEW_PICTURE,
    measure_frame_rate,
    measure_latency,
    measure_median,
)

CLICK_MS = 80  # for which a hand holds the button down
PAUSE_MS = 800  # between two moves of γ; a learner may still be running
EDITED_CELLS = [(1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (2, 3)]
VIEWPORT = {"width": 1366, "height": 768}
FOUR_PLANNERS = [{"method": name} for name in ("value_iteration", "truncated", "policy_iteration")]
FOUR_PLANNERS += [{"method": "value_iteration", "in_place": True}]
METHODS = ["Value iteration", "Policy iteration", "Monte Carlo control", "Q-learning"]
HAS_RETURNS = "document.querySelector('.results').textContent.includes('followed the arrows')"
HAS_ROUTES = "target.dataset.status === 'full' && /Route \\d.*Route \\d/.test(target.ariaLabel)"
HAS_SLIDE = "target.dataset.pending === '0' && target.dataset.status !== 'placeholder'"


@dataclass
class Fixture:
    browser: Any
    url: str
    seed: int

    def build_world(self, size: int) -> World:
        return build_lake(size, 0.2, self.seed)

    @contextmanager
    def open_app(self, size: int, page: str = "playground", **settings: Any) -> Iterator[App]:
        """Ready once its picture is complete. Background searches may still be running."""
        with self.browser.new_page(viewport=VIEWPORT) as tab:
            fragment = build_fragment(self.build_world(size), page, **settings)
            yield App(tab, f"{self.url}/{fragment}", wait_for_picture)


def wait_for_picture(app: App) -> None:
    app.page.wait_for_selector('[data-status="full"][data-pending="0"]', timeout=90_000)
    app.page.wait_for_timeout(400)


def wait_for_chart(app: App) -> None:
    """Loading Plotly blocks the page once."""
    app.page.wait_for_selector(".plot .main-svg")
    app.page.wait_for_timeout(PAUSE_MS)


def measure_edit(app: App, index: int) -> float:
    """Edits cycle through 12 worlds, since a session caches its last few results."""
    lap, cell = divmod(index, len(EDITED_CELLS))
    app.get_button("Floor" if lap % 2 else "Wall").click()
    point = app.get_point(*EDITED_CELLS[cell])
    delay = CLICK_MS + index * 7 % 17  # so that releases fall at every phase of a frame
    latency = measure_latency(
        app.board, NEW_PICTURE, lambda: app.page.mouse.click(*point, delay=delay)
    )
    wait_for_picture(app)
    return latency


def compare_with_release(fixture: Fixture) -> None:
    """The two apps alternate, and both use the world's default method and γ."""
    print_header("size", "edit → solved picture, ms", "0.2.0, ms")
    with extract_release("6f31c1e") as directory, run_server(cwd=directory) as (url, _):
        for size in (8, 32, 100):
            content = json.dumps({"world": fixture.build_world(size).dumps(), "settings": {}})
            link = base64.urlsafe_b64encode(zlib.compress(content.encode())).decode().rstrip("=")
            with fixture.open_app(size) as app, fixture.browser.new_page(viewport=VIEWPORT) as page:
                release = App(page, f"{url}/?w=1.{link}", wait_for_picture)
                pairs = [(measure_edit(app, n), measure_edit(release, n)) for n in range(18)]
            print_row(size, *np.median(pairs[1:], axis=0))


def measure_plotly_edit(page: Any) -> float:
    button, chart = page.get_by_role("button", name="Edit"), page.locator(".js-plotly-plot")
    latency = measure_latency(chart, NEW_FIGURE, lambda: button.click(delay=CLICK_MS))
    page.wait_for_timeout(400)
    return latency


def compare_with_plotly(fixture: Fixture) -> None:
    """The two pages alternate, so that a change in the machine's speed affects both alike."""
    print_header("size", "edit → solved picture, ms", "Plotly frames, ms", "ratio")
    command = [sys.executable, "-m", "streamlit", "run", "benchmarks/baseline/plotly_frames.py"]
    with run_server(command) as (url, _):
        for size in (8, 32):
            with fixture.open_app(size) as app, fixture.browser.new_page(viewport=VIEWPORT) as page:
                page.goto(f"{url}/?{build_fragment(fixture.build_world(size))[1:]}")
                pairs = [(measure_plotly_edit(page), measure_edit(app, n)) for n in range(16)]
            baseline, ours = np.median(pairs[1:], axis=0)
            print_row(size, ours, baseline, f"{baseline / ours:.1f}×")


def measure_frame_rates(fixture: Fixture) -> None:
    print_header("size", "playback, fps", "scrubbing one board", "scrubbing four")
    for size in (4, 32, 100):
        with fixture.open_app(size) as app:
            wait_for_chart(app)
            rates = measure_frame_rate(app.board), measure_frame_rate(app.board, scrub=True)
        with fixture.open_app(size, "compare", contenders=FOUR_PLANNERS) as app:
            wait_for_chart(app)
            print_row(size, *rates, measure_frame_rate(app.board, scrub=True))


def measure_click(app: App, control: Any, condition: str) -> float:
    return measure_latency(app.board, condition, control.click)


def measure_gamma_move(app: App, name: str = GAMMA) -> float:
    def move_slider(index: int) -> float:
        box = app.get_slider(name).bounding_box()
        x, y = box["x"] + box["width"] * (0.6 - 0.1 * index), box["y"] + box["height"] / 2
        latency = measure_latency(app.board, NEW_PICTURE, lambda: app.page.mouse.click(x, y))
        app.page.wait_for_timeout(PAUSE_MS)
        return latency

    return measure_median(move_slider, 3)


def time_features(fixture: Fixture, size: int) -> Iterator[tuple[str, float]]:
    with fixture.open_app(size) as app:
        yield "Paint", measure_median(lambda index: measure_edit(app, index), 5)
    with fixture.open_app(size) as app:
        wait_for_chart(app)
        yield "Run episodes", measure_click(app, app.get_button("Run episodes"), HAS_RETURNS)
        link = app.page.get_by_role("link", name="Discount")
        yield "Discount: the route and its neighbours", measure_click(app, link, HAS_ROUTES)
        app.wait_until_idle()
        yield "Discount: move γ", measure_gamma_move(app)
        app.page.get_by_role("link", name="Playground").click()
        for label in METHODS:
            app.page.get_by_test_id("method").select_option(label=label)
            app.page.wait_for_timeout(PAUSE_MS)
            yield f"Move γ: {label}", measure_gamma_move(app)
        app.page.get_by_role("link", name="Compare").click()
        wait_for_picture(app)
        yield "Move γ: Compare", measure_gamma_move(app)


def measure_slides(fixture: Fixture) -> None:
    """From Next to the first picture of each slide that draws a new one."""
    times = []
    with fixture.browser.new_page(viewport=VIEWPORT, reduced_motion="reduce") as page:
        for name in list_lesson_paths():
            app = App(page, f"{fixture.url}/#page=lessons&lesson={name}")
            page.wait_for_timeout(PAUSE_MS)
            while (button := app.get_button("Next")).count():
                times.append(measure_click(app, button, HAS_SLIDE))
                app.wait_until_idle()
    print_header("slides", "median, ms", "p95", "slowest")
    print_row(len(times), *np.percentile(times, [50, 95, 100]).tolist())


def measure_features(fixture: Fixture) -> None:
    sizes = (4, 32, 100)
    columns = [dict(time_features(fixture, size)) for size in sizes]
    print_header("ms", *(f"{size}×{size}" for size in sizes))
    for name in columns[0]:
        print_row(name, *(column[name] for column in columns))


def run_benchmarks() -> None:
    parts = {
        "release": compare_with_release,
        "plotly": compare_with_plotly,
        "rates": measure_frame_rates,
        "features": measure_features,
        "slides": measure_slides,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    with run_server() as (url, _), launch_chromium() as browser:
        for name in options.only:
            parts[name](Fixture(browser, url, options.seed))


if __name__ == "__main__":
    run_benchmarks()
