"""Ratios between workloads of the same run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from touchline.benchmarks import peers
from touchline.benchmarks.ours import STANDARD_SIZE
from touchline.benchmarks.timing import Key, Rates, spread
from touchline.envs.catalog import distinct_name
from touchline.envs.core.game import AnyGame

KERNEL = Key("physics", "flick scene")
SMALL_SIZE, LARGE_SIZE, THREADED_SIZE = 6554, 65536, 4096


def has_flicks(game: AnyGame) -> bool:
    return "flicks" in game.tallies


def _comparisons(game: AnyGame, keys: Iterable[Key]) -> Iterator[tuple[Key, Key]]:
    name = distinct_name(game)
    batch, playouts = Key(name, "batch", STANDARD_SIZE), Key(name, "playouts")
    if has_flicks(game):
        yield from [(KERNEL, peers.BOX2D), (KERNEL, peers.PYMUNK), (batch, peers.BOX2D)]
    else:
        for peer in (peers.OPEN_SPIEL_PYTHON, peers.OPEN_SPIEL_UNMASKED, peers.PGX_LEDUC):
            yield batch, peer
        yield playouts, peers.OPEN_SPIEL_NATIVE
    for peer in (peers.RLCARD, peers.TEXAS_HOLDEM):
        yield Key(name, "AEC loop"), peer
    for key in keys:
        if key.subject == name and key.threads == 2 and key.size >= THREADED_SIZE:
            yield key, key._replace(threads=1)
    yield playouts._replace(threads=2), playouts
    yield batch._replace(size=LARGE_SIZE), batch._replace(size=SMALL_SIZE)


def ratios(games: Sequence[AnyGame], measured: Mapping[Key, Rates]) -> Iterator[dict[str, Any]]:
    """Each ratio is taken round by round, so that a slow spell of the machine mostly cancels."""
    for ours, other in dict.fromkeys(pair for g in games for pair in _comparisons(g, measured)):
        if ours in measured and other in measured:
            unit = next(iter(measured[other]))
            rounds = zip(measured[ours][unit], measured[other][unit], strict=True)
            ratio = spread([mine / theirs for mine, theirs in rounds])
            about = {"against": other._asdict(), "unit": unit, "ratio": ratio}
            yield {**ours._asdict(), **about, "target": None}  # the key is part of format 1
