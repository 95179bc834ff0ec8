"""The HTML that stands for a notebook's widget when it has no kernel."""

from html import escape
from urllib.parse import quote

from ...engine.worlds.world import World
from ..messages import _, current_language

_MAX_DRAWN_CELLS = 1100  # a larger picture would delay each edit
# JupyterLab's "model not found" is the output before this one, and has no child elements.
_STYLE = (
    ".jp-OutputArea-child:has(+ * .gridsweep-preview):has(> .jupyter-widgets)"
    ":not(:has(> .jupyter-widgets > *)) { display: none }"
)


def build_static_preview(world: World, language: str, widget_id: str) -> str:
    """A picture of the map, and the world's file to copy."""
    with current_language.set(language):
        notice = _(
            "This board is not connected to Python. Run its cell again to use it. "
            "That discards your edits, so copy the world's text below first."
        )
        summary = _("This world as text, to copy")
    height, width = world.shape
    svg = world._repr_svg_() if height * width <= _MAX_DRAWN_CELLS else None
    image = (
        f'<img alt="{escape(repr(world))}" src="data:image/svg+xml,{quote(svg)}">' if svg else ""
    )
    return (
        f'<div class="gridsweep-preview preview-{widget_id}"><style>{_STYLE}</style>'
        f"<p><strong>{notice}</strong></p>{image}<details{'' if svg else ' open'}>"
        f"<summary>{summary}</summary><pre>{escape(world.dumps())}</pre></details></div>"
    )
