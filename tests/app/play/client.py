"""A server of the test's own on loopback, and a client that speaks as the page does."""

import asyncio
import concurrent.futures
import contextlib
import functools
import threading

import aiohttp

from tests.games import NAMES
from touchline.envs.catalog import find_game
from touchline.envs.core.aec import GameEnv
from touchline.play.game_loop import loop
from touchline.play.rooms.lobby import Lobby
from touchline.play.rooms.registry import Rooms
from touchline.play.server.application import serving

PATIENCE = 240  # a cold cache has to compile, perhaps on a busy machine


def in_a_loop(test):
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(asyncio.wait_for(test(*arguments, **fixtures), PATIENCE))

    return run


def all_games():
    return [find_game(name).from_dict({}) for name in NAMES]


def start_from(monkeypatch, position):
    """Every room's game begins there."""

    def deal(game, seed):
        env = GameEnv(game)
        env.reset(seed=seed, options={"position": position})
        return env

    monkeypatch.setattr(loop, "deal", deal)


class Socket:
    """Keeps every message in `heard`."""

    def __init__(self, socket):
        self.socket, self.heard = socket, []

    async def send(self, **message):
        await self.socket.send_json(message)

    async def until(self, *kinds, **parts):
        while True:
            message = await self.socket.receive_json()
            self.heard.append(message)
            if message["type"] in kinds and parts.items() <= message.items():
                return message

    async def move(self, ask, **move):
        await self.send(type="move", ask=ask["ask"], move=move)

    def last(self, kind):
        return next(message for message in reversed(self.heard) if message["type"] == kind)


class Client:
    def __init__(self, session, rooms, port):
        self.session, self.rooms, self.port = session, rooms, port

    async def request(self, method, path, **settings):
        """The status, and the body: parsed if it is JSON."""
        async with self.session.request(method, path, **settings) as response:
            is_json = response.content_type == "application/json"
            return response.status, await (response.json() if is_json else response.text())

    async def post(self, path, **body):
        return await self.request("POST", f"/api/{path}", json=body)

    async def table(self, game, seats=2, **options):
        return (await self.post("table", game=game, seats=seats, options=options))[1]

    async def try_room(self, game="booked", players=("you", "guest"), **more):
        table = {"game": game, "seats": len(players), "players": players, "name": "Ada"}
        return await self.post("rooms", **{**table, "pace": "instant", **more})

    async def room(self, *arguments, **more):
        """The code and the host's token."""
        status, body = await self.try_room(*arguments, **more)
        assert status == 200, body
        return body["code"], body["token"]

    async def join(self, code, name="Bo", **proof):
        return (await self.post(f"rooms/{code}/join", name=name, **proof))[1]["token"]

    async def dial(self, code, **settings):
        return Socket(await self.session.ws_connect(f"/api/rooms/{code}/socket", **settings))

    async def connect(self, code, token=None):
        socket = await self.dial(code)
        await socket.send(token=token)
        return socket


@contextlib.asynccontextmanager
async def play_server(games=None, agents=None, seed=0):
    rooms = Rooms(Lobby(games or all_games()), seed)
    for name, agent in (agents or {}).items():
        rooms.lobby.offer(name, agent)
    async with serving(rooms, "127.0.0.1", 0) as port:
        url = f"http://127.0.0.1:{port}"
        async with aiohttp.ClientSession(url, headers={"Origin": url}) as session:
            yield Client(session, rooms, port)


@contextlib.contextmanager
def served_in_a_thread(games):
    """Yields the page's address."""
    port, stop = concurrent.futures.Future(), threading.Event()

    async def serve():
        async with play_server(games) as client:
            port.set_result(client.port)
            await asyncio.to_thread(stop.wait)

    thread = threading.Thread(target=asyncio.run, args=[serve()])
    thread.start()
    try:
        yield f"http://127.0.0.1:{port.result(PATIENCE)}/"
    finally:
        stop.set()
        thread.join()
