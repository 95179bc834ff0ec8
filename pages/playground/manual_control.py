"""Be the agent: the user moves, and the return adds up. A learner learns from the moves."""

from dataclasses import replace
from itertools import accumulate

from ...viewmodel.formatting import format_number
from ...viewmodel.messages import _, translate_text
from ...viewmodel.payload.arrows import has_slipped
from ...viewmodel.payload.blocks import build_button, build_group, build_table, build_text
from ...viewmodel.payload.picture import ACTIONS, PictureData, create_empty_panel
from ...viewmodel.payload.run_picture import describe_setup
from ...viewmodel.payload.types import Block, Text
from ...viewmodel.payload.update_inspector import describe_move
from ...viewmodel.results.replay import EpisodeReplay, Substep
from ...viewmodel.results.run_result import build_track
from ...viewmodel.results.snapshot import take_snapshot
from ...viewmodel.state.session_state import ManualControl, SessionState
from ...viewmodel.views.episode import open_episode
from ..content import Deferred, PageContent

_TABLE_ROWS = 5
_TRAIL_LENGTH = 13


def show_manual_control(state: SessionState, page: PageContent, control: ManualControl) -> None:
    session, learns = control.session, state.settings.algorithm.learns
    trail = list(session.get_frame().path[-_TRAIL_LENGTH:])
    version = f"manual {control.id} {len(control.actions)}"
    page.agent_state, page.inspector, page.is_inspectable = session.state, None, False
    page.timeline, page.figures = None, []
    total = _build_return(control, has_table=not learns)
    page.banner = total[:1]
    page.parts = {"moves": [_build_action_buttons(state)], "return": total}
    page.parts["summary"] = [build_text(_describe_walk(state, control, not learns))]
    if learns:
        _show_learned_values(state, page, control, Substep(trail, control.transition), version)
        page.parts["inspector"] = [{"kind": "inspector"}]
        return
    _show_walk(state, page, trail, version)
    text = _(
        "This is the return of one episode. A policy's value V(S) is its mean return over many "
        "episodes, which Run episodes shows."
    )
    page.parts["details"] = [] if session.is_episode_open else [build_text(text, "quiet")]


def _show_walk(state: SessionState, page: PageContent, trail: list[int], version: str) -> None:
    """The values and the route would give the answer away, so they wait to be asked for."""
    shows_values, run_picture = "values" in state.expanded, page.picture
    step = page.screen.step if page.screen else 0

    def build_picture() -> PictureData:
        if shows_values:
            picture = run_picture.build()
            picture.panels, picture.marks = [picture.panels[0].select_step(step)], []
        else:
            picture = PictureData([create_empty_panel(state.world)], version)
            picture.caption = describe_setup(state.setup, with_method=False)
            picture.description = _("Choose the actions yourself, and collect rewards.")
            picture.panels[0].captions = [_("Your turn")]
        picture.panels[0].trails = [trail]
        return picture

    page.picture = Deferred(f"{version} {shows_values} {run_picture.version}", build_picture)
    label = _("Hide the values") if shows_values else _("Show the values")
    toggle = build_button("reveal", label, {"kind": "toggle_section", "name": "values"})
    page.options = [toggle]


def _show_learned_values(
    state: SessionState, page: PageContent, control: ManualControl, substep: Substep, version: str
) -> None:
    setup = replace(control.setup, world=state.world, changes=())
    track = build_track([0], [take_snapshot(control.session)], has_route=False)
    replay, episode = EpisodeReplay(track, [substep], 0, 1, [], {}), control.session.episode
    step = open_episode(setup, replay, version, episode, 0, state.settings.shown_view)

    def build_picture() -> PictureData:
        picture = step.build_picture()
        picture.run_id, (panel,) = control.id, picture.panels
        panel.captions, panel.notes = (
            [_("Your turn")],
            [_("The agent learns from your moves alone.")],
        )
        return picture

    page.picture = Deferred(step.version, build_picture)
    page.inspector = Deferred(version, step.build_inspector)
    page.screen = replace(step.screen, substep=None, is_manual=True, has_script=False)


def _build_action_buttons(state: SessionState) -> Block:
    buttons = []
    for action, name in enumerate(state.world.action_names):
        label, sign = ACTIONS[name]
        event = {"kind": "move_agent", "action": action}
        buttons.append(build_button(f"move-{name}", sign, event, help=translate_text(label)))
    return build_group("moves", "row moves", buttons)


def _describe_walk(state: SessionState, control: ManualControl, states_move: bool) -> str:
    transition, mdp = control.transition, state.world.mdp
    if not transition and state.is_presenting:  # the arrow keys alone are the clicker's
        return _("Move with Shift and the arrow keys, or with these buttons.")
    if not transition:
        return _("Move with the arrow keys or these buttons, or tap a cell to move towards it.")
    sentences = [describe_move(state.world, transition)] * states_move
    if has_slipped(state.world, transition.state, transition.action, transition.next_state):
        sentences.append(_("You slipped."))
    if transition.terminated:
        is_goal = mdp.goal[transition.next_state]
        sentences.append(_("You reached a goal.") if is_goal else _("You fell into a hole."))
    if not control.session.is_episode_open:
        sentences.append(_("Move again to start another episode."))
    return " ".join(sentences)


def _build_return(control: ManualControl, has_table: bool) -> list[Block]:
    """G = r₁ + γr₂ + …, with a row for each of the latest steps."""
    rewards, gamma = control.rewards, control.setup.gamma
    terms = [gamma**t * reward for t, reward in enumerate(rewards)]
    totals = list(accumulate(terms, initial=0.0))
    title = build_text(
        _("Your return so far is G = {total}.", total=format_number(totals[-1])), "subheading"
    )
    if not has_table:
        return [title]
    rows = [
        [str(t + 1), *map(format_number, (rewards[t], gamma**t, terms[t], totals[t + 1]))]
        for t in range(len(rewards))[-_TABLE_ROWS:]
    ]
    header = [_("Step t"), _("Reward"), _("Weight γᵗ⁻¹"), _("Term"), _("Sum")]
    return [
        title,
        Text(kind="math", text=r"G = r_1 + \gamma\, r_2 + \gamma^2 r_3 + \cdots", style="inline"),
        *([build_table(_("The terms of the return"), header, rows)] if rows else []),
    ]
