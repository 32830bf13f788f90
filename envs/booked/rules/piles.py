"""Cards moving between the hands, the deck and the discards."""

from touchline.envs.booked.codes import MAX_PLAYERS, SPECIAL_KINDS, News
from touchline.envs.booked.rules import knowledge
from touchline.envs.core.compiled import bits, rng
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.compiled.record import announce


@inline_kernel
def overlap(players: Array, others: Array) -> bool:
    return bool((players[0] & others[0]) | (players[1] & others[1]))


@kernel
def add_to_hand(game: Record, manager: Record, card: int) -> None:
    manager.held += 1
    if card < MAX_PLAYERS:
        bits.add(manager.hand, card)
        manager.nations_held |= 1 << game.box.faces[card].nation
    else:
        manager.specials[card - MAX_PLAYERS] += 1


@kernel
def show_from_hand(game: Record, manager: Record, card: int) -> None:
    """Take a card out of a hand, in the sight of all."""
    manager.held -= 1
    if card < MAX_PLAYERS:
        bits.remove(manager.hand, card)
        nation = game.box.faces[card].nation
        was_last = not overlap(manager.hand, game.box.nations[nation])
        manager.nations_held &= ~(was_last << nation)
        knowledge.note_player_shown(game, manager, card)
    else:
        manager.specials[card - MAX_PLAYERS] -= 1
        knowledge.note_special_shown(game, manager, card - MAX_PLAYERS)


@kernel
def put_on_discards(game: Record, card: int) -> None:
    game.discards[game.discards_size] = card
    game.discards_size += 1
    if card < MAX_PLAYERS:
        game.discard_heights[card] = game.discards_size
    else:
        game.discarded_specials[game.discarded_specials_size] = 1 + card - MAX_PLAYERS
        game.discarded_specials_size += 1


@kernel
def take_top_discard(game: Record) -> int:
    game.discards_size -= 1
    card: int = game.discards[game.discards_size]
    if card < MAX_PLAYERS:
        game.discard_heights[card] = 0
    else:
        game.discarded_specials_size -= 1
        game.discarded_specials[game.discarded_specials_size] = 0
    return card


@kernel
def clear_discards(game: Record) -> None:
    game.discards_size = game.discarded_specials_size = 0
    clear(game.discard_heights)
    clear(game.discarded_specials)


@inline_kernel
def put_on_deck(game: Record, card: int) -> None:
    game.deck[game.deck_size] = card
    game.deck_size += 1


@inline_kernel
def take_top_of_deck(game: Record) -> int:
    game.deck_size -= 1
    return int(game.deck[game.deck_size])


@inline_kernel
def cards_in_deck(game: Record) -> int:
    return int(game.deck_size + game.buried_size)


@kernel
def shuffle_in(game: Record, specials: Array) -> None:
    """Add so many special cards of each kind to the deck, and shuffle it."""
    for kind in range(SPECIAL_KINDS):
        for _ in range(specials[kind]):
            put_on_deck(game, MAX_PLAYERS + kind)
    rng.shuffle(game, game.deck, game.deck_size)
    knowledge.note_new_deck(game)


@kernel
def bury(game: Record, card: int) -> None:
    """Put a special card under the deck (B1)."""
    for height in range(game.buried_size, 0, -1):
        game.buried[height] = game.buried[height - 1]
    game.buried[0] = 1 + card - MAX_PLAYERS
    game.buried_size += 1


@kernel
def deal_blind(game: Record, manager: Record) -> None:
    card = take_top_of_deck(game)
    add_to_hand(game, manager, card)
    knowledge.note_taken_blind(manager, card)


@kernel
def _draw_openly(game: Record, card: int, news: int) -> None:
    manager = game.managers[game.turn]
    add_to_hand(game, manager, card)
    knowledge.note_taken_openly(manager, card)
    announce(game, news, game.turn, card, 0)


@kernel
def draw_from_deck(game: Record) -> None:
    """Draw the deck's top card (B2). Everyone can name a buried one."""
    if game.deck_size > 0:
        deal_blind(game, game.managers[game.turn])
        announce(game, News.DREW_BLIND, game.turn, 0, 0)
    else:
        game.buried_size -= 1
        card = MAX_PLAYERS - 1 + game.buried[game.buried_size]
        game.buried[game.buried_size] = 0
        _draw_openly(game, card, News.DREW_BURIED)


@kernel
def draw_from_discards(game: Record) -> None:
    """Any top discard may be drawn (B7)."""
    _draw_openly(game, take_top_discard(game), News.DREW_DISCARD)


@kernel
def make_second_deck(game: Record) -> None:
    """Shuffle the spent pile (B12) and the discards under the top card into a new deck (B16)."""
    game.second_deck = True
    if game.discards_size > 0:
        top = take_top_discard(game)
        for index in range(game.discards_size):
            put_on_deck(game, game.discards[index])
        clear_discards(game)
        put_on_discards(game, top)
    shuffle_in(game, game.spent)
    clear(game.spent)
