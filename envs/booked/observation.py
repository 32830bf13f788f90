"""What a seat knows, as bytes."""

import numpy as np

from touchline.envs.booked.cards import (
    HAND_LIMIT,
    MAX_CARDS,
    MAX_NATIONS,
    MAX_PLAYERS,
    MAX_RATING,
    MAX_SPECIALS,
    NONE,
    ROLES,
    SEVEN,
    SPECIAL_KINDS,
    WORDS,
    Move,
)
from touchline.envs.booked.rules import piles, pitch, stack
from touchline.envs.booked.rules.default_box import box_of
from touchline.envs.booked.state import ACTIONS_A_TURN, MAX_STACK, PLAYER_SET, Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.layout import Layout, Section
from touchline.envs.core.compiled.memory import as_record, clear, copy, scratch
from touchline.envs.core.compiled.record import (
    MAX_SEATS,
    SPECTATOR,
    Status,
    places_between,
    seat_after,
)

_MOST_HELD = HAND_LIMIT + 1
_TRAITS = MAX_NATIONS + ROLES + SPECIAL_KINDS
_MOST_BEHIND = 255

# Mostly zeros, so these lie together and are cleared as one block.
_SPARSE = [
    Section("deciding", (), "Whether the decision is yours."),
    Section("may_start", (), "Whether you may now start an instant, and not only answer one."),
    Section("phase", len(Phase), "Under the stack: a turn, the hand limit, a window or a call."),
    Section("begun", len(Move), "The move that you have begun, in the order of the `use` actions."),
    Section(
        "begun_target", (), "1 + the target of your Tackle, while you pick its card.", MAX_PLAYERS
    ),
    Section(
        "top_discard",
        _TRAITS,
        "The top discard: one of 8 nations, then one of 4 positions or 5 special cards.",
    ),
    Section("top_discard_rating", (), "Its rating.", MAX_RATING),
    Section("top_move", len(Move), "The move on top of the stack."),
    Section(
        "at_stake",
        _TRAITS,
        "Nation and position of the newest target: your Tackle's, or else on the stack.",
    ),
    Section("at_stake_rating", (), "That player's rating.", MAX_RATING),
    Section("goes_through", (), "Whether the newest aimed move resolves if all now pass."),
    Section("stack_moves", MAX_STACK, "The stack, newest first: 1 + each move.", len(Move)),
    Section("stack_seats", MAX_STACK, "1 + the place of the seat that made each.", MAX_SEATS),
    Section("stack_targets", MAX_STACK, "1 + the player that each aims at.", MAX_PLAYERS),
    Section("stack_victims", MAX_STACK, "1 + the place of the pitch that each aims at.", MAX_SEATS),
]
_DENSE = [
    Section("actions_left", (), "Actions left in the present turn.", ACTIONS_A_TURN),
    Section("second_deck", (), "Whether the deck has run out once."),
    Section("deck_size", (), "Cards in the deck, the buried ones included.", MAX_CARDS),
    Section("discards_size", (), "Cards in the discards.", MAX_CARDS),
    Section("hand_specials", SPECIAL_KINDS, "Your special cards, by kind.", _MOST_HELD),
    Section(
        "pool", MAX_PLAYERS, "Players that went into this deck and that you have not seen since."
    ),
    Section(
        "pool_specials",
        SPECIAL_KINDS,
        "By kind, the most special cards that can be in the deck, the buried ones aside.",
        MAX_SPECIALS,
    ),
    Section(
        "pool_specials_drawn",
        SPECIAL_KINDS,
        "Special cards that you drew and that the others must still count in their pool.",
        MAX_SPECIALS,
    ),
    Section("spent", SPECIAL_KINDS, "The spent pile, by kind.", MAX_SPECIALS),
    Section(
        "discard_heights",
        MAX_PLAYERS,
        "Each player's place in the discards, from 1 at the bottom; 0 if elsewhere.",
        MAX_CARDS,
    ),
    Section(
        "discarded_specials",
        MAX_SPECIALS,
        "The special cards that fill the other places, from the bottom up: 1 + each kind.",
        SPECIAL_KINDS,
    ),
    Section(
        "buried",
        MAX_SPECIALS,
        "The cards buried under the deck, from the bottom up: 1 + each kind.",
        SPECIAL_KINDS,
    ),
]
_PER_SEAT = [
    Section("pitch", MAX_PLAYERS, "The players on its pitch: 1, or 2 with a Yellow.", 2),
    Section(
        "hand",
        MAX_PLAYERS,
        "The players that you know it to hold: 1, or in your own hand 2 if all saw you take them.",
        2,
    ),
    Section("known_specials", SPECIAL_KINDS, "The special cards that all saw it take.", _MOST_HELD),
    Section("squads", MAX_NATIONS, "Places of a legal seven that it fills, by nation.", SEVEN),
    Section("progress", (), "The most of those.", SEVEN),
    Section("behind", (), "How far its total rating trails the highest, capped.", _MOST_BEHIND),
    Section("held", (), "Cards in its hand.", _MOST_HELD),
    Section("most_old", (), "The most of its unknown cards that predate this deck.", _MOST_HELD),
    Section("most_new", (), "The most of its unknown cards that came from this deck.", _MOST_HELD),
    Section("on_turn", (), "Whether it is on turn; in a call, the caller."),
    Section("attacking", (), "Whether it made the newest aimed move on the stack."),
    Section("attacked", (), "Whether that move aims at its pitch."),
]
LAYOUT = Layout(np.uint8, _SPARSE + _DENSE, _PER_SEAT)
VIEW = LAYOUT.record
_SPARSE_BLOCK = Layout(np.uint8, _SPARSE).record


@inline_kernel
def is_deciding(state: State, seat: int) -> bool:
    return bool(seat == state.seat and state.status == Status.LIVE)


@inline_kernel
def _write_traits(state: State, card: int, traits: Array) -> int:
    """Returns the card's rating. It selects where a branch would often be guessed wrong."""
    face, is_player = box_of(state).faces[min(card, MAX_PLAYERS - 1)], card < MAX_PLAYERS
    of_player = 1 << face.nation | 1 << MAX_NATIONS + face.role
    of_special = 1 << MAX_NATIONS + ROLES + max(card - MAX_PLAYERS, 0)
    bits.spread(traits, of_player if is_player else of_special)
    return int(face.rating * is_player)


@inline_kernel
def _write_private(state: State, manager: Record, view: Record) -> None:
    pool = scratch(PLAYER_SET).players
    for word in range(WORDS):
        pool[word] = state.pool[word] & ~manager.hand[word]
    bits.spread(view.pool, pool)
    copy(view.hand_specials, manager.specials)
    copy(view.pool_specials_drawn, manager.pool_specials_drawn)
    for kind in range(SPECIAL_KINDS):
        view.pool_specials[kind] = state.pool_specials[kind] - manager.pool_specials_drawn[kind]


@kernel
def _write_no_hand(state: State, view: Record) -> None:
    clear(view.hand_specials)
    clear(view.pool_specials_drawn)
    bits.spread(view.pool, state.pool)
    copy(view.pool_specials, state.pool_specials)


@inline_kernel
def _write_piles(state: State, view: Record) -> None:
    view.second_deck, view.deck_size = state.second_deck, piles.cards_in_deck(state)
    view.discards_size = state.discards_size
    copy(view.discard_heights, state.discard_heights)
    copy(view.discarded_specials, state.discarded_specials)
    copy(view.buried, state.buried)
    copy(view.spent, state.spent)
    if state.discards_size > 0:
        card = state.discards[state.discards_size - 1]
        view.top_discard_rating = _write_traits(state, card, view.top_discard)


@inline_kernel
def _write_seats(state: State, viewer: int, view: Record) -> None:
    highest, booked = pitch.highest_rating(state), scratch(PLAYER_SET).players
    for place in range(state.seats):
        seat = seat_after(state, max(viewer, 0), place)
        manager, block = state.managers[seat], view.seats[place]
        for word in range(WORDS):
            booked[word] = state.booked[word] & manager.pitch[word]
        bits.spread_sum(block.pitch, manager.pitch, booked)
        if seat == viewer:
            bits.spread_sum(block.hand, manager.hand, manager.known)
        else:
            bits.spread(block.hand, manager.known)
        copy(block.known_specials, manager.known_specials)
        copy(block.squads, manager.squads)
        block.progress, block.held = manager.progress, manager.held
        block.behind = min(highest - manager.rating, _MOST_BEHIND)
        block.most_old, block.most_new = manager.most_old, manager.most_new
        block.on_turn = seat == state.turn
        block.attacking = block.attacked = 0


@kernel
def _write_stack(state: State, viewer: int, view: Record) -> None:
    view.top_move[stack.top_of(state).move] = 1
    answers = NONE  # above the newest aimed move
    for index in range(state.depth):
        pending = state.stack[state.depth - 1 - index]
        place = places_between(state, viewer, pending.seat)
        view.stack_moves[index], view.stack_seats[index] = 1 + pending.move, 1 + place
        if pending.target == NONE:
            continue
        victim = places_between(state, viewer, pending.victim)
        view.stack_targets[index], view.stack_victims[index] = 1 + pending.target, 1 + victim
        if answers == NONE:
            answers = index
            view.goes_through = answers % 2 == 0
            view.at_stake_rating = _write_traits(state, pending.target, view.at_stake)
            view.seats[place].attacking = view.seats[victim].attacked = 1


@inline_kernel
def _write_decision(state: State, view: Record) -> None:
    """Only the seat to act learns that it is asked, and what it has begun."""
    view.deciding = 1
    view.may_start = state.phase != Phase.HAND_LIMIT and stack.may_start(state, state.seat)
    bits.spread(view.begun, (state.begun != NONE) << max(state.begun, 0))
    if state.begun_target != NONE:
        view.begun_target = 1 + state.begun_target
        view.at_stake_rating = _write_traits(state, state.begun_target, view.at_stake)


@kernel
def observe(state: State, seat: int, row: Array) -> None:
    view = as_record(row, VIEW)
    clear(as_record(row, _SPARSE_BLOCK))
    bits.spread(view.phase, 1 << state.phase)
    view.actions_left = state.actions_left
    if seat == SPECTATOR:
        _write_no_hand(state, view)
    else:
        _write_private(state, state.managers[seat], view)
    _write_piles(state, view)
    _write_seats(state, seat, view)
    if state.depth > 0:
        _write_stack(state, max(seat, 0), view)
    if is_deciding(state, seat):
        _write_decision(state, view)


@kernel
def secrets(state: State, row: Array) -> None:
    """The deck from the top down, as 1 + each card."""
    for depth in range(state.deck_size):
        row[depth] = state.deck[state.deck_size - 1 - depth] + 1
