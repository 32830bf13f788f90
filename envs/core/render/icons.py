"""Emblems for cards, as polygons in a square from -1 to 1."""

import math

from touchline.envs.core.render.canvas import Canvas, Colour, Point

Shape = list[Point]


def _ring(x: float, y: float, radius: float, corners: int = 32, turn: float = 0) -> Shape:
    angles = [2 * math.pi * (corner + turn) / corners for corner in range(corners)]
    return [(x + radius * math.sin(angle), y - radius * math.cos(angle)) for angle in angles]


def _bar(left: float, top: float, right: float, bottom: float) -> Shape:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def _mirrored(right_half: Shape) -> Shape:
    return right_half + [(-x, y) for x, y in reversed(right_half)]


def _arrow(y: float, way: int) -> Shape:
    upper = [(-0.9, -0.14), (0.3, -0.14), (0.3, -0.42), (0.95, 0)]
    return [(way * x, y + dy) for x, dy in upper + [(x, -dy) for x, dy in reversed(upper)]]


_STAR = [
    point
    for pair in zip(_ring(0, 0.05, 1, 5), _ring(0, 0.05, 0.45, 5, 0.5), strict=True)
    for point in pair
]
_LID = [(step / 8, -0.6 * math.cos(step * math.pi / 16)) for step in range(-8, 9)]
_FINGERS = [_bar(x, top, x + 0.24, 0) for x, top in ((-0.5, -0.8), (-0.2, -0.95), (0.1, -0.9))]

# Each icon: the shapes that are filled, and the shapes then cut out of them.
ICONS: dict[str, tuple[list[Shape], list[Shape]]] = {
    "arrow": ([_arrow(0, 1)], []),
    "ball": (
        [_ring(0, 0, 0.95)],
        [_ring(0, 0, 0.3, 5), *(_ring(x, y, 0.2, 5, 0.5) for x, y in _ring(0, 0, 0.66, 5))],
    ),
    "bolt": ([[(0.3, -1), (-0.6, 0.15), (-0.05, 0.15), (-0.3, 1), (0.6, -0.2), (0.05, -0.2)]], []),
    "card": ([[(-0.4, -0.95), (0.75, -0.7), (0.4, 0.95), (-0.75, 0.7)]], []),
    "cup": (
        [
            _mirrored([(0.55, -0.9), (0.5, -0.1), (0.12, 0.3), (0.12, 0.65), (0.5, 0.9)]),
            *(_ring(x, -0.45, 0.36) for x in (-0.6, 0.6)),
        ],
        [_ring(x, -0.45, 0.16) for x in (-0.68, 0.68)],
    ),
    "eye": ([_LID + [(-x, -y) for x, y in _LID]], [_ring(0, 0, 0.34)]),
    "glove": (
        [
            *_FINGERS,
            _bar(0.4, -0.65, 0.64, 0),
            [(-0.5, -0.1), (0.64, -0.1), (0.5, 0.95), (-0.4, 0.95), (-0.95, 0), (-0.75, -0.15)],
        ],
        [_bar(-0.6, 0.56, 0.6, 0.66)],
    ),
    "shield": ([_mirrored([(0, -0.95), (0.8, -0.65), (0.75, 0.2), (0.45, 0.65), (0, 0.98)])], []),
    "shirt": (
        [_mirrored([(0.45, -0.8), (1, -0.4), (0.75, 0), (0.52, -0.15), (0.52, 0.85)])],
        [_ring(0, -0.84, 0.26)],
    ),
    "star": ([_STAR], []),
    "swap": ([_arrow(-0.45, 1), _arrow(0.45, -1)], []),
    "whistle": (
        [_ring(-0.3, 0.15, 0.62), _bar(-0.3, -0.47, 0.95, -0.05)],
        [_ring(-0.3, 0.15, 0.22)],
    ),
}


def draw_icon(
    canvas: Canvas, name: str, centre: Point, radius: float, colour: Colour, ground: Colour
) -> None:
    for shapes, fill in zip(ICONS[name], (colour, ground), strict=True):
        for shape in shapes:
            canvas.polygon(
                [(centre[0] + x * radius, centre[1] + y * radius) for x, y in shape], fill
            )
