"""A printable exercise: the frame on screen with blank cells, and its answer key."""

from dataclasses import replace

from ...engine.drawing.board import MAX_LABELLED_CELLS, Board
from ...engine.drawing.document import draw_document
from ...engine.drawing.scale import Scale
from ...engine.drawing.svg import escape_text
from ...engine.worlds.world import World
from ..formatting import format_setting
from ..messages import _, current_language, translate_text
from ..payload.picture import QUANTITIES, TILE_LABELS
from .boards import Drawing, count_columns
from .source import ExportSource

_STYLE = """
body { max-width: 48em; margin: 1em auto; font: 12pt/1.4 system-ui, sans-serif; color: #000 }
h1, h2 { break-after: avoid }
h2 { font-size: 1.1em }
svg { display: block; width: 100%; height: auto; max-height: 11cm; break-inside: avoid }
"""


def can_write_worksheet(source: ExportSource) -> bool:
    """Whether the answers follow from what the worksheet prints, and its key has numbers."""
    if source.result and source.result.algorithm.draws_policy:  # blank cells hide the policy
        return False
    picture = source.build_picture()
    if picture.panels[0].worlds[-1].mdp.states > MAX_LABELLED_CELLS:
        return False
    is_sampled = any(panel.episodes or panel.trails for panel in picture.panels)
    return picture.quantity in ("values", "q", "traffic") and not is_sampled


def write_worksheet(source: ExportSource, has_answers: bool) -> str:
    drawing = Drawing(source.build_picture())
    step = drawing.steps[-1] if source.step < 0 else source.step
    boards = [_remove_annotations(board) for board in drawing.select_boards(step)]
    tile_symbols = {*TILE_LABELS, "reward", "wind"}
    tile_legend = {name: text for name, text in drawing.legend.items() if name in tile_symbols}
    action_symbols = [name for name in ("policy", "stay", "greedy") if name in drawing.legend]
    drawing.legend = tile_legend | {name: drawing.legend[name] for name in action_symbols}
    title = _("Answer key") if has_answers else _("Worksheet")
    column_count = count_columns(boards)
    dial = source.state.settings.dial if source.state.page == "discount" else ""
    rules = _list_rules(drawing.picture.panels[0].worlds[-1], dial)
    parameters = source.result.setup.values if source.result else {}
    if parameters.get("evaluated") == "uniform":
        rules.append(_("The evaluated policy takes every action with equal probability."))
    if "epsilon" in parameters:
        message = _(
            "With probability ε = {epsilon}, a uniformly random action replaces the chosen one.",
            epsilon=format_setting(parameters["epsilon"]),
        )
        rules.append(message)
    if parameters.get("in_place"):
        rules.append(_("A sweep updates the cells in place, row by row."))
    parts = [_build_tag("h1", title), _build_tag("p", " ".join(rules))]
    if step > 0:
        given = [_remove_annotations(board) for board in drawing.select_boards(step - 1)]
        parts += [_build_tag("h2", _("Given")), drawing.draw_boards(given, column_count)]
    quantity = translate_text(QUANTITIES[drawing.picture.quantity])
    task = _("Fill in each cell: {quantity}, and the policy.", quantity=quantity)
    parts.append(_build_tag("h2", task))
    if has_answers:
        parts.append(drawing.draw_boards(boards, column_count))
    else:
        blanks = [replace(board, values=None, q=None) for board in boards]
        caption = drawing.picture.caption
        parts.append(draw_document(blanks, Scale(), caption, tile_legend, column_count))
    return (
        f'<!doctype html>\n<html lang="{current_language.get()}"><meta charset="utf-8">\n'
        f"{_build_tag('title', title)}<style>{_STYLE}</style>\n{'\n'.join(parts)}\n</html>\n"
    )


def _remove_annotations(board: Board) -> Board:
    return replace(board, route=(), marked=None, hints=None)


def _build_tag(name: str, text: str) -> str:
    return f"<{name}>{escape_text(text)}</{name}>"


def _list_rules(world: World, dial: str) -> list[str]:
    """What a backup needs and the board does not show. Each board's title gives the `dial`."""
    sentences = [
        _("A move pays the reward of the cell where it starts.")
        if world.pay == "leave"
        else _("A move pays the reward of the cell where it ends."),
        _("Walls and the edge of the map block a move."),
    ]
    if dial != "step":
        reward = format_setting(world.step)
        sentences.append(_("A floor cell with no tag pays {reward}.", reward=reward))
    if world.pay == "enter" and any(
        t.kind == "floor" and t.reward is not None for t in world.tiles.values()
    ):
        sentences.append(_("A blocked move pays as a floor cell with no tag does."))
    if world.bump:
        sentences.append(_("A blocked move pays {reward} more.", reward=format_setting(world.bump)))
    if dial != "slip" and world.slip_probabilities.total:
        slip = {name: format_setting(p) for name, p in world.slip_probabilities._asdict().items()}
        message = _(
            "A move turns left with probability {left} and right with {right}, "
            "reverses with {back}, and does not happen with {none}.",
            **slip,
        )
        sentences.append(message)
    if any(world.wind) and world.wind_noise:
        noise = format_setting(world.wind_noise / 2)
        sentences.append(
            _("A wind is one cell stronger, or weaker, with probability {p} each.", p=noise)
        )
    return sentences
