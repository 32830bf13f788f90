"""The kernels that keep each seat's open decision until its next one, or the game's end."""

from typing import NamedTuple

from touchline.agents.training.transitions import Outcomes
from touchline.envs.core.compiled import bits, rules
from touchline.envs.core.compiled.jit import Array, State, inline_kernel
from touchline.envs.core.compiled.memory import clear, copy, prefetch_bytes
from touchline.envs.core.compiled.record import Status

_CACHE_LINE, _HEADER_BYTES = 64, 192


class Ledger(NamedTuple):
    """Of all the games."""

    to_act: Array
    is_open: Array
    """By slot: whether it has made a decision whose outcome is still to come."""
    paid: Array
    """By slot: since that decision."""
    counted: Array
    """The seat whose `returns` are kept."""
    returns: Array
    bonuses: Array
    """(sets of winners, seats): what is paid for a game's result."""
    share: float
    """Of what the game itself pays."""


class Seen(NamedTuple):
    observation: Array
    masks: Array


class Kept(NamedTuple):
    """What each slot was shown at its latest decision."""

    observation: Array
    legal: Array


def settle(
    ledger: Ledger, start: int, states: Array, earned: Array, out: Outcomes, ended: Array
) -> int:
    """After a decision in each game from `start` on. Returns how many outcomes it wrote."""
    count, seats = 0, earned.shape[1]
    for index in range(len(earned)):
        row = start + index
        prefetch_bytes(states[min(index + 8, len(states) - 1)], _HEADER_BYTES)
        state, first = states[index], row * seats
        decided, over = first + ledger.to_act[row], state.status != Status.LIVE
        ledger.is_open[decided], ledger.paid[decided] = True, 0
        ledger.returns[row] += earned[index, ledger.counted[row]]
        ledger.to_act[row], ended[index] = state.seat, over
        for seat in range(seats):
            slot = first + seat
            ledger.paid[slot] += ledger.share * earned[index, seat]
            closes = ledger.is_open[slot] & (over | (seat == state.seat))
            out.slot[count] = slot
            out.reward[count] = ledger.paid[slot] + over * ledger.bonuses[state.winners, seat]
            out.terminated[count] = state.status == Status.FINISHED
            out.truncated[count] = state.status == Status.TRUNCATED
            ledger.is_open[slot] ^= closes
            count += closes
    return count


@inline_kernel
def _write(state: State, seat: int, seen: Seen, row: int) -> None:
    rules.observe(state, seat, seen.observation[row])
    bits.spread(seen.masks[row].legal, state.legal)


@inline_kernel
def _keep(state: State, now: Seen, row: int, kept: Kept, slot: int) -> None:
    copy(kept.observation[slot], now.observation[row])
    copy(kept.legal[slot], state.legal)


def show(states: Array, rows: Array, now: Seen, kept: Kept) -> None:
    """Write the decision that each of these games waits for, and keep it under its slot."""
    for row in rows:
        state = states[row]
        _write(state, state.seat, now, row)
        _keep(state, now, row, kept, row * state.seats + state.seat)


@inline_kernel
def _prefetch_row(row: Array) -> None:
    for first in range(0, len(row), _CACHE_LINE // row.itemsize):
        prefetch_bytes(row[first:], 1)


def close(states: Array, slots: Array, kept: Kept, now: Seen, before: Seen, after: Seen) -> None:
    """Write what each of these slots saw at its last decision, and what it sees now.

    It also shows the games that go on, as a second pass would fetch all their memory again.
    """
    index, seats = 0, states[0].seats
    for row in range(len(states)):
        rules.prefetch_game(states[row], states[min(row + 2, len(states) - 1)])
        _prefetch_row(now.observation[min(row + 1, len(states) - 1)])
        state = states[row]
        goes_on = state.status == Status.LIVE
        if goes_on:
            _write(state, state.seat, now, row)
        for _ in range(seats):
            if index == len(slots) or slots[index] >= (row + 1) * seats:
                break
            _prefetch_row(kept.observation[slots[min(index + 1, len(slots) - 1)]])
            _prefetch_row(before.observation[min(index + 1, len(slots) - 1)])
            _prefetch_row(after.observation[min(index + 1, len(slots) - 1)])
            copy(before.observation[index], kept.observation[slots[index]])
            bits.spread(before.masks[index].legal, kept.legal[slots[index]])
            if goes_on:
                copy(after.observation[index], now.observation[row])
                copy(after.masks[index], now.masks[row])
            else:
                rules.observe(state, slots[index] - row * seats, after.observation[index])
                clear(after.masks[index])
            index += 1
        if goes_on:
            _keep(state, now, row, kept, row * seats + state.seat)
