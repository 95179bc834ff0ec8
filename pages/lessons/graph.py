"""A slide's transition graph, in place of its boards."""

from ...engine import MDP
from ...viewmodel.lessons.graphs import build_graph_drawing, request_sweep
from ...viewmodel.lessons.lesson import Slide
from ...viewmodel.messages import _
from ...viewmodel.payload.blocks import build_group, build_segments, build_text
from ...viewmodel.payload.types import Block
from ...viewmodel.state.session_state import SessionState


def build_graph(state: SessionState, slide: Slide, mdp: MDP, is_hidden: bool) -> Block:
    settings = slide.build_settings(0, state.lesson.changes)
    has_values = not is_hidden and slide.arrows != "none"
    sweep = request_sweep(state.jobs, mdp, settings) if has_values else None
    drawing = build_graph_drawing(mdp, sweep, slide.translate_text)
    legend = _("A dot is an action. Each arrow from it shows a probability and a reward.")
    blocks: list[Block] = [drawing, build_text(legend, "quiet")]
    if has_values:
        k = f"{settings.frame:,}"
        caption = _("Optimal values") if settings.frame < 0 else _("Sweep {k}", k=k)
        blocks.insert(0, build_text(caption, "headline"))
        blocks.append(
            build_text(_("Violet marks the actions that are greedy for these values."), "quiet")
        )
    if has_values and slide.frames:
        labels = {str(k): _("The limit") if k < 0 else f"{k:,}" for k in slide.frames}
        event = {"kind": "set_value", "name": "frame"}
        blocks.append(build_segments("sweep", _("Sweep"), event, str(settings.frame), labels))
    return build_group("graph", "graph presented column", blocks)
