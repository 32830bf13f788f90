"""Reading a position into a record. Each refusal is a `ValueError` that names the cause."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from touchline.envs.champion import cards
from touchline.envs.champion.actions import FACES, PILES
from touchline.envs.champion.cards import KINDS, NO_CARD, PLAYER_CARDS, TEAM_SIZE, WORDS, count_of
from touchline.envs.champion.deck import CardList
from touchline.envs.champion.positions.checks import ANSWERING, OPENING, check
from touchline.envs.champion.positions.schema import Knowledge, Position, held_by_others
from touchline.envs.champion.rules import piles
from touchline.envs.champion.rules.matching import set_top
from touchline.envs.champion.state import HAND_SIZE, MAX_PILE, NO_OFFER, Phase, memory_of
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Record, State
from touchline.envs.core.compiled.record import SPECTATOR
from touchline.envs.core.config import seat_name

Item = TypeVar("Item")


def load(record: Record, position: Position, deck: CardList, rng: np.random.Generator) -> None:
    _load_turn(record, position)
    _load_cards(record, position, deck, rng)
    check(record, position, deck)
    for name in ("debt", "skips", "gifts", "passes"):
        record[name] = getattr(position, name)
    for seat, wins in enumerate(position.wins):
        record.managers[seat]["wins"] = wins
    _load_offer(record, position)
    all_locate, all_know = _known_cards(record, deck, SPECTATOR, position.public)
    _remember(record, SPECTATOR, all_locate, all_know)
    for seat, known in enumerate(_per_seat(record, "knowledge", position.knowledge, Knowledge())):
        located, in_hands = _known_cards(record, deck, seat, known)
        own = Counter(cards.listed(record.managers[seat]["hand"]))
        _remember(record, seat, located | (all_locate - set(own)), in_hands | (all_know - own))
    _derive(record)


@entry
def _derive(state: State) -> None:
    """Fill in the fields that the rules keep in step with the cards."""
    for seat in range(state.seats):
        manager = state.managers[seat]
        for card in range(KINDS):
            manager.held += count_of(manager.hand, card)
            manager.backs[state.deck.faces[card].back] += count_of(manager.hand, card)
    for pile in range(PILES):
        piles.show_back(state, pile)
    if state.top != NO_CARD:
        set_top(state, state.top)


def _seated(record: Record, key: str, seat: int) -> int:
    if seat >= record.seats:
        raise ValueError(f"{key} is no seat at a table of {record.seats}")
    return seat


def _per_seat(record: Record, key: str, given: Sequence[Item], missing: Item) -> list[Item]:
    if len(given) > record.seats:
        raise ValueError(f"{key} has {len(given)} entries for {record.seats} seats")
    return [*given, *[missing] * (int(record.seats) - len(given))]


def _load_turn(record: Record, position: Position) -> None:
    record.phase = Phase[position.phase.upper()]
    record.rightward = position.direction == "right"
    record.seat = seat = _seated(record, "to_act", position.to_act)
    previous = (seat + (1 if record.rightward else -1)) % int(record.seats)
    turn = previous if record.phase in ANSWERING else seat
    record.turn = _seated(record, "turn", turn if position.turn is None else position.turn)
    record.dealer = _seated(record, "dealer", seat if position.dealer is None else position.dealer)
    _per_seat(record, "wins", position.wins, 0)


def _load_offer(record: Record, position: Position) -> None:
    record.offer = NO_OFFER
    if position.offer is not None:
        places = (_seated(record, "offer.to", position.offer.to) - record.seat) % record.seats
        record.offer = FACES * (places - 1) + (position.offer.face == "down")


class _Box:
    """The cards that a position has not put anywhere yet."""

    def __init__(self, deck: CardList) -> None:
        self.deck, self.left = deck, deck.every_card()

    def take(self, names: Sequence[str]) -> list[int]:
        taken = [self.deck.find(name) for name in names]
        for card in taken:
            if card not in self.left:
                name, _, _, copies = self.deck.cards[card]
                raise ValueError(f"the {name} is in too many places; the deck has {copies}")
            self.left.remove(card)
        return taken

    def deal(self, count: int, purpose: str) -> list[int]:
        if count > len(self.left):
            raise ValueError(f"too few cards are left for {purpose}")
        return [self.left.pop() for _ in range(count)]


def _load_cards(
    record: Record, position: Position, deck: CardList, rng: np.random.Generator
) -> None:
    box = _Box(deck)
    given = _per_seat(record, "hands", position.hands, None)
    hands = [box.take(names or []) for names in given]
    for seat, names in enumerate(_per_seat(record, "placed", position.placed, [])):
        _place(record.managers[seat], box.take(names), deck)
    top = box.take([] if position.top is None else [position.top])
    discards = box.take(position.discards)
    stacks = [box.take(names) for names in [*position.piles, [], []][:PILES]]

    rng.shuffle(box.left)
    for seat, hand in enumerate(hands):
        if given[seat] is None:
            hand += box.deal(HAND_SIZE, f"the hand of {seat_name(seat)}")
    if not top and record.phase not in OPENING:
        top = box.deal(1, "a top card")
    if position.rest == "piles":
        for card in box.left:
            min(stacks, key=len).append(card)
    elif position.rest == "discards":
        discards += box.left
    else:
        hands[_seated(record, "rest", position.rest)] += box.left

    for seat, hand in enumerate(hands):
        cards.store(record.managers[seat]["hand"], hand)
    cards.store(record.discards, discards)
    record.top = top[0] if top else NO_CARD
    for pile, stack in enumerate(stacks):
        if len(stack) > MAX_PILE:
            raise ValueError(f"a pile of {len(stack)} cards is over the limit of {MAX_PILE}")
        record.piles[pile, : len(stack)], record.pile_sizes[pile] = stack[::-1], len(stack)


def _place(manager: Record, placed: list[int], deck: CardList) -> None:
    team = int(manager["team"])
    for card in placed:
        if card not in cards.team_cards(team):
            raise ValueError(f"the owner of the {deck.teams[team]} cannot place {deck.name(card)}")
        manager["placed"] |= 1 << card % TEAM_SIZE


def _known_cards(
    record: Record, deck: CardList, viewer: int, known: Knowledge
) -> tuple[set[int], Counter[int]]:
    """The cards whose holder a viewer knows, and all that it knows to be in other hands."""
    who = "the table" if viewer == SPECTATOR else seat_name(viewer)
    located = set(map(deck.find, known.located))
    in_hands = Counter(map(deck.find, known.in_hands)) | Counter(located)
    if untrue := in_hands - Counter(held_by_others(record, viewer)):
        raise ValueError(f"{who} knows of a {deck.name(min(untrue))} that is in no other hand")
    if located and max(located) >= PLAYER_CARDS:
        raise ValueError(f"only a player card can be located, not the {deck.name(max(located))}")
    return located, in_hands


def _remember(record: Record, viewer: int, located: set[int], in_hands: Counter[int]) -> None:
    memory = memory_of(record, viewer)
    memory["located"] = bits.words_of(located, WORDS)
    memory["in_hands"] = bits.words_of(in_hands, WORDS) & cards.PLAYERS
    memory["specials"] = [in_hands[card] for card in range(PLAYER_CARDS, KINDS)]
