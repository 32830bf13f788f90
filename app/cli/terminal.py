"""Tables on standard output, progress on standard error."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table

_PIPED_WIDTH = 160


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
def progress_bar(label: str, total: float | None) -> Iterator[Callable[..., None]]:
    """Yields a function that takes how much more is done, and optionally a new total."""
    console = _console(stderr=True)
    hidden = not console.is_terminal
    with Progress(console=console, transient=True, disable=hidden, refresh_per_second=2) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done, total=None: bar.update(task, advance=done, total=total)
