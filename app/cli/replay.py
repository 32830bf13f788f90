"""Verify a replay, or take one from a tournament, and show it as text or as a GIF."""

import argparse
import os
from collections.abc import Iterator

from touchline.arena.animation import ANIMATION
from touchline.arena.replay import REPLAY, Replay
from touchline.arena.text import printable
from touchline.arena.tournament.storage.replays import tournament_replay
from touchline.cli import arguments as shared
from touchline.cli.animating import add_animation, animate
from touchline.cli.json_output import print_json
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.config import seat_name
from touchline.envs.core.errors import OptionError
from touchline.envs.core.support.words import counted

EXAMPLE = "touchline replay out/cup --game 17 --gif game.gif"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a replay, or a tournament's folder")
    parser.add_argument(
        "--game", type=int, metavar="N", help="in a folder, the game's number in games.csv"
    )
    parser.add_argument("--out", metavar="FILE", help="write the replay as a file of its own")
    parser.add_argument("--views", action="store_true", help="show the view before every move")
    add_animation(parser, "the game")
    shared.add_overwrite(parser)
    shared.add_json(parser)


def _chosen(arguments: argparse.Namespace) -> Replay:
    if os.path.isdir(arguments.file):
        if arguments.game is None:
            raise OptionError(f"{arguments.file!r} is a folder; choose a game with --game N")
        return tournament_replay(arguments.file, arguments.game)
    if arguments.game is not None:
        raise OptionError(f"--game needs a tournament's folder, and {arguments.file!r} is none")
    return Replay.read(arguments.file)


def _check_targets(arguments: argparse.Namespace) -> None:
    """Both, before either is written."""
    targets = [(ANIMATION, arguments.gif), (REPLAY, arguments.out)]
    targets = [(output, path) for output, path in targets if path is not None]
    for output, path in targets:
        output.check(path, arguments.overwrite, [arguments.file])
    if len({os.path.realpath(path) for _, path in targets}) < len(targets):
        raise OptionError("--gif and --out name the same file")


def _lines(replay: Replay, viewer: str | None, views: bool) -> Iterator[str]:
    """Every move, hidden ones too, and the last view."""
    for number, env in enumerate(replay.steps()):
        if number < len(replay.actions):
            if views:
                yield f"\n{env.describe(viewer)}\n"
            move = env.action_name(replay.actions[number])
            yield f"{number + 1:>5}  {env.agent_selection}: {move}"
    yield f"\n{env.describe(viewer)}"
    if replay.result is not None and replay.result.forfeit is not None:
        yield f"The forfeit's reason: {printable(replay.result.forfeit)}"


def run(arguments: argparse.Namespace) -> None:
    replay = _chosen(arguments)
    env = GameEnv(replay.load_game(), "rgb_array", arguments.viewer)
    _check_targets(arguments)
    replay.verify()
    written = []
    if arguments.gif is not None:
        with ANIMATION.writing(arguments.gif, arguments.overwrite) as file:
            moments = replay.steps("rgb_array", arguments.viewer)
            drawn = animate(moments, file, arguments.gif_seconds, "the animation")
        written.append(f"Wrote {drawn} to {arguments.gif}.")
    if arguments.out is not None:
        replay.write(arguments.out, overwrite=arguments.overwrite)
        written.append(f"Wrote the replay to {arguments.out}.")
    if arguments.json:
        print_json({"verified": True, **replay.model_dump(mode="json")})
        return
    print(f"{env.game.title}, seed {replay.seed}.")
    for seat, name in enumerate(replay.names or ()):
        print(f"{seat_name(seat)} is {printable(name)}")
    if not written or arguments.views:
        print("", *_lines(replay, arguments.viewer, arguments.views), sep="\n")
    end = "a game still in progress" if replay.result is None else replay.result
    print(f"Verified: {counted(len(replay.actions), 'action')} and {end}.", *written, sep="\n")
