"""Open a table in the browser: play the games, watch agents, or step through a replay."""

import argparse
import asyncio
import contextlib
import os
import re
import socket
import sys
import threading
import webbrowser
from typing import TYPE_CHECKING

from touchline.cli import arguments as shared
from touchline.cli.games import named_game, usable_games
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.support.extras import require_extra
from touchline.envs.core.support.validation import composed, whole_number

if TYPE_CHECKING:
    from touchline.play.rooms.lobby import Lobby
    from touchline.play.rooms.registry import Rooms

EXAMPLE = "touchline play booked --agent mine=runs/first/policy.npz"
_AGENT_NAME = re.compile(r"\w[\w .-]{0,19}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", nargs="?", metavar="GAME", help=f"to start on: {shared.GAME_HELP}")
    parser.add_argument(
        "--port", type=int, default=8765, metavar="P", help="0 picks a free one (default: 8765)"
    )
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on; 0.0.0.0 lets your network in (default: 127.0.0.1)",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--agent",
        action="append",
        default=[],
        metavar="NAME=AGENT",
        help="offer one more agent in the lobby, such as a policy, FILE.py:factory or cmd:PROGRAM",
    )
    shared.add_game_options(parser)
    parser.add_argument(
        "--seed", type=int, help="deal the first game from it, the next from the next number"
    )


def _lobby(arguments: argparse.Namespace) -> "Lobby":
    """Every game, the chosen one first, and the agents that the command adds."""
    from touchline.play.presenters import presenter_of
    from touchline.play.rooms.lobby import Lobby

    first = named_game(arguments, *(setting.partition("=")[2] for setting in arguments.agent))
    others = [game for game in usable_games(presenter_of) if type(game) not in map(type, first)]
    lobby = Lobby(first + others)
    for setting in arguments.agent:
        name, _, agent = (part.strip() for part in setting.partition("="))
        name = composed(name)
        if not agent or not _AGENT_NAME.fullmatch(name):
            raise OptionError(
                f"--agent takes NAME=AGENT, with a name of up to 20 letters, not {quoted(setting)}"
            )
        lobby.offer(name, agent)
    return lobby


def _url(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


async def _until_interrupted() -> None:
    await asyncio.Event().wait()


async def _serve(rooms: "Rooms", host: str, port: int, browse: bool) -> None:
    from touchline.play.server.application import serving
    from touchline.play.server.guards import is_loopback

    async with contextlib.AsyncExitStack() as stack:
        try:
            port = await stack.enter_async_context(serving(rooms, host, port))
        except (OSError, UnicodeError) as failure:
            number = getattr(failure, "errno", None) or 0
            cause = os.strerror(number) if number > 0 else failure
            raise OptionError(
                f"cannot listen on {quoted(host)}, port {port}: {cause}; try --port or --host"
            ) from None
        own = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        print(f"Touchline is at {_url(own, port)} (Ctrl-C stops it)", flush=True)
        if not is_loopback(host):
            shared_url = _url(host if own == host else socket.gethostname(), port)
            print(f"Anyone who can reach {shared_url} can open a room.", file=sys.stderr)
        if browse:  # a text browser would not return
            threading.Thread(target=webbrowser.open, args=[_url(own, port)], daemon=True).start()
        await _until_interrupted()


def run(arguments: argparse.Namespace) -> None:
    require_extra("play", "the browser table", "aiohttp")
    from touchline.play.rooms.registry import Rooms

    port = whole_number("--port", arguments.port, 0, 65535)
    if not arguments.host.strip():
        raise OptionError("--host needs an address, such as 127.0.0.1")
    rooms = Rooms(_lobby(arguments), arguments.seed)
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_serve(rooms, arguments.host, port, not arguments.no_browser))
