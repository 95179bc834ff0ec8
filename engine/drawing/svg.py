"""SVG elements as text. A point is the complex number x + yj, with y downwards."""

import cmath
import math
import re
from collections.abc import Iterable
from html import escape
from unicodedata import east_asian_width

from .theme import COLORS, SHAPES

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
    color: str = COLORS["ink"],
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


def fill_path(path: str, origin: complex, scale: complex, fill: str) -> str:
    """The argument of `scale` turns the path."""
    return build_element("path", d=path, transform=_format_transform(origin, scale), fill=fill)


def stroke_path(
    path: str, origin: complex, scale: float, color: str, width: float, is_dotted: bool = False
) -> str:
    """`width` is in the path's own units."""
    return path and build_element(
        "path",
        d=path,
        transform=_format_transform(origin, scale),
        fill="none",
        stroke=color,
        stroke_width=f"{width:g}",
        stroke_linecap="round",
        stroke_linejoin="round",
        stroke_dasharray=f"0 {2.5 * width:g}" if is_dotted else None,
    )


def draw_arrow(center: complex, direction: complex, length: float, fill: str) -> str:
    return fill_path(SHAPES["arrow"], center, length * direction / abs(direction), fill)


def draw_dashed_box(center: complex, size: complex, color: str) -> str:
    style = {"stroke_width": 2.5, "stroke_dasharray": "5 4", "rx": size.real / 11}
    return draw_box(center, size - 2.5 * (1 + 1j), "none", stroke=color, **style)  # type: ignore[arg-type]


def _format_transform(origin: complex, scale: complex) -> str:
    degrees = math.degrees(cmath.phase(scale))
    return f"translate({_format_points([origin])}) rotate({degrees:g}) scale({abs(scale):.4g})"


def _format_attribute(value: str | float) -> str:
    return escape_text(value) if isinstance(value, str) else f"{round(value, 2):g}"


def _format_points(points: Iterable[complex]) -> str:
    return " ".join(f"{round(point.real, 2):g},{round(point.imag, 2):g}" for point in points)
