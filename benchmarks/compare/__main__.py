"""How many times as fast this install is as another. `make bench-compare` installs a commit."""

import argparse
import contextlib
import math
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
    "sb3 64",
    *(f"batch {size}" for size in (256, 1024, 4096, 65536)),
    "batch 4096 2",
    "determinize 1024",
    "playouts",
    "heuristic 200",
    "pretrained_v1 1000",
    "simulations",
    "search,simulations=20 2",
    FIRST_MATCH,
)
_HELP = """what to time (default: all). A batch has a size and perhaps threads, an agent plays
itself for so many games, and `simulations` are the expert's. `largest WORK` is at the largest
table. `WORK / WORK` gives the ratio of two works within each install."""
_LEAST_ROUNDS = 3
Speed = Callable[[str], float]


def _first_match(game: str, variables: dict[str, str]) -> float:
    """Matches a second, from an empty compile cache."""
    command = [sys.executable, "-m", "touchline", "match", game, "search", "pretrained_v0"]
    with tempfile.TemporaryDirectory() as cache:
        began, variables = time.perf_counter(), variables | {"NUMBA_CACHE_DIR": cache}
        subprocess.run([*command, "--games", "2"], env=variables, check=True, capture_output=True)
        return 1 / (time.perf_counter() - began)


@contextlib.contextmanager
def _speeds(game: str, folder: Path | None, clock: str) -> Iterator[Speed]:
    variables = dict(os.environ) | ({} if folder is None else {"PYTHONPATH": str(folder)})
    command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py")), game, clock]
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


def _text(ratios: Sequence[float]) -> str:
    return "{median:5.2f}× ({low:.2f}–{high:.2f})".format(**spread(ratios))


def _rounds(work: str, most: int, seconds: float) -> Iterator[int]:
    began = time.perf_counter()
    for number in range(1 if work == FIRST_MATCH else most):
        if number >= _LEAST_ROUNDS and time.perf_counter() - began > seconds:
            return
        yield number


def compared(
    game: str,
    other: Path,
    works: Sequence[str],
    rounds: int,
    seconds: float = math.inf,
    clock: str = "perf_counter",
) -> Iterator[str]:
    """A line for each work: the median ratio of the rounds, and their range."""
    with _speeds(game, other, clock) as theirs, _speeds(game, None, clock) as ours:
        for work in works:
            parts = [part.strip() for part in work.split("/")]
            for part in parts if work != FIRST_MATCH else ():
                theirs(part), ours(part)  # they compile
            turns = [
                [[speed(part) for part in parts] for speed in (ours, theirs)]
                for _ in _rounds(work, rounds, seconds)
            ]
            if len(parts) == 1:
                figures = _text([mine[0] / others[0] for mine, others in turns])
            else:
                sides = (_text([a / b for a, b in side]) for side in zip(*turns, strict=True))
                figures = "{}; the other {}".format(*sides)
            yield f"{game:14} {work:24} {figures}"


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the folder in which `touchline` is installed")
    parser.add_argument("--games", nargs="+", default=BUILT_IN, metavar="GAME")
    parser.add_argument("--work", nargs="+", default=WORK, help=_HELP)
    parser.add_argument("--rounds", type=int, default=9, metavar="N")
    parser.add_argument(
        "--seconds", type=float, default=20, metavar="S", help="after which 3 rounds will do"
    )
    parser.add_argument("--cpu-time", action="store_true", help="for one thread on a busy machine")
    arguments = parser.parse_args(argv)
    if not (arguments.other / "touchline").is_dir():
        parser.error(f"{arguments.other} holds no package touchline")
    if arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if any(work.count("/") > 1 for work in arguments.work):
        parser.error("a ratio has two works")
    clock = "process_time" if arguments.cpu_time else "perf_counter"
    how = arguments.work, arguments.rounds, arguments.seconds, clock
    for game in arguments.games:
        for line in compared(game, arguments.other.resolve(), *how):
            print(line, flush=True)


if __name__ == "__main__":
    main()
