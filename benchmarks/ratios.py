"""Ratios between workloads of the same run, beside the project's targets."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from touchline.benchmarks import peers
from touchline.benchmarks.ours import STANDARD_SIZE
from touchline.benchmarks.timing import Figure, Key, Measurement
from touchline.envs.core.game import AnyGame

KERNEL = Key("physics", "flick scene")
SMALL_SIZE, LARGE_SIZE, THREADED_SIZE = 6554, 65536, 4096


class Comparison(NamedTuple):
    ours: Key
    other: Key
    unit: str = "decisions"
    at_least: float | None = None


def has_flicks(game: AnyGame) -> bool:
    return "flicks" in game.tallies


def _comparisons(game: AnyGame, keys: Sequence[Key]) -> Iterator[Comparison]:
    batch, aec = Key(game.name, "batch", STANDARD_SIZE), Key(game.name, "AEC loop")
    if has_flicks(game):
        yield Comparison(KERNEL, peers.BOX2D, "flicks", 100)
        yield Comparison(KERNEL, peers.PYMUNK, "flicks")
        yield Comparison(batch, peers.BOX2D, "flicks", 40)
    else:
        yield Comparison(batch, peers.OPEN_SPIEL_PYTHON, at_least=20)
        yield Comparison(batch, peers.OPEN_SPIEL_UNMASKED)
        yield Comparison(batch, peers.PGX_LEDUC)
        yield Comparison(Key(game.name, "playouts"), peers.OPEN_SPIEL_NATIVE, at_least=4)
    yield Comparison(aec, peers.RLCARD, at_least=3)
    yield Comparison(aec, peers.TEXAS_HOLDEM)
    for key in keys:
        if key.subject == game.name and key.threads == 2 and key.size >= THREADED_SIZE:
            yield Comparison(key, key._replace(threads=1), at_least=1.8)
    playouts = Key(game.name, "playouts")
    yield Comparison(playouts._replace(threads=2), playouts)
    large, small = batch._replace(size=LARGE_SIZE), batch._replace(size=SMALL_SIZE)
    yield Comparison(large, small, at_least=1 / 1.5)


def ratios(games: Sequence[AnyGame], measured: Mapping[Key, Measurement]) -> list[dict[str, Any]]:
    """Each ratio is taken round by round, so that a slow spell of the machine mostly cancels."""
    found = []
    for game in games:
        for ours, other, unit, at_least in _comparisons(game, list(measured)):
            if ours not in measured or other not in measured:
                continue
            rounds = zip(measured[ours].rates[unit], measured[other].rates[unit], strict=True)
            found.append(
                {
                    **ours._asdict(),
                    "against": other._asdict(),
                    "unit": unit,
                    "ratio": Figure.of([mine / theirs for mine, theirs in rounds])._asdict(),
                    "target": at_least,
                }
            )
    return found
