"""Card Battler's entry in the contract suite."""

import numpy as np

from touchline.envs.card_battler.cards import (
    BATCH_KINDS,
    COPIES,
    FULL_BENCH,
    KINDS,
    PLAYERS,
    Bench,
    Card,
)
from touchline.envs.card_battler.state import Phase

TABLES = [
    {},
    {"players": 4},
    {"tiebreak": "draw", "first_player": "random"},
    {"players": 4, "tiebreak": "shootout", "first_player": "random"},
]


def check_invariants(game, records):
    hands, teams, duel = records["hands"], records["teams"], records["duel"]
    cards, size = hands["cards"], records["pile_size"]
    rows, places = np.nonzero(np.arange(records["pile"].shape[1]) < size[:, None])
    pile = np.bincount(rows * KINDS + records["pile"][rows, places], minlength=len(size) * KINDS)
    assert (pile.reshape(-1, KINDS) + cards.sum(axis=1) + records["spent"] == COPIES).all()
    assert cards.min() >= 0
    assert (cards.sum(axis=2) == hands["held"]).all()
    assert ((cards > 0) @ (1 << np.arange(KINDS)) == hands["kinds"]).all()

    known = records["known"]
    assert known.min() >= 0
    assert (known <= cards[:, None]).all()
    assert ((records["peeked"] <= records["drawable"]) & (records["drawable"] <= size)).all()

    table = records["batch"]["cards"] + duel["attack"] + duel["defence"].sum(axis=1)
    assert (table <= records["spent"][:, :BATCH_KINDS]).all()
    assert not duel["attack"][:, Card.SAVE].any()
    assert ((teams["bench"] >= 0) & (teams["bench"] <= FULL_BENCH)).all()
    assert not (teams["switched"] & (teams["bench"][..., Bench.SWITCH] > 0)).any()
    playing = records["phase"] != Phase.FORMATION
    for formation in (teams["lines"], teams["lasting"]):
        assert formation.min() >= 0
        assert (formation.sum(axis=2)[playing] == PLAYERS).all()
