"""Drivers that read rows `start` to `stop` of many games, and change none of them."""

from touchline.envs.core.compiled import rules
from touchline.envs.core.compiled.bits import spread
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.compiled.memory import clear, prefetch
from touchline.envs.core.compiled.record import Status


def observe(
    start: int, stop: int, states: Array, seats: Array, observation: Array, masks: Array
) -> None:
    """Write the view of `seats[i]` in game `i` and, if asked, the mask of its seat to act."""
    for index in range(start, stop):
        prefetch(states[min(index + 2, stop - 1)])
        rules.observe(states[index], seats[index], observation[index])
        if len(masks):
            spread(masks[index].legal, states[index].legal)


def whole_states(start: int, stop: int, states: Array, size: int, out: Array) -> None:
    """Write every seat's observation of `size` numbers, the seat to act and the secrets."""
    for index in range(start, stop):
        prefetch(states[min(index + 1, stop - 1)])
        state, row = states[index], out[index]
        for seat in range(state.seats):
            rules.observe(state, seat, row[seat * size : (seat + 1) * size])
        rest = row[state.seats * size :]
        clear(rest)
        rest[state.seat] = state.status == Status.LIVE
        rules.secrets(state, rest[state.seats :])
