"""The web application, and serving it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor

from aiohttp import web

from touchline.play.rooms.registry import MAX_ROOMS, Rooms
from touchline.play.server import guards
from touchline.play.server.routes import REVIEWING, ROOMS, UPLOADING, routes
from touchline.play.server.sockets import SOCKETS, room_socket

SWEEP_SECONDS = 60.0
_SHUTDOWN_SECONDS = 2


async def _sweep(rooms: Rooms) -> None:
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        rooms.close_idle_rooms()


@contextlib.asynccontextmanager
async def serving(rooms: Rooms, host: str, port: int) -> AsyncIterator[int]:
    """Serve while the block runs. Yields the port, which the system picks if `port` is 0."""
    # A thread for each room's agent and each one's hint, so that no room waits for another.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2 * MAX_ROOMS + 8))
    app = web.Application(middlewares=[guards.guard(host)])
    app[ROOMS], app[SOCKETS] = rooms, set()
    app[UPLOADING], app[REVIEWING] = asyncio.Lock(), asyncio.Lock()
    app.add_routes([*routes, web.get("/api/rooms/{code}/socket", room_socket)])
    app.on_response_prepare.append(guards.add_headers)
    runner = web.AppRunner(
        app, access_log=None, shutdown_timeout=_SHUTDOWN_SECONDS, auto_decompress=False
    )
    await runner.setup()
    sweeper = asyncio.create_task(_sweep(rooms))
    try:
        await web.TCPSite(runner, host, port).start()
        yield int(runner.addresses[0][1])
    finally:
        sweeper.cancel()
        for code in list(rooms.loops):
            rooms.close(code)
        await runner.cleanup()
