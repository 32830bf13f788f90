"""What the page asks for over HTTP."""

import asyncio
from pathlib import Path

from aiohttp import web

from touchline.arena.replay import REPLAY_FILE
from touchline.play.game_loop.loop import GameLoop
from touchline.play.presenters import presenter_of
from touchline.play.requests import (
    MAX_MESSAGE_BYTES,
    GameChoice,
    Join,
    NewRoom,
    ReplayStep,
    Review,
    Visitor,
)
from touchline.play.rooms.registry import Rooms
from touchline.play.rooms.replay_viewer import ReplayViewer
from touchline.play.rooms.room import Refusal, Room
from touchline.play.threads import in_thread

ROOMS = web.AppKey("rooms", Rooms)
UPLOADING = web.AppKey("uploading", asyncio.Lock)
REVIEWING = web.AppKey("reviewing", asyncio.Lock)
BODY_SECONDS = 30
_STATIC = Path(__file__).parents[1] / "static"
# Some systems' own lists give scripts a type that browsers refuse to run.
_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
routes = web.RouteTableDef()


async def _body(request: web.Request, limit: int = MAX_MESSAGE_BYTES) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while len(body) <= limit and (chunk := await request.content.readany()):
                body += chunk
    except TimeoutError:
        raise Refusal(408, "the request took too long to arrive") from None
    if len(body) > limit:
        raise Refusal(413, f"the request is over the limit of {limit:,} bytes")
    return bytes(body)


def game_loop_of(request: web.Request) -> GameLoop:
    return request.app[ROOMS].find(request.match_info["code"], request.remote or "")


@routes.get("/")
@routes.get("/static/{name}")
async def static(request: web.Request) -> web.Response:
    name = request.match_info.get("name", "index.html")
    for path in _STATIC.iterdir():
        if path.name == name and path.suffix in _TYPES:
            return web.Response(
                body=path.read_bytes(), content_type=_TYPES[path.suffix], charset="utf-8"
            )
    raise Refusal(404, "there is no such file")


@routes.get("/api/games")
async def games(request: web.Request) -> web.Response:
    return web.json_response(request.app[ROOMS].lobby.listing)


@routes.post("/api/table")
async def table(request: web.Request) -> web.Response:
    choice = GameChoice.parse(await _body(request))
    return web.json_response(await in_thread(request.app[ROOMS].lobby.table, choice))


@routes.post("/api/rooms")
async def open_room(request: web.Request) -> web.Response:
    rooms, wanted = request.app[ROOMS], NewRoom.parse(await _body(request))
    game = await in_thread(rooms.lobby.game, wanted)  # a start is checked by compiled code
    room = await in_thread(lambda: Room(presenter_of(game), wanted, rooms.lobby.agents(game)))
    return web.json_response({"code": rooms.open(room), "token": room.host.token})


@routes.get("/api/rooms/{code}")
async def describe_room(request: web.Request) -> web.Response:
    room = game_loop_of(request).room
    names, sides = [seat.name for seat in room.seats], room.presenter.game.config.sides
    return web.json_response({"title": room.presenter.title, "names": names, "sides": sides})


@routes.post("/api/rooms/{code}/entrance")
async def entrance(request: web.Request) -> web.Response:
    visitor = Visitor.parse(await _body(request))
    return web.json_response(game_loop_of(request).room.entrance(visitor))


@routes.post("/api/rooms/{code}/join")
async def join(request: web.Request) -> web.Response:
    wanted = Join.parse(await _body(request))
    return web.json_response({"token": game_loop_of(request).room.join(wanted)})


@routes.get("/api/rooms/{code}/replay")
async def save_replay(request: web.Request) -> web.Response:
    if (last_replay := game_loop_of(request).room.last_replay) is None:
        raise Refusal(409, "a replay gives every card away, so it waits for the game's end")
    return web.json_response(text=(await in_thread(last_replay)).to_json())


@routes.post("/api/replays")
async def open_replay(request: web.Request) -> web.Response:
    if request.app[UPLOADING].locked():
        raise Refusal(429, "another replay is being opened; try again in a moment")
    async with request.app[UPLOADING]:
        text = await _body(request, REPLAY_FILE.limit)
        replay = await in_thread(ReplayViewer, text)
    return web.json_response({"key": request.app[ROOMS].keep(replay)})


@routes.get("/api/replays/{key}")
async def describe_replay(request: web.Request) -> web.Response:
    replay = request.app[ROOMS].replay_viewer(request.match_info["key"])
    return web.json_response(replay.description())


@routes.post("/api/replays/{key}")
async def replay_step(request: web.Request) -> web.Response:
    replay = request.app[ROOMS].replay_viewer(request.match_info["key"])
    wanted = ReplayStep.parse(await _body(request))
    return web.json_response(await in_thread(replay.step, wanted.step, wanted.seat))


@routes.post("/api/replays/{key}/review")
async def review(request: web.Request) -> web.Response:
    replay = request.app[ROOMS].replay_viewer(request.match_info["key"])
    seat = Review.parse(await _body(request)).seat
    async with request.app[REVIEWING]:  # one at a time, so that the rooms keep their cores
        return web.json_response(await in_thread(replay.review, seat))
