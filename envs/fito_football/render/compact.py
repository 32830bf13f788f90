"""A seat's view in few tokens."""

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.game import SeatView
from touchline.envs.fito_football.config import Config
from touchline.envs.fito_football.render import text
from touchline.envs.fito_football.render.text import DecodedView
from touchline.envs.fito_football.state import Stage

KEY = (
    "Places are `x,y` in cm. Each of your disks has its number before it, and the other team's "
    "follow in order from disk 1. `goal` is a keeper in goal. One step of a cut turns the die by "
    "about 5°. A flick's or a throw's free run grows with the square of its power."
)


def _point(spot: NDArray[np.float64]) -> str:
    return "{:g},{:g}".format(*spot.round(1) + 0.0)  # adding zero turns -0.0 into 0.0


def _squad(seen: DecodedView, team: int) -> str:
    places = {1: "goal"} if seen.in_goal[team] else {}
    places |= {n: _point(seen.disks[team, n - 1]) for n in seen.numbers_in_play(team)}
    if team == seen.viewer:
        return f"Yours: {' '.join(f'{n}:{place}' for n, place in places.items())}"
    return f"Theirs: {' '.join(places.values())}"


def describe(seat_view: SeatView, config: Config) -> str:
    seen, view = DecodedView.seen_in(seat_view, config.half_seconds), seat_view.view
    own, other = seen.viewer, 1 - seen.viewer
    lines = [
        f"You {seen.goals[own]}, they {seen.goals[other]}. "
        f"Half {seen.half}, {text.minutes(seen.seconds)}",
        f"Die: {_point(seen.die)}",
        _squad(seen, own),
        _squad(seen, other),
    ]
    if seen.phase is not None:
        lines += [text.task(seen, view), *text.lines_of_play(seen, view)]
    if seen.stage == Stage.POWER and config.actions != "continuous":
        lines.append(f"Free run at 100%: {text.free_run(seen, config):.0f} cm")
    return "\n".join(lines)
