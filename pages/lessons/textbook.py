"""The menu of the textbooks' figures, and a printed table beside the same table computed."""

import numpy as np

from ...engine.analysis.textbook import PrintedTable
from ...viewmodel.formatting import format_setting
from ...viewmodel.lessons.catalog import get_figure, list_figures
from ...viewmodel.lessons.experiments import Experiment
from ...viewmodel.messages import _, ngettext, translate_text
from ...viewmodel.payload.blocks import build_button, build_group, build_text
from ...viewmodel.payload.picture import PanelData, PictureData
from ...viewmodel.payload.types import Block
from ...viewmodel.state.session_state import SessionState
from ..content import Deferred, PageContent
from .experiment import build_experiment_page


def build_textbook_page(state: SessionState) -> PageContent:
    figure = get_figure(state.lesson.figure)
    if isinstance(figure, Experiment):
        page = build_experiment_page(state, figure)
    else:
        page = _build_table_page(figure)
    page.controls = _build_menu(figure)
    return page


def _build_menu(selected: PrintedTable | Experiment) -> list[Block]:
    """A row of buttons for each book's tables, and one for the experiments."""
    rows: dict[str, list[Block]] = {}
    for number, figure in list_figures().items():
        if isinstance(figure, Experiment):
            heading, label = _("Sutton & Barto: experiments"), translate_text(figure.location)
        else:
            heading, label = _split_source(figure)
        event = {"kind": "open_figure", "value": number}
        rows.setdefault(heading, []).append(
            build_button(f"figure-{number}", label, event, value=figure is selected, style="small")
        )
    return [
        block
        for heading, buttons in rows.items()
        for block in (build_text(heading, "subheading"), build_group(heading, "row tight", buttons))
    ]


def _build_table_page(figure: PrintedTable) -> PageContent:
    matches = figure.mask_matches()
    agreement = ngettext(
        "{matching} of {total} printed numbers agree with the computed ones, "
        "to {count} decimal place.",
        "{matching} of {total} printed numbers agree with the computed ones, "
        "to {count} decimal places.",
        figure.decimals,
        matching=int(matches.sum()),
        total=matches.size,
    )
    description = _(
        "{source}: {description}",
        source=translate_text(figure.source),
        description=_describe_figure(figure),
    )
    version = f"{figure.source} {figure.sweeps}"
    page = PageContent(Deferred(version, lambda: _build_picture(figure)), description)
    page.results = [build_text(description, "asked"), build_text(agreement, "live")]
    return page


def _split_source(figure: PrintedTable) -> tuple[str, str]:
    """The authors, and the figure's number in their book."""
    authors, *_middle, location = figure.source.split(", ")
    label = _("Figure {number}", number=location.removeprefix("Figure "))
    return translate_text(authors), label + (
        "" if figure.sweeps is None else f", k = {figure.sweeps}"
    )


def _describe_figure(figure: PrintedTable) -> str:
    gamma = format_setting(figure.world.gamma)
    if figure.policy == "optimal":
        return _("the optimal values, at γ = {gamma}.", gamma=gamma)
    if figure.sweeps is None:
        return _("the uniform policy's values, at γ = {gamma}.", gamma=gamma)
    return _(
        "the uniform policy's values at sweep {k}, at γ = {gamma}.", k=figure.sweeps, gamma=gamma
    )


def _build_picture(figure: PrintedTable) -> PictureData:
    mdp = figure.world.mdp
    no_arrows, differs = (
        np.zeros((1, mdp.states, mdp.actions), bool),
        ~figure.mask_matches().ravel(),
    )
    panels = [
        PanelData(
            [figure.world],
            table.reshape(1, -1).astype(float),
            no_arrows,
            title,
            marked=differs,
            terminal_text="value",
        )
        for title, table in (
            (_("Printed"), figure.printed),
            (_("Computed"), figure.compute_values()),
        )
    ]
    caption, labels = (
        f"{', '.join(_split_source(figure))} · γ = {format_setting(figure.world.gamma)}",
        {"marked": _("The numbers differ")},
    )
    return PictureData(
        panels, caption, caption=caption, description="", decimals=figure.decimals, labels=labels
    )
