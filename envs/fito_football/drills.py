"""Fito Football's drills: the last few flicks of a match, from a layout that the seed varies."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from touchline.envs.core.compiled.jit import State
from touchline.envs.core.config import seat_name
from touchline.envs.core.drill import Drill
from touchline.envs.core.position import require
from touchline.envs.fito_football.pitch import DIE, SQUAD, body_of, number_of, team_of
from touchline.envs.fito_football.positions.opening import Spot

if TYPE_CHECKING:
    from touchline.envs.fito_football.game import FitoFootball

_YOU, _THEY = 0, 1
_STRIKER = 11
_AIMING = {"stage": "aim", "chosen": _STRIKER}
_PLACING = {"stage": "place", "chosen": _STRIKER}
_BEATEN_X, _BEATEN_GAP = 20.0, 9.0
"""Defenders with no part in a drill stand in a row this far into the other half."""


def _last_flicks(game: "FitoFootball") -> list[dict[str, Any]]:
    drill, config = game.drill, game.config
    assert drill is not None
    seconds = drill.flicks * config.think_seconds
    require(seconds <= config.half_seconds, f"it needs half_seconds of {seconds:g} or more")
    x = _BEATEN_X if drill.attacker == _YOU else -_BEATEN_X
    numbers = range(2 if drill.keeper else 1, SQUAD + 1)
    beaten = {number: (x, _BEATEN_GAP * (number - 6)) for number in numbers}
    return [
        {
            "half": 2,
            "clock": config.half_seconds - seconds,
            "score": (int(drill.attacker == _THEY), 0),
            seat_name(1 - drill.attacker): {"disks": beaten},
            **drill.move,
        }
    ]


@dataclass(frozen=True, kw_only=True)
class FlickDrill(Drill):
    flicks: int
    """How many flicks, throws and waits it lasts, by both teams."""
    spots: tuple[Spot, ...]
    """The die's comes first, as others may be measured from it."""
    move: Mapping[str, Any]
    """The keys of a position that say what is to be done first."""
    keeper: bool
    attacker: int

    @property
    def has_one_disk(self) -> bool:
        return self.flicks == 1

    def write(self, state: State) -> None:
        state.drill, state.holds_lead = True, self.attacker == _THEY
        state.pays_score = False  # goals alone would not charge for a foul, or pay for a defence
        if self.has_one_disk:
            return
        bodies = {spot.body for spot in self.spots} - {DIE}
        bodies |= {body_of(_YOU, self.move["chosen"])} if self.move else set()
        for team in range(2):
            own = [number_of(body) for body in bodies if team_of(body) == team]
            state.lineups[team] = sum(1 << number - 1 for number in own)


def _drill(
    summary: str,
    *spots: Spot,
    flicks: int = 1,
    move: Mapping[str, Any] = _AIMING,
    keeper: bool = True,
    attacker: int = _YOU,
) -> FlickDrill:
    own: dict[str, Any] = {"flicks": flicks, "move": move, "keeper": keeper, "attacker": attacker}
    return FlickDrill(summary, _last_flicks, _YOU, spots=spots, **own)


def _die(distance: tuple[float, float], widest: float) -> Spot:
    return Spot(DIE, False, distance, (-widest, widest))


def _by_die(team: int, number: int, *ranges: tuple[float, float]) -> Spot:
    return Spot(body_of(team, number), True, *ranges)


def _by_goal(team: int, number: int, *ranges: tuple[float, float]) -> Spot:
    return Spot(body_of(team, number), False, *ranges)


DRILLS = {
    "open_goal": _drill(
        "Score with one flick. The keeper is out of its goal.",
        _die((18, 35), 30),
        _by_die(_YOU, _STRIKER, (5, 10), (145, 215)),
        keeper=False,
    ),
    "shot": _drill(
        "Score with one flick, between the keeper and a post.",
        _die((18, 36), 30),
        _by_die(_YOU, _STRIKER, (5, 10), (140, 220)),
    ),
    "free_kick": _drill(
        "Place your disk, and score past a defender and the keeper.",
        _die((28, 42), 30),
        _by_die(_THEY, 4, (9.3, 9.3), (14, 22)),
        move=_PLACING | {"phase": "free kick"},
    ),
    "wall": _drill(
        "Two defenders hide the empty goal. Score with one flick, off your other disk.",
        _die((30, 34), 12),
        _by_die(_THEY, 4, (14, 14), (9.5, 9.5)),
        _by_die(_THEY, 5, (14, 14), (-9.5, -9.5)),
        _by_die(_YOU, 2, (13, 16), (40, 48)),
        _by_die(_YOU, _STRIKER, (4.5, 6.5), (195, 230)),
        keeper=False,
    ),
    "corner": _drill(
        "Take a corner, and score with the second flick.",
        _by_goal(_THEY, 2, (12, 16), (45, 70)),
        _by_goal(_THEY, 3, (12, 16), (-70, -45)),
        _by_goal(_YOU, 9, (30, 40), (10, 35)),
        _by_goal(_YOU, 10, (30, 40), (-35, -5)),
        flicks=2,
        move=_PLACING | {"phase": "corner"},
    ),
    "three_against_two": _drill(
        "Score with three disks and three flicks. Two defenders flick in between.",
        _die((42, 52), 25),
        _by_die(_YOU, _STRIKER, (5, 9), (150, 210)),
        _by_die(_YOU, 9, (18, 26), (55, 85)),
        _by_die(_YOU, 10, (18, 26), (-85, -55)),
        _by_die(_THEY, 4, (11, 14), (-3, 3)),
        _by_goal(_THEY, 5, (14, 20), (-35, 35)),
        flicks=5,
        move={},
    ),
    "keep_lead": _drill(
        "You lead by a goal. Hold off three attackers for three flicks each, without a foul.",
        _die((22, 32), 30),
        _by_die(_THEY, _STRIKER, (5, 9), (150, 210)),
        _by_die(_THEY, 9, (14, 22), (85, 125)),
        _by_die(_THEY, 10, (14, 22), (-125, -85)),
        _by_die(_YOU, 4, (18, 26), (50, 80)),
        _by_die(_YOU, 5, (24, 32), (-80, -50)),
        flicks=6,
        move={},
        attacker=_THEY,
    ),
}
