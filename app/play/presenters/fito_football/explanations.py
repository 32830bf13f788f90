"""An agent's whole move in Fito Football, which may take it several decisions."""

import math
from typing import Any

from touchline.agents.running.answers import actions_of
from touchline.agents.views import Agent, Views
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.compiled.record import Event
from touchline.envs.core.game import copy_of, record_at
from touchline.envs.core.records import exported
from touchline.envs.core.seat_view import seat_view_of
from touchline.envs.fito_football.observation import PLACE_UNIT
from touchline.envs.fito_football.pitch import DIE, OUTFIELD, body_of, number_of
from touchline.envs.fito_football.rules.formations import FORMATION_NAMES, FREE_SET_UP
from touchline.envs.fito_football.state import News, facing
from touchline.play.presenters.base import Json
from touchline.play.presenters.news import news_between


def _decide(env: GameEnv, agent: Agent, seed: int) -> Event | None:
    """One decision, played with a perfect hand so that the shot shows what the agent meant."""
    action = actions_of(agent, Views.of(env, seed))[0]
    before = env.records
    _set_errors(env, 0, 0)
    env.step(action)
    _set_errors(env, before["aim_error"], before["speed_error"])
    return next(iter(news_between(before, env.records)), None)


def _set_errors(env: GameEnv, aim: Any, speed: Any) -> None:
    states = copy_of(env.records)
    states["aim_error"], states["speed_error"] = aim, speed
    env.resume(exported(env.game, states))


def _set_up(env: GameEnv, agent: Agent, seed: int, event: Event) -> Json:
    while env.records[0]["placed"][event.seat] < OUTFIELD and not env.over:
        _decide(env, agent, seed)
    view = seat_view_of(env.game, env.records, event.seat).view
    spots = zip(view["set_up_x"][0].tolist(), view["set_up_y"][0].tolist(), strict=True)
    return {
        "text": "Set up " + ("as marked" if event.a == FREE_SET_UP else FORMATION_NAMES[event.a]),
        "spots": [[round(x * PLACE_UNIT, 2), round(y * PLACE_UNIT, 2)] for x, y in spots],
    }


def _shot(env: GameEnv, event: Event, ahead: float) -> Json:
    record = record_at(env.records)
    shot = record.last_shot
    body, speed = int(shot.body), math.hypot(shot.vx, shot.vy)
    full_spin = 2 * record.strike_offset * speed / record.scene.radius[body]
    spin = float(shot.spin / full_spin) if full_spin else 0.0
    words = "Throw" if body == DIE else f"Flick disk {number_of(body)}"
    side = "right" if spin > 0 else "left"  # as on the Strike slider: left spin is struck right
    spun = f", struck {abs(spin):.0%} {side} of centre" if abs(spin) > 0.05 else ""
    return {
        "text": f"{words} at {event.b}%{spun}",
        "piece": body,
        "direction": [float(ahead * part / (speed or 1)) for part in (shot.vx, shot.vy)],
        "power": event.b / 100,
    }


def whole_move(env: GameEnv, agent: Agent, seed: int) -> Json:
    actions: list[Any] = []

    def noting(views: Views) -> Any:
        answer = actions_of(agent, views)
        actions.append(answer[0] if env.game.vector else int(answer[0]))
        return answer

    return {**_shown(env, noting, seed), "actions": actions}


def _shown(env: GameEnv, agent: Agent, seed: int) -> Json:
    world, event = env.determinize(env.agent_selection, seed), None
    ahead = facing(record_at(env.records), int(env.records[0]["seat"]))
    while event is None and not world.over:
        event = _decide(world, agent, seed)
    if event is None or event.kind == News.WAIT:
        return {"text": "Let the time run out"}
    if event.kind == News.FORMATION:
        return _set_up(world, agent, seed, event)
    if event.kind != News.PLACE:
        return _shot(world, event, ahead)
    scene, body = world.records[0]["scene"], body_of(event.seat, event.a)
    spot = [float(ahead * scene[axis][body]) for axis in "xy"]
    return {"text": f"Place disk {event.a} as marked", "spots": [spot]}
