"""A slide's challenge: the target route beside the optimal one, and the controls that decide."""

from dataclasses import replace

from ...engine import NoLimitError
from ...engine.worlds.world import World
from ...viewmodel.formatting import format_cell_name, format_number
from ...viewmodel.lessons import challenges
from ...viewmodel.lessons.challenges import Challenge, Comparison
from ...viewmodel.lessons.lesson import Slide
from ...viewmodel.messages import _, ngettext
from ...viewmodel.payload.blocks import build_button, build_group, build_slider, build_text
from ...viewmodel.payload.picture import PictureData, create_empty_panel
from ...viewmodel.payload.types import Annotations, Block, CellLabel, PanelCard
from ...viewmodel.state.session_state import SessionState
from ..brushes import list_tile_brushes
from ..content import Deferred, PageContent
from .contents import defer_map


def build_challenge_page(state: SessionState, slide: Slide, challenge: Challenge) -> PageContent:
    attempt, first = state.lesson.attempt, slide.set_up_challenge()
    is_revealed = attempt.worked_entry is not None and bool(challenge.solution)
    if is_revealed:
        world = challenges.apply_solution(challenge, first)
    else:
        world = challenges.change_world(challenge, first, attempt.rules, attempt.painted_cells)
    try:
        comparison = challenges.compare_routes(world, challenge.route)
        version = f"challenge {hash(world)} {challenge.route}"
        page = PageContent(Deferred(version, lambda: _build_picture(world, comparison, version)))
        verdict = _build_verdict(world, comparison)
    except NoLimitError:
        page = PageContent(defer_map(world))
        verdict = build_text(_("With these settings a return has no limit."), "warning")
    painted = challenge.solution.get("cells", ()) if is_revealed else attempt.painted_cells
    page.controls = _build_controls(challenge, world, len(painted))
    page.results = [verdict, _build_buttons(challenge, is_revealed)]
    if challenge.cells:
        brushes = {brush["name"]: brush for brush in list_tile_brushes()}
        page.brushes = [brushes[name] | {"isRare": False} for name in (challenge.brush, "floor")]
    return page


def _build_controls(challenge: Challenge, world: World, painted_count: int) -> list[Block]:
    blocks: list[Block] = []
    for name in challenge.controls:
        slider = build_slider(challenges.CONTROLS[name], challenges.get_control_value(world, name))
        blocks.append(slider | {"event": {"kind": "set_challenge_rule", "name": name}})
    if challenge.cells:
        text = ngettext(
            "You may paint {count} cell outside the route. Painted so far: {painted}.",
            "You may paint {count} cells outside the route. Painted so far: {painted}.",
            challenge.cells,
            painted=painted_count,
        )
        blocks.append(build_text(text, "task"))
    return blocks


def _format_returns(comparison: Comparison) -> list[str]:
    """With as many digits as it takes to tell them apart."""
    returns = [values.item(comparison.routes[0].states[0]) for values in comparison.values]
    texts = ([format_number(one, digits) for one in returns] for digits in range(3, 10))
    return next((pair for pair in texts if pair[0] != pair[1]), [format_number(returns[1])] * 2)


def _build_verdict(world: World, comparison: Comparison) -> Block:
    (target, optimum), width = _format_returns(comparison), world.shape[1]
    if comparison.wrong_state is not None:
        text = _(
            "Not yet. The target route has the return {target}, and the optimal one has "
            "{optimum}. In cell {cell}, another action is better.",
            target=target,
            optimum=optimum,
            cell=format_cell_name(comparison.wrong_state, width),
        )
        return build_text(text, "live")
    if comparison.tied_state is not None:
        cell = format_cell_name(comparison.tied_state, width)
        text = _("A tie does not count. In cell {cell}, another action is just as good.", cell=cell)
        return build_text(text, "live")
    text = _(
        "✓ Solved. The target is the only optimal route, with the return {target}.", target=target
    )
    return build_text(text, "answer right")


def _build_buttons(challenge: Challenge, is_revealed: bool) -> Block:
    buttons = [build_button("reset", _("Start again"), {"kind": "reset_challenge"}, style="plain")]
    if challenge.solution:
        label = _("Hide the solution") if is_revealed else _("Show a solution")
        event = {"kind": "show_working", "value": None if is_revealed else 0}
        buttons.append(build_button("working", label, event, style="plain"))
    return build_group("exercise-buttons", "row exercise-buttons", buttons)


def _build_picture(world: World, comparison: Comparison, version: str) -> PictureData:
    titles, panels = (_("Target route"), _("Optimal route")), []
    for index, text in enumerate(_format_returns(comparison)):
        caption = _("Return: {number}", number=text)
        if not world.mdp.is_deterministic:
            caption = _("Expected return: {number}", number=text)
        card = PanelCard(
            colorIndex=index * (not comparison.is_solved),
            subtitle="",
            isSelected=not index,
            event=None,
        )
        panel = create_empty_panel(world, titles[index])
        panels.append(
            replace(panel, routes=[comparison.routes[index]], card=card, captions=[caption])
        )
    state = comparison.tied_state if comparison.wrong_state is None else comparison.wrong_state
    if state is not None:  # the verdict names it, and a card has no axes
        name = format_cell_name(state, world.shape[1])
        labels = [CellLabel(state=state, text=name, style="current")]
        panels[0].annotations = Annotations(
            arrows=[], labels=labels, outlinedStates=[], outlinedActions=[]
        )
    return PictureData(panels, version, description="", has_legend=False)
