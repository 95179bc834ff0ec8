"""The method's other settings."""

from ...viewmodel.messages import _
from ...viewmodel.payload.blocks import build_group, build_input
from ...viewmodel.payload.types import Block
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import SETTINGS
from ..controls import build_parameter_inputs, build_reset_buttons


def build_settings_drawer(state: SessionState) -> list[Block]:
    settings = state.settings
    hidden = [parameter.name for parameter in settings.list_primary_parameters()]
    blocks = [build_parameter_inputs(state.world, settings, hidden=hidden)]
    if settings.algorithm.learns:
        inputs = (build_input(SETTINGS[name], settings[name]) for name in ("runs", "keep_learning"))
        blocks.insert(0, build_reset_buttons(_("Textbook settings"), _("Recommended settings")))
        blocks.append(build_group("run", "pairs", inputs))
    return blocks
