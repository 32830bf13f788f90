"""One table of the default deck for all games, so that a batch need not read each record's own."""

import numpy as np

from touchline.envs.booked.cards import Cards
from touchline.envs.booked.config import BookedConfig
from touchline.envs.booked.state import BOX
from touchline.envs.core.compiled.jit import Record, State, inline_kernel

DEFAULT_BOX = np.zeros(1, BOX)
Cards(BookedConfig().deck).write(DEFAULT_BOX[0])


@inline_kernel
def box_of(state: State) -> Record:
    return DEFAULT_BOX[0] if state.default_box else state.box
