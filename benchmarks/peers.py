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
LEDUC_HOLDEM = Key("PettingZoo", "leduc_holdem, AEC loop")
PGX_LEDUC = Key("Pgx", "leduc_holdem batch", 16384)
PGX_MAHJONG = Key("Pgx", "sparrow_mahjong batch", 1024)
BOX2D = Key("Box2D", "flick scene")
PYMUNK = Key("pymunk", "flick scene")


class Peer(NamedTuple):
    key: Key
    module: str
    prepare: Callable[[int], Callable[[], int]]
    unit: str = "decisions"

    @property
    def installed(self) -> bool:
        return importlib.util.find_spec(self.module) is not None


PEERS = (
    Peer(OPEN_SPIEL_PYTHON, "pyspiel", partial(card_peers.open_spiel_python, True)),
    Peer(OPEN_SPIEL_UNMASKED, "pyspiel", partial(card_peers.open_spiel_python, False)),
    Peer(OPEN_SPIEL_NATIVE, "pyspiel", card_peers.open_spiel_native),
    Peer(RLCARD, "rlcard", card_peers.rlcard_uno),
    Peer(TEXAS_HOLDEM, "rlcard", partial(card_peers.pettingzoo_classic, "texas_holdem")),
    Peer(LEDUC_HOLDEM, "rlcard", partial(card_peers.pettingzoo_classic, "leduc_holdem")),
    Peer(PGX_LEDUC, "pgx", partial(card_peers.pgx_game, "leduc_holdem", PGX_LEDUC.size, 4)),
    Peer(PGX_MAHJONG, "pgx", partial(card_peers.pgx_game, "sparrow_mahjong", PGX_MAHJONG.size, 30)),
    Peer(BOX2D, "Box2D", partial(flick_peers.workload, flick_peers.Box2DTable), "flicks"),
    Peer(PYMUNK, "pymunk", partial(flick_peers.workload, flick_peers.PymunkTable), "flicks"),
)
