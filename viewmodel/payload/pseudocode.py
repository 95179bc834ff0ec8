"""A method's box of pseudocode, as a block."""

from collections.abc import Iterable

from ..messages import _, translate_text
from ..registry.pseudocode import list_pseudocode
from ..state.settings import Settings
from .types import Listing, ListingLine


def build_pseudocode(settings: Settings, current_lines: Iterable[str] = ()) -> Listing:
    """`current_lines` names the marked line in each frame of the first panel, or once for all."""
    lines = list_pseudocode(settings.method, settings.parameter_values)
    indices = {line.name: index for index, line in enumerate(lines) if line.name}
    title, values = translate_text(settings.algorithm.label), settings.parameter_values
    if values.get("n_steps", 1) > 1:
        title = _("n-step {method}", method=title)
    return Listing(
        kind="listing",
        title=title + "+" * bool(values.get("exploration_bonus")),
        style="pseudocode",
        lines=[
            ListingLine(
                depth=depth, label="", text=translate_text(text), result="", isPending=False
            )
            for text, _name, depth in lines
        ],
        currentIndices=[indices.get(name, -1) for name in current_lines],
    )
