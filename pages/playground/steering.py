"""The board while the user steers. With a learner, it shows what the moves have taught."""

from dataclasses import replace

from ...viewmodel.formatting import format_number
from ...viewmodel.messages import _, translate_text
from ...viewmodel.payload.blocks import build_button, build_group, build_text
from ...viewmodel.payload.inspector import InspectorBuilder
from ...viewmodel.payload.picture import ACTIONS, PictureData
from ...viewmodel.payload.run_picture import (
    build_track_panel,
    describe_setup,
    list_inspector_labels,
)
from ...viewmodel.payload.types import Block, Inspector
from ...viewmodel.payload.update_inspector import add_substep, describe_move
from ...viewmodel.results.replay import Substep
from ...viewmodel.results.snapshot import build_snapshot_track, take_snapshot
from ...viewmodel.state.session_state import SessionState, Steering
from ..content import Deferred, PageContent
from .stepping import list_highlight_labels, list_highlights


def show_steering(state: SessionState, page: PageContent, steering: Steering) -> None:
    session, algorithm = steering.session, state.settings.algorithm
    setup, path = replace(steering.setup, world=state.world, changes=()), session.get_frame().path
    version = f"steering {steering.id} {session.episode} {len(path)} {page.picture.version}"
    build_run_picture, trail = page.picture.build, list(path[-30:])
    substep = Substep(trail, steering.transition)

    def build_picture() -> PictureData:
        if algorithm.learns:
            view = state.settings.shown_view if state.settings.view in ("q", "visits") else "values"
            track = build_snapshot_track([0], [take_snapshot(session)], has_route=False)
            panel = build_track_panel(setup, track, view, [0])
            panel.captions, panel.highlights = (
                [_("What your moves have taught")],
                [list_highlights(substep)],
            )
            labels = {
                "unknown": _("not visited"),
                **list_inspector_labels(False),
                **list_highlight_labels([substep]),
            }
            picture = PictureData(
                [panel], steering.id, view, caption=describe_setup(setup), labels=labels
            )
        else:
            picture = build_run_picture()
            picture.labels = {}
        picture.panels[0].trails = [trail] * len(picture.panels[0].steps)
        return picture

    def build_inspector() -> Inspector:
        add_substep(
            builder := InspectorBuilder(), state.world, algorithm.get_rule(setup.values), substep
        )
        return builder.build_inspector()

    page.picture, page.steered_state = Deferred(version, build_picture), session.state
    page.inspector = Deferred(version, build_inspector) if algorithm.learns else None
    page.brushes, page.timeline, page.is_inspectable, page.banner = [], None, False, []
    inspector: list[Block] = [{"kind": "inspector"}] if algorithm.learns else []
    page.results = [
        _build_action_buttons(state),
        build_text(_describe_walk(state, steering)),
        *inspector,
    ]


def _build_action_buttons(state: SessionState) -> Block:
    buttons = []
    for action, name in enumerate(state.world.action_names):
        label, sign = ACTIONS[name]
        event = {"kind": "steer_agent", "action": action}
        buttons.append(build_button(f"steer-{name}", sign, event, help=translate_text(label)))
    return build_group("steering", "row steering", buttons)


def _describe_walk(state: SessionState, steering: Steering) -> str:
    transition, frame = steering.transition, steering.session.get_frame()
    if not transition:
        return _("Steer with the arrow keys or these buttons, or tap the cell to move towards.")
    sentences = [] if state.settings.algorithm.learns else [describe_move(state.world, transition)]
    if transition.next_state != state.world.mdp.next_state[transition.action, transition.state]:
        sentences.append(_("You slipped."))
    if transition.terminated:
        is_goal = state.world.mdp.goal[transition.next_state]
        sentences.append(_("You reached a goal.") if is_goal else _("You fell in."))
    total = format_number(frame.total_reward)
    sentences.append(_("Steps: {count}. Rewards: {total}.", count=frame.step_count, total=total))
    if not steering.session.is_episode_open:
        sentences.append(_("Move again to start another episode."))
    return " ".join(sentences)
