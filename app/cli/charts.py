"""The flag `--chart`, and its file."""

import argparse
import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from touchline.cli import arguments as shared
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.support.extras import require_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = ("png", "svg", "pdf")


def add_chart(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--chart", metavar="FILE", help="write a chart: .png, .svg or .pdf")
    shared.add_overwrite(parser)


@contextlib.contextmanager
def charting(
    arguments: argparse.Namespace, extra: str, inputs: Sequence[str] = ()
) -> Iterator[Callable[["Figure"], None] | None]:
    """Yields what saves a figure, if a chart is wanted. A bad path is refused before the block."""
    if (path := arguments.chart) is None:
        yield None
        return
    image_format = Path(path).suffix.removeprefix(".").lower()
    if image_format not in _FORMATS:
        raise OptionError(f"--chart writes .png, .svg or .pdf, not {quoted(path)}")
    require_extra(extra, "--chart", "matplotlib")
    from touchline.benchmarks.chart import CHART, save_chart

    with CHART.writing(path, arguments.overwrite, inputs) as file:
        yield lambda figure: save_chart(figure, file, image_format)
