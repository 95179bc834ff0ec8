"""Events with which the user moves the agent. If the method learns, the moves teach it."""

from dataclasses import replace
from secrets import randbelow

import numpy as np

from ...engine import TDPrediction, TrainingSession
from ..payload.types import Event
from ..state.session_state import SessionState, Steering
from .handlers import register_handler

_MAX_STEPS = 10_000


def start_steering(state: SessionState) -> Steering:
    setup, mdp = replace(state.setup, world=state.world, changes=()), state.world.mdp
    algorithm = state.settings.algorithm
    agent = (
        algorithm.factory(setup).arguments[0].value if algorithm.learns else TDPrediction(mdp, 1)
    )
    session = TrainingSession(agent, mdp, randbelow(2**32), max_steps=_MAX_STEPS)
    session.begin_episode()
    return Steering(state.setup, session)


def refresh_steering(state: SessionState) -> None:
    """Start again after a change of the world, the method or a parameter."""
    if state.steering and state.steering.setup != state.setup:
        state.steering = start_steering(state) if state.world.mdp.start.any() else None


@register_handler
def toggle_steering(state: SessionState, event: Event) -> None:
    state.steering, state.trial = start_steering(state) if event["value"] else None, None


@register_handler
def steer_agent(state: SessionState, event: Event) -> None:
    if not (steering := state.steering) or event["action"] >= state.world.mdp.actions:
        return
    if steering.session.is_episode_open:
        steering.transition = steering.session.run_step(event["action"])
    else:
        steering.session.begin_episode()
        steering.transition = None


@register_handler
def steer_towards(state: SessionState, event: Event) -> None:
    """Take the action whose direction is closest to that of a cell."""
    if not state.steering:
        return
    width, directions = state.world.shape[1], np.array(state.world.action_directions)
    offset = np.subtract(divmod(event["state"], width), divmod(state.steering.session.state, width))
    lengths = np.hypot(*directions.T)
    if offset.any():
        steer_agent(state, {"action": int((directions @ offset / np.maximum(lengths, 1)).argmax())})
    elif not lengths.all() or not state.steering.session.is_episode_open:
        steer_agent(state, {"action": int(lengths.argmin())})
