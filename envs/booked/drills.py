"""Booked!'s endgame."""

from typing import TYPE_CHECKING, Any

from touchline.envs.booked.cards import SQUAD, Cards, Role
from touchline.envs.core.drill import Drill
from touchline.envs.core.position import require

if TYPE_CHECKING:
    from touchline.envs.booked.game import Booked

_MISSING = (Role.MID, Role.FWD)


def _five(cards: Cards, nation: int) -> list[str]:
    five = []
    for role, places in zip(Role, SQUAD, strict=True):
        fitting = [card for card, one in enumerate(cards.players) if one[:2] == (nation, role)]
        five += fitting[: places - (role in _MISSING)]
    return cards.named(five)


def _five_each(game: "Booked") -> list[dict[str, Any]]:
    count = len(game.cards.nations)
    require(count >= game.seats, "each seat needs a nation of its own")
    teams = [{"pitch": _five(game.cards, nation)} for nation in range(count)]
    return [{"managers": (2 * teams)[first : first + game.seats]} for first in range(count)]


DRILLS = {
    "five_each": Drill(
        "Complete your seven first. Every team lacks a midfielder and a forward.", _five_each
    ),
}
