"""Booked! in the browser."""

from collections import Counter
from collections.abc import Collection, Hashable
from dataclasses import replace
from functools import cached_property

from touchline.envs.booked.actions import ACTIONS
from touchline.envs.booked.cards import MAX_PLAYERS, MOVE_NAMES, SEVEN, Move
from touchline.envs.booked.game import Booked
from touchline.envs.booked.render import text
from touchline.envs.booked.render.drawing import _face
from touchline.envs.booked.render.text import DecodedView, Manager, Pending
from touchline.envs.booked.state import Ending, News, Phase
from touchline.envs.core.compiled.record import Event
from touchline.envs.core.game import SeatView
from touchline.envs.core.render.cards import Back, Face
from touchline.play.presenters.base import Json
from touchline.play.presenters.booked import questions
from touchline.play.presenters.cards import CardPresenter, card, move, panel, pile, zone

_EFFECTS = (
    "books a player",
    "sends a player off",
    "instant: take a player",
    "cancels Tackle or instant",
    "cancels card or instant",
)
_TACKLE = Face("Tackle", "#5b6773", "bolt", "T")
_SHOWS_CARD = (
    *(News.BURIED, News.TURNED, News.DREW_BURIED, News.DREW_DISCARD, News.PLAYED, News.DISCARDED),
    *(News.TACKLES, News.BOOKED, News.SENT_OFF, News.TACKLED, News.TRANSFERRED),
)
_SHOWS_MOVE = (News.AIMED, News.ANSWERED, News.CANCELLED, News.MISSED)
_BANNERS = {News.CALLED: "GOOOAL!", News.CALL_FAILED: "No goal", News.PENALTIES: "Penalties"}
_DISCARDS_SHOWN = 6
# Past this many players, by the size of the table, a pitch is shown as chips.
_ROOM_FOR_CARDS, _OWN_ROOM_FOR_CARDS = {2: 16, 3: 8}, 8


class BookedPresenter(CardPresenter):
    game: Booked
    has_routine = True
    cover_cards = (
        Face("Brazil", "#2fa84f", "ball", "F9", "FWD 9"),
        Face("Yellow", "#ffd91f", "card", "Y", _EFFECTS[Move.YELLOW]),
        Face("Red", "#e5292f", "card", "R", _EFFECTS[Move.RED]),
    )

    @cached_property
    def _bare(self) -> DecodedView:
        """A table with no card booked or aimed at, for the cards of the news."""
        return self._read(self.any_view())

    def _read(self, seat_view: SeatView) -> DecodedView:
        return DecodedView(self.game.cards, seat_view)

    def _card(self, table: DecodedView, number: int, *moves: Json) -> Json:
        face, name = _face(table, number), table.cards.names[number]
        if number >= MAX_PLAYERS:
            return card(replace(face, footer=_EFFECTS[number - MAX_PLAYERS]), moves, name=name)
        return card(face, moves, name=name + ", booked" * bool(face.marker))

    def _move_card(self, table: DecodedView, kind: int) -> Json:
        return card(_TACKLE) if kind == Move.TACKLE else self._card(table, MAX_PLAYERS + kind)

    def is_public_stop(self, seat_view: SeatView) -> bool:
        view = seat_view.view
        in_turn = view["phase"][Phase.TURN] and view["actions_left"] and not view["top_move"].any()
        return bool(in_turn or view["phase"][Phase.HAND_LIMIT])

    def may_take_back(self, seat_view: SeatView) -> bool:
        return bool(seat_view.view["begun"].any())

    def reversible(self, seat_view: SeatView) -> list[Hashable]:
        """A card can be drawn from the discards and put straight back, or the reverse."""
        table = self._read(seat_view)
        return [(tuple(table.hand), tuple(table.discards))]

    def hand(self, seat_view: SeatView) -> list[Json]:
        table = self._read(seat_view)
        must_discard = table.begun_target is not None or table.phase == Phase.HAND_LIMIT
        cards = []
        for number in table.hand:
            use = move(ACTIONS.play + number, "Play to your pitch")
            if (kind := number - MAX_PLAYERS) >= 0:
                verb = "Show" if kind <= Move.RED else "Play"
                use = move(ACTIONS.use + kind, f"{verb} {MOVE_NAMES[kind]}")
            verb = "Discard" if table.begun_target is None else "Discard to tackle"
            discard = move(ACTIONS.discard + number, verb, confirm=not must_discard)
            cards.append(self._card(table, number, use, discard))
        return cards

    def _pitch(self, table: DecodedView, manager: Manager, crowded: bool) -> list[Json]:
        """A zone for each nation, the most complete first."""
        names = [name[:3].upper() if crowded else name for name in table.cards.nations]
        nations = [nation for nation, filled in enumerate(manager.squads) if filled]
        nations.sort(key=lambda nation: -manager.squads[nation])
        return [
            zone(
                f"{names[nation]} {manager.squads[nation]}/{SEVEN}",
                [
                    self._card(table, player, move(ACTIONS.target + player, "Aim at this player"))
                    for player in manager.pitch
                    if table.cards.players[player].nation == nation
                ],
                "chips" if crowded else "small",
                inline=crowded,
                folds=nation != nations[0] and (crowded or len(table.managers) > 2),
                lit=manager.squads[nation] == SEVEN,
            )
            for nation in nations
        ]

    def _panel(self, seat_view: SeatView, table: DecodedView, place: int) -> Json:
        manager = table.managers[place]
        hand = [self._card(table, number) for number in manager.known]
        hand += [card(Back())] * (manager.held - len(hand))
        if table.is_viewer(manager):
            hand = self.hand(seat_view)
        room = _ROOM_FOR_CARDS.get(seat_view.seats, 0) if place else _OWN_ROOM_FOR_CARDS
        pitch = self._pitch(table, manager, crowded=len(manager.pitch) > room)
        notes = [f"rating {manager.rating}"]
        shown = panel(seat_view, place, manager is table.on_turn, notes, hand, pitch)
        aimed_at = any(pending.victim is manager for pending in table.stack)
        return {**shown, "at_stake": aimed_at or (table.phase == Phase.CALL and shown["active"])}

    def _pending(self, table: DecodedView, pending: Pending) -> Json:
        return {**self._move_card(table, pending.move), "footer": pending.by.name}

    def _middle(self, table: DecodedView) -> list[Json]:
        deck = card(Back(), [move(ACTIONS.draw_deck, "Draw from the deck")], name="Deck")
        draw = move(ACTIONS.draw_discard, "Draw from the discards")
        top = self._card(table, table.discards[0], draw) if table.discards else None
        under = [self._card(table, number) for number in table.discards[1 : 1 + _DISCARDS_SHOWN]]
        spent = [
            {**self._card(table, number), "count": count}
            for number, count in Counter(table.spent).items()
        ]
        others = [
            zone("Next discards", under, "chips", minor=True),
            zone(
                "Under the deck", [self._card(table, n) for n in table.buried], "chips", minor=True
            ),
            zone("Spent", spent, "chips", minor=True),
            zone("Waiting, newest first", [self._pending(table, p) for p in table.stack], lit=True),
        ]
        return [
            pile("Second deck" if table.second_deck else "Deck", deck, table.deck_size),
            pile("Discards", top, len(table.discards)),
            *(other for other in others if other["cards"]),
        ]

    def table(self, seat_view: SeatView) -> Json:
        table = self._read(seat_view)
        return {
            "kind": "cards",
            "status": text.situation(table),
            "seats": [self._panel(seat_view, table, place) for place in range(seat_view.seats)],
            "middle": self._middle(table),
        }

    def question(self, seat_view: SeatView, groups: Collection[str]) -> Json:
        return questions.question(self._read(seat_view), groups)

    def why_not(self, seat_view: SeatView) -> list[str]:
        table = self._read(seat_view)
        return [questions.why_not(table, number) for number in table.hand]

    def label(self, seat_view: SeatView, action: int) -> str:
        if action == ACTIONS.decline:
            return questions.declining(self._read(seat_view))
        if 0 <= (player := action - ACTIONS.target) < MAX_PLAYERS:
            owner = [f"{m.name}'s " for m in self._read(seat_view).managers if player in m.pitch]
            return f"Aim at {''.join(owner)}{self.game.cards.names[player]}"
        if 0 <= action - ACTIONS.use < Move.TACKLE:
            return f"Play {MOVE_NAMES[action - ACTIONS.use]}"
        return super().label(seat_view, action)

    def reason(self, seat_view: SeatView, ending: int) -> str:
        table = self._read(seat_view)
        if ending == Ending.GOAL:
            nation = table.cards.nations[table.on_turn.squads.index(SEVEN)]
            return f"The seven of {nation} stood after the call."
        ranked = sorted(table.managers, key=lambda manager: -manager.rating)
        return f"Total ratings: {', '.join(f'{one.rating} for {one.name}' for one in ranked)}."

    def news(self, event: Event) -> Json:
        told: Json = {"text": self.game.narrate(event), "banner": _BANNERS.get(News(event.kind))}
        if event.kind in _SHOWS_CARD:
            told["card"] = self._card(self._bare, event.a)
        elif event.kind in _SHOWS_MOVE:
            told["card"] = self._move_card(self._bare, event.a)
        return told
