"""The options and the progress bar of the commands that write a GIF."""

import argparse
from collections.abc import Iterator
from typing import BinaryIO

from touchline.arena.animation import Frame, frames_of, write_gif
from touchline.cli.arguments import positive
from touchline.cli.terminal import progress_bar
from touchline.envs.core.aec import GameEnv


def add_animation(parser: argparse.ArgumentParser, subject: str) -> None:
    parser.add_argument("--gif", metavar="FILE", help=f"write an animation of {subject}")
    parser.add_argument(
        "--gif-seconds",
        type=positive,
        default=60,
        metavar="S",
        help="stop the animation after this long (default: 60)",
    )
    parser.add_argument(
        "--viewer", metavar="SEAT", help="show this seat's view, as player_0, not a spectator's"
    )


def animate(moments: Iterator[GameEnv], file: BinaryIO, seconds: float, subject: str) -> str:
    """Write up to `seconds` of animation; returns words for how much of `subject` fitted."""
    with progress_bar("Drawing", seconds) as progress:

        def frames() -> Iterator[Frame]:
            for frame in frames_of(moments, seconds):
                progress(frame[1])
                yield frame

        write_gif(file, frames())
    return subject if next(moments, None) is None else f"the first {seconds:g} seconds of {subject}"
