"""Card Battler's endgames."""

from typing import Any

from touchline.envs.core.drill import Drill
from touchline.envs.core.game import AnyGame

_LAST_CARDS = 8


def _starters(game: AnyGame) -> list[int]:
    return sorted({seat & 1 for seat in game.config.first_seats})


def _shootout(game: AnyGame) -> list[dict[str, Any]]:
    return [{"period": "shootout", "starter": side} for side in _starters(game)]


def _last_minutes(game: AnyGame) -> list[dict[str, Any]]:
    return [
        {
            "period": "second half",
            "drawable": _LAST_CARDS,
            "starter": side,
            "active": side,
            "teams": [{"goals": int(other != side)} for other in range(2)],
        }
        for side in _starters(game)
    ]


DRILLS = {
    "shootout": Drill("Win the penalty shoot-out of a level match.", _shootout),
    "last_minutes": Drill(
        f"Play out a match with {_LAST_CARDS} cards left to draw. The side to move is a goal down.",
        _last_minutes,
    ),
}
