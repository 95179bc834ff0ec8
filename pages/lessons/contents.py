"""The table of contents: a card for each lesson, by chapter."""

from itertools import count

from ...engine.worlds.presets import preset
from ...engine.worlds.world import World
from ...viewmodel.lessons import glossary, progress
from ...viewmodel.lessons.catalog import DRAFT, TEXTBOOK, list_chapters
from ...viewmodel.lessons.lesson import Lesson
from ...viewmodel.messages import _, ngettext
from ...viewmodel.payload.blocks import build_button, build_group, build_text
from ...viewmodel.payload.picture import PictureData, create_empty_panel, encode_world
from ...viewmodel.payload.types import Block, Card, Text
from ...viewmodel.registry import DrawnPolicy
from ...viewmodel.state.session_state import SessionState
from ..content import Deferred, PageContent


def defer_map(
    world: World, policy: DrawnPolicy | None = None, cell: int = -1
) -> Deferred[PictureData]:
    """The tiles without values, the arrows of `policy`, and the agent in `cell`."""
    panel, version, mdp = create_empty_panel(world), f"map {hash((world, policy, cell))}", world.mdp
    panel.trails = [[cell]] if 0 <= cell < mdp.states else None
    if policy and policy.text:
        panel.action_masks = (policy.compute_probabilities(mdp) > 0)[None] & mdp.decision_mask[
            :, None
        ]
    picture = PictureData([panel], version, description="", labels={"policy": _("Policy")})
    return Deferred(version, lambda: picture)


def build_contents_page(state: SessionState) -> PageContent:
    numbers = count(1)
    chapters: list[tuple[str, list[Block]]] = []
    for title, lessons in list_chapters():
        cards: list[Block] = []
        chapters.append((title or _("This course"), cards))
        for name, lesson in lessons.items():
            if isinstance(lesson, Lesson):
                prefix = f"{next(numbers)}. " if lesson.cover.is_built_in else ""
                cards.append(_build_lesson_card(state, name, prefix, lesson))
            else:
                cards.append(build_text(str(lesson), "error"))
    figures = _("Printed tables and experiments, computed again")
    own = _("Collect screens as slides, and present them")
    others: list[Block] = [
        _build_card(TEXTBOOK, _("Textbook figures"), [figures], preset("sutton-barto-3-5")),
        _build_card(DRAFT, _("Your own lesson"), [own], state.world),
    ]
    blocks: list[Block] = [
        build_text(_("Lessons"), "headline"),
        build_text(_("The lessons build on each other. If you are new, start with the first."), ""),
    ]
    for index, (title, cards) in enumerate([*chapters, (_("More"), others)]):
        blocks += [build_text(title, "subheading"), build_group(f"cards-{index}", "cards", cards)]
    blocks += [build_text(_("Glossary"), "subheading"), _build_glossary()]
    results: list[Block] = [build_group("contents", "contents column", blocks)]
    return PageContent(defer_map(preset("three-routes")), subject=_("All lessons"), results=results)


def _build_glossary() -> Block:
    """In the order of the lessons. A term opens the slide that defines it."""
    entries = [
        build_group(
            entry.term,
            "column",
            [
                build_button(
                    "term", entry.term, entry.event, style="plain", help=entry.lesson_title
                ),
                Text(kind="markdown", text=entry.definition, style=""),
            ],
        )
        for entry in glossary.list_entries()
    ]
    return build_group("glossary", "glossary", entries)


def _build_lesson_card(state: SessionState, name: str, prefix: str, lesson: Lesson) -> Card:
    is_finished = progress.is_finished(state.storage, name)
    slides = [slide for slide in lesson.slides if slide.question] or lesson.slides
    length = ngettext("{count} slide", "{count} slides", len(lesson.slides))
    if (number := progress.read_position(state.storage, name)[0]) > 1:
        length = _("At slide {number} of {count}", number=number, count=len(lesson.slides))
    line = f"✓ {_('Finished')}" if is_finished else length
    line = f"{_('Optional')} · {line}" if lesson.cover.optional else line
    world = None if slides[0].graph else slides[0].set_up_board(0, {})[0]
    card = _build_card(name, prefix + lesson.title, [line], world)
    card["selected"] = is_finished
    return card


def _build_card(name: str, title: str, lines: list[str], world: World | None) -> Card:
    return Card(
        kind="card",
        title=title,
        lines=lines,
        world=encode_world(world) if world else None,
        route=None,
        selected=False,
        event={"kind": "open_lesson", "value": name, "edits": name == DRAFT},
    )
