"""Measure a part of a game's ladder again, or a new part, and write it to the ladder's file."""

import argparse
import inspect
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path

from touchline.agents.game_agents import agents_of
from touchline.agents.registry import load_agent, versioned
from touchline.arena.ladder.measuring import milliseconds_of, play_pairing
from touchline.arena.ladder.results import Ladder, Response, Rung, read_ladder
from touchline.benchmarks.machine import describe_machine
from touchline.envs.catalog import find_game
from touchline.envs.core.game import AnyGame

ANCHOR, SEED, RESPONSE_SEED = "heuristic_v0", 6_000_000, 21
Change = Callable[[Ladder], Ladder]


def match(game: AnyGame, agent: str, opponent: str, games: int) -> Change:
    """Play a pairing."""
    own = zlib.crc32(f"{agent} {opponent}".encode())  # the ratings need independent pairings
    pairing = play_pairing(game, (agent, opponent), agent, games, SEED + own)
    return lambda ladder: ladder.with_pairing(pairing)


def clock(game: AnyGame, agent: str) -> Change:
    """Time a decision. The times that another processor gave are dropped."""
    spent = milliseconds_of(game, load_agent(agent, game), ANCHOR)

    def change(ladder: Ladder) -> Ladder:
        for name in ladder.rungs if ladder.processor != _processor() else ():
            ladder = ladder.with_rung(name, milliseconds=None)
        timed = ladder.with_rung(agent, milliseconds=spent)
        return timed.model_copy(update={"processor": _processor()})

    return change


def exploit(game: AnyGame, agent: str, minutes: float, games: int) -> Change:
    """Train a response from `pretrained` for so much processor time, and search with it."""
    from touchline.agents.training import best_response, run  # only this needs torch

    plan = best_response.response_plan(
        game, agent, minutes=minutes, seed=RESPONSE_SEED, init="pretrained", evaluation_games=100
    )
    with tempfile.TemporaryDirectory() as folder:
        run.train(game, plan, folder, clock=time.process_time)
        searched = min(games, best_response.SEARCH_GAMES)
        each = best_response.responses(game, plan, folder, games, searched)
    found = each[by := best_response.best_of(each)]
    figures = {key: round(getattr(found, key), 3) for key in ("score", "low", "high")}
    response = Response(by=by, minutes=minutes, games=found.games, **figures)
    return lambda ladder: ladder.with_rung(agent, response=response)


def _processor() -> str:
    return str(describe_machine(peers=False)["processor"])


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parts = parser.add_subparsers(required=True)
    numbers = {"minutes": float, "games": int}
    for part in (match, clock, exploit):
        command = parts.add_parser(part.__name__, help=part.__doc__)
        command.set_defaults(part=part)
        command.add_argument("--file", type=Path, help="(default: the game's own)")
        for name in [*inspect.signature(part).parameters][1:]:
            command.add_argument(name, type=numbers.get(name, str))
    return parser


def _stored(path: Path, game: AnyGame) -> Ladder:
    """The ladder to add to. Any other file is refused."""
    if not path.exists():
        return Ladder(game=game.versioned_name(), processor=_processor(), rungs={ANCHOR: Rung()})
    if (ladder := read_ladder(path)).game != game.versioned_name():
        raise SystemExit(f"{path} is the ladder of {ladder.game}, not of {game.versioned_name()}")
    return ladder


def main(argv: list[str] | None = None) -> None:
    details = vars(_parser().parse_args(argv))
    game, part = find_game(details.pop("game")).with_options(), details.pop("part")
    if (path := details.pop("file") or agents_of(game).ladder) is None:
        raise SystemExit("this game has no ladder yet, so name a --file")
    _stored(path, game)
    names = {k: versioned(v, game) for k, v in details.items() if isinstance(v, str)}
    change = part(game, **details | names)
    change(_stored(path, game)).write(path)  # read again, as parts may be measured side by side


if __name__ == "__main__":
    main()
