"""Play agents against one another, with the seats rotated on every deal."""

import argparse
import contextlib
from typing import Any

from touchline.agents.abilities import abilities
from touchline.agents.registry import AGENT_FORMS
from touchline.arena.animation import ANIMATION
from touchline.arena.inputs import agent_files
from touchline.arena.match import Match
from touchline.arena.text import printable
from touchline.cli import arguments as shared
from touchline.cli.animating import add_animation, animate
from touchline.cli.json_output import print_json
from touchline.cli.terminal import print_table, progress_bar
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.support.outputs import AnyPath
from touchline.envs.core.support.words import counted

EXAMPLE = "touchline match fito_football random random --games 100 --gif match.gif"


def add_match(parser: argparse.ArgumentParser, games: int) -> None:
    """The arguments of every command that plays a match, of `games` games by default."""
    parser.add_argument("game", metavar="GAME", help=shared.GAME_HELP)
    parser.add_argument(
        "agents", nargs="+", metavar="AGENT", help=f"one a seat or a side: {AGENT_FORMS}"
    )
    shared.add_count(parser, "--games", games, "games to play")
    shared.add_game_options(parser)
    shared.add_seed(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_match(parser, 100)
    add_animation(parser, "the first game")
    shared.add_overwrite(parser)
    shared.add_json(parser)


def _score_row(name: str, scored: dict[str, Any]) -> tuple[str, str, str]:
    return name, f"{scored['score']:.3f}", f"{scored['low']:.3f} to {scored['high']:.3f}"


def _print_result(title: str, report: dict[str, Any]) -> None:
    rows = [_score_row(printable(agent["name"]), agent) for agent in report["agents"]]
    games = counted(report["games"], "game")
    print_table(
        f"{title}: {games}, seed {report['seed']}", ("Agent", "Score", "95% interval"), rows, 1
    )
    rows = [_score_row(", ".join(side["seats"]), side) for side in report["seats"]]
    print_table("By seat", ("Seat", "Score", "95% interval"), rows, 1)
    drilled = [agent for agent in report["agents"] if "drill" in agent]
    if rows := [_score_row(printable(agent["name"]), agent["drill"]) for agent in drilled]:
        print_table("Drills passed", ("Agent", "Share", "95% interval"), rows, 1)
    endings = ", ".join(f"{name} {count:,}" for name, count in report["endings"].items())
    print(f"{report['decisions_per_game']:,.0f} decisions a game. Endings: {endings}.")
    for chat in (agent for agent in report["agents"] if "replies" in agent):
        print(
            f"{printable(chat['name'])}: {chat['misread']:,} of {chat['replies']:,} replies were "
            f"misread, and {counted(chat['given_up'], 'decision')} ran out of retries."
        )


def run(arguments: argparse.Namespace) -> None:
    game = shared.chosen_game(arguments, arguments.agents, seats=len(arguments.agents))
    match = Match(game, arguments.agents, arguments.seed)
    env = GameEnv(game, "rgb_array", arguments.viewer)
    inputs: list[AnyPath] = [*shared.config_files(arguments), *agent_files(arguments.agents)]
    writing = ANIMATION.writing(arguments.gif, arguments.overwrite, inputs)
    with contextlib.nullcontext() if arguments.gif is None else writing as gif:
        with progress_bar("Playing", arguments.games) as progress:
            report = match.play(arguments.games, progress).as_json()
        for entry, agent in zip(report["agents"], match.agents, strict=True):
            entry |= abilities(agent).counts()
        if gif:
            drawn = animate(match.watch(env), gif, arguments.gif_seconds, "the first game")
    if arguments.json:
        print_json(report)
        return
    _print_result(game.title, report)
    if gif:
        print(f"Wrote {drawn} to {arguments.gif}.")
    if arguments.games == 1:
        *_, last = match.watch(GameEnv(game))
        print(f"\n{last.describe(arguments.viewer)}")
