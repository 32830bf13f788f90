"""Work that must not hold up the event loop: compiling, agents and the engine."""

import asyncio
import contextlib
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from touchline.envs.core.compiled.cache import on_compile

Result = TypeVar("Result")


async def in_thread(
    work: Callable[..., Result], *arguments: Any, compiling: Callable[[], None] | None = None
) -> Result:
    """`work(*arguments)` in another thread. If it has to compile, the loop calls `compiling`."""
    loop = asyncio.get_running_loop()

    def run() -> Result:
        own = threading.get_ident()

        def notice() -> None:
            if compiling is not None and threading.get_ident() == own:
                with contextlib.suppress(RuntimeError):  # the server has stopped
                    loop.call_soon_threadsafe(compiling)

        with on_compile(notice):
            try:
                return work(*arguments)
            except (SystemExit, KeyboardInterrupt) as leaving:  # asyncio would stop every room
                raise RuntimeError(f"the code raised {leaving!r}") from leaving

    return await asyncio.to_thread(run)
