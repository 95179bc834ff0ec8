"""Events with which the user moves the agent. If the method learns, the moves teach it."""

from collections.abc import Iterable
from dataclasses import replace
from random import Random
from secrets import randbelow

import numpy as np

from ...engine import TDPrediction, TrainingSession
from ..payload.types import Event
from ..state.session_state import SessionState, Steering
from .handlers import register_handler

_MAX_STEPS = 10_000


def start_steering(
    state: SessionState, seed: int | None = None, actions: Iterable[int] = ()
) -> Steering:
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
    steering = Steering(state.setup, session, seed)
    for action in actions:
        _take_action(steering, action)
    return steering


def refresh_steering(state: SessionState) -> None:
    """After a change of the method or a parameter, a new agent learns from the same moves."""
    old = state.steering
    if not old or old.setup == state.setup:
        return
    if old.setup.final_world != state.world:
        state.steering = start_steering(state) if state.world.mdp.start.any() else None
        return
    state.steering = start_steering(state, old.seed, old.actions)


def _take_action(steering: Steering, action: int) -> None:
    session = steering.session
    # Each move has its own seed, so its outcome does not depend on what the agent has sampled.
    session.agent.random = Random(f"{steering.seed} {len(steering.actions)}").random
    steering.actions.append(action)
    if session.is_episode_open:
        steering.transition = session.run_step(action)
        steering.rewards.append(steering.transition.reward)
    else:
        session.begin_episode()
        steering.transition, steering.rewards = None, []


@register_handler
def toggle_steering(state: SessionState, event: Event) -> None:
    state.steering, state.trial = start_steering(state) if event["value"] else None, None
    state.drawer = ""
    state.expanded.discard("values")


@register_handler
def steer_agent(state: SessionState, event: Event) -> None:
    if state.steering and event["action"] in range(state.world.mdp.actions):
        _take_action(state.steering, event["action"])
        state.trial = None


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
