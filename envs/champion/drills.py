"""Champion's endgames."""

from functools import partial
from typing import TYPE_CHECKING, Any

from touchline.envs.champion.cards import team_cards
from touchline.envs.core.drill import Drill

if TYPE_CHECKING:
    from touchline.envs.champion.game import Champion


def _deciding_round(placed: int, game: "Champion") -> list[dict[str, Any]]:
    config, deck = game.config, game.deck
    return [
        {
            "phase": "direction" if game.seats > 2 else "turn_up",
            "to_act": dealer,
            "wins": [config.rounds_to_win - 1] * game.seats,
            "placed": [deck.names(team_cards(team)[:placed]) for team in config.owned_teams(deck)],
        }
        for dealer in config.first_seats
    ]


DRILLS = {
    "match_point": Drill("Take the round that decides the match.", partial(_deciding_round, 0)),
    "last_player": Drill(
        "Take the deciding round, in which every team lacks just one player.",
        partial(_deciding_round, 4),
    ),
}
