"""Timing inside the browser, so that the driver's own delays do not count."""

from collections.abc import Callable
from statistics import median
from typing import Any

_UNTIL = """(target, condition) => {
  const ready = new Function("target", "before", `return ${condition}`);
  const before = { ...target.dataset, meta: target.layout?.meta };
  window.elapsed = new Promise((done) => {
    const start = (event) => {
      // A resize observer runs after a frame's scripts, and a timer set then after its paint.
      const probe = document.body.appendChild(document.createElement("div"));
      probe.style.cssText = "position: fixed; contain: strict; height: 1px";
      let width = 0;
      const resize = () => Object.assign(probe.style, { width: `${++width}px` });
      const observer = new ResizeObserver(() => {
        if (!ready(target, before)) return requestAnimationFrame(resize);
        observer.disconnect();
        probe.remove();
        setTimeout(() => done(performance.now() - event.timeStamp));
      });
      observer.observe(probe);
    };
    addEventListener("pointerup", start, { once: true, capture: true });
  });
}"""
_FRAME_RATE = """async (board, scrub) => {
  const root = board.closest(".gridsweep");
  const range = root.querySelector("[aria-label=Timeline]");
  const [speed, play] = ["Speed", "Play"].map((name) => root.querySelector(`[aria-label=${name}]`));
  const tick = () => new Promise(requestAnimationFrame);
  speed.selectedIndex = speed.length - 1;
  let [frames, startTime] = [0, await tick()];
  for (; performance.now() - startTime < 2000; frames++) {
    if (scrub) range.value = frames % range.max;
    if (scrub) range.dispatchEvent(new Event("input"));
    else if (play.ariaLabel === "Play") play.click();
    await tick();
  }
  const rate = (1000 * frames) / (performance.now() - startTime);
  if (play.ariaLabel === "Pause") play.click();
  return rate;
}"""
NEW_PICTURE = "target.dataset.run !== before.run && target.dataset.status !== 'placeholder'"
NEW_FIGURE = "(target = document.querySelector('.js-plotly-plot'))?._fullLayout?.meta > before.meta"


def measure_latency(target: Any, condition: str, action: Callable[[], object]) -> float:
    """Milliseconds from the mouse's release, in `action`, to the frame where `condition` holds."""
    target.evaluate(_UNTIL, condition)
    action()
    return target.page.evaluate("elapsed")


def measure_median(measure: Callable[[int], float], count: int) -> float:
    """The median, after one warm-up run."""
    return median([measure(n) for n in range(count + 1)][1:])


def measure_frame_rate(board: Any, scrub: bool = False) -> float:
    return board.evaluate(_FRAME_RATE, scrub)
