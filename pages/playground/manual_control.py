"""Be the agent: the user moves, and the return adds up. A learner learns from the moves."""

from dataclasses import replace
from itertools import accumulate

from ...engine.markov.evaluation import policy_of
from ...viewmodel.formatting import format_number
from ...viewmodel.messages import _, translate_text
from ...viewmodel.payload.blocks import build_button, build_group, build_table, build_text
from ...viewmodel.payload.inspector import InspectorBuilder
from ...viewmodel.payload.picture import ACTIONS, PictureData, create_empty_panel
from ...viewmodel.payload.run_picture import build_track_panel, describe_setup
from ...viewmodel.payload.types import Block, Inspector, Text
from ...viewmodel.payload.update_inspector import add_substep, describe_move
from ...viewmodel.results.replay import Substep
from ...viewmodel.results.snapshot import build_snapshot_track, take_snapshot
from ...viewmodel.screen import Screen
from ...viewmodel.state.session_state import ManualControl, SessionState
from ..content import Deferred, PageContent
from .stepping import build_step_picture, list_highlight_labels, list_highlights

_TABLE_ROWS = 5
_TRAIL_LENGTH = 13


def show_manual_control(state: SessionState, page: PageContent, control: ManualControl) -> None:
    session, learns = control.session, state.settings.algorithm.learns
    trail = list(session.get_frame().path[-_TRAIL_LENGTH:])
    version = f"manual {control.id} {len(control.actions)}"
    page.agent_state, page.inspector, page.is_inspectable = session.state, None, False
    page.brushes, page.timeline, page.footer, page.figures = [], None, [], []
    page.results = [_build_action_buttons(state), build_text(_describe_walk(state, control))]
    return_blocks = _build_return(control, has_table=not learns)
    page.banner = return_blocks[:1]
    if learns:
        _show_learned_values(state, page, control, Substep(trail, control.transition), version)
        page.results.append({"kind": "inspector"})
    else:
        _show_walk(state, page, trail, version)
    page.results += return_blocks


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
            picture.description = _("Choose the actions yourself, and try to get a high return.")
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
    setup, snapshot = (
        replace(control.setup, world=state.world, changes=()),
        take_snapshot(control.session),
    )
    view = view if (view := state.settings.shown_view) in ("q", "visits") else "values"

    def build_picture() -> PictureData:
        track = build_snapshot_track([0], [snapshot], has_route=False)
        panel = build_track_panel(setup, track, view, [0])
        panel.captions, panel.notes = (
            [_("Your turn")],
            [_("The agent learns from your moves alone.")],
        )
        panel.highlights, panel.trails = [list_highlights(substep, snapshot)], [substep.trail]
        labels = list_highlight_labels([substep], snapshot)
        return build_step_picture(setup, panel, control.id, view, labels)

    def build_inspector() -> Inspector:
        add_substep(builder := InspectorBuilder(), setup, substep)
        return builder.build_inspector()

    page.picture = Deferred(f"{version} {view}", build_picture)
    page.inspector = Deferred(version, build_inspector)
    mask, probabilities = snapshot.action_mask, snapshot.probabilities
    policy = policy_of(mask) if probabilities is None else probabilities
    episode = control.session.episode
    page.screen = Screen(
        setup, state.world, snapshot, mask, policy, view, episode, is_manual=True, has_script=False
    )


def _build_action_buttons(state: SessionState) -> Block:
    buttons = []
    for action, name in enumerate(state.world.action_names):
        label, sign = ACTIONS[name]
        event = {"kind": "move_agent", "action": action}
        buttons.append(build_button(f"move-{name}", sign, event, help=translate_text(label)))
    return build_group("moves", "row moves", buttons)


def _describe_walk(state: SessionState, control: ManualControl) -> str:
    transition, mdp = control.transition, state.world.mdp
    if not transition:
        return _("Move with the arrow keys or these buttons, or tap a cell to move towards it.")
    sentences = [] if state.settings.algorithm.learns else [describe_move(state.world, transition)]
    if transition.next_state != mdp.next_state[transition.action, transition.state]:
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
    blocks: list[Block] = [
        title,
        Text(kind="math", text=r"G = r_1 + \gamma\, r_2 + \gamma^2 r_3 + \cdots", style="inline"),
        *([build_table(_("The terms of the return"), header, rows)] if rows else []),
    ]
    if not control.session.is_episode_open:
        text = _(
            "This is the return of one episode. A policy's value V(S) is its mean return over many "
            "episodes, which Run episodes shows."
        )
        blocks.append(build_text(text, "quiet"))
    return blocks
