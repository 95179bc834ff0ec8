"""Events with which the user moves the agent. If the method learns, it learns from the moves."""

from collections.abc import Iterable
from dataclasses import replace
from random import Random
from secrets import randbelow

import numpy as np

from ...engine import TDPrediction, TrainingSession
from ..payload.types import Event
from ..state.session_state import ManualControl, SessionState
from .handlers import register_handler

_MAX_STEPS = 10_000


def start_manual_control(
    state: SessionState, seed: int | None = None, actions: Iterable[int] = ()
) -> ManualControl:
    """The same `seed` and `actions` give the same walk."""
    setup, mdp = replace(state.setup, world=state.world, changes=()), state.world.mdp
    algorithm, seed = state.settings.algorithm, randbelow(2**32) if seed is None else seed
    agent = (
        algorithm.factory(setup).arguments[0].value
        if algorithm.learns
        else TDPrediction(mdp, setup.gamma)
    )
    session = TrainingSession(agent, mdp, seed, max_steps=_MAX_STEPS)
    session.begin_episode()
    control = ManualControl(state.setup, session, seed)
    for action in actions:
        _take_action(control, action)
    return control


def refresh_manual_control(state: SessionState) -> None:
    """After a change of the method or a parameter, a new agent learns from the same moves."""
    old = state.manual_control
    if not old or old.setup == state.setup:
        return
    if old.setup.final_world != state.world:
        state.manual_control = start_manual_control(state) if state.world.mdp.start.any() else None
        return
    state.manual_control = start_manual_control(state, old.seed, old.actions)


def _take_action(control: ManualControl, action: int) -> None:
    session = control.session
    # Each move has its own seed, so its outcome does not depend on what the agent has sampled.
    session.agent.random = Random(f"{control.seed} {len(control.actions)}").random
    control.actions.append(action)
    if session.is_episode_open:
        control.transition = session.run_step(action)
        control.rewards.append(control.transition.reward)
    else:
        session.begin_episode()
        control.transition, control.rewards = None, []


@register_handler
def toggle_manual_control(state: SessionState, event: Event) -> None:
    state.manual_control, state.trial = (
        start_manual_control(state) if event["value"] else None,
        None,
    )
    state.drawer = ""
    state.expanded.discard("values")


@register_handler
def move_agent(state: SessionState, event: Event) -> None:
    if state.manual_control and event["action"] in range(state.world.mdp.actions):
        _take_action(state.manual_control, event["action"])
        state.trial = None


@register_handler
def move_towards(state: SessionState, event: Event) -> None:
    """Take the action whose direction is closest to that of a cell."""
    if not state.manual_control:
        return
    width, directions = state.world.shape[1], np.array(state.world.action_directions)
    offset = np.subtract(
        divmod(event["state"], width), divmod(state.manual_control.session.state, width)
    )
    lengths = np.hypot(*directions.T)
    if offset.any():
        move_agent(state, {"action": int((directions @ offset / np.maximum(lengths, 1)).argmax())})
    elif not lengths.all() or not state.manual_control.session.is_episode_open:
        move_agent(state, {"action": int(lengths.argmin())})
