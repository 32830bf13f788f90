"""A game as a GIF."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from touchline.envs.core.aec import GameEnv
from touchline.envs.core.game import FRAMES_A_SECOND
from touchline.envs.core.support.outputs import Output

Frame = tuple[NDArray[np.uint8], float]
"""A picture and the seconds for which it shows."""
_RESULT_SECONDS = 3.0
_UNCHANGED = 255
_COMMENT = "Touchline animation"
ANIMATION = Output.marked("animation", (b"GIF89a",), _COMMENT)


def frames_of(moments: Iterable[GameEnv], seconds: float) -> Iterator[Frame]:
    """The frames of an env as it is stepped, up to the decision at which `seconds` are filled."""
    for env in moments:
        *moving, still = env.frames()
        rest = _RESULT_SECONDS if env.over else env.game.seconds_a_decision
        yield from ((picture, 1 / FRAMES_A_SECOND) for picture in moving)
        yield still, rest
        seconds -= len(moving) / FRAMES_A_SECOND + rest
        if seconds <= 0:
            return


def write_gif(file: BinaryIO, frames: Iterable[Frame]) -> None:
    """Write each frame's changed pixels as it comes; `Image.save` would hold all frames at once."""
    previous = None
    for picture, seconds in frames:
        changed = np.ones(picture.shape[:2], dtype=bool)
        if previous is None:
            canvas = Image.new("P", picture.shape[1::-1])
            file.writelines(
                GifImagePlugin.getheader(canvas, info={"loop": 0, "comment": _COMMENT})[0]
            )
        else:
            differs = picture != previous
            changed = differs[..., 0] | differs[..., 1] | differs[..., 2]
            changed[0, 0] |= not changed.any()
        patch, corner = _patch(picture, changed)
        settings = {"duration": round(1000 * seconds), "disposal": 1, "include_color_table": True}
        if previous is not None:
            settings["transparency"] = _UNCHANGED
        file.writelines(GifImagePlugin.getdata(patch, corner, **settings))
        previous = picture
    file.write(b";")


def _patch(
    picture: NDArray[np.uint8], changed: NDArray[np.bool_]
) -> tuple[Image.Image, tuple[int, int]]:
    """The box round the changed pixels, in a palette of their own, and its top left corner."""
    rows, columns = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
    box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    pixels = Image.fromarray(picture[box][changed[box]][None]).quantize(_UNCHANGED)
    indices = np.full(changed[box].shape, _UNCHANGED, dtype=np.uint8)
    indices[changed[box]] = np.asarray(pixels)[0]
    patch = Image.fromarray(indices)
    patch.putpalette(bytes(pixels.getpalette() or ()).ljust(768, b"\0"))
    return patch, (int(columns[0]), int(rows[0]))
