"""A browser's WebSocket to a room."""

import asyncio
import contextlib

from aiohttp import WSMessage, WSMsgType, web

from touchline.envs.core.errors import OptionError, TouchlineError
from touchline.play.game_loop.loop import GameLoop
from touchline.play.requests import MAX_MESSAGE_BYTES, Command, Hello
from touchline.play.rooms.room import PING, Connection, NoSeat, Refusal
from touchline.play.server.routes import ROOMS, game_loop_of

SOCKETS = web.AppKey("sockets", set[web.WebSocketResponse])
MAX_SOCKETS = 256
HELLO_SECONDS = 10
_HEARTBEAT_SECONDS = 30
_CLOSING_SECONDS = 1


def _text(message: WSMessage) -> str:
    if message.type != WSMsgType.TEXT:
        raise OptionError("a message must be JSON text")
    return str(message.data)


async def _write(socket: web.WebSocketResponse, connection: Connection) -> None:
    with contextlib.suppress(ConnectionError):
        while (message := await connection.outbox.get()) is not None:
            await (socket.ping() if message is PING else socket.send_json(message))
        await socket.close()


async def _read(request: web.Request, socket: web.WebSocketResponse, game_loop: GameLoop) -> None:
    async with asyncio.timeout(HELLO_SECONDS):
        hello = Hello.parse(_text(await socket.receive()))
    game_loop_of(request)  # the room may have closed meanwhile
    connection = game_loop.connect(hello.token)
    writer = asyncio.create_task(_write(socket, connection))
    try:
        async for message in socket:
            if message.type == WSMsgType.PONG:
                connection.ponged.set()
                continue
            if message.type == WSMsgType.PING:
                await socket.pong(message.data)
                continue
            try:
                command = Command.parse(_text(message))
                if command.type == "close" and connection.is_host:
                    request.app[ROOMS].close(request.match_info["code"])
                else:
                    game_loop.handle(connection, command)
            except TouchlineError as refusal:
                connection.send("refused", {"text": str(refusal)})
            await asyncio.sleep(0)  # a flood from one browser must leave time for the rest
    finally:
        writer.cancel()
        game_loop.room.disconnect(connection)


async def room_socket(request: web.Request) -> web.WebSocketResponse:
    game_loop, sockets = game_loop_of(request), request.app[SOCKETS]
    if len(sockets) >= MAX_SOCKETS:
        raise Refusal(503, "the server has too many connections")
    socket = web.WebSocketResponse(
        timeout=_CLOSING_SECONDS,
        heartbeat=_HEARTBEAT_SECONDS,
        autoping=False,  # it would keep the pongs to itself
        compress=False,
        max_msg_size=MAX_MESSAGE_BYTES,
    )
    sockets.add(socket)
    try:
        await socket.prepare(request)
        await _read(request, socket, game_loop)
    except (TouchlineError, TimeoutError) as refusal:
        with contextlib.suppress(ConnectionError):
            kind = "unseated" if isinstance(refusal, NoSeat) else "closed"
            await socket.send_json({"type": kind, "text": str(refusal) or "no greeting came"})
    finally:
        sockets.discard(socket)
    await socket.close()
    return socket
