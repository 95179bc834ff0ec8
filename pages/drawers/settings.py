"""The method's other settings."""

from ...viewmodel.payload.blocks import build_group, build_input
from ...viewmodel.payload.types import Block
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import SETTINGS
from ..controls import build_parameter_inputs, get_primary_parameter


def build_settings_drawer(state: SessionState) -> list[Block]:
    settings, primary = state.settings, get_primary_parameter(state.settings)
    blocks = [
        build_parameter_inputs(state.world, settings, hidden=[primary.name] if primary else [])
    ]
    if settings.algorithm.learns:
        inputs = (build_input(SETTINGS[name], settings[name]) for name in ("runs", "keep_learning"))
        blocks.append(build_group("run", "pairs", inputs))
    return blocks
