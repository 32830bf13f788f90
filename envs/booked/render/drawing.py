"""The table as a picture: piles and stack on the left, the pitches, and the viewer's hand."""

from collections.abc import Sequence

from PIL.Image import Image

from touchline.envs.booked.cards import MAX_PLAYERS, MOVE_NAMES, SEVEN, Move, Role
from touchline.envs.booked.render import text
from touchline.envs.booked.render.text import DecodedView, Manager
from touchline.envs.core.game import SeatView
from touchline.envs.core.render.canvas import GOLD, INK, PAPER, Box, Canvas, ink_on
from touchline.envs.core.render.cards import Back, Face, draw_pile, draw_row
from touchline.envs.core.render.table import PLAY_AREA, draw_seat, grid, new_table

_NATION_COLOURS = (
    "#33383f",
    "#e9dfd0",
    "#2fa84f",
    "#8fd0f5",
    "#2b4fc0",
    "#a82f4b",
    "#f08a2c",
    "#9a6b4a",
)
_ROLE_ICONS = {Role.GK: "glove", Role.DEF: "shield", Role.MID: "shirt", Role.FWD: "ball"}
_YELLOW = "#ffd91f"
_MOVE_LOOKS = {  # colour, icon, and the letters on a chip
    Move.YELLOW: (_YELLOW, "card", "Y"),
    Move.RED: ("#e5292f", "card", "R"),
    Move.PLAYER_TRANSFER: ("#7b4fd0", "swap", "PT"),
    Move.PLAY_ON: ("#7b4fd0", "arrow", "PO"),
    Move.OVERTURNED: ("#7b4fd0", "whistle", "OV"),
    Move.TACKLE: ("#5b6773", "bolt", "T"),
}
_SIDE, _HAND, _GAP, _LABEL = 200, 104, 10, 84
_CHIP, _CHIP_WIDTH = 18, 42
_LOWEST_CARD = 48
"""In a lower row than this, players are drawn as chips."""
_STACK_SHOWN, _DISCARDS_SHOWN = 4, 10


def _face(seen: DecodedView, card: int) -> Face:
    if card >= MAX_PLAYERS:
        colour, icon, letters = _MOVE_LOOKS[Move(card - MAX_PLAYERS)]
        return Face(seen.cards.names[card], colour, icon, letters)
    player = seen.cards.players[card]
    return Face(
        title=seen.cards.nations[player.nation],
        colour=_NATION_COLOURS[player.nation],
        icon=_ROLE_ICONS[player.role],
        corner=f"{player.role.name[0]}{player.rating}{player.mark}",
        footer=player.label,
        marker=_YELLOW if card in seen.booked else None,
        lit=card == seen.begun_target or any(card == move.target for move in seen.stack),
    )


def _draw_chips(canvas: Canvas, cards: Sequence[Face | Back], box: Box) -> None:
    """Cards as small labels, which stay readable on a crowded table."""
    left, top, room, height = box
    width = min(_CHIP_WIDTH, room / max(1, len(cards)))
    for index, card in enumerate(cards):
        chip = (left + index * width, top, width * 0.92, height)
        canvas.box(chip, card.colour, "#ffffff70", 0.5, corner=3)
        if isinstance(card, Face):
            if card.marker:
                canvas.box((chip[0] + chip[2] * 0.8, top, chip[2] * 0.2, height), card.marker, INK)
            middle = (chip[0] + chip[2] * (0.42 if card.marker else 0.5), top + height / 2)
            size = min(15, max(10, 0.6 * height))
            canvas.text(middle, card.corner, size, ink_on(card.colour), "mm", fit=chip[2] - 3)
            if card.lit:
                canvas.box((chip[0] - 1, top - 1, chip[2] + 2, height + 2), None, GOLD, 2, 3)


def _draw_pitch(canvas: Canvas, seen: DecodedView, manager: Manager, box: Box) -> None:
    """A row for each nation, the most complete first."""
    left, top, width, height = box
    nations = [nation for nation, filled in enumerate(manager.squads) if filled]
    nations.sort(key=lambda nation: -manager.squads[nation])
    step = min(92, height / max(1, len(nations)))
    for row, nation in enumerate(nations):
        filled, y = manager.squads[nation], top + row * step
        colour, middle = GOLD if filled == SEVEN else PAPER, y + step / 2
        canvas.text((left, middle), seen.cards.nations[nation], 12, colour, fit=_LABEL - 28)
        canvas.text((left + _LABEL - 5, middle), f"{filled}/{SEVEN}", 12, colour, "rm")
        players = [card for card in manager.pitch if seen.cards.players[card].nation == nation]
        faces = [_face(seen, card) for card in players]
        if step * 0.86 >= _LOWEST_CARD:
            draw_row(canvas, faces, (left + _LABEL, y + step * 0.1, width - _LABEL, step * 0.86))
        else:
            high = min(28, step * 0.88)
            _draw_chips(canvas, faces, (left + _LABEL, middle - high / 2, width - _LABEL, high))


def _draw_manager(
    canvas: Canvas, seen: DecodedView, seat_view: SeatView, place: int, box: Box
) -> None:
    manager = seen.managers[place]
    note, on_turn = f"rating {manager.rating}", manager is seen.on_turn
    left, top, width, height = draw_seat(canvas, seat_view, place, box, note, on_turn)
    hand = [_face(seen, card) for card in manager.known]
    backs = [Back()] * (manager.held - len(hand))
    # The hand lies in the panel's heading, between the name and the note.
    _draw_chips(canvas, [*hand, *backs], (left + 126, top - 25, width - 198, _CHIP))
    _draw_pitch(canvas, seen, manager, (left, top, width, height + 4))


def _draw_stack(canvas: Canvas, seen: DecodedView, box: Box) -> None:
    left, top, width, _ = box
    if seen.stack:
        canvas.text((left, top), f"Stack ({len(seen.stack)}), newest first", 13)
    for row, pending in enumerate(seen.stack[:_STACK_SHOWN]):
        y, colour = top + 14 + 50 * row, _MOVE_LOOKS[pending.move][0]
        canvas.box((left, y, width, 44), colour, PAPER, corner=6)
        lines = [f"{MOVE_NAMES[pending.move]}, {pending.by.name}"]
        if pending.target is not None:
            lines.append(f"at {seen.cards.names[pending.target]}")
        for number, line in enumerate(lines):
            at = (left + 8, y + 22 + 17 * (number - (len(lines) - 1) / 2))
            canvas.text(at, line, 13, ink_on(colour), fit=width - 16)


def _draw_piles(canvas: Canvas, seen: DecodedView, box: Box) -> None:
    left, top, width, _ = box
    label = "Deck 2" if seen.second_deck else "Deck 1"
    draw_pile(canvas, Back(), seen.deck_size, label, (left + 6, top + 4), 108)
    faces = [_face(seen, card) for card in seen.discards[: 1 + _DISCARDS_SHOWN]]
    uppermost = faces[0] if faces else None
    draw_pile(canvas, uppermost, len(seen.discards), "Discards", (left + 110, top + 4), 108)
    y = top + 156
    for title, cards in (
        ("Next discards", faces[1:]),
        ("Buried under the deck", [_face(seen, card) for card in seen.buried]),
        (f"Spent ({len(seen.spent)})", _spent(seen)),
    ):
        if cards:
            canvas.text((left, y), title, 12)
            rows = [cards] if len(cards) > _DISCARDS_SHOWN else [cards[:5], cards[5:]]
            for row in filter(None, rows):
                _draw_chips(canvas, row, (left, y + 10, width, _CHIP))
                y += _CHIP + 3
            y += 22


def _spent(seen: DecodedView) -> list[Face]:
    faces = {card: _face(seen, card) for card in seen.spent}
    return [
        Face(face.title, face.colour, face.icon, f"{seen.spent.count(card)} {face.corner}")
        for card, face in faces.items()
    ]


def _draw_hand(canvas: Canvas, seen: DecodedView, box: Box) -> None:
    left, top, width, height = box
    cards = width * 0.78
    draw_row(canvas, [_face(seen, card) for card in seen.hand], (left, top, cards, height))
    if seen.deciding:
        for row, line in enumerate(canvas.wrapped(text.prompt(seen), 14, width - cards - _GAP)):
            canvas.text((left + cards + _GAP, top + 14 + 19 * row), line, 14, GOLD)


def draw(seen: DecodedView, seat_view: SeatView) -> Image:
    canvas = new_table(seat_view, "Booked!", text.situation(seen))
    left, top, width, height = PLAY_AREA
    _draw_piles(canvas, seen, (left, top, _SIDE, height))
    _draw_stack(canvas, seen, (left, top + 356, _SIDE, height - 356))
    left, width = left + _SIDE + _GAP, width - _SIDE - _GAP
    if seen.seated:
        height -= _HAND + _GAP
        _draw_hand(canvas, seen, (left, top + height + _GAP, width, _HAND))
    for place, box in enumerate(grid((left, top, width, height), seat_view.seats, 2, gap=8)):
        _draw_manager(canvas, seen, seat_view, place, box)
    return canvas.finished()
