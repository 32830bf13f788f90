"""The trail: what happened to the cards of a back since one of them was given away.

A view says only that a card which it lost track of is in some hand. The trail says which hands it
can have reached, and `retrace` reads it. Which steps it keeps depends only on what all seats saw.

A card is *old* if everyone knows that it is in a hand, as after a reshuffle. `most_old` bounds
those in each hand: before the back's first step, or now if it has none. Two seats never lose
track, and so keep no trail.
"""

import numpy as np

from touchline.envs.champion.cards import BACKS, KINDS, PLAYER_CARDS, is_special
from touchline.envs.champion.rules.default_deck import deck_of
from touchline.envs.champion.state import MAX_STEPS, NOBODY, Sight, memory_of
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy
from touchline.envs.core.compiled.record import SPECTATOR

OLD = 128
"""Added to a step's card if that was old."""
PLACES = NOBODY + 1
_ROUTES = np.array([(r % PLACES, r // PLACES % PLACES, r // PLACES**2) for r in range(256)])


@inline_kernel
def route_of(step: Record) -> tuple[int, int, int]:
    """The giver, the taker and the `Sight`. From `NOBODY` to `NOBODY` is a reshuffle."""
    return _ROUTES[step.route, 0], _ROUTES[step.route, 1], _ROUTES[step.route, 2]


@inline_kernel
def card_of(step: Record) -> int:
    """The card, or `KINDS` plus its back if its face is not kept."""
    return int(step.card) % OLD


@inline_kernel
def back_of(state: State, marked_card: int) -> int:
    card = int(marked_card) % OLD
    return max(card - KINDS, deck_of(state).faces[min(card, KINDS - 1)].back * (card < KINDS))


@inline_kernel
def is_seen_by(step: Record, seat: int) -> bool:
    giver, taker, sight = route_of(step)
    took_part = (seat == giver and sight != Sight.BY_TAKER and sight != Sight.GLIMPSE) or (
        seat == taker and sight != Sight.BY_GIVER
    )
    return card_of(step) < KINDS and (sight == Sight.OPEN or took_part)


@inline_kernel
def marked(state: State, card: int) -> int:
    """The card as a step holds it. Of several copies, nobody can tell which one is old."""
    public = memory_of(state, SPECTATOR)
    if not is_special(card):
        return card + OLD * bits.has(public.in_hands, card)
    kind = card - PLAYER_CARDS
    return card + OLD * int((public.specials[kind] > 0) & (deck_of(state).cards.copies[kind] == 1))


@inline_kernel
def _append_if(state: State, wanted: int, card: int, route: int) -> None:
    """Without a branch on `wanted`, which the processor could not foresee."""
    step = state.trail.steps[state.trail.length]
    step.card, step.route = card * wanted, route * wanted
    state.trail.length += wanted
    if state.trail.length > MAX_STEPS:
        _forget_first_half(state)


@kernel
def append_step(state: State, card: int, giver: int, taker: int, sight: int) -> None:
    state.trailed |= 1 << back_of(state, card)
    _append_if(state, 1, card, giver + PLACES * (taker + PLACES * sight))


@inline_kernel
def note_drawn(state: State, back: int) -> None:
    """Like the others, call it once the hands have changed."""
    if state.seats > 2:
        _append_if(state, state.trailed >> back & 1, KINDS + back, NOBODY + PLACES * state.seat)


@inline_kernel
def note_shown(state: State, card: int) -> None:
    if state.seats > 2:
        back, shown = deck_of(state).faces[card].back, marked(state, card)
        trailed, most_old = state.trailed >> back & 1, state.trail.most_old[state.seat, back]
        left = max(min(most_old - shown // OLD, state.managers[state.seat].backs[back]), 0)
        state.trail.most_old[state.seat, back] = left + trailed * (most_old - left)
        _append_if(state, trailed, shown, state.seat + PLACES * NOBODY)


@kernel
def note_gift(state: State, marked_card: int, recipient: int, face_up: bool) -> None:
    if state.seats > 2:
        sight = Sight.OPEN if face_up else Sight.FACE_DOWN
        append_step(state, marked_card, state.seat, recipient, sight)


@kernel
def note_reshuffle(state: State) -> None:
    for back in range(BACKS if state.seats > 2 else 0):
        if state.trailed >> back & 1:
            append_step(state, KINDS + back, NOBODY, NOBODY, Sight.OPEN)
        else:
            for seat in range(state.seats):
                state.trail.most_old[seat, back] = state.managers[seat].backs[back]


@kernel
def _forget_first_half(state: State) -> None:
    """Any card with a back of those steps may then be old."""
    trail, half, forgotten = state.trail, state.trail.length // 2, 0
    for index in range(half):
        forgotten |= 1 << back_of(state, trail.steps[index].card)
    for seat in range(state.seats):
        for back in range(BACKS):
            if forgotten >> back & 1:
                trail.most_old[seat, back] = state.managers[seat].backs[back]
    kept = state.trailed = 0
    for index in range(half, trail.length):
        giver, taker, sight = route_of(trail.steps[index])
        back = back_of(state, trail.steps[index].card)
        if forgotten >> back & 1 and sight != Sight.GLIMPSE:  # undone, to count what was held
            if giver != NOBODY:
                trail.most_old[giver, back] += 1
            if taker != NOBODY:
                trail.most_old[taker, back] -= 1
        copy(trail.steps[kept], trail.steps[index])
        state.trailed |= 1 << back
        kept += 1
    _cut(state, kept)


@inline_kernel
def _cut(state: State, length: int) -> None:
    for index in range(length, state.trail.length):
        clear(state.trail.steps[index])
    state.trail.length = length


@kernel
def keep_only_what_was_seen(state: State, seat: int) -> None:
    """For a copy, in which the other seats know only what is public."""
    trail, kept, trailed = state.trail, 0, 0
    for index in range(trail.length):
        step = trail.steps[index]
        back = back_of(state, step.card)
        if step.route >= PLACES**2:  # not open
            giver, _, sight = route_of(step)
            seen = is_seen_by(step, seat)
            if sight != Sight.GLIMPSE:
                alone = Sight.BY_GIVER if seat == giver else Sight.BY_TAKER
                step.route += PLACES**2 * ((alone if seen else Sight.FACE_DOWN) - sight)
                step.card = step.card if seen else KINDS + back
            elif not seen:
                continue
        trail.steps[kept].card, trail.steps[kept].route = step.card, step.route
        kept, trailed = kept + 1, trailed | 1 << back
    state.trailed = trailed
    _cut(state, kept)
