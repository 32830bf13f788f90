"""A seat's view as text and as a picture."""

import numpy as np
from PIL import Image, ImageDraw

from last_card.state import CARD_NAMES, NUMBERS
from touchline.authoring import SeatView

_COLOURS = ("#b3362b", "#9a6b00", "#23773f", "#2458a6")
_CARDS_A_ROW = 8


def _cards(seen: SeatView, section: str) -> list[int]:
    return np.flatnonzero(seen.view[section]).tolist()


def _counts(seen: SeatView) -> list[str]:
    hands = [f"{seen.name_at(place)} holds {held}" for place, held in enumerate(seen.view["held"])]
    return [*hands, f"The deck holds {seen.view['deck']}"]


def describe(seen: SeatView) -> str:
    sections = {"Top card": "top", "Face up": "played", "Your hand": "hand"}
    lines = [
        f"{title}: {', '.join(CARD_NAMES[card] for card in cards)}"
        for title, section in sections.items()
        if (cards := _cards(seen, section))
    ]
    return "\n".join([*lines, *_counts(seen)])


def draw(seen: SeatView) -> Image.Image:
    picture = Image.new("RGB", (480, 420), "#17402b")
    pen = ImageDraw.Draw(picture)

    def draw_card(card: int, x: int, y: int) -> None:
        pen.rounded_rectangle((x, y, x + 48, y + 68), 6, _COLOURS[card // NUMBERS], "white", 2)
        pen.text((x + 24, y + 34), str(card % NUMBERS + 1), anchor="mm", font_size=30)

    pen.text((20, 20), "\n".join(_counts(seen)), font_size=18, spacing=6)
    pen.text((330, 20), "Top card", anchor="ma", font_size=18)
    draw_card(_cards(seen, "top")[0], 306, 50)
    for place, card in enumerate(_cards(seen, "hand")):
        draw_card(card, 20 + place % _CARDS_A_ROW * 56, 180 + place // _CARDS_A_ROW * 76)
    return picture
