"""Tables on standard output, progress on standard error."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.progress import Progress, TextColumn
from rich.table import Table

_PIPED_WIDTH, _REDRAW_SECONDS = 160, 0.25
_shown: list[Progress] = []
"""The one live display. A second would draw over it, so it gets more lines instead."""
_announced: list[str] = []


def _console(stderr: bool = False) -> Console:
    # Without markup and emoji codes, users' names stay text.
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    return console


def print_table(
    heading: str, columns: Sequence[str], rows: Iterable[Sequence[str]], words: int = 99
) -> None:
    """The first `words` columns are text, and the rest numbers that line up on the right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for number, column in enumerate(columns):
        table.add_column(column, justify="left" if number < words else "right", overflow="fold")
    for row in rows:
        table.add_row(*row)
    console = _console()
    console.print(heading, style="bold")
    console.print(table)
    console.print()


@contextlib.contextmanager
def _display() -> Iterator[Progress]:
    """It has no thread of its own, which would rule out compiling in forked processes."""
    if _shown:
        yield _shown[0]
        return
    console = _console(stderr=True)
    _, *columns = Progress.get_default_columns()
    display = Progress(
        TextColumn("{task.description}", markup=False),
        *columns,
        console=console,
        transient=True,
        disable=not console.is_terminal,
        auto_refresh=False,
    )
    _shown.append(display)
    try:
        with display:
            yield display
    finally:
        _shown.clear()


@contextlib.contextmanager
def progress_bar(label: str, total: float | None) -> Iterator[Callable[..., None]]:
    """Yields a function that takes how much more is done, and optionally a new total or label."""
    with _display() as display:
        task, drawn = display.add_task(label, total=total), time.monotonic()

        def advance(done: float, total: float | None = None, label: str | None = None) -> None:
            nonlocal drawn
            display.update(task, advance=done, total=total, description=label)
            if time.monotonic() - drawn >= _REDRAW_SECONDS:
                display.refresh()
                drawn = time.monotonic()

        try:
            yield advance
        finally:
            display.remove_task(task)
            display.refresh()


@contextlib.contextmanager
def status_line(text: str) -> Iterator[None]:
    """A line that counts the seconds for as long as the block lasts."""
    over, began = threading.Event(), time.monotonic()
    with progress_bar(text, None) as advance:

        def count() -> None:
            while not over.wait(_REDRAW_SECONDS):
                advance(0, label=f"{text}, {time.monotonic() - began:.0f} s")

        (counter := threading.Thread(target=count)).start()
        try:
            yield
        finally:
            over.set()
            counter.join()


def announce(text: str) -> None:
    """For a log, which shows no live line: the first text alone is printed."""
    if not _announced and not _console(stderr=True).is_terminal:
        _announced.append(text)
        print(text, file=sys.stderr)
