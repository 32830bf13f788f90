"""The parts that every card table is built from: cards, zones of cards and seats."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Literal

from touchline.envs.core.aec import GameEnv
from touchline.envs.core.game import SeatView
from touchline.envs.core.render.canvas import ink_on
from touchline.envs.core.render.cards import Back, Card
from touchline.envs.core.seat_view import seat_view_of
from touchline.play.presenters.base import Json, Presenter

Style = Literal["row", "small", "chips", "pile", "tokens"]


def move(action: int, label: str, confirm: bool = False) -> Json:
    """What a click on a card does, if that is legal. With `confirm`, never without a second one."""
    return {"action": int(action), "label": label, "confirm": confirm}


def card(look: Card, moves: Iterable[Json] = (), **extra: Any) -> Json:
    kind = {"back": True} if isinstance(look, Back) else {}
    drawn = {**kind, **vars(look), "ink": ink_on(look.colour), "moves": list(moves), **extra}
    return {key: value for key, value in drawn.items() if value}


def zone(label: str, cards: Iterable[Json], style: Style = "row", **extra: Any) -> Json:
    return {"label": label, "cards": list(cards), "style": style, **extra}


def pile(label: str, top: Json | None, size: int) -> Json:
    return zone(label, [top] if top and size else [], "pile", size=int(size))


def panel(
    seat_view: SeatView,
    place: int,
    active: Any,
    notes: list[str],
    hand: list[Json],
    zones: list[Json],
) -> Json:
    seat, active = seat_view.seat_at(place), bool(active) and seat_view.result is None
    return {"seat": seat, "active": active, "notes": notes, "hand": hand, "zones": zones}


def offering(words: Mapping[str, str], groups: Collection[str]) -> str:
    """A sentence of the `words` for those groups of actions that are open."""
    *others, last = dict.fromkeys(words[group] for group in words if group in groups) or [""]
    sentence = f"{', '.join(others)}, or {last}" if others else last
    return sentence and sentence[0].upper() + sentence[1:] + "." * (not last.endswith("!"))


def _clickable(part: Any) -> Iterator[int]:
    if isinstance(part, dict):
        yield from (option["action"] for option in part.get("moves", ()))
        part = [part[key] for key in ("seats", "middle", "hand", "zones", "cards") if key in part]
    for inner in part:
        yield from _clickable(inner)


class CardPresenter(Presenter):
    """A table is `status`, `seats` (panels, from the viewer leftward) and `middle` (zones)."""

    cover_cards: ClassVar[tuple[Card, ...]]

    def cover(self) -> Json:
        return {"kind": "cards", "cards": [card(look) for look in self.cover_cards]}

    def hand(self, seat_view: SeatView) -> list[Json]:
        """The viewer's own cards."""
        raise NotImplementedError

    def question(self, seat_view: SeatView, groups: Collection[str]) -> Json:
        """A `prompt` for these open groups of actions, and `window` if it is a chance to react."""
        raise NotImplementedError

    def why_not(self, seat_view: SeatView) -> list[str]:
        """For each card of `hand`, what stands in its way if it has no legal move."""
        raise NotImplementedError

    def any_view(self) -> SeatView:
        """A spectator's view of some fresh deal."""
        env = GameEnv(self.game)
        env.reset(seed=0)
        return seat_view_of(self.game, env.records, None)

    def ask(self, seat_view: SeatView, legal: Sequence[int]) -> Json:
        """A legal action that no card stands for gets a button, so that none is out of reach."""
        on_cards = set(_clickable(self.table(seat_view)))
        buttons = [self.button(seat_view, action) for action in legal if action not in on_cards]
        names = [group.name for group in self.game.actions.groups for _ in range(group.size)]
        asked = self.question(seat_view, {names[action] for action in legal})
        why_not = [
            None if any(option["action"] in legal for option in held["moves"]) else reason
            for held, reason in zip(self.hand(seat_view), self.why_not(seat_view), strict=True)
        ]
        return {**asked, "legal": list(legal), "buttons": buttons, "why_not": why_not}

    def open_table(self, seat_view: SeatView, seats: Sequence[SeatView]) -> Json:
        table = self.table(seat_view)
        for shown in table["seats"]:
            shown["hand"] = self.hand(seats[shown["seat"]])
        return table
