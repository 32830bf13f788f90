"""The table as a picture."""

from PIL.Image import Image

from touchline.envs.card_battler.actions import SIGNAL_NAMES, SPOT_NAMES
from touchline.envs.card_battler.cards import CARD_NAMES, LINE_NAMES, LINE_OF, Card
from touchline.envs.card_battler.positions.schema import formation_name
from touchline.envs.card_battler.render import text
from touchline.envs.card_battler.state import Period, Phase
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.game import SeatView
from touchline.envs.core.render import cards as art
from touchline.envs.core.render.canvas import GOLD, INK, MUTED, PAPER, SEAT_COLOURS, Box, Canvas
from touchline.envs.core.render.icons import draw_icon
from touchline.envs.core.render.table import PLAY_AREA, draw_seat, grid, new_table

LINE_COLOURS = ("#2f6fd0", "#2e9e5b", "#e8792b")
# Icon and corner mark, in the order of `Card`.
_EMBLEMS = (
    ("ball", "2"),
    ("bolt", "4"),
    ("shield", "2"),
    ("shield", "4"),
    ("shirt", "1"),
    ("star", "2"),
    ("arrow", "x2"),
    ("glove", "Save"),
    ("eye", "Take"),
    ("swap", "Tiki"),
    ("card", "Foul"),
    ("swap", "Back"),
    ("whistle", "Pen"),
)
FACES = tuple(
    art.Face(name.replace("-Attack", "- Attack"), LINE_COLOURS[line], *emblem)
    for name, line, emblem in zip(CARD_NAMES, LINE_OF, _EMBLEMS, strict=True)
)
BENCH_LABELS = ("Sub", "Switch", "VAR", "Position")
SHADE = "#00000040"
ROW, TEAM_WIDTH, PILES_WIDTH, GAP = 150, 236, 236, 10


def _faces(counts: Array) -> list[art.Card]:
    return [FACES[card] for card, count in enumerate(counts) for _ in range(count)]


def _draw_team(canvas: Canvas, seat_view: SeatView, place: int, box: Box) -> None:
    """The score, the five players by line, and the bench."""
    view, (left, top, width, height) = seat_view.view, box
    colour = SEAT_COLOURS[seat_view.seat_at(place) & 1]
    canvas.box(box, SHADE, GOLD if view["active"][place] else None, 2, corner=10)
    shape = f"(then {formation_name(view['lasting'][place])})" if view["switched"][place] else ""
    canvas.text(
        (left + 12, top + 20), f"{text.side_at(seat_view, place)}  {shape}", 15, fit=width - 60
    )
    canvas.text((left + width - 12, top + 21), str(view["goals"][place]), 30, GOLD, "rm")
    for line, players in enumerate(view["formation"][place]):
        y = top + 52 + 25 * line
        canvas.box((left + 10, y - 11, width - 20, 22), LINE_COLOURS[line], corner=5)
        canvas.text((left + 16, y), LINE_NAMES[line], 13)
        for player in range(players):
            canvas.circle((left + 102 + 26 * player, y), 10, PAPER)
            draw_icon(canvas, "shirt", (left + 102 + 26 * player, y), 7.5, colour, PAPER)
    cells = grid((left + 10, top + height - 28, width - 20, 20), 4, 4, gap=4)
    for label, count, (x, y, wide, high) in zip(
        BENCH_LABELS, view["bench"][place], cells, strict=True
    ):
        canvas.box((x, y, wide, high), PAPER if count else SHADE, corner=4)
        label = f"{count} {label}" if count > 1 else label
        canvas.text(
            (x + wide / 2, y + high / 2), label, 12, INK if count else MUTED, "mm", wide - 4
        )


def _draw_hand(canvas: Canvas, seat_view: SeatView, place: int, box: Box) -> None:
    view = seat_view.view
    own = place == 0 and seat_view.seat is not None
    shown = _faces(view["hand"] if own else view["known"][place])
    notes = ["lead"] if seat_view.seats == 4 and view["leads"][place] else []
    signal = text.chosen(view["signal"][place])
    if signal is not None and not view["leads"][place]:
        notes.append(f'"{SIGNAL_NAMES[signal]}"')
    if view["peeked"][place]:
        notes.append(f"saw top {view['peeked'][place]}")
    notes.append(f"{view['held'][place]} in hand")
    room = draw_seat(canvas, seat_view, place, box, ", ".join(notes), on_turn=False)
    art.draw_row(canvas, [art.Back()] * (int(view["held"][place]) - len(shown)) + shown, room)


def _hand_boxes(seat_view: SeatView, side: int, box: Box) -> list[Box]:
    """Beside a partner's card backs, the viewer's own hand needs more room to be read."""
    if seat_view.seats == 2:
        return [box]
    left, top, width, height = box
    first = (width - GAP) * (0.62 if side == 0 and seat_view.seat is not None else 0.5)
    return [(left, top, first, height), (left + first + GAP, top, width - GAP - first, height)]


def _draw_piles(canvas: Canvas, seat_view: SeatView, box: Box) -> None:
    view, (left, top, width, _) = seat_view.view, box
    seen = [FACES[row.argmax()] for row in view["top"] if row.any()]
    drawable = int(view["drawable"])
    first_half = view["period"][Period.FIRST_HALF] or view["period"][Period.EXTRA_FIRST_HALF]
    art.draw_pile(canvas, art.Back(), drawable, "To draw", (left + 10, top + 6), 96)
    if first_half and not drawable:
        art.draw_card(canvas, art.Face("Half-Time", INK, "whistle"), (left + 10, top + 6), 96)
    if seen:
        canvas.text((left + 10, top + 150), "Seen on top", 13)
        art.draw_row(canvas, seen[::-1], (left + 4, top + 162, 96, 76))
    canvas.box((left + 104, top, width - 104, 250), SHADE, corner=8)
    canvas.text((left + 112, top + 14), "Face up so far", 12, MUTED)
    for card, count in enumerate(view["spent"]):
        y, colour = top + 33 + 17 * card, PAPER if count else MUTED
        canvas.text((left + 112, y), CARD_NAMES[card], 11, colour, fit=width - 134)
        canvas.text((left + width - 8, y), str(count), 11, colour, "rm")


def _played(seat_view: SeatView, place: int) -> tuple[str, list[art.Card]]:
    """A heading and the cards that a side has on the table."""
    view, attacking = seat_view.view, seat_view.view["attacking"][place]
    lays = view["phase"][Phase.ATTACK if attacking else Phase.DEFEND]
    if attacking:
        cards = [FACES[Card.COUNTER]] * bool(view["countered"]) + _faces(view["attack"])
    else:
        cards = [face for group in view["defence"] for face in _faces(group)]
    cards += _faces(view["batch"]) if lays else []
    value = int(view["attack_value" if attacking else "defence_value"])
    value += int(view["batch_value"]) if lays else 0
    heading = f"{'Attack' if attacking else 'Defence'} {value}" if cards else ""
    heading = "Saved" if FACES[Card.SAVE] in cards else heading
    if view["taker"][place::2].any():
        waiting = text.chosen(view["build_up"])
        cards.append(FACES[Card.PENALTY if waiting is None else Card.NUTMEG + waiting])
    return heading, cards


def _draw_duel(canvas: Canvas, seat_view: SeatView, box: Box) -> None:
    left, top, width, height = box
    for place, y in ((1, top), (0, top + height - 104)):
        heading, cards = _played(seat_view, place)
        canvas.text((left + 12, y + 52), heading, 24, GOLD)
        art.draw_row(canvas, cards, (left + 160, y, width - 170, 104))


def _draw_shootout(canvas: Canvas, seat_view: SeatView, box: Box) -> None:
    view, (left, top, width, height) = seat_view.view, box
    for place, y in ((1, top + 40), (0, top + height - 40)):
        tally = f"{view['kicks_scored'][place]} of {view['kicks'][place]} kicks"
        canvas.text(
            (left + width / 2, y), f"{text.side_at(seat_view, place)}: {tally}", 26, GOLD, "mm"
        )
    goal = (left + width / 2 - 240, top + 170, 480, 170)
    canvas.box(goal, "#ffffff18", PAPER, 5)
    for name, save, (x, y, wide, _) in zip(
        SPOT_NAMES, view["save_spot"], grid(goal, 3, 3), strict=True
    ):
        card = FACES[Card.SAVE] if save else art.Back()
        if view["phase"][Phase.KICK]:
            art.draw_card(canvas, card, (x + wide / 2 - 42, y + 14), 120)
        canvas.text((x + wide / 2, y + 150), name, 15, PAPER, "mm")


def draw(seat_view: SeatView) -> Image:
    canvas = new_table(seat_view, "Card Battler", text.clock(seat_view))
    left, top, width, height = PLAY_AREA
    beside, room = left + TEAM_WIDTH + GAP, width - TEAM_WIDTH - GAP
    shootout = seat_view.view["period"][Period.SHOOTOUT]
    for side, y in ((1, top), (0, top + height - ROW)):
        _draw_team(canvas, seat_view, side, (left, y, TEAM_WIDTH, ROW))
        places = range(side, 0 if shootout else seat_view.seats, 2)
        hands = _hand_boxes(seat_view, side, (beside, y, room, ROW))
        for place, box in zip(places, hands, strict=False):
            _draw_hand(canvas, seat_view, place, box)
    middle, between = top + ROW + GAP, height - 2 * (ROW + GAP)
    if shootout:
        _draw_shootout(canvas, seat_view, (beside, top, room, height))
    else:
        _draw_piles(canvas, seat_view, (left, middle + 4, PILES_WIDTH, between))
        _draw_duel(canvas, seat_view, (beside, middle, room, between))
    status_y = top + height - 170 if shootout else top + height / 2
    canvas.text((beside + room / 2, status_y), text.situation(seat_view), 19, PAPER, "mm", fit=room)
    return canvas.finished()
