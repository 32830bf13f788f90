"""A whole move in Fito Football: in words, and as marks on the pitch of the team that makes it."""

import math
from collections.abc import Sequence

from touchline.envs.core.compiled.record import Event
from touchline.envs.core.game import AnyGame, copy_of, record_at
from touchline.envs.fito_football.actions import ACTIONS
from touchline.envs.fito_football.pitch import DIE, body_of, number_of
from touchline.envs.fito_football.rules.formations import FORMATION_NAMES, FREE_SET_UP
from touchline.envs.fito_football.state import News, Phase, facing
from touchline.play.presenters.base import Json
from touchline.play.presenters.news import news_between
from touchline.play.presenters.single_moves import Part, Records, after_one


def _set_up(move: Sequence[Part], team: int) -> Json:
    record, events = record_at(move[-1].after), news_between(move[0].before, move[0].after)
    preset = [one.a for one in events if one.kind == News.FORMATION and one.a != FREE_SET_UP]
    spots = zip(record.set_up_x[team].tolist(), record.set_up_y[team].tolist(), strict=True)
    return {
        "text": f"Set up {FORMATION_NAMES[preset[0]] if preset else 'disk by disk'}",
        "piece": body_of(team, 2),
        "spots": [[round(x, 4), round(y, 4)] for x, y in spots][: record.placed[team]],
    }


def _placement(after: Records, event: Event, ahead: float) -> Json:
    scene, body = record_at(after).scene, body_of(event.seat, event.a)
    x, y = float(ahead * scene.x[body]), float(ahead * scene.y[body])
    bearing = math.degrees(math.atan2(y - ahead * scene.y[DIE], x - ahead * scene.x[DIE]))
    text = f"Place disk {event.a} at {round(bearing) % 360}° from the die"
    return {"text": text, "piece": body, "spots": [[x, y]]}


def _shot(after: Records, event: Event, ahead: float) -> Json:
    record = record_at(after)
    shot = record.last_shot
    body, speed = int(shot.body), math.hypot(shot.vx, shot.vy)
    x, y = (float(ahead * part / (speed or 1)) for part in (shot.vx, shot.vy))
    aim = round(math.degrees(math.atan2(y, x)), 1) + 0.0  # adding zero turns -0.0 into 0.0
    full_spin = 2 * record.strike_offset * speed / record.scene.radius[body]
    spin = float(shot.spin / full_spin) if full_spin else 0.0
    words = "Throw" if body == DIE else f"Flick disk {number_of(body)}"
    side = "right" if spin > 0 else "left"  # as on the Strike slider: left spin is struck right
    spun = f", struck {abs(spin):.0%} {side} of centre" if abs(spin) > 0.05 else ""
    text = f"{words} at {event.b}%, aim {aim:g}°{spun}"
    return {"text": text, "piece": body, "direction": [x, y], "power": event.b / 100}


def explained(game: AnyGame, move: Sequence[Part]) -> Json | None:
    """`None` for a flick that was begun and never made."""
    before = copy_of(move[-1].before)
    team = int(before[0]["seat"])
    if before[0]["phase"] == Phase.SET_UP:
        return _set_up(move, team)
    before["aim_error"] = before["speed_error"] = 0  # a perfect hand shows what was meant
    after = after_one(game, before, move[-1].action)
    if not (events := news_between(before, after)):
        return None
    if events[0].kind == News.WAIT:
        return {"text": "Wait, and let the turn pass", "action": ACTIONS.wait}
    shown = _placement if events[0].kind == News.PLACE else _shot
    return shown(after, events[0], facing(record_at(before), team))
