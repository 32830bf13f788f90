import numpy as np

TABLES = [{}, *({"players": players, "first_player": "random"} for players in (3, 4, 5, 6))]


def check_invariants(game, records):
    cards = np.concatenate([records["hand"], records["pile"]], axis=1)
    assert (np.bitwise_count(np.bitwise_or.reduce(cards, axis=1)) == 3 * game.seats).all()
