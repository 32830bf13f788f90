"""What a seat knows, as numbers."""

import numpy as np

from touchline.envs.champion.actions import OFFERS, PILES
from touchline.envs.champion.cards import (
    BACKS,
    KINDS,
    MAX_CARDS,
    MAX_COLOURS,
    MAX_COPIES,
    MAX_TEAMS,
    NO_CARD,
    PLAYER_CARDS,
    SPECIAL_KINDS,
    TEAM_SIZE,
    WORDS,
)
from touchline.envs.champion.state import (
    MAX_DEBT,
    MAX_PILE,
    MAX_ROUNDS_TO_WIN,
    NO_OFFER,
    Phase,
    memory_of,
)
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.layout import Layout, Section
from touchline.envs.core.compiled.memory import as_record, clear, copy, scratch
from touchline.envs.core.compiled.record import MAX_SEATS, SPECTATOR, Status, seat_after

_PHASES = ", ".join(phase.name.lower().replace("_", " ") for phase in Phase)
_MAX_HAND = MAX_CARDS - 1

LAYOUT = Layout(
    np.int8,
    [
        Section("hand_players", PLAYER_CARDS, "The player cards in your hand."),
        Section("hand_specials", SPECIAL_KINDS, "Your copies of each special card.", MAX_COPIES),
        Section("discarded_players", PLAYER_CARDS, "The player cards under the top card."),
        Section("discarded_specials", SPECIAL_KINDS, "The special cards under it.", MAX_COPIES),
        Section("held_players", PLAYER_CARDS, "Player cards that you know other seats to hold."),
        Section(
            "held_specials",
            SPECIAL_KINDS,
            "The fewest copies that other seats hold, known from a reshuffle.",
            MAX_COPIES,
        ),
        Section("top", KINDS, "The top discard, one-hot; none before the turn-up."),
        Section("pile_backs", (PILES, BACKS), "The back on top of each pile, one-hot."),
        Section("phase", len(Phase), f"One-hot: {_PHASES}."),
        Section("offer", OFFERS, "The `offer` action for which you now choose a card."),
        Section("pile_sizes", PILES, "Cards in each pile.", MAX_PILE),
        Section("deciding", (), "Whether the decision is yours."),
        Section("rightward", (), "Whether play goes to the right."),
        Section("debt", (), "Cards still to be drawn for Goooals.", MAX_DEBT),
        Section("skips", (), "Opponents that the Referees just laid will skip.", MAX_SEATS - 1),
        Section("gifts", (), "Agents laid this turn and not yet used.", MAX_COLOURS * MAX_COPIES),
        Section("passes", (), "Passes in a row with nothing to draw.", MAX_SEATS - 1),
        Section("rounds_to_win", (), "Round wins that take the match.", MAX_ROUNDS_TO_WIN),
    ],
    [
        Section("known", PLAYER_CARDS, "Cards you know it holds; for you, those that all know of."),
        Section("backs", BACKS, "Its cards, counted by back.", _MAX_HAND),
        Section("team", MAX_TEAMS, "Its team, one-hot."),
        Section("placed", TEAM_SIZE, "The players of that team in front of it."),
        Section("cards", (), "Cards in its hand.", _MAX_HAND),
        Section("wins", (), "Its round wins.", MAX_ROUNDS_TO_WIN),
        Section("turn", (), "Whether it has the turn, which it keeps while a victim is asked."),
        Section("dealer", (), "Whether it dealt this round."),
    ],
)
VIEW = LAYOUT.record
CARD_SET = np.dtype([("words", "i8", (WORDS,))])


@inline_kernel
def _phase_seen(state: State, deciding: bool) -> int:
    """To all but the seat asked, an answer window looks like the attacker's unfinished turn.

    A victim with no choice is never asked, so the true phase could show who holds an answer.
    """
    return int(Phase.COMBINE if (state.seat != state.turn) & (not deciding) else state.phase)


@inline_kernel
def _observe_play(state: State, deciding: bool, view: Record) -> None:
    bits.spread(view.discarded_players, state.discards.kinds)
    copy(view.discarded_specials, state.discards.copies)
    clear(view.top)
    clear(view.pile_backs)
    clear(view.phase)
    clear(view.offer)
    if state.top != NO_CARD:
        view.top[state.top] = 1
    for pile in range(PILES):
        view.pile_backs[pile, state.pile_backs[pile]] = state.pile_sizes[pile] > 0
    view.phase[_phase_seen(state, deciding)] = 1
    view.offer[max(state.offer, 0)] = deciding & (state.offer != NO_OFFER)
    copy(view.pile_sizes, state.pile_sizes)
    view.deciding = deciding & (state.status == Status.LIVE)
    view.rightward, view.rounds_to_win = state.rightward, state.rounds_to_win
    view.debt, view.skips, view.gifts, view.passes = (
        state.debt,
        state.skips,
        state.gifts,
        state.passes,
    )


@inline_kernel
def _observe_manager(state: State, seat: int, memory: Record, block: Record) -> None:
    manager, known = state.managers[seat], scratch(CARD_SET)
    for word in range(WORDS):
        known.words[word] = memory.located[word] & manager.hand.kinds[word]
    bits.spread(block.known, known.words)
    copy(block.backs, manager.backs)
    clear(block.team)
    block.team[manager.team] = 1
    bits.spread(block.placed, manager.placed)
    block.cards, block.wins = manager.held, manager.wins
    block.turn, block.dealer = seat == state.turn, seat == state.dealer


@kernel
def observe(state: State, seat: int, row: Array) -> None:
    view, memory = as_record(row, VIEW), memory_of(state, seat)
    if seat == SPECTATOR:
        clear(view.hand_players)
        clear(view.hand_specials)
    else:
        bits.spread(view.hand_players, state.managers[seat].hand.kinds)
        copy(view.hand_specials, state.managers[seat].hand.copies)
    _observe_play(state, seat == state.seat, view)
    held = scratch(CARD_SET)
    clear(held)
    for place in range(state.seats):
        other = seat_after(state, max(seat, 0), place)
        _observe_manager(
            state, other, memory_of(state, seat if place else SPECTATOR), view.seats[place]
        )
        if place > 0 or seat == SPECTATOR:
            for word in range(WORDS):
                held.words[word] |= memory.in_hands[word] & state.managers[other].hand.kinds[word]
    bits.spread(view.held_players, held.words)
    copy(view.held_specials, memory.specials)


@kernel
def secrets(state: State, row: Array) -> None:
    """Each pile from the top down, as card numbers plus one."""
    for pile in range(len(state.pile_sizes)):
        size, first = state.pile_sizes[pile], pile * state.piles.shape[1]
        for depth in range(size):
            row[first + depth] = state.piles[pile, size - 1 - depth] + 1
