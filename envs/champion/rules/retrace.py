"""Where the cards that a seat lost track of may be: the `trail`, played again with guesses.

Each gift that the seat did not see moves a random one of the giver's cards with that back. A guess
that contradicts anything that the seat saw later is thrown away. No guess rests on a hidden card.
"""

import numpy as np

from touchline.envs.champion.cards import BACKS, PLAIN_BACK, PLAYERS, SPECIAL_KINDS, WORDS
from touchline.envs.champion.rules import trail
from touchline.envs.champion.rules.default_deck import deck_of
from touchline.envs.champion.state import NOBODY, Sight, memory_of
from touchline.envs.core.compiled import bits, rng
from touchline.envs.core.compiled.jit import Array, Record, State, kernel
from touchline.envs.core.compiled.memory import clear, copy, scratch
from touchline.envs.core.compiled.record import MAX_SEATS, SPECTATOR

MAX_GUESSES = 1000
"""After so many the earlier half of the steps is left out, which bounds the time."""

GUESS = np.dtype(
    [
        ("named", "i8", (MAX_SEATS, WORDS)),  # the cards that the steps show and leave in a hand
        ("nameless", "i2", (NOBODY + 1,)),  # how many others each hand has
        ("room", "i2", (NOBODY + 1,)),  # how many of those may be old
    ],
    align=True,
)
"""The hands' cards with one back."""
DOUBT = np.dtype(
    [
        ("placed", "i8", (MAX_SEATS, WORDS)),  # the player cards that the seat knows in each hand
        ("lost", "i8", (WORDS,)),  # those that it knows to be in some hand, and not in which
        ("old", "i8", (WORDS,)),  # the old ones of both sorts
        ("old_specials", "i8"),  # how many special cards it knows to be in other hands
        ("gaps", "i8", (MAX_SEATS,)),  # the cards in each hand that it cannot name
    ],
    align=True,
)
"""What a seat knows now of the cards with one back. `placed` may hold other backs too."""
_KNOWN = np.dtype(
    [
        ("held", "i8", (BACKS, WORDS)),  # the player cards that a seat knows to be in a hand
        ("lost", "i8", (BACKS, WORDS)),
        ("steps", "i8", (BACKS,)),  # the back's steps in the trail, a bit each
        ("placed", "i1", (MAX_SEATS, BACKS)),  # how many are not lost
    ],
    align=True,
)


@kernel
def retrace_lost(state: State, seat: int, guesses: Array) -> int:
    """Guess for each back of which the seat has lost a card; returns those backs, a bit each."""
    memory, doubt, known = memory_of(state, seat), scratch(DOUBT), scratch(_KNOWN)
    clear(doubt)
    clear(known)
    specials = doubted = 0
    for kind in range(SPECIAL_KINDS):
        specials += memory.specials[kind]
    for word in range(WORDS):
        for holder in range(state.seats):
            hand = state.managers[holder].hand.kinds[word] & PLAYERS[word]
            placed = doubt.placed[holder, word] = hand & (
                -1 if holder == seat else memory.located[word]
            )
            held = placed | hand & memory.in_hands[word]
            while held:
                bit, held = bits.lowest(held), bits.without_lowest(held)
                back, lost = deck_of(state).faces[64 * word + bit].back, ~placed >> bit & 1
                known.held[back, word] |= 1 << bit
                known.lost[back, word] |= lost << bit
                known.placed[holder, back] += 1 - lost
                doubted |= lost << back
    doubted = backs = doubted | int(specials > 0) << PLAIN_BACK
    for index in range(state.trail.length if doubted else 0):
        known.steps[trail.back_of(state, state.trail.steps[index].card)] |= 1 << index
    while backs:
        back, backs = bits.lowest(backs), bits.without_lowest(backs)
        for word in range(WORDS):
            doubt.lost[word] = known.lost[back, word]
            doubt.old[word] = known.held[back, word] & memory_of(state, SPECTATOR).in_hands[word]
        doubt.old_specials = specials if back == PLAIN_BACK else 0
        for holder in range(state.seats):
            gaps = state.managers[holder].backs[back] - known.placed[holder, back]
            doubt.gaps[holder] = 0 if holder == seat else gaps
        _retrace(state, seat, back, known.steps[back], doubt, guesses[back])
    return int(doubted)


@kernel
def _retrace(state: State, seat: int, back: int, steps: int, doubt: Record, guess: Record) -> None:
    """Leave in `guess` the lost cards that each hand gets, and its room for the other old ones."""
    start, whole = scratch(GUESS), True
    while True:
        _begin(state, back, steps, whole, start)
        for _ in range(MAX_GUESSES if steps else 1):
            copy(guess, start)
            left = steps
            while left and _follow(state, seat, state.trail.steps[bits.lowest(left)], guess):
                left = bits.without_lowest(left)
            if not left and _fits(state, doubt, guess):
                return
        if not (steps or whole):
            break
        whole = False
        for _ in range((bits.popcount(steps) + 1) // 2):
            steps = bits.without_lowest(steps)
    clear(guess)


@kernel
def _begin(state: State, back: int, steps: int, whole: bool, guess: Record) -> None:
    """The hands before the `steps`, which are a bit each, and may not be all that the back has."""
    clear(guess)
    while steps:
        giver, taker, sight = trail.route_of(state.trail.steps[bits.lowest(steps)])
        guess.nameless[giver] += sight != Sight.GLIMPSE
        guess.nameless[taker] -= sight != Sight.GLIMPSE
        steps = bits.without_lowest(steps)
    for holder in range(state.seats):
        held = max(guess.nameless[holder] + state.managers[holder].backs[back], 0)
        guess.nameless[holder] = held
        guess.room[holder] = min(state.trail.most_old[holder, back], held) if whole else held


@kernel
def _follow(state: State, seat: int, step: Record, guess: Record) -> bool:
    """Play one step; returns whether it was possible."""
    giver, taker, sight = trail.route_of(step)
    seen = trail.is_seen_by(step, seat)
    if sight == Sight.GLIMPSE and not seen:
        return True
    if giver == NOBODY:
        if taker == NOBODY:
            copy(guess.room, guess.nameless)
        else:
            guess.nameless[taker] += 1
        return True
    if not seen:
        return _give_any(state, giver, taker, guess)
    card = trail.card_of(step)
    if not _take(state, giver, card, step.card >= trail.OLD, guess):
        return False
    if taker != NOBODY:
        bits.add(guess.named[giver if sight == Sight.GLIMPSE else taker], card)
    return True


@kernel
def _take(state: State, giver: int, card: int, old: bool, guess: Record) -> bool:
    for holder in range(state.seats):
        if bits.has(guess.named[holder], card):
            bits.remove(guess.named[holder], card)
            return holder == giver
    guess.nameless[giver] -= 1
    guess.room[giver] = min(guess.room[giver] - old, guess.nameless[giver])
    return bool(guess.room[giver] >= 0)


@kernel
def _give_any(state: State, giver: int, taker: int, guess: Record) -> bool:
    named = bits.count(guess.named[giver])
    if named + guess.nameless[giver] == 0:
        return False
    rank = rng.below(state, named + guess.nameless[giver])
    if rank < named:
        card = bits.nth(guess.named[giver], rank)
        bits.remove(guess.named[giver], card)
        bits.add(guess.named[taker], card)
    else:
        old = int(rank - named < guess.room[giver])
        guess.nameless[giver] -= 1
        guess.nameless[taker] += 1
        guess.room[giver] -= old
        guess.room[taker] += old
    return True


@kernel
def _fits(state: State, doubt: Record, guess: Record) -> bool:
    """Whether the guess agrees with the present. Takes the placed cards out of it."""
    homeless = doubt.old_specials
    for word in range(WORDS):
        homeless += bits.popcount(doubt.old[word] & doubt.lost[word])
    for holder in range(state.seats):
        room, gaps = guess.room[holder], doubt.gaps[holder]
        for word in range(WORDS):
            named, placed = guess.named[holder, word], doubt.placed[holder, word]
            lost = named & ~placed
            if lost & ~doubt.lost[word]:
                return False
            guess.named[holder, word] = lost
            room -= bits.popcount(doubt.old[word] & placed & ~named)
            gaps -= bits.popcount(lost)
            homeless -= bits.popcount(doubt.old[word] & lost)
        guess.room[holder] = min(room, gaps)
        if guess.room[holder] < 0:
            return False
        homeless -= guess.room[holder]
    return bool(homeless <= 0)
