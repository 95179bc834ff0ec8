"""Reads and checks a lesson's file. Formats 1 and 2 become a lesson with one slide."""

import base64
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from ...engine.validation import format_value
from ...engine.worlds.presets import ASSETS
from ...engine.worlds.toml_files import normalize_keys, parse_toml, read_text
from ..messages import _, translate_error
from ..state.links import check_stages
from .effects import check_effects, check_names, generate_reachable_settings
from .lesson import Lesson, Slide
from .slide_reader import KEY_TYPES, check_types, copy_table, read_slide
from .texts import escape_markdown, list_images

FORMAT = 3
COVER_KEYS = ("title", "chapter", "optional")  # they describe the whole lesson
MAX_SLIDES = 100
MAX_METRICS = 40  # of a slide, since each may be a run and a lesson may come in a link
MAX_IMAGE_BYTES = 1_000_000
_REQUIRED_KEYS = ("title", "question", "choices", "answer", "equation", "text", "world")
_FIRST_FORMATS = dict.fromkeys(("chapter", "curves", "stops"), 2) | dict.fromkeys(
    (
        "slides",
        "explanation",
        "show",
        "arrows",
        "diagram",
        "textbook",
        "frames",
        "exercise",
        "graph",
        "walk",
        *("example", "challenge", "marks", "pseudocode", "terms", "optional"),
    ),
    3,
)
_MERGED_KEYS = ("settings", "figures", "stops")  # a slide adds to the file's tables
_IMAGE_TYPES = {".jpg": "jpeg", ".svg": "svg+xml"} | {
    f".{name}": name for name in ("png", "jpeg", "gif", "webp")
}


def read_lesson(path: Path) -> Lesson:
    try:
        is_built_in = path.is_relative_to(ASSETS.resolve())
        # The tests check the built-in lessons, so that the contents open quickly.
        return _build_lesson(read_text(path), path, not is_built_in)
    except (ValueError, OSError) as error:
        text = translate_error(error) if isinstance(error, ValueError) else error.strerror
        raise ValueError(_("In the lesson {name}: {error}", name=path.name, error=text)) from None


@lru_cache(maxsize=16)
def parse_lesson(source: str, checks_effects: bool = True) -> Lesson:
    """A lesson that has no directory, and so no images."""
    return _build_lesson(source, None, checks_effects)


def _build_lesson(source: str, path: Path | None, checks_effects: bool) -> Lesson:
    keys = normalize_keys(parse_toml(source), [*KEY_TYPES, "format", "slides"])
    if (version := keys.pop("format", 1)) not in range(1, FORMAT + 1) or type(version) is not int:
        raise ValueError(
            _("The key format must be 1, 2 or 3, not {value}.", value=format_value(version))
        )
    for key in keys:
        if (first := _FIRST_FORMATS.get(key, 1)) > version:
            raise ValueError(_("The key {key} needs format = {format}.", key=key, format=first))
    check_types(keys, ("title",) if version == FORMAT else _REQUIRED_KEYS)
    is_built_in = bool(path and path.is_relative_to(ASSETS.resolve()))
    if version < FORMAT:
        slide = replace(read_slide(_convert_keys(keys, version)), is_built_in=is_built_in)
        if version == 2:
            _check_stages(slide)
            check_effects(slide, slide.table)
        return Lesson(slide, [slide])

    entries, slides = keys.pop("slides", []), []
    if not isinstance(entries, list) or len(entries) > MAX_SLIDES or (path and not entries):
        raise ValueError(_("A lesson has 1 to {limit} [[slides]].", limit=MAX_SLIDES))
    for number, entry in enumerate(entries, start=1):
        try:
            own = normalize_keys(
                copy_table(entry, "slides"), KEY_TYPES.keys() - set(COVER_KEYS[1:])
            )
            check_types(own, ())
            merged = {
                key: keys[key] | own[key] for key in _MERGED_KEYS if key in keys and key in own
            }
            slide = read_slide(keys | own | merged)
            if len(slide.list_quoted_metrics()) > MAX_METRICS:
                raise ValueError(_("A slide quotes at most {limit} figures.", limit=MAX_METRICS))
            _check_stages(slide)
            if checks_effects:
                check_effects(slide, own)
            images = _load_images(slide, path.parent) if path else {}
            slides.append(replace(slide, images=images, is_built_in=is_built_in))
        except ValueError as error:
            text = translate_error(error)
            raise ValueError(_("Slide {number}: {error}", number=number, error=text)) from None
    if "settings" in keys and checks_effects:
        check_names(keys["settings"], chain(*map(generate_reachable_settings, slides)))
    cover = read_slide({key: keys[key] for key in COVER_KEYS if key in keys})
    return Lesson(replace(cover, is_built_in=is_built_in), slides)


def _check_stages(slide: Slide) -> None:
    references = [one for one in slide.figures.values() if one.board in range(len(slide.boards))]
    runs = [(index, board.changes) for index, board in enumerate(slide.boards)]
    for index, changes in (*runs, *((one.board, one.changes) for one in references)):
        if "stages" in {**slide.settings, **slide.boards[index].changes, **changes}:
            check_stages(*slide.set_up_board(index, {}, changes))


def _convert_keys(keys: dict[str, Any], version: int) -> dict[str, Any]:
    """The slide of format 3 that shows what a file of format 1 or 2 describes."""
    if version == 1:
        texts = {key: keys[key] for key in ("question", "text", "live") if key in keys}
        keys |= {key: escape_markdown(v) for key, v in texts.items() if isinstance(v, str)}
        keys["choices"] = list(map(str, keys["choices"]))
        for board in keys.get("boards", ()):
            if isinstance(board, dict) and "title" in board:
                board["title"] = str(board["title"])
    keys["explanation"] = keys.pop("text")
    return {"arrows": "greedy"} | ({} if "curves" in keys else {"detail": "convergence"}) | keys


def _load_images(slide: Slide, directory: Path) -> Mapping[str, str]:
    images = {}
    for name in {name for text in slide.list_markdown_texts() for name in list_images(text)}:
        path = (directory / name).resolve()
        image_type = _IMAGE_TYPES.get(path.suffix.lower())
        is_inside = path.is_relative_to(directory) and not {"/", ".."} & {*Path(name).parts}
        if not (image_type and is_inside and path.is_file()):
            raise ValueError(
                _(
                    "The image {name} must be a PNG, JPEG, GIF, WebP or SVG file in the lesson's "
                    "directory.",
                    name=format_value(name),
                )
            )
        if path.stat().st_size > MAX_IMAGE_BYTES:
            raise ValueError(_("The image {name} is larger than 1 MB.", name=format_value(name)))
        data = base64.b64encode(path.read_bytes()).decode()
        images[name] = f"data:image/{image_type};base64,{data}"
    return images
