"""Cards moving between the hands, the deck and the discards."""

from touchline.envs.booked.cards import MAX_PLAYERS, SPECIAL_KINDS
from touchline.envs.booked.rules import knowledge
from touchline.envs.booked.rules.default_box import box_of
from touchline.envs.booked.state import News
from touchline.envs.core.compiled import bits, rng
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.compiled.record import announce


@inline_kernel
def overlap(players: Array, others: Array) -> bool:
    return bool((players[0] & others[0]) | (players[1] & others[1]))


@kernel
def add_to_hand(state: State, manager: Record, card: int) -> None:
    manager.held += 1
    if card < MAX_PLAYERS:
        bits.add(manager.hand, card)
        manager.nations_held |= 1 << box_of(state).faces[card].nation
    else:
        manager.specials[card - MAX_PLAYERS] += 1


@kernel
def show_from_hand(state: State, manager: Record, card: int) -> None:
    """Take a card out of a hand, in full view."""
    manager.held -= 1
    if card < MAX_PLAYERS:
        bits.remove(manager.hand, card)
        nation = box_of(state).faces[card].nation
        was_last = not overlap(manager.hand, box_of(state).nations[nation])
        manager.nations_held &= ~(was_last << nation)
        knowledge.note_player_shown(state, manager, card)
    else:
        manager.specials[card - MAX_PLAYERS] -= 1
        knowledge.note_special_shown(state, manager, card - MAX_PLAYERS)


@kernel
def put_on_discards(state: State, card: int) -> None:
    state.discards[state.discards_size] = card
    state.discards_size += 1
    if card < MAX_PLAYERS:
        state.discard_heights[card] = state.discards_size
    else:
        state.discarded_specials[state.discarded_specials_size] = 1 + card - MAX_PLAYERS
        state.discarded_specials_size += 1


@kernel
def take_top_discard(state: State) -> int:
    state.discards_size -= 1
    card: int = state.discards[state.discards_size]
    if card < MAX_PLAYERS:
        state.discard_heights[card] = 0
    else:
        state.discarded_specials_size -= 1
        state.discarded_specials[state.discarded_specials_size] = 0
    return card


@kernel
def clear_discards(state: State) -> None:
    state.discards_size = state.discarded_specials_size = 0
    clear(state.discard_heights)
    clear(state.discarded_specials)


@inline_kernel
def put_on_deck(state: State, card: int) -> None:
    state.deck[state.deck_size] = card
    state.deck_size += 1


@inline_kernel
def take_top_of_deck(state: State) -> int:
    state.deck_size -= 1
    return int(state.deck[state.deck_size])


@inline_kernel
def cards_in_deck(state: State) -> int:
    return int(state.deck_size + state.buried_size)


@kernel
def shuffle_in(state: State, specials: Array) -> None:
    """Add so many special cards of each kind to the deck, and shuffle it."""
    for kind in range(SPECIAL_KINDS):
        for _ in range(specials[kind]):
            put_on_deck(state, MAX_PLAYERS + kind)
    rng.shuffle(state, state.deck, state.deck_size)
    knowledge.note_new_deck(state)


@kernel
def bury(state: State, card: int) -> None:
    """Put a special card under the deck (B1)."""
    for height in range(state.buried_size, 0, -1):
        state.buried[height] = state.buried[height - 1]
    state.buried[0] = 1 + card - MAX_PLAYERS
    state.buried_size += 1


@kernel
def deal_blind(state: State, manager: Record) -> None:
    card = take_top_of_deck(state)
    add_to_hand(state, manager, card)
    knowledge.note_taken_blind(manager, card)


@kernel
def _draw_openly(state: State, card: int, news: int) -> None:
    manager = state.managers[state.turn]
    add_to_hand(state, manager, card)
    knowledge.note_taken_openly(manager, card)
    announce(state, news, state.turn, card, 0)


@kernel
def draw_from_deck(state: State) -> None:
    """Draw the deck's top card (B2). Everyone can name a buried one."""
    if state.deck_size > 0:
        deal_blind(state, state.managers[state.turn])
        announce(state, News.DREW_BLIND, state.turn, 0, 0)
    else:
        state.buried_size -= 1
        card = MAX_PLAYERS - 1 + state.buried[state.buried_size]
        state.buried[state.buried_size] = 0
        _draw_openly(state, card, News.DREW_BURIED)


@kernel
def draw_from_discards(state: State) -> None:
    """Any top discard may be drawn (B7)."""
    _draw_openly(state, take_top_discard(state), News.DREW_DISCARD)


@kernel
def make_second_deck(state: State) -> None:
    """Shuffle the spent pile (B12) and the discards under the top card into a new deck (B16)."""
    state.second_deck = True
    if state.discards_size > 0:
        top = take_top_discard(state)
        for index in range(state.discards_size):
            put_on_deck(state, state.discards[index])
        clear_discards(state)
        put_on_discards(state, top)
    shuffle_in(state, state.spent)
    clear(state.spent)
