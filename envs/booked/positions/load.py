"""A position read into a record: the cards, what all know of them, the turn and the stack."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from touchline.envs.booked.actions import ACTIONS
from touchline.envs.booked.cards import (
    HAND_LIMIT,
    MAX_PLAYERS,
    MOVE_NAMES,
    NONE,
    SEVEN,
    SPECIAL_KINDS,
    WORDS,
    Cards,
    Move,
)
from touchline.envs.booked.positions import checks
from touchline.envs.booked.positions.schema import (
    BegunPosition,
    ManagerPosition,
    PendingPosition,
    Position,
)
from touchline.envs.booked.rules import piles, pitch, stack
from touchline.envs.booked.state import ACTIONS_A_TURN, MOST_TURNS_WITHOUT_DRAW, Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array, State
from touchline.envs.core.config import seat_name
from touchline.envs.core.errors import quoted, suggestion
from touchline.envs.core.position import refusal, require
from touchline.envs.core.position_seats import per_seat, seated, starting_seat
from touchline.envs.core.support.validation import folded

_HAND, _PITCH, _DISCARDS = range(3)


class CardReader:
    """Reads cards by name, in any letter case."""

    def __init__(self, cards: Cards) -> None:
        self.cards = cards
        self._numbers = {folded(name): card for card, name in cards.names.items()}

    def any(self, names: Iterable[str]) -> list[int]:
        for name in names:
            if folded(name) not in self._numbers:
                hint = suggestion(name, self.cards.names.values())
                raise refusal(f"no card is named {quoted(name)}; {hint}")
        return [self._numbers[folded(name)] for name in names]

    def players(self, names: Iterable[str], place: str) -> list[int]:
        cards = self.any(names)
        require(all(card < MAX_PLAYERS for card in cards), f"{place} must be players")
        return cards

    def specials(self, names: Iterable[str], place: str) -> list[int]:
        cards = self.any(names)
        require(all(card >= MAX_PLAYERS for card in cards), f"{place} cannot be players")
        return cards


@dataclass
class _Holding:
    name: str
    given: ManagerPosition
    hand: list[int]
    pitch: list[int]
    booked: list[int]
    known: list[int]

    @property
    def unknown(self) -> Counter[int]:
        return Counter(self.hand) - Counter(self.known)


def _holding(read: CardReader, seat: int, given: ManagerPosition) -> _Holding:
    name, known = seat_name(seat), read.any(given.known)
    hand = list(known) if given.hand is None else read.any(given.hand)
    fielded = read.players(given.pitch, f"the cards on {name}'s pitch")
    booked = read.any(given.booked)
    require(Counter(known) <= Counter(hand), f"a known card of {name} is not in its hand")
    require(Counter(booked) <= Counter(fielded), f"a booked player of {name} is not on its pitch")
    return _Holding(name, given, hand, fielded, booked, known)


def _player_set(cards: Iterable[int]) -> Array:
    return bits.words_of([card for card in cards if card < MAX_PLAYERS], WORDS)


def _special_counts(cards: Iterable[int]) -> list[int]:
    counts = Counter(cards)
    return [counts[MAX_PLAYERS + kind] for kind in range(SPECIAL_KINDS)]


@entry
def _place(state: State, placements: Array) -> None:
    """Move cards as the rules do, so that all that they count on the way is right; unpaid."""
    pays_score, state.pays_score = state.pays_score, False
    for index in range(len(placements)):
        where, seat, card = placements[index, 0], placements[index, 1], placements[index, 2]
        if where == _HAND:
            piles.add_to_hand(state, state.managers[seat], card)
        elif where == _PITCH:
            pitch.join_pitch(state, seat, card)
        else:
            piles.put_on_discards(state, card)
    state.pays_score = pays_score


class Deal:
    """Every card's place: as the position says, or else dealt at random."""

    def __init__(
        self, read: CardReader, state: State, position: Position, rng: np.random.Generator
    ) -> None:
        given = per_seat(state, "managers", position.managers, ManagerPosition())
        self.read, self.position = read, position
        self.holdings = [_holding(read, seat, manager) for seat, manager in enumerate(given)]
        self.deck, self.discards = read.any(position.deck), read.any(position.discards or ())
        self.buried = read.specials(position.buried, "buried cards")
        self.spent = read.specials(position.spent, "spent cards")
        require(not (self.buried and position.second_deck), "the second deck has no buried cards")
        self._deal(rng.permutation(self._unplaced()).tolist(), rng)
        require(self.deck or self.buried, "the deck is empty, which it never is in play")

    def _unplaced(self) -> list[int]:
        placed = Counter(self.deck + self.discards + self.buried + self.spent)
        moves = [MOVE_NAMES.index(pending.move) for pending in self.position.stack]
        placed.update(MAX_PLAYERS + move for move in moves if move != Move.TACKLE)
        for holding in self.holdings:
            placed.update(holding.hand + holding.pitch)
            placed[MAX_PLAYERS + Move.YELLOW] += len(holding.booked)
        box = Counter(self.read.cards.all())
        for card, count in placed.items():
            name = self.read.cards.names[card]
            require(count <= box[card], f"it uses {count} of {name}, and the box has {box[card]}")
        return list((box - placed).elements())

    def _deal(self, rest: list[int], rng: np.random.Generator) -> None:
        if self.position.discards is None:
            self.discards = [card for card in rest if card < MAX_PLAYERS][:1]
            rest = [card for card in rest if card not in self.discards]
            rng.shuffle(rest)  # or the special cards that were passed over would lie on top
        for holding in self.holdings:
            while holding.given.hand is None and len(holding.hand) < HAND_LIMIT:
                require(rest, f"too few cards are left to deal {holding.name} a hand")
                holding.hand.append(rest.pop())
        (self.deck if self.position.rest == "deck" else self.discards).extend(rest)

    def write(self, state: State) -> None:
        placements = [(_DISCARDS, 0, card) for card in reversed(self.discards)]
        for seat, holding in enumerate(self.holdings):
            require(len(holding.hand) <= HAND_LIMIT + 1, f"{holding.name} is over the hand limit")
            placements += [(_HAND, seat, card) for card in holding.hand]
            placements += [(_PITCH, seat, card) for card in holding.pitch]
            state.booked |= _player_set(holding.booked)
        _place(state, np.array(placements, dtype=np.int64).reshape(-1, 3))
        state.deck_size, state.buried_size = len(self.deck), len(self.buried)
        state.deck[: len(self.deck)] = self.deck[::-1]
        state.buried[: len(self.buried)] = [1 + card - MAX_PLAYERS for card in self.buried[::-1]]
        state.spent = _special_counts(self.spent)
        state.second_deck = self.position.second_deck
        self._write_knowledge(state)

    def _pool(self) -> Counter[int]:
        """Unless the position says otherwise, every unseen card came from the present deck."""
        unseen = sum((holding.unknown for holding in self.holdings), Counter(self.deck))
        if self.position.pool is None:
            return unseen
        require(self.position.second_deck, "only the second deck has a pool to give")
        pool = Counter(self.read.any(self.position.pool))
        require(pool <= Counter(self.read.cards.all()), "the pool holds more cards than the box")
        seen = [card for card in pool - unseen if card < MAX_PLAYERS]
        require(not seen, "the pool holds a player that all have seen")
        return pool

    def _write_knowledge(self, state: State) -> None:
        pool = self._pool()
        state.pool, state.pool_specials = _player_set(pool), _special_counts(pool.elements())
        require(Counter(self.deck) <= pool, "the deck holds a card that is not in the pool")
        left = pool - Counter(self.deck)
        for holding, manager in zip(self.holdings, state.managers, strict=False):
            drawn = self._specials_drawn(holding, left)
            left -= drawn
            manager["known"] = _player_set(holding.known)
            manager["known_specials"] = _special_counts(holding.known)
            manager["pool_specials_drawn"] = _special_counts(drawn.elements())
            manager["unknown"] = holding.unknown.total()
            manager["most_old"], manager["most_new"] = self._bounds(holding, pool, drawn)

    def _specials_drawn(self, holding: _Holding, left: Counter[int]) -> Counter[int]:
        names = holding.given.pool_specials_drawn
        if names is None:
            return Counter(c for c in (holding.unknown & left).elements() if c >= MAX_PLAYERS)
        require(self.position.second_deck, "only the second deck has pool_specials_drawn")
        drawn = Counter(self.read.specials(names, "pool_specials_drawn"))
        require(drawn <= left, f"{holding.name} drew more special cards than the pool has")
        return drawn

    def _bounds(
        self, holding: _Holding, pool: Counter[int], drawn: Counter[int]
    ) -> tuple[int, int]:
        given, unknown = holding.given, holding.unknown.total()
        new_players = sum(card < MAX_PLAYERS and card in pool for card in holding.unknown)
        old = unknown - new_players - (holding.unknown & drawn).total()
        most_old = old if given.most_old is None else given.most_old
        most_new = unknown - old if given.most_new is None else given.most_new
        require(self.position.second_deck or most_old == 0, "no card predates the first deck")
        require(
            old <= most_old <= unknown <= most_old + most_new
            and new_players <= most_new <= unknown,
            f"most_old and most_new of {holding.name} do not fit its hand",
        )
        return most_old, most_new


CANCELS = {Move.PLAY_ON: stack.PLAY_ON_CANCELS, Move.OVERTURNED: stack.OVERTURNED_CANCELS}


def _aim(read: CardReader, state: State, pending: PendingPosition) -> tuple[int, int]:
    require(pending.target is not None, f"the {pending.move} on the stack needs a target")
    [target] = read.players([pending.target or ""], "targets")
    pitches = state.managers["pitch"][: state.seats]
    owners = [seat for seat, pitch in enumerate(pitches) if target in bits.members(pitch)]
    require(owners, f"the target of the {pending.move} is on no pitch")
    victim = owners[0] if pending.victim is None else seated(state, "victim", pending.victim)
    require(victim != pending.by, f"a {pending.move} aims at an opponent's pitch")
    return target, victim


def _push(read: CardReader, state: State, pending: PendingPosition) -> None:
    move, seat = Move(MOVE_NAMES.index(pending.move)), seated(state, "by", pending.by)
    beneath = state.stack[state.depth - 1] if state.depth else None
    require(state.phase != Phase.HAND_LIMIT, "the stack is empty in phase hand_limit")
    if move in CANCELS:
        target = victim = NONE
        require(pending.target is None and pending.victim is None, f"{pending.move} has no target")
        require(
            beneath is not None and CANCELS[move] >> int(beneath["move"]) & 1,
            f"{pending.move} has nothing beneath it that it can cancel",
        )
    else:
        target, victim = _aim(read, state, pending)
        if move == Move.PLAYER_TRANSFER:
            checks.check_transfer(state, seat)
        else:
            checks.check_action(read.cards, state, move, seat, target)
    require(beneath is None or beneath["seat"] != seat, "nobody answers a move of their own")
    state.stack[state.depth] = move, seat, target, victim
    state.depth += 1


def _seat_to_act(state: State, given: int | None) -> int:
    if state.depth == 0 and state.phase in (Phase.TURN, Phase.HAND_LIMIT):
        require(given in (None, state.turn), "outside a window, to_act is the manager on turn")
        return int(state.turn)
    opener = int(state.stack[state.depth - 1]["seat"] if state.depth else state.turn)
    if given is None:
        return (opener + 1) % int(state.seats)
    broken = state.managers["progress"][state.turn] < SEVEN
    mending = state.phase == Phase.CALL and state.depth == 0 and broken
    require(given != opener or mending, f"{seat_name(opener)} is not asked in its own window")
    return seated(state, "to_act", given)


def _begin(read: CardReader, state: State, begun: BegunPosition) -> None:
    move = Move(MOVE_NAMES.index(begun.move))
    require(
        move not in CANCELS and checks.is_legal(state, ACTIONS.use + move),
        f"{seat_name(state.seat)} cannot have begun a {begun.move}",
    )
    state.begun = move
    if begun.target is not None:
        require(move == Move.TACKLE, "only a Tackle is still unfinished once it has a target")
        [target] = read.players([begun.target], "targets")
        require(checks.is_legal(state, ACTIONS.target + target), "that player cannot be tackled")
        state.begun_target = target


def _turns_without_draw(state: State, given: int | None) -> int:
    if given is None:
        return int(state.no_feuds)
    require(state.no_feuds, "turns_without_draw is counted only under the option no_feuds")
    if state.actions_left == ACTIONS_A_TURN:
        require(given > 0, "turns_without_draw is at least 1 before a turn's first action")
    else:
        require(
            given <= MOST_TURNS_WITHOUT_DRAW,
            f"turns_without_draw is at most {MOST_TURNS_WITHOUT_DRAW} after a turn's first action",
        )
    return given


def load(state: State, position: Position, cards: Cards, rng: np.random.Generator) -> None:
    read = CardReader(cards)
    Deal(read, state, position, rng).write(state)
    first = starting_seat(state, rng)
    state.turn = first if position.turn is None else seated(state, "turn", position.turn)
    state.phase, state.actions_left = Phase[position.phase.upper()], position.actions_left
    state.turns_without_draw = _turns_without_draw(state, position.turns_without_draw)
    state.begun = state.begun_target = NONE
    if state.phase in (Phase.HAND_LIMIT, Phase.WINDOW):
        require(
            state.actions_left < ACTIONS_A_TURN,
            f"phase {position.phase} follows an action, so actions_left is under {ACTIONS_A_TURN}",
        )
    if state.phase == Phase.CALL:
        checks.check_call(state)
    checks.check_hands(state)
    for pending in reversed(position.stack):
        _push(read, state, pending)
    state.seat = _seat_to_act(state, position.to_act)
    if position.begun is not None:
        _begin(read, state, position.begun)
