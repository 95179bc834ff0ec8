"""What tells the compared methods apart, and what they share."""

from collections.abc import Sequence
from typing import Any

from ...viewmodel.formatting import format_setting
from ...viewmodel.messages import _, translate_text
from ...viewmodel.payload.learner_diagnostics import describe_options
from ...viewmodel.registry import Parameter
from ...viewmodel.state.settings import Settings

# These are always part of a name.
_DEFINING_PARAMETERS = ("sweeps", "planning_steps", "sample_mean", "features", "behavior_epsilon")


def _get_used_values(settings: Settings) -> dict[str, tuple[Parameter, Any]]:
    """By label, since two settings with one label are one setting to the user."""
    return {one.label: (one, settings[one.name]) for one in settings.list_parameters()}


def name_compared_methods(compared: Sequence[Settings]) -> list[str]:
    """Each method's name, with every value in which it differs from another that has it too."""
    tables, names = list(map(_get_used_values, compared)), []
    for settings, table in zip(compared, tables, strict=True):
        details = []
        for label, (parameter, value) in table.items():
            differs = any(label in other and other[label][1] != value for other in tables)
            if differs or (parameter.name in _DEFINING_PARAMETERS and value is not False):
                details.append(_describe_value(parameter, value))
        names.append(_(", ").join([translate_text(settings.algorithm.label), *details]))
    return names


def describe_shared_options(compared: Sequence[Settings]) -> str:
    """Only those that every learner has, with one value."""
    first, *others = [_get_used_values(one) for one in compared if one.algorithm.learns] or [{}]
    shared = {
        parameter.name: value
        for label, (parameter, value) in first.items()
        if all(label in other and other[label][1] == value for other in others)
    }
    return describe_options(shared)


def _describe_value(parameter: Parameter, value: bool | float | str) -> str:
    label = translate_text(parameter.label)
    label = label[0].lower() + label[1:]
    if isinstance(value, str):
        return translate_text((parameter.choices or {})[value])
    if isinstance(value, bool):
        return label if value else _("{setting}: off", setting=label)
    text = _("automatic") if parameter.automatic and not value else format_setting(value)
    symbol = _("behaviour ε") if parameter.name == "behavior_epsilon" else parameter.symbol
    return f"{symbol or label} = {text}"
