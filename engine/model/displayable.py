"""The hook through which a notebook displays an object. `drawing/` supplies the pictures."""

from functools import singledispatch
from typing import Protocol


class Rendering(Protocol):
    def draw_svg(self) -> str | None: ...
    def write_html(self) -> str | None: ...


@singledispatch
def create_display(value: object) -> Rendering | None:
    """For the types that `drawing/` imports, and registers here."""
    return None


class Displayable:
    """A notebook shows the result of `_get_display`, or the `repr` if there is none."""

    def _get_display(self) -> Rendering | None:
        return create_display(self)

    def _repr_svg_(self) -> str | None:
        return display.draw_svg() if (display := self._get_display()) else None

    def _repr_html_(self) -> str | None:
        return display.write_html() if (display := self._get_display()) else None
