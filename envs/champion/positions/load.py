"""A position read into a record, with what it leaves out dealt or given its default."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from touchline.envs.champion import cards
from touchline.envs.champion.actions import FACES, PILES
from touchline.envs.champion.cards import (
    BACKS,
    KINDS,
    NO_CARD,
    PLAYER_CARDS,
    TEAM_SIZE,
    WORDS,
    count_of,
)
from touchline.envs.champion.deck import CardList
from touchline.envs.champion.positions.checks import ANSWERING, OPENING, check
from touchline.envs.champion.positions.schema import (
    Knowledge,
    Position,
    TrailStep,
    has_lost_cards,
    held_by_others,
    sightings,
)
from touchline.envs.champion.rules import piles, trail
from touchline.envs.champion.rules.default_deck import deck_of
from touchline.envs.champion.rules.matching import set_top
from touchline.envs.champion.state import (
    HAND_SIZE,
    MAX_PILE,
    NO_OFFER,
    NOBODY,
    Phase,
    Sight,
    memory_of,
)
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array, Record, State
from touchline.envs.core.compiled.record import SPECTATOR
from touchline.envs.core.config import seat_name
from touchline.envs.core.position import refusal, require
from touchline.envs.core.position_seats import per_seat, seated


def load(state: State, position: Position, deck: CardList, rng: np.random.Generator) -> None:
    _load_turn(state, position)
    _load_cards(state, position, deck, rng)
    check(state, position, deck)
    for name in ("debt", "skips", "gifts", "passes"):
        state[name] = getattr(position, name)
    for seat, wins in enumerate(position.wins):
        state.managers[seat]["wins"] = wins
    _load_offer(state, position)
    all_locate, all_know = _known_cards(state, deck, SPECTATOR, position.public)
    _remember(state, SPECTATOR, all_locate, all_know)
    for seat, known in enumerate(per_seat(state, "knowledge", position.knowledge, Knowledge())):
        located, in_hands = _known_cards(state, deck, seat, known)
        own = Counter(cards.listed(state.managers[seat]["hand"]))
        _remember(state, seat, located | (all_locate - set(own)), in_hands | (all_know - own))
    _derive(state)
    _load_trail(state, position, deck)


@entry
def _derive(state: State) -> None:
    """Fill in the fields that the rules keep in step with the cards."""
    for seat in range(state.seats):
        manager = state.managers[seat]
        for card in range(KINDS):
            manager.held += count_of(manager.hand, card)
            manager.backs[deck_of(state).faces[card].back] += count_of(manager.hand, card)
    for pile in range(PILES):
        piles.show_back(state, pile)
    if state.top != NO_CARD:
        set_top(state, state.top)


def _load_turn(state: State, position: Position) -> None:
    state.phase = Phase[position.phase.upper()]
    state.rightward = position.direction == "right"
    state.seat = seat = seated(state, "to_act", position.to_act)
    previous = (seat + (1 if state.rightward else -1)) % int(state.seats)
    turn = previous if state.phase in ANSWERING else seat
    state.turn = seated(state, "turn", turn if position.turn is None else position.turn)
    state.dealer = seated(state, "dealer", seat if position.dealer is None else position.dealer)
    per_seat(state, "wins", position.wins, 0)


def _load_offer(state: State, position: Position) -> None:
    state.offer = NO_OFFER
    if position.offer is not None:
        places = (seated(state, "offer.to", position.offer.to) - state.seat) % state.seats
        state.offer = FACES * (places - 1) + (position.offer.face == "down")


class _Box:
    """The cards that a position has not put anywhere yet."""

    def __init__(self, deck: CardList) -> None:
        self.deck, self.left = deck, deck.every_card()

    def take(self, names: Sequence[str]) -> list[int]:
        taken = [self.deck.find(name) for name in names]
        for card in taken:
            if card not in self.left:
                name, _, _, copies = self.deck.cards[card]
                raise refusal(f"the {name} is in too many places; the deck has {copies}")
            self.left.remove(card)
        return taken

    def deal(self, count: int, purpose: str) -> list[int]:
        require(count <= len(self.left), f"too few cards are left for {purpose}")
        return [self.left.pop() for _ in range(count)]


def _load_cards(state: State, position: Position, deck: CardList, rng: np.random.Generator) -> None:
    box = _Box(deck)
    given = per_seat(state, "hands", position.hands, None)
    hands = [box.take(names or []) for names in given]
    for seat, names in enumerate(per_seat(state, "placed", position.placed, [])):
        _place(state.managers[seat], box.take(names), deck)
    top = box.take([] if position.top is None else [position.top])
    discards = box.take(position.discards)
    stacks = [box.take(names) for names in [*position.piles, [], []][:PILES]]

    rng.shuffle(box.left)
    for seat, hand in enumerate(hands):
        if given[seat] is None:
            hand += box.deal(HAND_SIZE, f"the hand of {seat_name(seat)}")
    if not top and state.phase not in OPENING:
        top = box.deal(1, "a top card")
    if position.rest == "piles":
        for card in box.left:
            min(stacks, key=len).append(card)
    elif position.rest == "discards":
        discards += box.left
    else:
        hands[seated(state, "rest", position.rest)] += box.left

    for seat, hand in enumerate(hands):
        cards.store(state.managers[seat]["hand"], hand)
    cards.store(state.discards, discards)
    state.top = top[0] if top else NO_CARD
    for pile, stack in enumerate(stacks):
        if len(stack) > MAX_PILE:
            raise refusal(f"a pile of {len(stack)} cards is over the limit of {MAX_PILE}")
        state.piles[pile, : len(stack)], state.pile_sizes[pile] = stack[::-1], len(stack)


def _place(manager: Record, placed: list[int], deck: CardList) -> None:
    team = int(manager["team"])
    for card in placed:
        if card not in cards.team_cards(team):
            raise refusal(f"the owner of the {deck.teams[team]} cannot place {deck.name(card)}")
        manager["placed"] |= 1 << card % TEAM_SIZE


def _known_cards(
    state: State, deck: CardList, viewer: int, known: Knowledge
) -> tuple[set[int], Counter[int]]:
    """The cards whose holder a viewer knows, and all that it knows to be in other hands."""
    who = "the table" if viewer == SPECTATOR else seat_name(viewer)
    located = set(map(deck.find, known.located))
    in_hands = Counter(map(deck.find, known.in_hands)) | Counter(located)
    if untrue := in_hands - Counter(held_by_others(state, viewer)):
        raise refusal(f"{who} knows of a {deck.name(min(untrue))} that is in no other hand")
    if located and max(located) >= PLAYER_CARDS:
        raise refusal(f"only a player card can be located, not the {deck.name(max(located))}")
    return located, in_hands


def _remember(state: State, viewer: int, located: set[int], in_hands: Counter[int]) -> None:
    memory = memory_of(state, viewer)
    memory["located"] = bits.words_of(located, WORDS)
    memory["in_hands"] = bits.words_of(in_hands, WORDS) & cards.PLAYERS
    memory["specials"] = [in_hands[card] for card in range(PLAYER_CARDS, KINDS)]


def _load_trail(state: State, position: Position, deck: CardList) -> None:
    if state.seats == 2:
        require(position.trail is None, "two players keep no trail")
        return
    most_old = state.trail["most_old"]
    if position.trail is None:
        steps = sightings(state)
        most_old[:] = state.managers["backs"] * has_lost_cards(state)
    else:
        steps = [_step(state, step, deck) for step in position.trail.steps]
        for seat, backs in enumerate(per_seat(state, "trail.old", position.trail.old, [])):
            most_old[seat] = np.bincount(np.array(backs, dtype=int), minlength=BACKS)
    _lay_trail(state, np.array(steps, dtype=np.int64).reshape(-1, 4))


def _step(state: State, step: TrailStep, deck: CardList) -> tuple[int, int, int, int]:
    giver, taker = (
        NOBODY if seat is None else seated(state, "trail.steps", seat)
        for seat in (step.giver, step.taker)
    )
    sight, between_seats = Sight[step.sight.upper()], NOBODY not in (giver, taker)
    require((step.card is None) != (step.back is None), "a step has either a card or a back")
    require(between_seats or sight == Sight.OPEN, "only a step between two seats can be hidden")
    if step.card is None:
        require(giver == NOBODY or sight == Sight.FACE_DOWN, "a step that was seen needs its card")
        return KINDS + (step.back or 0), giver, taker, sight
    return deck.find(step.card) + trail.OLD * step.old, giver, taker, sight


@entry
def _lay_trail(state: State, steps: Array) -> None:
    for row in range(len(steps)):
        trail.append_step(state, steps[row, 0], steps[row, 1], steps[row, 2], steps[row, 3])
