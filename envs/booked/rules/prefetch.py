"""The parts of a record that a step reads: about half of it at two seats."""

from touchline.envs.booked.state import RECORD
from touchline.envs.core.compiled.jit import State, inline_kernel
from touchline.envs.core.compiled.memory import offset_of, prefetch, prefetch_bytes

_THIRD_MANAGER = offset_of(RECORD, "managers") + 2 * RECORD["managers"].base.itemsize


@inline_kernel
def prefetch_game(state: State, coming: State) -> None:
    prefetch_bytes(coming, _THIRD_MANAGER)
    for seat in range(2, state.seats):
        prefetch(coming.managers[seat])
    prefetch_bytes(coming.discards, 128)  # the piles are seldom higher
    prefetch_bytes(coming.deck, 128)
    prefetch(coming.stack[0])
    if not state.default_box:
        prefetch(coming.box)
