"""Measure a part of a game's ladder again, or a new part, and write it to the ladder's file."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from touchline.agents.game_agents import agents_of
from touchline.agents.loading import load_agent
from touchline.arena.ladder.measuring import milliseconds_of, play_pairing
from touchline.arena.ladder.results import Ladder, Response, Rung, read_ladder
from touchline.benchmarks.machine import describe_machine
from touchline.envs.catalog import find_game
from touchline.envs.core.game import AnyGame

ANCHOR, SEED, RESPONSE_SEED = "heuristic_v0", 6_000_000, 21
Change = Callable[[Ladder], Ladder]


def match(game: AnyGame, agent: str, opponent: str, games: str) -> Change:
    pairing = play_pairing(game, (agent, opponent), agent, int(games), SEED)
    return lambda ladder: ladder.with_pairing(pairing)


def clock(game: AnyGame, agent: str) -> Change:
    spent = milliseconds_of(game, load_agent(agent, game), ANCHOR)
    return lambda ladder: ladder.with_rung(agent, milliseconds=spent)


def exploit(game: AnyGame, agent: str, minutes: str, games: str) -> Change:
    from touchline.agents.training import best_response, run  # only this needs torch

    plan = best_response.response_plan(
        game,
        agent,
        minutes=float(minutes),
        seed=RESPONSE_SEED,
        init="pretrained_v1",
        evaluation_games=100,
    )
    with tempfile.TemporaryDirectory() as folder:
        run.train(game, plan, folder, clock=time.process_time)
        found = best_response.exploitability(game, plan, folder, int(games))
    figures = {key: round(getattr(found, key), 3) for key in ("score", "low", "high")}
    response = Response(minutes=float(minutes), games=found.games, **figures)
    return lambda ladder: ladder.with_rung(agent, response=response)


PARTS: dict[str, Callable[..., Change]] = {"match": match, "clock": clock, "exploit": exploit}


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("part", choices=PARTS)
    parser.add_argument(
        "details",
        nargs="+",
        help="match: AGENT OPPONENT GAMES; clock: AGENT; exploit: AGENT MINUTES GAMES",
    )
    parser.add_argument("--file", type=Path, help="(default: the one that comes with the game)")
    arguments = parser.parse_args(argv)
    game = find_game(arguments.game).with_options()
    if (path := arguments.file or agents_of(game).ladder) is None:
        parser.error("this game has no ladder yet, so name a --file")
    change = PARTS[arguments.part](game, *arguments.details)
    processor = describe_machine(peers=False)["processor"]
    empty = Ladder(game=game.versioned_name(), processor=processor, rungs={ANCHOR: Rung()})
    # Read only now, so that parts can be measured side by side.
    change(read_ladder(path) if path.exists() else empty).write(path)


if __name__ == "__main__":
    main()
