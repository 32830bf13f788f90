"""Cards, singly, in rows and in piles."""

from collections.abc import Sequence
from dataclasses import dataclass

from touchline.envs.core.render.canvas import (
    GOLD,
    INK,
    PAPER,
    Box,
    Canvas,
    Colour,
    Point,
    ink_on,
    mixed,
)
from touchline.envs.core.render.icons import draw_icon

ASPECT = 0.7
"""A card's width over its height."""


@dataclass(frozen=True)
class Face:
    """A card seen from the front. `corner` (a few letters) stays readable when cards overlap."""

    title: str
    colour: Colour
    icon: str
    corner: str = ""
    footer: str = ""
    marker: Colour | None = None
    """The colour of a tab that sticks out at the top."""
    lit: bool = False


@dataclass(frozen=True)
class Back:
    """A card seen from behind."""

    colour: Colour = "#27405c"
    label: str = ""


Card = Face | Back


def draw_card(canvas: Canvas, card: Card, at: Point, height: float) -> None:
    """`at` is the top left corner."""
    (left, top), width, corner = at, height * ASPECT, height * 0.07
    if isinstance(card, Face) and card.marker:
        tab = (left + width * 0.1, top - height * 0.1, width * 0.5, height * 0.3)
        canvas.box(tab, card.marker, INK, corner=corner / 2)
    canvas.box((left - 1, top + 1, width + 2, height + 2), "#00000050", corner=corner)
    canvas.box((left, top, width, height), PAPER, corner=corner)
    if isinstance(card, Back):
        _draw_back(canvas, card, (left, top, width, height))
        return
    _draw_face(canvas, card, (left, top, width, height))
    if card.lit:
        canvas.box((left - 2, top - 2, width + 4, height + 4), None, GOLD, 2.5, corner)


def _draw_back(canvas: Canvas, card: Back, box: Box) -> None:
    left, top, width, height = box
    rim = height * 0.04
    canvas.box((left + rim, top + rim, width - 2 * rim, height - 2 * rim), card.colour, corner=rim)
    lines, centre = mixed(card.colour, PAPER, 0.35), (left + width / 2, top + height / 2)
    canvas.line([(left + rim, centre[1]), (left + width - rim, centre[1])], lines)
    canvas.circle(centre, width * 0.22, card.colour, lines)
    at, size = (left + 2 * rim, top + height * 0.18), max(9, height * 0.2)
    canvas.text(at, card.label, size, ink_on(card.colour), fit=width - 4 * rim)


def _draw_face(canvas: Canvas, card: Face, box: Box) -> None:
    left, top, width, height = box
    rim, middle, ink = height * 0.035, left + width / 2, ink_on(card.colour)
    inner = width - 3 * rim
    canvas.box(
        (left + rim, top + rim, width - 2 * rim, height * 0.6), card.colour, corner=rim * 1.3
    )
    emblem = (
        (middle + width * 0.1, top + height * 0.41) if card.corner else (middle, top + height / 3)
    )
    draw_icon(canvas, card.icon, emblem, height * 0.17, ink, card.colour)
    corner_at = (left + 2 * rim, top + height * 0.14)
    canvas.text(corner_at, card.corner, max(9, height * 0.18), ink, fit=inner)
    size = max(9, height * 0.125)
    lines = [card.title, card.footer] if card.footer else canvas.wrapped(card.title, size, inner)
    lines = [lines[0], " ".join(lines[1:])] if len(lines) > 2 else lines
    for row, line in enumerate(lines):
        y = top + height * 0.81 + (row - (len(lines) - 1) / 2) * size * 1.15
        canvas.text((middle, y), line, size, INK, "mm", fit=inner)


def draw_row(canvas: Canvas, cards: Sequence[Card], box: Box, centred: bool = False) -> None:
    """Cards as high as `box`, side by side, overlapping as much as they must to fit."""
    left, top, room, height = box
    width = height * ASPECT
    pitch = min(width + height * 0.06, (room - width) / max(1, len(cards) - 1))
    if centred:
        left += (room - width - pitch * (len(cards) - 1)) / 2
    for index, card in enumerate(cards):
        draw_card(canvas, card, (left + index * pitch, top), height)


def draw_pile(
    canvas: Canvas, top_card: Card | None, size: int, label: str, at: Point, height: float
) -> None:
    """A pile of `size` cards with its label and size beneath; an outline when it is empty."""
    (left, top), width = at, height * ASPECT
    if top_card is None or size == 0:
        canvas.box((left, top, width, height), "#00000020", "#ffffff50", corner=height * 0.07)
    else:
        for depth in range(min(3, size - 1), 0, -1):
            draw_card(canvas, Back(PAPER), (left + 1.5 * depth, top + 1.5 * depth), height)
        draw_card(canvas, top_card, at, height)
    canvas.text((left + width / 2, top + height + 16), f"{label} ({size})", 13, PAPER, "mm")
