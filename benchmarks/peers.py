"""The list of peers. One that is not installed is named and skipped."""

import importlib.util
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from touchline.benchmarks import card_peers, flick_peers
from touchline.benchmarks.timing import Key

OPEN_SPIEL_PYTHON = Key("OpenSpiel", "crazy_eights from Python")
OPEN_SPIEL_UNMASKED = Key("OpenSpiel", "crazy_eights from Python, no mask")
OPEN_SPIEL_NATIVE = Key("OpenSpiel", "crazy_eights in C++, no observations")
RLCARD = Key("RLCard", "uno")
TEXAS_HOLDEM = Key("PettingZoo", "texas_holdem, AEC loop")
PGX_LEDUC = Key("Pgx", "leduc_holdem batch", 16384)
BOX2D = Key("Box2D", "flick scene")
PYMUNK = Key("pymunk", "flick scene")


class Peer(NamedTuple):
    key: Key
    module: str
    unit: str
    prepare: Callable[[int], Callable[[], int]]

    @property
    def installed(self) -> bool:
        return importlib.util.find_spec(self.module) is not None


def _pettingzoo(key: Key) -> Peer:
    game = key.work.partition(",")[0]
    return Peer(key, "rlcard", "decisions", partial(card_peers.pettingzoo_classic, game))


def _pgx(key: Key, horizon: int) -> Peer:
    game = key.work.partition(" ")[0]
    return Peer(key, "pgx", "decisions", partial(card_peers.pgx_game, game, key.size, horizon))


PEERS = (
    Peer(OPEN_SPIEL_PYTHON, "pyspiel", "decisions", partial(card_peers.open_spiel_python, True)),
    Peer(OPEN_SPIEL_UNMASKED, "pyspiel", "decisions", partial(card_peers.open_spiel_python, False)),
    Peer(OPEN_SPIEL_NATIVE, "pyspiel", "decisions", card_peers.open_spiel_native),
    Peer(RLCARD, "rlcard", "decisions", card_peers.rlcard_uno),
    _pettingzoo(TEXAS_HOLDEM),
    _pettingzoo(Key("PettingZoo", "leduc_holdem, AEC loop")),
    _pgx(PGX_LEDUC, 4),
    _pgx(Key("Pgx", "sparrow_mahjong batch", 1024), 30),
    Peer(BOX2D, "Box2D", "flicks", flick_peers.box2d_workload),
    Peer(PYMUNK, "pymunk", "flicks", flick_peers.pymunk_workload),
)
