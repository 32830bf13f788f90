"""The empty pitch and the pieces, each drawn once and then only pasted."""

import functools
import math
from dataclasses import dataclass

from PIL import Image, ImageFilter

from touchline.envs.core.render.canvas import (
    INK,
    PAPER,
    SEAT_COLOURS,
    Box,
    Canvas,
    Colour,
    Point,
    ink_on,
    mixed,
)
from touchline.envs.fito_football.pitch import (
    HALF_GOAL,
    HALF_LENGTH,
    HALF_WIDTH,
    PENALTY_AREA_DEPTH,
    PENALTY_AREA_WIDTH,
    SMALL_AREA_DEPTH,
)

PIXELS_A_CM = 5.4
WIDTH, FIELD_HEIGHT = 1000, 660
_GRASS, _GRASS_STRIPE, _SURROUND, _CHALK = "#2f8a4f", "#359457", "#1d5c3a", "#e9f3ea"
_STRIPES, _GOAL_DEPTH, _NET_MESH = 16, 7.0, 1.25
_CIRCLE_RADIUS, _PENALTY_SPOT = 14.0, 17.0  # decoration, in a real pitch's proportions
_LINE = 2
_SPRITE_SCALE = 6


def pixel(x: float, y: float) -> Point:
    return WIDTH / 2 + x * PIXELS_A_CM, FIELD_HEIGHT / 2 - y * PIXELS_A_CM


def _between(x: float, other_x: float, half_height: float, border: float = 0) -> Box:
    left, top = pixel(min(x, other_x), half_height)
    width, height = abs(x - other_x) * PIXELS_A_CM, 2 * half_height * PIXELS_A_CM
    return left - border / 2, top - border / 2, width + border, height + border


def _draw_end(canvas: Canvas, end: int, post_radius: float) -> None:
    line, back = end * HALF_LENGTH, end * (HALF_LENGTH + _GOAL_DEPTH)
    penalty_area = _between(line, line - end * PENALTY_AREA_DEPTH, PENALTY_AREA_WIDTH / 2, _LINE)
    small_area = _between(line, line - end * SMALL_AREA_DEPTH, HALF_GOAL, _LINE)
    canvas.box(penalty_area, None, _CHALK, _LINE)
    canvas.box(small_area, None, _CHALK, _LINE)
    spot, outward = pixel(line - end * _PENALTY_SPOT, 0), 90 + 90 * end
    half_arc = math.degrees(math.acos((PENALTY_AREA_DEPTH - _PENALTY_SPOT) / _CIRCLE_RADIUS))
    canvas.circle(spot, 2.5, _CHALK)
    arc = (outward - half_arc, outward + half_arc)
    canvas.arc(spot, _CIRCLE_RADIUS * PIXELS_A_CM, arc, _CHALK, _LINE)
    for side in (-1, 1):
        start = outward + 45 * (end * -side - 1)
        canvas.arc(pixel(line, side * HALF_WIDTH), 14, (start, start + 90), _CHALK, _LINE)

    canvas.box(_between(line, back, HALF_GOAL, _LINE), "#00000038", _CHALK, 1.5)
    for cord in range(1, round(2 * HALF_GOAL / _NET_MESH)):
        y = cord * _NET_MESH - HALF_GOAL
        canvas.line([pixel(line, y), pixel(back, y)], "#ffffff50", 0.5)
    for cord in range(1, math.ceil(_GOAL_DEPTH / _NET_MESH)):
        x = line + end * cord * _NET_MESH
        canvas.line([pixel(x, -HALF_GOAL), pixel(x, HALF_GOAL)], "#ffffff50", 0.5)
    for side in (-1, 1):
        post = pixel(line, side * (HALF_GOAL + post_radius))
        canvas.circle(post, post_radius * PIXELS_A_CM + 1.5, "#ffffff", INK, 0.5)


@functools.lru_cache(maxsize=4)
def empty_pitch(post_radius: float) -> Image.Image:
    canvas = Canvas(WIDTH, FIELD_HEIGHT, _SURROUND)
    step = 2 * HALF_LENGTH / _STRIPES
    for stripe in range(_STRIPES):
        left = stripe * step - HALF_LENGTH
        canvas.box(_between(left, left + step, HALF_WIDTH), _GRASS_STRIPE if stripe % 2 else _GRASS)
    canvas.box(_between(-HALF_LENGTH, HALF_LENGTH, HALF_WIDTH, _LINE), None, _CHALK, _LINE)
    canvas.line([pixel(0, -HALF_WIDTH), pixel(0, HALF_WIDTH)], _CHALK, _LINE)
    canvas.circle(pixel(0, 0), _CIRCLE_RADIUS * PIXELS_A_CM, None, _CHALK, _LINE)
    canvas.circle(pixel(0, 0), 2.5, _CHALK)
    for end in (-1, 1):
        _draw_end(canvas, end, post_radius)
    return canvas.finished()


@dataclass(frozen=True)
class Sprite:
    colours: Image.Image
    mask: Image.Image

    def paste(self, picture: Image.Image, centre: Point) -> None:
        half = self.mask.width // 2
        picture.paste(self.colours, (round(centre[0]) - half, round(centre[1]) - half), self.mask)


def _square(radius: float, ground: Colour) -> tuple[Canvas, Point]:
    half = math.ceil(radius) + 5  # room for a blur
    return Canvas(2 * half, 2 * half, ground, _SPRITE_SCALE), (half, half)


@functools.lru_cache(maxsize=256)
def blob(radius: float, colour: Colour, opacity: float = 1, ring: float = 0) -> Sprite:
    """A plain circle, or a ring of width `ring`. Sizes are in pixels."""
    stencil, centre = _square(radius, "#000000")
    grey = mixed("#000000", "#ffffff", opacity)
    stencil.circle(centre, radius, None if ring else grey, grey, ring)
    mask = stencil.finished().convert("L")
    return Sprite(Image.new("RGB", mask.size, colour), mask)


@functools.lru_cache(maxsize=256)
def shadow(radius: float) -> Sprite:
    sharp = blob(radius, "#000000", 0.45)
    return Sprite(sharp.colours, sharp.mask.filter(ImageFilter.GaussianBlur(1.5)))


@functools.lru_cache(maxsize=256)
def disk(radius: float, team: int, number: int) -> Sprite:
    """Attackers are plain, defenders dark with a light rim, and the keeper pale."""
    colour = SEAT_COLOURS[team]
    face, rim = colour, mixed(colour, INK, 0.5)
    if number == 1:
        face, rim = mixed(colour, PAPER, 0.75), colour
    elif number <= 5:
        face, rim = mixed(colour, INK, 0.45), mixed(colour, PAPER, 0.35)
    canvas, centre = _square(radius, rim)
    canvas.circle(centre, radius - 2, face)
    canvas.text(centre, str(number), radius * 1.15, ink_on(face), "mm")
    return Sprite(canvas.finished(), blob(radius, rim).mask)


@functools.lru_cache(maxsize=64)
def die(side: float) -> Sprite:
    canvas, (middle, _) = _square(side, INK)
    stencil, _ = _square(side, "#000000")
    corner = middle - side / 2
    canvas.box((corner, corner, side, side), "#ffffff", corner=side / 5)
    for pip in (-1, 0, 1):
        canvas.circle((middle + pip * side / 4, middle + pip * side / 4), side / 11, INK)
    stencil.box((corner - 1, corner - 1, side + 2, side + 2), "#ffffff", corner=side / 4)
    return Sprite(canvas.finished(), stencil.finished().convert("L"))
