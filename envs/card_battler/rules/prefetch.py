"""The parts of a record that a step reads: all but the trail, which two seats never touch."""

from touchline.envs.card_battler.rules.seating import has_partners
from touchline.envs.card_battler.state import RECORD
from touchline.envs.core.compiled.jit import State, inline_kernel
from touchline.envs.core.compiled.memory import offset_of, prefetch, prefetch_bytes

_BEFORE_TRAIL = offset_of(RECORD, "trail")


@inline_kernel
def prefetch_game(state: State, coming: State) -> None:
    prefetch_bytes(coming, _BEFORE_TRAIL)
    if has_partners(state):
        prefetch(coming.trail)
