from pathlib import Path

import numpy as np

import last_card
from last_card.state import ALL_CARDS, CARDS
from touchline.testing import Contract


def every_card_is_in_one_place(game, states):
    places = np.column_stack([states["hands"], states["deck"], states["played"]])
    assert (np.bitwise_or.reduce(places, axis=1) == ALL_CARDS).all()
    assert (np.bitwise_count(places).sum(axis=1) == CARDS).all()


TestContract = Contract(
    last_card.GAME,
    options=[{}, {"players": 3}, {"players": 4, "first_player": "random"}],
    check_invariants=every_card_is_in_one_place,
    golden=Path(__file__).with_name("golden"),
).tests()
