"""High Card, the smallest game on the core: each seat plays its three cards; the highest wins.

It lets the core's own tests run without a real game's rules in the way.
"""

import numpy as np
from PIL import Image, ImageDraw
from pydantic import Field

from touchline.envs.core.compiled import bits, rng
from touchline.envs.core.compiled.actions import Actions, Group
from touchline.envs.core.compiled.jit import Code, kernel
from touchline.envs.core.compiled.layout import Layout, Section
from touchline.envs.core.compiled.memory import as_record, clear
from touchline.envs.core.compiled.record import (
    MAX_SEATS,
    SPECTATOR,
    announce,
    finish,
    first_seat,
    game_record,
    score,
    seat_after,
)
from touchline.envs.core.compiled.rules import Rules
from touchline.envs.core.config import GameConfig, Seat, seat_name
from touchline.envs.core.entry_points import EntryPoints
from touchline.envs.core.errors import PositionError
from touchline.envs.core.game import Game
from touchline.envs.core.support.validation import Model

CARDS, HAND, PLAYED = 20, 3, 1
ACTIONS = Actions(Group("play", CARDS, "Play this card."))
RECORD = game_record(ACTIONS.total, [("hand", "i8", (MAX_SEATS,)), ("pile", "i8", (MAX_SEATS,))])
LAYOUT = Layout(
    np.int8,
    [Section("hand", CARDS, "The cards in your hand.")],
    [Section("pile", CARDS, "The cards it played."), Section("held", (), "Its hand's size.", HAND)],
)
VIEW = LAYOUT.record


class Ending(Code):
    HANDS_EMPTY = 0


@kernel
def deal(state, seat, unseen, size):
    state.hand[seat] = 0
    for _ in range(size):
        card = 1 << bits.nth_bit(unseen, rng.below(state, bits.popcount(unseen)))
        state.hand[seat] |= card
        unseen &= ~card
    return unseen


@kernel
def reset(state):
    unseen = (1 << CARDS) - 1
    clear(state.pile)
    for seat in range(state.seats):
        unseen = deal(state, seat, unseen, HAND)
    state.seat = first_seat(state)


@kernel
def legal_actions(state):
    bits.add_word(state.legal, ACTIONS.play, state.hand[state.seat])


@kernel
def play(state, card):
    state.hand[state.seat] &= ~(1 << card)
    state.pile[state.seat] |= 1 << card
    announce(state, PLAYED, state.seat, card, 0)
    score(state, 1 << state.seat, card / CARDS)
    state.seat = seat_after(state, state.seat, 1)


@kernel
def apply(state, action):
    play(state, action - ACTIONS.play)
    if state.hand[state.seat] == 0:
        best = 0
        for seat in range(state.seats):
            best = seat if state.pile[seat] > state.pile[best] else best
        finish(state, 1 << best, Ending.HANDS_EMPTY)


@kernel
def observe(state, seat, row):
    view = as_record(row, VIEW)
    bits.spread(view.hand, 0 if seat == SPECTATOR else state.hand[seat])
    for place in range(state.seats):
        other = seat_after(state, max(seat, 0), place)
        bits.spread(view.seats[place].pile, state.pile[other])
        view.seats[place].held = bits.popcount(state.hand[other])


@kernel
def determinize(state, seat):
    unseen = (1 << CARDS) - 1 & ~state.hand[seat]
    for other in range(state.seats):
        unseen &= ~state.pile[other]
    for other in range(state.seats):
        if other != seat:
            unseen = deal(state, other, unseen, bits.popcount(state.hand[other]))


class Config(GameConfig):
    players: int = Field(2, ge=2, le=MAX_SEATS, description="Seats at the table.")

    @property
    def seats(self):
        return self.players


class Position(Model):
    to_act: Seat = 0
    hands: list[list[int]]
    piles: list[list[int]] = Field(default_factory=list)


class HighCard(Game):
    name, title, summary = "high_card", "High Card", "The highest card wins."
    table_sizes = (2, 3, 4, 5, 6)
    rules = Rules(name, RECORD, reset, legal_actions, apply, observe, determinize)
    layout, actions, endings = LAYOUT, ACTIONS, Ending
    config_model, position_model = Config, Position

    def configure(self, record):
        """The header holds every option."""

    def action_name(self, group, index):
        return f"{group} {index}"

    def dump_position(self, record):
        return {
            "to_act": int(record.seat),
            "hands": [bits.members(hand) for hand in record.hand[: self.seats]],
            "piles": [bits.members(pile) for pile in record.pile[: self.seats]],
        }

    def load_position(self, record, position, rng):
        cards = [card for held in position.hands + position.piles for card in held]
        if len(set(cards) & set(range(CARDS))) < len(cards):
            raise PositionError("a card is unknown or in two places")
        if len(position.hands) != self.seats or position.to_act >= self.seats:
            raise PositionError(f"the table has {self.seats} seats")
        record.seat = position.to_act
        for field, lists in ((record.hand, position.hands), (record.pile, position.piles)):
            field[: len(lists)] = [bits.words_of(held, 1)[0] for held in lists]

    def narrate(self, event):
        return {PLAYED: f"{seat_name(event.seat)} plays {event.a}."}[event.kind]

    def describe(self, seat_view):
        piles = [
            f"{seat_view.name_at(place)} played {np.flatnonzero(pile).tolist()}"
            for place, pile in enumerate(seat_view.view["pile"])
        ]
        return "\n".join([f"Hand: {np.flatnonzero(seat_view.view['hand']).tolist()}", *piles])

    def draw(self, seat_view):
        image = Image.new("RGB", (200, 120))
        ImageDraw.Draw(image).text((4, 4), self.describe(seat_view))
        return image


GAME = HighCard
env, batch = EntryPoints(GAME).env, EntryPoints(GAME).batch
