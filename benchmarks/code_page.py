"""From Run to the verdict, for each solution on its opening world, with Python loaded."""

import time
from statistics import median

from gridsweep.viewmodel.registry import ALGORITHMS
from tests.browser.code_page import ASSIGNMENTS, wait_for_runtime
from tests.browser.driver import App, launch_chromium, run_server

from .common import print_header, print_row

_TIME_RUN = """async () => {
  const findButton = () => document.querySelector('[data-testid="run"]');
  const waitUntil = async (isDone) => {
    while (!isDone()) await new Promise((resolve) => setTimeout(resolve, 2));
  };
  const start = performance.now();
  findButton().click();
  await waitUntil(() => findButton().textContent === "Stop");
  await waitUntil(() => findButton().textContent === "Run");
  await waitUntil(() => document.querySelector('.gridsweep[data-busy="false"] .verdict.right'));
  return performance.now() - start;
}"""


def run_benchmarks() -> None:
    with run_server() as (url, _process), launch_chromium() as browser:
        start_time, page = time.perf_counter(), browser.new_page()
        wait_for_runtime(app := App(page, f"{url}/#page=code"))
        print(f"Python is ready {time.perf_counter() - start_time:.1f} s after the page opens.")
        print_header("ms", "first Run", "median of 3 more")
        for name in ASSIGNMENTS:
            app.select_option("Assignment", ALGORITHMS[name].label)
            page.get_by_text("Solution", exact=True).click()
            app.wait_until_idle()
            first, *others = (page.evaluate(_TIME_RUN) for _run in range(4))
            print_row(name, first, median(others))


if __name__ == "__main__":
    run_benchmarks()
