"""A start's open cards and first turn, which are dealt afresh for every game."""

from touchline.envs.booked.cards import MAX_CARDS, MAX_PLAYERS, WORDS, Cards, specials_of
from touchline.envs.booked.positions.schema import ManagerPosition, Position
from touchline.envs.booked.rules import piles
from touchline.envs.core.compiled import bits, rng
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import copy, scratch
from touchline.envs.core.compiled.opening import list_open, open_cards
from touchline.envs.core.compiled.record import MAX_SEATS, RANDOM_SEAT, first_seat
from touchline.envs.core.position import require
from touchline.envs.core.position_seats import per_seat

OPENING = open_cards(MAX_CARDS, ("turns_up", "?"), ("turn", "?"))
"""With `turns_up`, the first place is the top of the discards, and takes a player (B1)."""
_DECK, _DISCARDS = MAX_SEATS, MAX_SEATS + MAX_CARDS
"""A place is a seat, or so far above the bottom of one of these."""
_FOLLOWS_THE_CARDS = ("pool_specials_drawn", "most_old", "most_new")


def leave_open(state: State, position: Position, cards: Cards, opening: Record) -> None:
    managers = per_seat(state, "managers", position.managers, ManagerPosition())
    named = len(position.discards or ())
    heights = range(state.discards_size - named)[::-1]
    discarded = [(_DISCARDS + at, int(state.discards[at])) for at in heights]
    opening.turns_up = position.discards is None and any(c < MAX_PLAYERS for _, c in discarded[:1])
    unseen = [
        (_DECK + at, int(state.deck[at])) for at in range(state.deck_size - len(position.deck))
    ]
    for seat, given in enumerate(managers):
        if given.hand is None:
            unseen += [(seat, card) for card in _unknown_cards(state.managers[seat], cards)]
    for _, card in unseen:
        if card < MAX_PLAYERS:
            state.pool &= ~bits.words_of([card], WORDS)
        else:
            state.pool_specials[card - MAX_PLAYERS] -= 1
    list_open(opening, discarded + unseen)
    opening.turn = position.turn is None and state.first_player == RANDOM_SEAT
    _check(state, position, managers, opening)


def _unknown_cards(manager: Record, cards: Cards) -> list[int]:
    """Takes them out of the hand."""
    specials = specials_of(manager["specials"] - manager["known_specials"])
    unknown = bits.members(manager["hand"] & ~manager["known"]) + specials
    manager["hand"], manager["specials"] = manager["known"], manager["known_specials"]
    manager["held"], manager["pool_specials_drawn"] = manager["held"] - len(unknown), 0
    nations = {cards.players[card].nation for card in bits.members(manager["known"])}
    manager["nations_held"] = sum(1 << nation for nation in nations)
    return unknown


def _check(
    state: State, position: Position, managers: list[ManagerPosition], opening: Record
) -> None:
    """Refuse what fits only some deals."""
    counted = any(getattr(one, key) is not None for one in managers for key in _FOLLOWS_THE_CARDS)
    require(
        not opening.count or not (counted or position.pool is not None),
        "pool, pool_specials_drawn, most_old and most_new need every card to be given",
    )
    require(
        position.begun is None or managers[state.seat].hand is not None,
        "a move that is begun needs the hand of its seat",
    )
    require(
        position.discards or all(pending.move != "Tackle" for pending in position.stack),
        "a Tackle needs its card among the discards",
    )
    is_plain = position.phase == "turn" and not position.stack and position.begun is None
    require(
        not opening.turn or (is_plain and position.to_act is None),
        "this position needs its turn",
    )


@inline_kernel
def _put(state: State, place: int, card: int) -> None:
    if place >= _DISCARDS:
        state.discards[place - _DISCARDS] = card
        return
    if place >= _DECK:
        state.deck[place - _DECK] = card
    else:
        piles.add_to_hand(state, state.managers[place], card)
    if card < MAX_PLAYERS:
        bits.add(state.pool, card)
        return
    state.pool_specials[card - MAX_PLAYERS] += 1
    if place < _DECK:
        state.managers[place].pool_specials_drawn[card - MAX_PLAYERS] += 1


@kernel
def deal_open(state: State, opening: Record) -> None:
    cards, discarded = scratch(OPENING).cards, int(state.discards_size)
    copy(cards, opening.cards)
    rng.shuffle(state, cards, opening.count)
    while opening.turns_up and cards[0] >= MAX_PLAYERS:
        rng.shuffle(state, cards, opening.count)
    for index in range(opening.count):
        _put(state, opening.places[index], cards[index])
    piles.clear_discards(state)
    for height in range(discarded):
        piles.put_on_discards(state, state.discards[height])
    if opening.turn:
        state.turn = state.seat = first_seat(state)
