"""The last turns of a level match of Card Battler, with every deal of the last eight cards.

In most such endings some fixed choice of moves is best. These cards make both seats mix.
"""

import itertools
from collections.abc import Iterator
from typing import Any

from touchline.envs import card_battler_v0

GAME = card_battler_v0.GAME.with_options(tiebreak="draw")
CARDS = ["Counter-Attack"] * 3 + ["Goal Chance"] * 3 + ["Miraculous Save", "Tactical Foul"]
FORMATIONS = ("1-1-3", "2-1-2")
HAND, PILE = 3, 2


def positions() -> Iterator[dict[str, Any]]:
    """Like cards are told apart, so that a deal comes as often as a shuffle makes it."""
    places = range(len(CARDS))
    for pile in itertools.permutations(places, PILE):
        held = [place for place in places if place not in pile]
        for first in itertools.combinations(held, HAND):
            second = [place for place in held if place not in first]
            yield {
                "period": "second half",
                "teams": [{"formation": formation, "bench": []} for formation in FORMATIONS],
                "hands": [[CARDS[place] for place in hand] for hand in (first, second)],
                "pile": [CARDS[place] for place in pile],
                "drawable": PILE,
            }
