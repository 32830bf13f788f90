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

from touchline.agents.loading import BASELINES, load_agent
from touchline.cli import arguments as shared
from touchline.envs.catalog import find_game, game_names
from touchline.envs.core.errors import OptionError, TouchlineError, quoted
from touchline.envs.core.extras import require_extra
from touchline.envs.core.game import AnyGame
from touchline.envs.core.validation import whole_number

if TYPE_CHECKING:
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
        help="offer one more agent in the lobby, such as a policy or package.module:factory",
    )
    shared.add_game_options(parser)
    parser.add_argument(
        "--seed", type=int, help="deal the first game from it, the next from the next number"
    )


def _games(arguments: argparse.Namespace) -> list[AnyGame]:
    """Every game, the chosen one first."""
    if arguments.game is None and (arguments.option or arguments.config is not None):
        raise OptionError("--option and --config need a GAME")
    first = [] if arguments.game is None else [shared.chosen_game(arguments)]
    others = [name for name in game_names() if name not in [game.name for game in first]]
    return [*first, *(find_game(name).with_table({}) for name in others)]


def _check_playable(agent: str, games: list[AnyGame]) -> None:
    """An agent must load at some table, or the lobby would silently leave it out."""
    refusals = []
    for game in games:
        for seats in sorted(game.table_sizes, key=lambda seats: seats != game.seats):
            resized = {} if seats == game.seats else {"players": seats}
            try:
                load_agent(agent, game.with_table(game.config.model_dump() | resized))
            except TouchlineError as refusal:
                refusals.append(refusal)
            else:
                return
    raise refusals[0]


def _offered(settings: list[str], games: list[AnyGame]) -> dict[str, str]:
    from touchline.play.rooms.lobby import GUEST, YOU

    agents: dict[str, str] = {}
    for setting in settings:
        name, _, agent = (part.strip() for part in setting.partition("="))
        if not agent or not _AGENT_NAME.fullmatch(name):
            raise OptionError(
                f"--agent takes NAME=AGENT, with a name of up to 20 letters, not {quoted(setting)}"
            )
        if name.casefold() in map(str.casefold, [YOU, GUEST, *BASELINES, *agents]):
            raise OptionError(f"--agent: the name {quoted(name)} is taken")
        _check_playable(agent, games)
        agents[name] = agent
    return agents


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
    from touchline.play.rooms.lobby import Lobby
    from touchline.play.rooms.registry import Rooms

    port = whole_number("--port", arguments.port, 0, 65535)
    if not arguments.host.strip():
        raise OptionError("--host needs an address, such as 127.0.0.1")
    games = _games(arguments)
    rooms = Rooms(Lobby(games, _offered(arguments.agent, games)), arguments.seed)
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_serve(rooms, arguments.host, port, not arguments.no_browser))
