"""Show the ratings of a game's baselines, and place your own agents among them."""

import argparse

from touchline.agents.registry import AGENT_FORMS, load_agent, versioned
from touchline.agents.registry.versions import game_for
from touchline.arena.ladder import measuring
from touchline.arena.ladder.results import Ladder, ladder_of
from touchline.arena.ladder.standings import COLUMNS, score_of, standings
from touchline.arena.text import printable
from touchline.cli import arguments as shared
from touchline.cli.json_output import print_json
from touchline.cli.terminal import print_table, progress_bar
from touchline.envs.core.seeding import checked_seed

EXAMPLE = "touchline ladder card_battler runs/first/policy.npz"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help=shared.GAME_HELP)
    parser.add_argument("agents", nargs="*", metavar="AGENT", help=f"to place: {AGENT_FORMS}")
    shared.add_count(parser, "--games", measuring.GAMES, "against each baseline")
    shared.add_seed(parser)
    shared.add_json(parser)


def _as_json(ladder: Ladder) -> dict[str, object]:
    rungs = [
        row._asdict() | {"response": row.response and row.response.model_dump()}
        for row in standings(ladder)
    ]
    pairings = [
        one.model_dump(mode="json") | {"games": one.games, "score": one.tally().score}
        for one in ladder.pairings
    ]
    return {"game": ladder.game, "rungs": rungs, "pairings": pairings}


def run(arguments: argparse.Namespace) -> None:
    game = game_for(arguments.game, arguments.agents).with_options()
    ladder, games = ladder_of(game), measuring.checked_games(arguments.games)
    agents = {versioned(name, game): load_agent(name, game) for name in arguments.agents}
    known, seed = len(ladder.pairings), checked_seed(arguments.seed)
    total = games * len(agents) * len(measuring.opponents_on(ladder))
    with progress_bar("Playing", total) as progress:
        for name, agent in agents.items():
            label = f"{name} (yours)" if name in ladder.rungs else name
            ladder = measuring.place(ladder, game, label, agent, games, seed, progress)
    if arguments.json:
        print_json(_as_json(ladder))
        return
    if new := ladder.pairings[known:]:
        rows = [(printable(one.agent), one.opponent, score_of(one)) for one in new]
        print_table(f"{games:,} games each, seed {seed}", ("Agent", "Against", "Score"), rows, 2)
    table = [[*map(printable, row.cells())] for row in standings(ladder)]
    print_table(f"{game.title}: the ladder", COLUMNS, table, 1)
    print(f"The baselines were timed on one core of this processor: {ladder.processor}.")
