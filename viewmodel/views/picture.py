"""The picture of one or several runs."""

from collections.abc import Sequence

from ..messages import _
from ..payload.picture import PictureData, create_empty_panel
from ..payload.run_picture import describe_setup
from ..registry import RunSetup
from .run_view import AnyView


def build_runs_picture(
    run_id: str,
    setups: Sequence[RunSetup],
    runs: Sequence[AnyView | None],
    titles: Sequence[str],
    view: str = "values",
    inspected_state: int | None = None,
) -> PictureData:
    """A run that has no result yet shows its tiles."""
    quantity = view if view in ("q", "visits", "error", "loss") else "values"
    picture = PictureData([], run_id, quantity, caption=describe_setup(setups[0], len(setups) == 1))
    for setup, run, title in zip(setups, runs, titles, strict=True):
        panel = run.build_panel(view) if run else create_empty_panel(setup.final_world)
        panel.title = title
        picture.panels.append(panel)
    started = [run for run in runs if run]
    finished = [run for run in started if run.result.reference]
    if len(finished) < len(runs):
        picture.status = "preview" if started else "placeholder"

    captions = {run.step_caption for run in finished} - {""}
    picture.step_caption = _select_common(captions, _("Iteration {k}", k="{step}"))
    if len(captions) > 1 and _("Episode {k}", k="{step}") in captions:
        picture.step_caption = _("Sweep or episode {k}", k="{step}")
    if quantity == "values":
        text = _(
            "Each number estimates the value V(s): the discounted reward to expect from there."
        )
        picture.description = (
            _select_common({run.describe_values() for run in started}, text) or text
        )
    labels = [run.list_labels(view) for run in started]
    picture.labels = {symbol: label for one in labels for symbol, label in one.items()}
    if len({one.get("policy") for one in labels}) > 1:
        picture.labels |= {"policy": _("Policy")}
    if len(runs) == 1 and finished:
        finished[0].add_to_picture(picture, view, inspected_state)
    return picture


def _select_common(texts: set[str], general_text: str) -> str:
    return general_text if len(texts) > 1 else "".join(texts)
