"""The frame round a card table: a heading, the felt, the seats' panels and the latest moves."""

from touchline.envs.core.config import seat_name
from touchline.envs.core.game import SeatView
from touchline.envs.core.render.canvas import (
    FELT,
    FELT_STRIPE,
    GOLD,
    MUTED,
    PAPER,
    SEAT_COLOURS,
    Box,
    Canvas,
)

WIDTH, HEIGHT = 1000, 720
_HEADING, _NEWS, _MARGIN, _STRIPES = 44, 72, 12, 10
PLAY_AREA: Box = (
    _MARGIN,
    _HEADING + _MARGIN,
    WIDTH - 2 * _MARGIN,
    HEIGHT - _HEADING - _NEWS - 2 * _MARGIN,
)


def new_table(seat_view: SeatView, title: str, status: str) -> Canvas:
    """A table with its `PLAY_AREA` empty. The result replaces `status` once the game is over."""
    canvas = Canvas(WIDTH, HEIGHT)
    for stripe in range(_STRIPES):
        box = (WIDTH * stripe / _STRIPES, _HEADING, WIDTH / _STRIPES, HEIGHT - _HEADING - _NEWS)
        canvas.box(box, FELT_STRIPE if stripe % 2 else FELT)
    middle = _HEADING / 2
    canvas.text((16, middle), title, 22)
    colour = GOLD if seat_view.result else PAPER
    canvas.text((WIDTH / 2, middle), seat_view.result or status, 17, colour, "mm", fit=WIDTH - 340)
    viewer = "spectator" if seat_view.seat is None else f"seen by {seat_name(seat_view.seat)}"
    canvas.text((WIDTH - 16, middle), viewer, 14, MUTED, "rm")
    for age, sentence in enumerate(reversed(seat_view.news[-3:])):
        size, colour = (13, MUTED) if age else (16, PAPER)
        canvas.text((16, HEIGHT - 17 - 20 * age), sentence, size, colour, fit=WIDTH - 32)
    return canvas


def draw_seat(
    canvas: Canvas, seat_view: SeatView, place: int, box: Box, note: str, on_turn: bool
) -> Box:
    """The panel of the seat at `place`, with its name and a note; returns the room left in it."""
    left, top, width, height = box
    canvas.box(box, "#00000040", GOLD if on_turn else None, 2, corner=10)
    canvas.circle((left + 16, top + 16), 6, SEAT_COLOURS[seat_view.seat_at(place)], PAPER)
    name = seat_view.name_at(place) + (
        " (you)" if place == 0 and seat_view.seat is not None else ""
    )
    canvas.text((left + 28, top + 16), name, 15)
    room = width - 48 - canvas.text_width(name, 15)
    canvas.text((left + width - 10, top + 16), note, 13, PAPER, "rm", fit=room)
    return left + 10, top + 32, width - 20, height - 42


def grid(box: Box, cells: int, columns: int, gap: float = 10) -> list[Box]:
    """`box` cut into equal cells, row by row."""
    left, top, width, height = box
    rows = -(-cells // columns)
    wide, high = (width + gap) / columns, (height + gap) / rows
    return [
        (left + cell % columns * wide, top + cell // columns * high, wide - gap, high - gap)
        for cell in range(cells)
    ]
