"""Constructors for the blocks that the board lays out."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

import numpy as np

from ..messages import translate_text
from ..registry import Parameter
from .types import (
    Block,
    Chart,
    Charts,
    Control,
    ControlKind,
    ControlOptions,
    Event,
    Group,
    Option,
    Table,
    Text,
)


def build_text(text: str, style: str = "status") -> Text:
    """Sentences may be joined by spaces, which Chinese does not have."""
    return Text(kind="text", text=text.replace("。 ", "。"), style=style)


def build_table(label: str, header: list[str], rows: list[list[str]]) -> Table:
    return Table(kind="table", label=label, header=header, rows=rows)


def build_group(key: str, style: str, blocks: Iterable[Block]) -> Group:
    return Group(kind="group", key=key, style=style, blocks=list(blocks))


def build_charts(key: str, charts: list[Chart]) -> list[Charts]:
    """One block, or none if there is no chart."""
    return [Charts(kind="charts", key=key, charts=charts)] if charts else []


def build_options(labels: Mapping[str, str], group: str = "") -> list[Option]:
    return [Option(value=value, label=label, group=group) for value, label in labels.items()]


def build_control(
    kind: ControlKind, key: str, label: str, event: Event, **options: Unpack[ControlOptions]
) -> Control:
    return {"kind": kind, "key": key, "label": label, "event": event, **options}


def build_button(key: str, label: str, event: Event, **options: Unpack[ControlOptions]) -> Control:
    return build_control("button", key, label, event, **options)


def build_icon_button(icon: str, label: str, event: Event, is_dimmed: bool = False) -> Control:
    return build_button(icon, label, event, icon=icon, style="icon dimmed" if is_dimmed else "icon")


def build_input(
    parameter: Parameter, value: Any, event: Event | None = None, style: str = ""
) -> Control:
    """The control for a parameter. Its event, by default "set_value", gets the parameter's name."""
    options = ControlOptions(value=value, help=translate_text(parameter.help), style=style)
    kind: ControlKind = "toggle"
    if parameter.choices:
        labels = {key: translate_text(label) for key, label in parameter.choices.items()}
        kind, options["options"], options["style"] = (
            "select",
            build_options(labels),
            f"wide {style}",
        )
    elif not isinstance(parameter.default, bool):
        kind, options["step"] = "number", parameter.step
        options["stops"] = parameter.low, parameter.high
    event = {"kind": "set_value", **(event or {}), "name": parameter.name}
    return build_control(kind, parameter.name, parameter.get_title(), event, **options)


def build_slider(parameter: Parameter, value: float, key: str = "") -> Control:
    control = build_input(parameter, value)
    control.update({"kind": "slider", "key": key or parameter.name, "stops": parameter.stops})
    control.update({"label": translate_text(parameter.label), "symbol": parameter.symbol})
    control["stopLabels"] = parameter.stop_labels
    if parameter.locate_stop:
        control["positions"] = parameter.locate_stop(np.array(parameter.stops)).round(4).tolist()
    return control


def build_segments(
    key: str, label: str, event: Event, value: str, labels: Mapping[str, str], count: int = 9
) -> Control:
    """The first `count` choices are buttons, and the others are under More."""
    options = build_options(labels)
    for option in options[count:]:
        option["group"] = "more"
    return build_control(
        "segments", key, label, event, value=value, options=options, style="unlabelled"
    )
