"""The signals that ask a long run to stop: from Ctrl-C, a scheduler or a closed terminal."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator

_RETRY_SECONDS = 0.05


class Stopped(KeyboardInterrupt):
    """The command ends with `status`, which is what a shell reports for that signal."""

    def __init__(self, number: int) -> None:
        self.status = 128 + number


def _requests_to_end() -> list[int]:
    """Those that this system has, but for any that is ignored, as under `nohup`."""
    names = [name for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    numbers = [getattr(signal, name) for name in names]
    return [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]


@contextlib.contextmanager
def _handling(numbers: list[int], act: Callable[[int], None]) -> Iterator[None]:
    terminals = [descriptor for descriptor in (1, 2) if os.isatty(descriptor)]

    def handle(number: int, _: object) -> None:
        for descriptor in terminals:
            if not os.isatty(descriptor):  # it has hung up, and the next line would be an error
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        act(number)

    with contextlib.ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                restore.callback(signal.signal, number, signal.signal(number, handle))
        yield


@contextlib.contextmanager
def interrupting() -> Iterator[None]:
    """A request to end acts like Ctrl-C. A repeated one does not disturb the tidying up."""
    received: list[int] = []

    def interrupt(number: int) -> None:
        received.append(number)
        if len(received) == 1:
            raise Stopped(number)

    def try_again(lost: "sys.UnraisableHookArgs") -> None:
        """Python drops what a finalizer or a callback from C raises, and LLVM runs many of both."""
        if isinstance(lost.exc_value, Stopped) and received:
            threading.Timer(_RETRY_SECONDS, repeat).start()
        else:
            usual_hook(lost)

    def repeat() -> None:
        number, received[:] = received[0], []
        signal.raise_signal(number)

    usual_hook, sys.unraisablehook = sys.unraisablehook, try_again
    try:
        with _handling(_requests_to_end(), interrupt):
            yield
    finally:
        sys.unraisablehook = usual_hook


@contextlib.contextmanager
def noting() -> Iterator[list[int]]:
    """Yields the signals received so far. Only a second Ctrl-C interrupts."""
    received: list[int] = []

    def note(number: int) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    with _handling([signal.SIGINT, *_requests_to_end()], note):
        yield received
