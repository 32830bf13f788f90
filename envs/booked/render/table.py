"""An observation read back as lists of cards, for text and pictures."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.booked.cards import Cards, kinds_in, specials_of
from touchline.envs.booked.codes import MAX_PLAYERS, SEVEN, Move, Phase
from touchline.envs.core.game import SeatView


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


class Table:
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
