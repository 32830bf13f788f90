"""How many times as fast this install is as another. `make bench-compare` installs a commit."""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, cast

from touchline.benchmarks.timing import spread
from touchline.envs.catalog import BUILT_IN

FIRST_MATCH = "first match"
WORK = (
    "env",
    *(f"batch {size}" for size in (256, 1024, 4096, 65536)),
    "batch 4096 2",
    "playouts",
    "heuristic 200",
    "pretrained_v0 200",
    "search,simulations=20 2",
    FIRST_MATCH,
)
"""A batch has a size and perhaps threads. An agent plays itself for so many games."""
Speed = Callable[[str], float]


def _first_match(game: str, variables: dict[str, str]) -> float:
    """Matches a second, from an empty compile cache."""
    command = [sys.executable, "-m", "touchline", "match", game, "search", "pretrained_v0"]
    with tempfile.TemporaryDirectory() as cache:
        began, variables = time.perf_counter(), variables | {"NUMBA_CACHE_DIR": cache}
        subprocess.run([*command, "--games", "2"], env=variables, check=True, capture_output=True)
        return 1 / (time.perf_counter() - began)


@contextlib.contextmanager
def _speeds(game: str, folder: Path | None) -> Iterator[Speed]:
    variables = dict(os.environ) | ({} if folder is None else {"PYTHONPATH": str(folder)})
    command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py")), game]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=variables) as worker:

        def speed(work: str) -> float:
            if work == FIRST_MATCH:
                return _first_match(game, variables)
            with contextlib.suppress(BrokenPipeError):
                os.write(cast(IO[str], worker.stdin).fileno(), f"{work}\n".encode())
            if not (answer := worker.stdout and worker.stdout.readline()):
                raise SystemExit(f"{folder or 'this install'} cannot do {work!r} in {game}")
            return float(answer)

        yield speed


def compared(game: str, other: Path, works: Sequence[str], rounds: int) -> Iterator[str]:
    """A line for each work: the median ratio of the rounds, and their range."""
    with _speeds(game, other) as theirs, _speeds(game, None) as ours:
        for work in works:
            if work != FIRST_MATCH:
                theirs(work), ours(work)  # they compile
            turns = range(1 if work == FIRST_MATCH else rounds)
            ratio = spread([ours(work) / theirs(work) for _ in turns])
            yield "{:14} {:24} {median:5.2f}× ({low:.2f}–{high:.2f})".format(game, work, **ratio)


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the folder in which `touchline` is installed")
    parser.add_argument("--games", nargs="+", default=BUILT_IN, metavar="GAME")
    parser.add_argument("--work", nargs="+", default=WORK, help=f"(default: {', '.join(WORK)})")
    parser.add_argument("--rounds", type=int, default=9, metavar="N")
    arguments = parser.parse_args(argv)
    if not (arguments.other / "touchline").is_dir():
        parser.error(f"{arguments.other} holds no package touchline")
    if arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")
    for game in arguments.games:
        for line in compared(game, arguments.other.resolve(), arguments.work, arguments.rounds):
            print(line, flush=True)


if __name__ == "__main__":
    main()
