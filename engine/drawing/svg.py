"""SVG elements as text. A point is the complex number x + yj, with y downwards."""

import re
from collections.abc import Iterable
from html import escape
from unicodedata import east_asian_width

from .colors import INK

_ILLEGAL_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def escape_text(text: str) -> str:
    return escape(_ILLEGAL_IN_XML.sub("\ufffd", text))


def estimate_width(text: str) -> float:
    """At font size 1, in Helvetica or Arial."""
    return sum(1 if east_asian_width(c) in "WF" else 0.3 if c in " .,:il" else 0.57 for c in text)


def build_element(tag: str, content: str = "", /, **attributes: str | float | None) -> str:
    """`content` is markup. An underscore in an attribute's name becomes a hyphen."""
    pairs = "".join(
        f' {name.replace("_", "-")}="{_format_attribute(value)}"'
        for name, value in attributes.items()
        if value is not None
    )
    return f"<{tag}{pairs}>{content}</{tag}>" if content else f"<{tag}{pairs}/>"


def translate_markup(markup: str, offset: complex) -> str:
    return build_element("g", markup, transform=f"translate({_format_points([offset])})")


def draw_text(
    text: str,
    center: complex,
    size: float,
    color: str = INK,
    weight: int = 600,
    max_width: float = 1e9,
) -> str:
    if not text:
        return ""
    size = min(size, max_width / estimate_width(text))
    # Slide programs ignore dominant-baseline, so the baseline is computed here.
    x, y = center.real, center.imag + 0.35 * size
    content = escape_text(text)
    return build_element("text", content, x=x, y=y, font_size=size, fill=color, font_weight=weight)


def draw_box(center: complex, size: complex, fill: str, **style: str | float | None) -> str:
    corner = center - size / 2
    box = {"x": corner.real, "y": corner.imag, "width": size.real, "height": size.imag}
    return build_element("rect", **box, fill=fill, **style)


def draw_circle(center: complex, radius: float, fill: str, stroke: str | None = None) -> str:
    return build_element(
        "circle", cx=center.real, cy=center.imag, r=radius, fill=fill, stroke=stroke
    )


def draw_polygon(points: Iterable[complex], fill: str, stroke: str | None = None) -> str:
    return build_element("polygon", points=_format_points(points), fill=fill, stroke=stroke)


def draw_arrowhead(tip: complex, direction: complex, length: float, fill: str) -> str:
    back = direction / abs(direction) * length
    return draw_polygon([tip, tip - back * (1 + 0.8j), tip - back * (1 - 0.8j)], fill)


def draw_line(points: Iterable[complex], color: str, width: float, is_dotted: bool = False) -> str:
    """With a dark border, so that it shows on every fill."""
    path = _format_points(points)
    lines = "".join(
        build_element("polyline", points=path, stroke=stroke, stroke_width=stroke_width)
        for stroke, stroke_width in ((INK, width + 1.5), (color, width))
    )
    dashes = f"0.1 {1.6 * width:.1f}" if is_dotted else None
    style = {"stroke_linecap": "round", "stroke_linejoin": "round", "stroke_dasharray": dashes}
    return build_element("g", lines, fill="none", **style)


def draw_outline(center: complex, side: float, color: str, is_dashed: bool) -> str:
    dashes = "3.5 4" if is_dashed else None
    size = (side - 2.5) * (1 + 1j)
    return draw_box(center, size, "none", stroke=color, stroke_width=2.5, stroke_dasharray=dashes)


def _format_attribute(value: str | float) -> str:
    return escape_text(value) if isinstance(value, str) else f"{round(value, 2):g}"


def _format_points(points: Iterable[complex]) -> str:
    return " ".join(f"{round(point.real, 2):g},{round(point.imag, 2):g}" for point in points)
