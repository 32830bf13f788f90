"""The game in words: action names, news and a seat's view."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from touchline.envs.champion.actions import FACES
from touchline.envs.champion.cards import TEAM_SIZE, team_cards
from touchline.envs.champion.deck import Backs, CardList
from touchline.envs.champion.state import News, Phase
from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.compiled.record import Event
from touchline.envs.core.config import seat_name
from touchline.envs.core.game import SeatView
from touchline.envs.core.support.words import counted

PILE_NAMES = ("A", "B")
DIRECTIONS = ("left", "right")
FACE_NAMES = ("face up", "face down")

_TASKS = {
    Phase.TURN: "play a matching card, place an own player, or draw",
    Phase.DRAWN: "play a matching card, place an own player, or pass",
    Phase.MUST_PLAY: "play or place after the Goooal, drawing one more only if unable",
    Phase.COMBINE: "add a card of the same number, team or symbol, or end the turn",
    Phase.PLACE: "place another own player, or end the turn",
    Phase.GIVE: "use another Agent, or end the turn",
    Phase.ANSWER_REFEREE: "answer the Referee with a Cup, or pass and lose the turn",
    Phase.ANSWER_GOOOAL: "answer with a Goooal, Goalkeeper or Cup, or accept by drawing",
    Phase.DRAW_DEBT: "draw for the Goooal",
    Phase.DRAW_ONE: "draw from a new pile",
    Phase.DIRECTION: "choose the direction of play",
    Phase.TURN_UP: "choose the pile that starts the discards",
}


def cards_in(*sections: Array) -> list[int]:
    """The cards that a section of player cards, and then one of special cards, count."""
    counts = np.concatenate(sections)
    return [int(card) for card in np.repeat(np.arange(len(counts)), counts)]


def unlocated(seat_view: SeatView) -> list[int]:
    """The cards known to be in other hands, though not in which."""
    view = seat_view.view
    return cards_in(view["held_players"] & ~view["known"].any(axis=0), view["held_specials"])


def task(seat_view: SeatView) -> str | None:
    """Who is to do what, as far as the viewer can tell."""
    view = seat_view.view
    phase, place = Phase(int(view["phase"].argmax())), int(view["turn"].argmax())
    if seat_view.result is not None:
        return None
    if view["offer"].any():
        places, face = divmod(int(view["offer"].argmax()), FACES)
        receiver = seat_view.name_at(places + 1)
        return f"You choose a player card to give to {receiver} {FACE_NAMES[face]}."
    sources = ("pile_sizes", "discarded_players", "discarded_specials")
    can_draw = any(view[section].any() for section in sources)
    duty = _TASKS[Phase.DRAWN if phase == Phase.TURN and not can_draw else phase]
    if phase == Phase.COMBINE and view["gifts"]:
        duty = "add another Agent, offer a player card, or end the turn"
    if view["deciding"]:
        return f"You {duty}."
    if phase == Phase.COMBINE:
        return f"{seat_view.name_at(place)} has laid the top card."
    return f"{seat_view.name_at(place)} is to {duty}."


def direction(seat_view: SeatView) -> str | None:
    """The way that play goes and who is next, once a dealer of three or more has chosen."""
    view = seat_view.view
    if seat_view.seats == 2 or view["phase"][Phase.DIRECTION]:
        return None
    place, rightward = int(view["turn"].argmax()), int(view["rightward"])
    follower = seat_view.name_at((place + (-1 if rightward else 1)) % seat_view.seats)
    return f"Play goes {DIRECTIONS[rightward]}: {seat_view.name_at(place)} to {follower}"


def pending(seat_view: SeatView) -> list[str]:
    """The effects that wait on the table."""
    view = seat_view.view
    effects = {
        "debt": f"Goooal: {counted(int(view['debt']), 'card')} to draw",
        "skips": f"Referee: {counted(int(view['skips']), 'opponent')} to skip",
        "gifts": f"Agent: {counted(int(view['gifts']), 'player card')} to offer",
        "passes": f"Nothing to draw: {counted(int(view['passes']), 'seat')} passed",
    }
    return [words for section, words in effects.items() if view[section]]


@dataclass(frozen=True)
class Words:
    """Text for one deck and table."""

    deck: CardList
    backs: Backs
    seats: int

    def action_name(self, group: str, index: int) -> str:
        match group:
            case "play" | "give" if index in self.deck.cards:
                return f"{group} {self.deck.name(index)}"
            case "play" | "give":
                return f"{group} #{index}"
            case "place":
                return f"place player {index + 1}"
            case "direction":
                return f"go {DIRECTIONS[index]}"
            case "turn_up" | "draw":
                return f"{group.replace('_', ' ')} {PILE_NAMES[index]}"
            case "offer":
                return f"offer left {index // FACES + 1} {FACE_NAMES[index % FACES]}"
        return {"reshuffle": "reshuffle", "decline": "pass", "end_turn": "end turn"}[group]

    def back(self, back: int) -> str:
        return self.deck.back_name(back, self.backs)

    def narrate(self, event: Event) -> str:
        kind, a, b = News(event.kind), event.a, event.b
        who, seats = seat_name(event.seat), [seat_name(seat) for seat in range(self.seats)]
        match kind:
            case News.DIRECTED:
                return f"{who} sends play to the {DIRECTIONS[a]}."
            case News.TURNED_UP:
                return f"{who} turns up {self.deck.name(a)} from pile {PILE_NAMES[b]}."
            case News.PLAYED:
                return f"{who} plays {self.deck.name(a)}."
            case News.PLACED:
                return f"{who} places {self.deck.name(a)}."
            case News.DREW:
                return f"{who} draws from pile {PILE_NAMES[b]} ({self.back(a)} back)."
            case News.SKIPPED:
                first, *more = [seats[seat] for seat in members(a)]
                return f"{', '.join([first, *more])} {'lose' if more else 'loses'} a turn."
            case News.GAVE_FACE_UP:
                return f"{who} gives {self.deck.name(a)} to {seats[b]}."
            case News.GAVE_FACE_DOWN:
                return f"{who} gives {seats[b]} a card face down ({self.back(a)} back)."
        return {
            News.DEALT: f"{who} deals.",
            News.PASSED: f"{who} passes.",
            News.RESHUFFLED: f"{who} shuffles the discards into new piles.",
            News.EMPTIED_HAND: f"{who} has no cards left and wins the round.",
            News.COLLECTED_TEAM: f"{who} completes the team and earns a round win.",
            News.VOIDED: "Every seat passed with nothing to draw: the round is void.",
        }[kind]

    def describe(self, seat_view: SeatView) -> str:
        view = seat_view.view
        way = direction(seat_view)
        under = cards_in(view["discarded_players"], view["discarded_specials"])
        elsewhere = unlocated(seat_view)
        lines = [
            f"First to {counted(int(view['rounds_to_win']), 'round win')}.",
            f"{way}." if way else "",
            *(line for place in range(self.seats) for line in self._manager(seat_view, place)),
            *([f"In some other hand: {self._listing(elsewhere)}"] if elsewhere else []),
            " ".join(self._pile(seat_view, pile) for pile in range(len(PILE_NAMES))),
            f"Under the top card: {self._listing(under)}",
            f"Top card: {self._listing(cards_in(view['top']))}",
            *(f"{effect}." for effect in pending(seat_view)),
        ]
        if seat_view.seat is not None:
            team = team_cards(int(view["team"][0].argmax()))
            numbered = [f"{k + 1} = {name}" for k, name in enumerate(self.deck.names(team))]
            hand = cards_in(view["hand_players"], view["hand_specials"])
            lines += [f"Your players: {', '.join(numbered)}", f"Your hand: {self._listing(hand)}"]
        return "\n".join(filter(None, [*lines, task(seat_view)]))

    def _listing(self, cards: list[int]) -> str:
        runs = [(name, len(list(run))) for name, run in groupby(self.deck.names(cards))]
        return ", ".join(name if n == 1 else f"{name} x{n}" for name, n in runs) or "none"

    def _pile(self, seat_view: SeatView, pile: int) -> str:
        size, back = (
            int(seat_view.view["pile_sizes"][pile]),
            seat_view.view["pile_backs"][pile].argmax(),
        )
        content = (
            f"{counted(size, 'card')}, {self.back(int(back))} back on top" if size else "empty"
        )
        return f"Pile {PILE_NAMES[pile]}: {content}."

    def _manager(self, seat_view: SeatView, place: int) -> list[str]:
        view = seat_view.view
        team, own = int(view["team"][place].argmax()), seat_view.seat is not None and place == 0
        notes = [] if seat_view.seat is None else ["you" if own else f"left {place}"]
        notes += [self.deck.teams[team], *["dealer"] * int(view["dealer"][place])]
        backs = [f"{self.back(back)} x{n}" for back, n in enumerate(view["backs"][place]) if n]
        placed = [team * TEAM_SIZE + player for player in cards_in(view["placed"][place])]
        lines = [
            f"{seat_view.name_at(place)} ({', '.join(notes)}): "
            f"{counted(int(view['wins'][place]), 'win')}, "
            f"{counted(int(view['cards'][place]), 'card')}",
            f"  backs: {', '.join(backs) or 'none'}",
        ]
        if placed:
            lines.append(f"  placed: {self._listing(placed)}")
        if known := cards_in(view["known"][place]):
            lines.append(f"  {'all know you hold' if own else 'holds'}: {self._listing(known)}")
        return lines
