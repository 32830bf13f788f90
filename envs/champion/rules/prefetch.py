"""The parts of a record that a step reads: under half of it at two seats."""

from touchline.envs.champion.state import RECORD
from touchline.envs.core.compiled.jit import State, inline_kernel
from touchline.envs.core.compiled.memory import offset_of, prefetch, prefetch_bytes

_SECOND_MEMORY = offset_of(RECORD, "memories") + RECORD["memories"].base.itemsize


@inline_kernel
def prefetch_game(state: State, coming: State) -> None:
    prefetch_bytes(coming, _SECOND_MEMORY)
    for seat in range(state.seats):
        prefetch(coming.memories[1 + seat])
        prefetch(coming.managers[seat])
    if state.seats > 2:
        prefetch(coming.trail)
    if not state.default_deck:
        prefetch(coming.deck)
