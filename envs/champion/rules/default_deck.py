"""One table of the default deck for all games, so that a batch need not read each record's own."""

import numpy as np

from touchline.envs.champion.config import Config
from touchline.envs.champion.deck import CardList
from touchline.envs.champion.state import DECK
from touchline.envs.core.compiled.jit import Record, State, inline_kernel

DEFAULT_DECK = np.zeros(1, DECK)
CardList(Config().deck).write(DEFAULT_DECK.view(np.recarray)[0], Config().backs)


@inline_kernel
def deck_of(state: State) -> Record:
    return DEFAULT_DECK[0] if state.default_deck else state.deck
