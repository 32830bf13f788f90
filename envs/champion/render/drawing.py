"""The table as a picture, for one seat or a spectator."""

from itertools import groupby

from PIL import Image, ImageColor

from touchline.envs.champion.cards import (
    PLAIN_BACK,
    PLAYER_CARDS,
    TEAM_SIZE,
    Symbol,
    symbol_of,
    team_cards,
)
from touchline.envs.champion.render.text import (
    PILE_NAMES,
    Words,
    cards_in,
    direction,
    pending,
    task,
    unlocated,
)
from touchline.envs.core.game import SeatView
from touchline.envs.core.render.canvas import GOLD, INK, PAPER, Box, Canvas, Colour, ink_on
from touchline.envs.core.render.cards import (
    ASPECT,
    Back,
    Card,
    Face,
    draw_card,
    draw_pile,
    draw_row,
)
from touchline.envs.core.render.table import PLAY_AREA, draw_seat, grid, new_table
from touchline.envs.core.support.words import counted

_COLOURS = {
    "red": "#d93a3f",
    "yellow": "#f2c230",
    "green": "#2f9e55",
    "blue": "#2f74d9",
    "purple": "#8a52cc",
    "orange": "#ee8426",
}
_TEAM_COLOURS = (
    *("#b9770e", "#1b7f9e", "#7b3f1d", "#5d6d7e", "#8e2446", "#d35400", "#222222", "#6c7a12"),
    *("#5b3a9b", "#c2578f", "#0e6655", "#7fb3d5", "#d4c08a", "#a93226", "#82c785", "#c9b6e4"),
)
_ICONS = {
    Symbol.REFEREE: ("whistle", "R"),
    Symbol.GOOOAL: ("ball", "+3"),
    Symbol.GOALKEEPER: ("glove", "GK"),
    Symbol.AGENT: ("swap", "A"),
    Symbol.CUP: ("cup", "C"),
}
_GAP, _OWN_HEIGHT, _PILE_HEIGHT, _TEAM_STRIP = 10, 190, 84, 24
_CARDS_IN_ONE_ROW = 16


def draw(seat_view: SeatView, words: Words) -> Image.Image:
    return _Painter(seat_view, words).paint()


def _shortened(name: str, letters: int) -> str:
    """Clubs often share their first word, so the last one keeps its initial."""
    first, *others = name.split()
    if len(name) <= letters or not others:
        return name[:letters]
    return first[: letters - 1] + others[-1][0]


class _Painter:
    def __init__(self, seat_view: SeatView, words: Words) -> None:
        self.seat_view, self.view = seat_view, seat_view.view
        self.words, self.deck = words, words.deck
        self.canvas: Canvas = new_table(seat_view, "Champion", task(seat_view) or "")

    def paint(self) -> Image.Image:
        left, top, width, height = PLAY_AREA
        opponents = self.seat_view.seats - 1
        upper = 180 if opponents <= 3 else 256
        columns = opponents if opponents <= 3 else (opponents + 1) // 2
        for place, box in enumerate(grid((left, top, width, upper), opponents, columns), 1):
            self._seat(place, box)
        self._middle((left, top + upper, width, height - upper - _OWN_HEIGHT))
        self._seat(0, (left, top + height - _OWN_HEIGHT, width, _OWN_HEIGHT))
        return self.canvas.finished()

    def _colour(self, colour: int) -> Colour:
        """A colour by its name, or else a stock one that the deck does not name."""
        names = [name.casefold().replace(" ", "") for name in self.deck.colours]
        unnamed = [name for name in names if name not in ImageColor.colormap]
        if names[colour] in unnamed:
            spare = [shade for name, shade in _COLOURS.items() if name not in names]
            return spare[unnamed.index(names[colour])]
        red, green, blue = ImageColor.getrgb(_COLOURS.get(names[colour], names[colour]))[:3]
        return f"#{red:02x}{green:02x}{blue:02x}"

    def _face(self, card: int) -> Face:
        colour, number = self._colour(self.deck.cards[card].colour), self.deck.cards[card].number
        if card < PLAYER_CARDS:
            team = card // TEAM_SIZE
            title, tab = self.deck.teams[team], _TEAM_COLOURS[team]
            return Face(title, colour, "shirt", str(number), marker=tab)
        symbol = Symbol(symbol_of(card))
        return Face(symbol.name.title(), colour, *_ICONS[symbol])

    def _back(self, back: int, letters: int) -> Back:
        if back == PLAIN_BACK:
            return Back()
        colour = _TEAM_COLOURS[back] if self.words.backs == "team" else self._colour(back)
        return Back(colour, _shortened(self.words.back(back), letters))

    def _seat(self, place: int, box: Box) -> None:
        view = self.view
        notes = ["dealer"] * int(view["dealer"][place]) + [
            counted(int(view["cards"][place]), "card"),
            f"{view['wins'][place]}/{view['rounds_to_win']} wins",
        ]
        on_turn = view["turn"][place] and not view["deciding"]
        lit = self.seat_view.result is None and bool(on_turn or (view["deciding"] and place == 0))
        left, top, width, height = draw_seat(
            self.canvas, self.seat_view, place, box, ", ".join(notes), lit
        )
        self._team(place, left, top + height - 6)
        cards = (left, top + 6, width, height - _TEAM_STRIP - 4)
        if place == 0 and self.seat_view.seat is not None:
            self._own_hand(cards)
        else:
            self._hidden_hand(place, cards)

    def _team(self, place: int, left: float, middle: float) -> None:
        """Five slots, filled as the players are placed, and the team's name."""
        team = int(self.view["team"][place].argmax())
        for player, card in enumerate(team_cards(team)):
            centre, face = (left + 10 + 23 * player, middle), self._face(card)
            if self.view["placed"][place, player]:
                self.canvas.circle(centre, 10, face.colour, PAPER, 1.5)
                self.canvas.text(centre, face.corner, 11, ink_on(face.colour), "mm")
            else:
                self.canvas.circle(centre, 9, None, "#ffffff50")
        self.canvas.box((left + 122, middle - 6, 12, 12), _TEAM_COLOURS[team], PAPER, corner=3)
        self.canvas.text((left + 140, middle), self.deck.teams[team], 14, fit=150)

    def _own_hand(self, box: Box) -> None:
        held = cards_in(self.view["hand_players"], self.view["hand_specials"])
        rows = 1 if len(held) <= _CARDS_IN_ONE_ROW else 2
        length = -(-len(held) // rows)
        for row, cell in enumerate(grid(box, rows, 1, gap=9)):
            faces = [self._face(card) for card in held[row * length : (row + 1) * length]]
            draw_row(self.canvas, faces, (*cell[:3], min(cell[3], 112)), centred=True)

    def _hidden_hand(self, place: int, box: Box) -> None:
        """Known cards face up; the others by their backs, stacked when room is short."""
        left, top, room, height = box
        known, backs = cards_in(self.view["known"][place]), cards_in(self.view["backs"][place])
        for card in known:
            backs.remove(self.deck.back(card, self.words.backs))
        height = min(height, 96 if room > 400 else 60)
        step = height * (ASPECT + 0.06)
        crowded = (len(known) + len(backs)) * step > room
        runs = [(back, len(list(run))) for back, run in groupby(backs)]
        letters = 3 if height < 90 else 8
        stacks: list[tuple[Card, int]] = [
            (self._back(back, letters), count)
            for back, count in (runs if crowded else [(back, 1) for back in backs])
        ]
        stacks += [(self._face(card), 1) for card in known]
        step = min(step, (room - height * ASPECT) / max(1, len(stacks) - 1))
        for index, (shown, count) in enumerate(stacks):
            draw_card(self.canvas, shown, (left + index * step, top), height)
            if count > 1:
                badge = (left + index * step + 12, top + height - 12)
                self.canvas.circle(badge, 9, PAPER)
                self.canvas.text(badge, str(count), 12, INK, "mm")

    def _middle(self, box: Box) -> None:
        left, top, width, height = box
        view, card_height = self.view, _PILE_HEIGHT if height < 180 else 130
        row, middle = top + (height - card_height - 18) / 2, left + width / 2
        pitch = card_height * ASPECT + 44
        first = middle - pitch - card_height * ASPECT / 2
        for pile, name in enumerate(PILE_NAMES):
            at, size = (first + 2 * pile * pitch, row), int(view["pile_sizes"][pile])
            back = self._back(int(view["pile_backs"][pile].argmax()), 8) if size else None
            draw_pile(self.canvas, back, size, f"Pile {name}", at, card_height)
        on_top = cards_in(view["top"])
        discards = len(on_top + cards_in(view["discarded_players"], view["discarded_specials"]))
        face = self._face(on_top[0]) if on_top else None
        draw_pile(self.canvas, face, discards, "Discards", (first + pitch, row), card_height)

        notes = [(effect, GOLD) for effect in pending(self.seat_view)]
        if way := direction(self.seat_view):
            notes.append((way, PAPER))
        for line, (note, colour) in enumerate(notes):
            self.canvas.text((left + _GAP, row + 20 + 24 * line), note, 16, colour, fit=260)
        if elsewhere := unlocated(self.seat_view):
            corner = left + width - 270
            self.canvas.text((corner, row + 6), "In some other hand", 13)
            draw_row(self.canvas, [*map(self._face, elsewhere)], (corner, row + 26, 260, 56))
