"""Smooth shapes and text. Pillow draws without anti-aliasing, so we draw large and shrink."""

import functools
import unicodedata
from collections.abc import Sequence
from typing import TypeAlias

from PIL import Image, ImageColor, ImageDraw, ImageFont

Point: TypeAlias = tuple[float, float]
Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, width and height."""
Colour: TypeAlias = str
"""As in CSS: `#rrggbb`, or `#rrggbbaa` to let the ground shine through."""

INK, PAPER, MUTED, GOLD = "#17212b", "#f8f5ec", "#9fb0bf", "#ffd24a"
PANEL, FELT, FELT_STRIPE = "#111a23", "#1f6b45", "#22734b"
SEAT_COLOURS = ("#e5484d", "#3e8ef7", "#f5a524", "#a673e8", "#19b8a6", "#ec6cb0")
_LOOK_ALIKES = str.maketrans({"–": "-", "−": "-", "×": "x", "ß": "ss", "ø": "o", "ł": "l"})


@functools.cache
def _font(pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(pixels)  # ships with Pillow, so every machine draws alike


def _drawable(text: str) -> str:
    """The font has little beyond ASCII, so letters lose their accents rather than turn to boxes."""
    letters = unicodedata.normalize("NFKD", " ".join(text.split())).translate(_LOOK_ALIKES)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def mixed(colour: Colour, other: Colour, share: float) -> Colour:
    """`colour` with a `share` of `other` stirred in."""
    pairs = zip(ImageColor.getrgb(colour)[:3], ImageColor.getrgb(other)[:3], strict=True)
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in pairs)


def ink_on(ground: Colour) -> Colour:
    """A text colour that reads well on `ground`."""
    red, green, blue = ImageColor.getrgb(ground)[:3]
    return INK if 0.299 * red + 0.587 * green + 0.114 * blue > 160 else "#ffffff"


class Canvas:
    """A picture of `width` by `height`, drawn at `scale` times that size."""

    def __init__(self, width: int, height: int, ground: Colour = PANEL, scale: int = 2) -> None:
        self.width, self.height, self.scale = width, height, scale
        self.image = Image.new("RGB", (width * scale, height * scale), ground)
        self._pen = ImageDraw.Draw(self.image, "RGBA")

    def copy(self) -> "Canvas":
        twin = Canvas(self.width, self.height, scale=self.scale)
        twin.image.paste(self.image)
        return twin

    def finished(self) -> Image.Image:
        return self.image.reduce(self.scale)

    def _points(self, points: Sequence[Point]) -> list[Point]:
        return [(x * self.scale, y * self.scale) for x, y in points]

    def _square(self, centre: Point, radius: float) -> list[Point]:
        x, y = centre
        return self._points([(x - radius, y - radius), (x + radius, y + radius)])

    def _stroke(self, width: float) -> int:
        return max(1, round(width * self.scale))

    def box(
        self,
        box: Box,
        fill: Colour | None = None,
        outline: Colour | None = None,
        width: float = 1,
        corner: float = 0,
    ) -> None:
        left, top, wide, high = box
        corners = self._points([(left, top), (left + wide, top + high)])
        whole = [(round(x), round(y)) for x, y in corners]
        radius = round(corner * self.scale)
        self._pen.rounded_rectangle(whole, radius, fill, outline, self._stroke(width))

    def circle(
        self,
        centre: Point,
        radius: float,
        fill: Colour | None = None,
        outline: Colour | None = None,
        width: float = 1,
    ) -> None:
        self._pen.ellipse(self._square(centre, radius), fill, outline, self._stroke(width))

    def arc(
        self, centre: Point, radius: float, degrees: Point, colour: Colour, width: float = 1
    ) -> None:
        """`degrees` are the start and the end, clockwise from three o'clock."""
        self._pen.arc(self._square(centre, radius), *degrees, colour, self._stroke(width))

    def line(self, points: Sequence[Point], colour: Colour, width: float = 1) -> None:
        self._pen.line(self._points(points), colour, self._stroke(width), joint="curve")

    def polygon(self, points: Sequence[Point], fill: Colour) -> None:
        self._pen.polygon(self._points(points), fill)

    def text_width(self, text: str, size: float) -> float:
        return _font(round(size * self.scale)).getlength(_drawable(text)) / self.scale

    def text(
        self,
        at: Point,
        text: str,
        size: float,
        colour: Colour = PAPER,
        anchor: str = "lm",
        fit: float | None = None,
    ) -> None:
        """One line, with Pillow's `anchor`. It is shrunk, then cut, to be at most `fit` wide."""
        text = _drawable(text)
        if fit is not None and (natural := self.text_width(text, size)) > fit:
            size *= max(0.7, fit / natural)
            while len(text) > 3 and self.text_width(text, size) > fit + 2:
                text = text[:-3] + ".."
        font = _font(round(size * self.scale))
        self._pen.text(self._points([at])[0], text, colour, font, anchor)

    def wrapped(self, text: str, size: float, width: float) -> list[str]:
        """`text` broken at spaces into lines no wider than `width`."""
        lines: list[str] = []
        for word in text.split():
            if lines and self.text_width(f"{lines[-1]} {word}", size) <= width:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return lines
