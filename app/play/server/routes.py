"""What the page asks for over HTTP."""

import asyncio
from pathlib import Path

from aiohttp import web

from touchline.arena.replay import REPLAY_FILE
from touchline.envs.core.files import MEGABYTE
from touchline.play.game_loop.loop import Dealer
from touchline.play.presenters import presenter_of
from touchline.play.requests import MAX_MESSAGE_BYTES, Join, NewRoom, Step, TableChoice
from touchline.play.rooms.registry import House
from touchline.play.rooms.replay_viewer import Review
from touchline.play.rooms.room import Refusal, Room
from touchline.play.threads import in_thread

HOUSE = web.AppKey("house", House)
UPLOADING = web.AppKey("uploading", asyncio.Lock)
BODY_SECONDS = 30
_STATIC = Path(__file__).parents[1] / "static"
# Some systems' own tables give scripts a type that browsers refuse to run.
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


def dealer_of(request: web.Request) -> Dealer:
    return request.app[HOUSE].find(request.match_info["code"], request.remote or "")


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
    return web.json_response(request.app[HOUSE].menu.listing())


@routes.post("/api/agents")
async def agents(request: web.Request) -> web.Response:
    menu = request.app[HOUSE].menu
    game = menu.game(TableChoice.parse(await _body(request)))
    return web.json_response(await in_thread(menu.agents, game))


@routes.post("/api/rooms")
async def open_room(request: web.Request) -> web.Response:
    house, wanted = request.app[HOUSE], NewRoom.parse(await _body(request))
    game = house.menu.game(wanted)
    room = Room(
        await in_thread(presenter_of, game), wanted, await in_thread(house.menu.agents, game)
    )
    return web.json_response({"code": house.open(room), "token": room.host_token})


@routes.get("/api/rooms/{code}")
async def look_in(request: web.Request) -> web.Response:
    room = dealer_of(request).room
    names = [seat.name for seat in room.seats]
    return web.json_response({"title": room.presenter.game.title, "names": names})


@routes.post("/api/rooms/{code}/join")
async def join(request: web.Request) -> web.Response:
    name = Join.parse(await _body(request)).name
    return web.json_response({"token": dealer_of(request).room.join(name)})


@routes.get("/api/rooms/{code}/replay")
async def save_replay(request: web.Request) -> web.Response:
    return web.json_response(text=await dealer_of(request).replay())


@routes.post("/api/replays")
async def open_replay(request: web.Request) -> web.Response:
    if request.app[UPLOADING].locked():
        raise Refusal(429, "another replay is being opened; try again in a moment")
    async with request.app[UPLOADING]:
        review = await in_thread(Review, await _body(request, REPLAY_FILE.megabytes * MEGABYTE))
    return web.json_response({"key": request.app[HOUSE].keep(review)})


@routes.get("/api/replays/{key}")
async def describe_replay(request: web.Request) -> web.Response:
    return web.json_response(request.app[HOUSE].review(request.match_info["key"]).description())


@routes.post("/api/replays/{key}")
async def replay_step(request: web.Request) -> web.Response:
    review = request.app[HOUSE].review(request.match_info["key"])
    wanted = Step.parse(await _body(request))
    return web.json_response(await in_thread(review.step, wanted.step, wanted.seat))
