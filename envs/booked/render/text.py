"""A seat's view read back as lists of cards, and actions, news and that view in words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.booked.cards import (
    HAND_LIMIT,
    MAX_PLAYERS,
    MOVE_NAMES,
    SEVEN,
    Cards,
    Move,
    kinds_in,
    specials_of,
)
from touchline.envs.booked.state import News, Phase
from touchline.envs.core.compiled.record import Event
from touchline.envs.core.config import seat_name
from touchline.envs.core.game import SeatView
from touchline.envs.core.support.words import counted


@dataclass(frozen=True)
class Manager:
    name: str
    pitch: list[int]
    known: list[int]
    held: int
    squads: list[int]
    rating: int
    most_old: int
    most_new: int

    @property
    def has_seven(self) -> bool:
        return SEVEN in self.squads


@dataclass(frozen=True)
class Pending:
    move: Move
    by: Manager
    target: int | None
    victim: Manager | None


def _listed(players: NDArray[Any], specials: Any = ()) -> list[int]:
    return [*np.flatnonzero(players).tolist(), *specials_of(specials)]


def _discards(heights: NDArray[Any], specials: list[int], size: int) -> list[int]:
    players, others = {int(heights[card]): card for card in _listed(heights)}, iter(specials)
    return [players[place] if place in players else next(others) for place in range(1, size + 1)]


class DecodedView:
    """Managers run leftward from the viewer. Piles and the stack have their top card first."""

    def __init__(self, cards: Cards, seat_view: SeatView) -> None:
        view = seat_view.view
        self.cards = cards
        self.seated = seat_view.seat is not None
        self.over = seat_view.result is not None
        self.managers = [self._manager(seat_view, place) for place in range(seat_view.seats)]
        self.on_turn = self.managers[view["on_turn"].argmax()]
        self.phase = Phase(int(view["phase"].argmax()))
        self.actions_left = int(view["actions_left"])
        self.deciding, self.may_start = bool(view["deciding"]), bool(view["may_start"])
        self.begun = Move(int(view["begun"].argmax())) if view["begun"].any() else None
        self.begun_target = int(view["begun_target"]) - 1 if view["begun_target"] else None
        self.hand = _listed(view["hand"][0], view["hand_specials"]) if self.seated else []
        self.pool = _listed(view["pool"], view["pool_specials"])
        self.booked = _listed((view["pitch"] == 2).any(axis=0))
        self.spent = specials_of(view["spent"])
        self.deck_size, self.second_deck = int(view["deck_size"]), bool(view["second_deck"])
        self.buried = kinds_in(view["buried"])[::-1]
        specials = kinds_in(view["discarded_specials"])
        self.discards = _discards(view["discard_heights"], specials, int(view["discards_size"]))
        self.discards.reverse()
        columns = (
            view[f"stack_{name}"].tolist() for name in ("moves", "seats", "targets", "victims")
        )
        self.stack = [self._pending(*row) for row in zip(*columns, strict=True) if row[0]]

    def _manager(self, seat_view: SeatView, place: int) -> Manager:
        view = seat_view.view
        pitch, is_own = _listed(view["pitch"][place]), self.seated and place == 0
        return Manager(
            name=seat_view.name_at(place),
            pitch=pitch,
            known=_listed(view["hand"][place] > is_own, view["known_specials"][place]),
            held=int(view["held"][place]),
            squads=view["squads"][place].tolist(),
            rating=self.cards.total_rating(pitch),
            most_old=int(view["most_old"][place]),
            most_new=int(view["most_new"][place]),
        )

    def _pending(self, move: int, seat: int, target: int, victim: int) -> Pending:
        aim = (target - 1, self.managers[victim - 1]) if target else (None, None)
        return Pending(Move(move - 1), self.managers[seat - 1], *aim)

    def is_viewer(self, manager: Manager) -> bool:
        return self.seated and manager is self.managers[0]

    def held_since_first_deck(self) -> list[int]:
        """The unseen cards that cannot be in the deck, and so are in other hands."""
        placed = Counter(self.hand + self.pool + self.spent + self.buried + self.discards)
        placed[MAX_PLAYERS + Move.YELLOW] += len(self.booked)
        placed.update(MAX_PLAYERS + p.move for p in self.stack if p.move != Move.TACKLE)
        for manager in self.managers:
            placed.update(manager.pitch + ([] if self.is_viewer(manager) else manager.known))
        return list((Counter(self.cards.all()) - placed).elements())


_OBJECT = (
    "Win with 1 GK, 2 DEF, 2 MID and 2 FWD of one nation and a call, "
    "or with the highest total rating when the second deck runs out."
)
_SINGLE_ACTIONS = {
    "draw_deck": "draw from deck",
    "draw_discard": "draw from discards",
    "call": "call GOOOAL!",
    "decline": "pass",
    "end_turn": "end turn",
}

# What an event's `a` and `b` stand for, and its sentence.
_NEWS = {
    News.BURIED: ("card", "", "{a} is turned up and buried under the deck."),
    News.TURNED: ("card", "", "{a} starts the discards."),
    News.DREW_BLIND: ("", "", "{seat} draws from the deck."),
    News.DREW_BURIED: ("card", "", "{seat} draws the buried {a}."),
    News.DREW_DISCARD: ("card", "", "{seat} draws {a} from the discards."),
    News.PLAYED: ("card", "", "{seat} plays {a}."),
    News.DISCARDED: ("card", "", "{seat} discards {a}."),
    News.AIMED: ("move", "card", "{seat} aims a {a} at {b}."),
    News.TACKLES: ("card", "card", "{seat} tackles {b} with {a}."),
    News.ANSWERED: ("move", "move", "{seat} answers the {b} with {a}."),
    News.CANCELLED: ("move", "", "{seat}'s {a} is cancelled."),
    News.MISSED: ("move", "card", "{seat}'s {a} comes to nothing: {b} has moved."),
    News.BOOKED: ("card", "", "{seat}'s {a} is booked."),
    News.SENT_OFF: ("card", "", "{seat}'s {a} is sent off."),
    News.TACKLED: ("card", "", "{seat} loses {a} to the Tackle."),
    News.TRANSFERRED: ("card", "seat", "{a} moves from {b} to {seat}."),
    News.CALLED: ("", "", "{seat} calls GOOOAL!"),
    News.CALL_FAILED: ("", "", "{seat}'s seven is broken, and play goes on."),
    News.GOAL: ("", "", "{seat}'s goal stands."),
    News.RESHUFFLED: ("number", "", "The deck runs out, and a second of {a} is shuffled."),
    News.PENALTIES: ("", "", "The deck runs out for good: penalties."),
    News.MUST_DRAW: ("", "", "Two turns have left the deck alone, so {seat} must draw from it."),
}


def action_name(cards: Cards, group: str, index: int) -> str:
    if group in _SINGLE_ACTIONS:
        return _SINGLE_ACTIONS[group]
    if group == "use":
        return MOVE_NAMES[index]
    return f"{group} {cards.names.get(index, f'unused card {index}')}"


def narrate(cards: Cards, seats: int, event: Event) -> str:
    def word(meaning: str, code: int) -> str:
        if meaning == "card":
            return cards.names[code]
        if meaning == "move":
            return MOVE_NAMES[code]
        return seat_name(range(seats)[code]) if meaning == "seat" else str(code)

    a, b, sentence = _NEWS[News(event.kind)]
    return sentence.format(seat=seat_name(event.seat), a=word(a, event.a), b=word(b, event.b))


def _in_order(seen: DecodedView, cards: list[int]) -> str:
    return ", ".join(seen.cards.named(cards)) or "none"


def _tallied(seen: DecodedView, cards: list[int]) -> str:
    tally = Counter(seen.cards.named(cards))
    return ", ".join(name + f" x{count}" * (count > 1) for name, count in tally.items()) or "none"


def pending_in_words(seen: DecodedView, pending: Pending) -> str:
    words = f"{pending.by.name}'s {MOVE_NAMES[pending.move]}"
    if pending.target is None or pending.victim is None:
        return words
    return f"{words} at {pending.victim.name}'s {seen.cards.names[pending.target]}"


def situation(seen: DecodedView) -> str:
    """Whose turn it is, and what is going on in it."""
    if seen.over:
        return "The game is over."
    turn = f"{seen.on_turn.name}'s turn, {counted(seen.actions_left, 'action')} left"
    if seen.phase == Phase.CALL:
        return f"{turn}: GOOOAL! is called."
    if seen.phase == Phase.HAND_LIMIT:
        return f"{turn}: over the hand limit."
    if seen.phase == Phase.WINDOW or seen.stack:
        return f"{turn}: a window for instants is open."
    return f"{turn}."


def prompt(seen: DecodedView) -> str:
    """What the deciding viewer is asked."""
    if seen.begun_target is not None:
        return f"Discard the player who tackles {seen.cards.names[seen.begun_target]}."
    if seen.begun is not None:
        return f"Choose the target of your {MOVE_NAMES[seen.begun]}."
    if seen.phase == Phase.HAND_LIMIT:
        return f"Discard down to {HAND_LIMIT} cards; it costs no action."
    if not seen.may_start:
        return "Your go in this call is over: you may only cancel the top move, or pass."
    if seen.stack:
        return "Play an instant before the top move resolves, or pass."
    if seen.phase == Phase.TURN:
        left = "Take an action." if seen.actions_left else "No actions are left in your turn."
        return left + " Your seven stands: calling GOOOAL! is free." * seen.on_turn.has_seven
    if seen.phase == Phase.WINDOW:
        return "Play an instant, or pass."
    if seen.is_viewer(seen.on_turn):
        return "Mend your seven with an instant, or pass and give up the call."
    if not seen.on_turn.has_seven:
        return "The seven is broken, but the caller may yet mend it. Play an instant, or pass."
    return "Break the seven with an instant, or pass for the rest of this call."


def _manager_lines(seen: DecodedView, manager: Manager) -> Iterator[str]:
    you = " (you)" if seen.is_viewer(manager) else ""
    hand = f"{counted(manager.held, 'card')} in hand"
    if manager.known:
        hand += f" (all know of {_tallied(seen, manager.known)})"
    yield f"{manager.name}{you}: {hand}, total rating {manager.rating}."
    if manager.most_old:
        yield (
            f"  Of its unknown cards at most {manager.most_old} predate the second deck, "
            f"and at most {manager.most_new} came from it."
        )
    players = seen.cards.players
    for nation, cards in groupby(manager.pitch, lambda card: players[card].nation):
        labels = [players[card].label + " (booked)" * (card in seen.booked) for card in cards]
        name = seen.cards.nations[nation]
        yield f"  {name}, {manager.squads[nation]} of {SEVEN}: {', '.join(labels)}"


def _pile_lines(seen: DecodedView) -> Iterator[str]:
    size = counted(seen.deck_size, "card")
    if not seen.deck_size:
        yield "The deck is empty."
    elif seen.second_deck:
        yield f"Second deck: {size}, then penalties. They are among: {_tallied(seen, seen.pool)}."
        if old := seen.held_since_first_deck():
            yield f"Unseen since the first deck, so in hands: {_tallied(seen, old)}."
    else:
        buried = f", ending in {_in_order(seen, seen.buried)}" if seen.buried else ""
        yield f"First deck: {size}{buried}."
    yield f"Discards, top first: {_in_order(seen, seen.discards)}."
    yield f"Spent: {_tallied(seen, seen.spent)}."


def describe(seen: DecodedView) -> str:
    lines = [_OBJECT, situation(seen), *_pile_lines(seen)]
    for manager in seen.managers:
        lines += _manager_lines(seen, manager)
    if seen.seated:
        lines.append(f"Your hand: {_tallied(seen, seen.hand)}.")
    if seen.stack:
        moves = "; ".join(pending_in_words(seen, pending) for pending in seen.stack)
        lines.append(f"Stack, newest first: {moves}.")
    if seen.deciding:
        lines.append(prompt(seen))
    return "\n".join(lines)
