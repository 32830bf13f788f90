"""A position read into a record, with what it leaves out dealt or given its default."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.card_battler.actions import SPOTS
from touchline.envs.card_battler.cards import (
    BATCH_KINDS,
    BENCH_NAMES,
    CARD_NAMES,
    COPIES,
    FORMATION_NAMES,
    FORMATIONS,
    FULL_BENCH,
    KINDS,
    LINE_OF,
    LINES,
    PLAYERS,
    VALUE,
    Card,
    Line,
)
from touchline.envs.card_battler.positions import checks, schema
from touchline.envs.card_battler.positions.checks import side_to_act
from touchline.envs.card_battler.positions.schema import PAUSES, Batch, Duel, Position, Team
from touchline.envs.card_battler.rules.exchange import defence_worth, worth
from touchline.envs.card_battler.rules.piles import starting_hand
from touchline.envs.card_battler.rules.seating import partner
from touchline.envs.card_battler.rules.setup import half_size, is_first_half
from touchline.envs.card_battler.rules.trail import UNSEEN, packed
from touchline.envs.card_battler.state import (
    DEFENCE_GROUPS,
    MAX_STEPS,
    NOBODY,
    Choice,
    Deed,
    Period,
    Phase,
)
from touchline.envs.core.compiled.jit import State
from touchline.envs.core.position import require
from touchline.envs.core.position_seats import seated

USUAL_FORMATION = FORMATION_NAMES.index("2-1-2")


def load(state: State, position: Position, rng: np.random.Generator) -> None:
    _load_turn(state, position)
    for side, team in enumerate(position.teams or (Team(), Team())):
        _load_team(state, side, team)
    _load_pause(state, position)
    _load_exchange(state, position.batch or Batch(), position.duel or Duel())
    _load_mover(state, position)
    if state.period == Period.SHOOTOUT:
        _load_shootout(state, position, rng)
    else:
        require(position.save is None, "a Save lies face down only in the shoot-out")
        _load_cards(state, position, rng)
        _load_knowledge(state, position)
        _load_trail(state, position)
    _load_values(state)
    checks.check(state)


def _counts(cards: Sequence[int], kinds: int = KINDS) -> NDArray[np.int64]:
    return np.bincount(np.array(cards, dtype=np.int64), minlength=kinds)


def _load_turn(state: State, position: Position) -> None:
    shootout = position.period == Period.SHOOTOUT
    usual = Phase.PLACE_SAVE if shootout else Phase.ATTACK
    state.phase = usual if position.phase is None else position.phase
    state.period, state.choice = position.period, position.choice
    state.starter, state.last_turn = position.starter, position.last_turn
    state.conceded = NOBODY if position.conceded is None else position.conceded
    state.played = position.played
    require(
        shootout == (state.phase in (Phase.PLACE_SAVE, Phase.KICK)),
        "the phases 'place save' and 'kick' are those of the period 'shootout'",
    )


def _load_team(state: State, side: int, given: Team) -> None:
    team = state.teams[side]
    if given.formation is not None:
        team.lasting = FORMATIONS[given.formation]
    elif state.phase != Phase.FORMATION:
        team.lasting = FORMATIONS[USUAL_FORMATION]
    team.switched = given.switched_to is not None
    team.lines = team.lasting if given.switched_to is None else FORMATIONS[given.switched_to]
    team.bench = FULL_BENCH if given.bench is None else _counts(given.bench, len(FULL_BENCH))
    for name, count, most in zip(BENCH_NAMES, team.bench, FULL_BENCH, strict=True):
        require(count <= most, f"a bench has {most} {name}, not {count}")
    team.lead = side if given.lead is None else seated(state, "lead", given.lead)
    require(team.lead & 1 == side, f"seat {team.lead} does not play for side {side}")
    team.role = np.arange(len(team.role)) == given.midfield
    team.signal = np.arange(len(team.signal)) == given.signal
    team.goals, team.kicks, team.kicks_scored = given.goals, given.kicks, given.kicks_scored


def _load_pause(state: State, position: Position) -> None:
    given, pause = position.pause, state.pause
    require(
        (given is not None) == (state.phase in PAUSES),
        "a pause goes with the phases 'build up', 'fouled' and 'penalty'",
    )
    if given is None:
        return
    pause.phase, pause.seat = given.phase, seated(state, "pause.seat", given.seat)
    if state.phase == Phase.BUILD_UP:
        require(
            given.card in (Card.NUTMEG, Card.TIKI_TAKA) and given.victim is not None,
            "the pause of a build-up names Nutmeg or Tiki-Taka, and a victim",
        )
        require(given.claimant is None, "nobody claims a Penalty! before a foul")
        pause.card, pause.victim = given.card, seated(state, "pause.victim", given.victim or 0)
    else:
        require(
            given.claimant is not None and given.card is None and given.victim is None,
            "the pause of a foul or a Penalty! names a claimant, and no card or victim",
        )
        pause.claimant = given.claimant


def _laid(cards: Sequence[int]) -> NDArray[np.int64]:
    for card in cards:
        require(card < BATCH_KINDS, f"{CARD_NAMES[card]} cannot lie in a batch")
    return _counts(cards, BATCH_KINDS)


def _load_exchange(state: State, batch: Batch, duel: Duel) -> None:
    state.duel.attack, state.duel.countered = _laid(duel.attack), duel.countered
    state.duel.swapped, state.duel.foul_run = duel.swapped, duel.foul_run
    state.duel.no_counter = duel.no_counter
    groups, doubled = np.zeros((DEFENCE_GROUPS, BATCH_KINDS), dtype=np.int64), 0
    for cards in map(_laid, duel.defence):
        if cards[Card.OVERLAP]:
            doubled += 1
            require(doubled < DEFENCE_GROUPS, "the deck has 2 Overlap, and the position more")
            require(cards.sum() <= PLAYERS, f"a batch has at most {PLAYERS} cards")
        groups[doubled if cards[Card.OVERLAP] else 0] += cards
    groups[0, Card.SAVE], groups[1:, Card.SAVE] = groups[:, Card.SAVE].sum(), 0
    _require_in_deck(np.pad(groups.sum(axis=0), (0, KINDS - BATCH_KINDS)))
    state.duel.defence = groups

    countering = duel.countered > 0 and state.phase == Phase.ATTACK
    on_counter = batch.cards if countering else duel.attack if duel.countered else ()
    require(set(on_counter) <= {Card.OVERLAP}, "only Overlap adds to a counter")
    state.batch.cards, state.batch.converting = _laid(batch.cards), batch.converting
    state.batch.laying = batch.laying or bool(batch.cards) or countering
    state.batch.used = _counts([LINE_OF[card] for card in batch.cards], LINES)
    state.batch.used[Line.MIDFIELD] += batch.build_ups
    state.batch.used[Line.ATTACK] += countering
    state.played |= state.batch.used.any() or Phase.DEFEND <= state.phase <= Phase.PENALTY


def _load_values(state: State) -> None:
    duel, countering = state.duel, state.phase == Phase.ATTACK
    overlaps = state.spent[Card.OVERLAP] - schema.cards_in_play(state)[Card.OVERLAP]
    most = PLAYERS * VALUE.max() << overlaps
    require(duel.countered <= most, f"no attack so far can have been worth {duel.countered}")
    state.batch.value = worth(state.batch.cards, int(duel.countered) if countering else 0)
    duel.attack_value = worth(duel.attack, 0 if countering else int(duel.countered))
    duel.defence_value = defence_worth(duel)


def _load_mover(state: State, position: Position) -> None:
    if position.active is not None:
        state.active = position.active
    elif state.period == Period.SHOOTOUT:
        state.active = state.starter ^ (state.teams[0].kicks != state.teams[1].kicks)
    elif state.phase == Phase.FORMATION:
        state.active = state.starter ^ (not is_first_half(state))
    elif state.phase in (Phase.ATTACK, Phase.DISCARD) and position.to_act is not None:
        state.active = position.to_act & 1 ^ state.duel.swapped
    lead = state.teams[side_to_act(state)].lead
    usual = partner(state, lead) if state.choice == Choice.SIGNAL else lead
    state.seat = usual if position.to_act is None else seated(state, "to_act", position.to_act)


def _load_shootout(state: State, position: Position, rng: np.random.Generator) -> None:
    piles = "pile", "drawable", "under_half_time", "set_aside", "discards"
    for key in ("hands", *piles, "known", "trail", "peek"):
        require(not getattr(position, key), f"the shoot-out has no {key}: the cards are put away")
    state.spent = COPIES
    if state.phase == Phase.KICK:
        state.save_spot = 1 << (rng.integers(SPOTS) if position.save is None else position.save)
    else:
        require(position.save is None, "the Save is yet to be placed")


def _require_in_deck(counts: NDArray[Any]) -> None:
    for name, count, copies in zip(CARD_NAMES, counts, COPIES, strict=True):
        require(count <= copies, f"the deck has {copies} {name}, and the position {count}")


def _load_cards(state: State, position: Position, rng: np.random.Generator) -> None:
    """Cards that are named nowhere fill open hands and the pile; the rest are discards."""
    hands = position.hands or [None] * state.seats
    require(len(hands) == state.seats, f"give {state.seats} hands, not {len(hands)}")
    parts = [position.pile, position.under_half_time, position.set_aside]
    named = [card for cards in [*hands, *parts, position.discards] for card in cards or ()]
    placed = _counts(named) + schema.cards_in_play(state)
    _require_in_deck(placed)
    pool = rng.permutation(np.repeat(np.arange(KINDS), COPIES - placed)).tolist()

    def filled(cards: Sequence[int], size: int, place: str) -> list[int]:
        require(len(cards) <= size, f"{place} has room for {size} cards, not {len(cards)}")
        require(size - len(cards) <= len(pool), f"too few cards are left to make {size} in {place}")
        return [*cards, *(pool.pop() for _ in range(size - len(cards)))]

    for seat, given in enumerate(hands):
        cards = filled([], starting_hand(state), "a hand") if given is None else given
        hand = state.hands[seat]
        hand.cards, hand.held = _counts(cards), len(cards)
        hand.kinds = sum(1 << card for card in set(cards))
    aside = filled(position.set_aside, schema.cards_aside(state), "set_aside")
    under = filled(position.under_half_time, schema.cards_under(state), "under_half_time")
    whole = half_size(state, state.period)
    usual = 0 if position.last_turn else min(whole, len(position.pile) + len(pool))
    drawable = usual if position.drawable is None else position.drawable
    require(drawable <= whole, f"this half has {whole} cards to draw, not {drawable}")
    pile = filled(position.pile, drawable, "pile") + under + aside
    state.pile[: len(pile)], state.pile_size, state.drawable = pile[::-1], len(pile), drawable
    state.spent = _counts([*position.discards, *pool]) + schema.cards_in_play(state)


def _load_trail(state: State, position: Position) -> None:
    """Without one, each known card has just been seen."""
    if state.seats == 2:
        require(not position.trail, "two players keep no trail")
        return
    steps = [
        packed(Deed.SEEN, holder, seat, card, 0)
        for (seat, holder, card), count in np.ndenumerate(state.known)
        for _ in range(count if position.trail is None else 0)
    ][:MAX_STEPS]
    for step in position.trail or ():
        require(step.card is not None or step.deed == Deed.TAKEN, "only a take can hide its card")
        card = UNSEEN if step.card is None else step.card
        steps.append(packed(step.deed, step.holder, step.by, card, step.held))
    state.trail[: len(steps)], state.trail_length = steps, len(steps)


def _load_knowledge(state: State, position: Position) -> None:
    for known in position.known:
        seat = seated(state, "known.seat", known.seat)
        holder = seated(state, "known.holder", known.holder)
        require(seat != holder, "known lists what a seat knows of another seat's hand")
        counts = state.known[seat, holder] + _counts(known.cards)
        require(
            (counts <= state.hands[holder].cards).all(),
            f"seat {seat} knows of a card that seat {holder} does not hold",
        )
        state.known[seat, holder] = counts
    if position.peek is not None:
        state.peeker = seated(state, "peek.seat", position.peek.seat)
        state.peeked = position.peek.cards
