"""The parts of a record that a step reads: under half of it at two seats."""

from touchline.envs.champion.state import RECORD
from touchline.envs.core.compiled.jit import State, inline_kernel
from touchline.envs.core.compiled.memory import offset_of, prefetch, prefetch_bytes

_THIRD_MEMORY = offset_of(RECORD, "memories") + 3 * RECORD["memories"].base.itemsize
_TWO_MANAGERS = 2 * RECORD["managers"].base.itemsize


@inline_kernel
def prefetch_game(state: State, coming: State) -> None:
    prefetch_bytes(coming, _THIRD_MEMORY)
    prefetch_bytes(coming.managers, _TWO_MANAGERS)
    if state.seats > 2:
        for seat in range(2, state.seats):
            prefetch(coming.memories[1 + seat])
            prefetch(coming.managers[seat])
        prefetch(coming.trail)
    if not state.default_deck:
        prefetch(coming.deck)
