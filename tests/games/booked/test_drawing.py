"""Pictures of the table."""

import numpy as np

from tests.games.booked.helpers import KEEPER, STRIKER, game, manager
from tests.games.booked.listing import LARGEST_DECK, nation
from tests.play import start
from touchline.envs import booked_v0


def test_a_picture_shows_ones_own_hand_and_bookings_but_no_other_hand():
    def picture(held, agent, booked=()):
        return game(manager(held), manager(pitch=[KEEPER], booked=booked)).picture(agent)

    assert not np.array_equal(picture("Red", "player_0"), picture(STRIKER, "player_0"))
    for other in ("player_1", None):
        assert np.array_equal(picture("Red", other), picture(STRIKER, other))
    assert not np.array_equal(picture("Red", None), picture("Red", None, [KEEPER]))


def test_the_most_crowded_table_can_be_drawn():
    options = {"players": 6, "deck": {**LARGEST_DECK, "nations": [nation("W" * 24, 114)]}}
    empty = start(booked_v0, **options)
    cards = empty.game.cards
    names = cards.named(cards.all())
    crowded = manager(pitch=names[:120], booked=names[:16])
    position = {"managers": [crowded, *[manager()] * 5], "buried": names[136:]}
    env = start(booked_v0, position, **options)
    assert env.picture().shape == empty.picture().shape
    assert not np.array_equal(env.picture(), empty.picture())
