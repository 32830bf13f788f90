"""Laying batches: attack, defence and counter (C6–C12)."""

from touchline.envs.card_battler.cards import (
    BATCH_KINDS,
    LINE_OF,
    TWO_WAY,
    VALUE,
    VALUED_KINDS,
    Bench,
    Card,
    Line,
)
from touchline.envs.card_battler.rules import seating
from touchline.envs.card_battler.rules.piles import spend
from touchline.envs.card_battler.rules.setup import clear_exchange
from touchline.envs.card_battler.rules.turn import end_turn
from touchline.envs.card_battler.state import DEFENCE_GROUPS, Choice, News, Phase, Role
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy
from touchline.envs.core.compiled.record import announce


@inline_kernel
def worth(cards: Array, countered: int) -> int:
    """A batch's total, doubled by each Overlap (C10). A counter starts from `countered` (C12)."""
    total = countered
    for card in range(VALUED_KINDS):
        total += cards[card] * VALUE[card]
    return int(total << cards[Card.OVERLAP])


@kernel
def defence_worth(duel: Record) -> int:
    """The sum of the defender's batches (C9)."""
    total = 0
    for group in range(DEFENCE_GROUPS):
        total += worth(duel.defence[group], 0)
    return total


@inline_kernel
def defence_holds(state: State) -> bool:
    """Whether the defence, with any batch being laid, reaches the attack or has a Save (C9)."""
    duel, batch = state.duel, state.batch
    saves = duel.defence[0, Card.SAVE] + batch.cards[Card.SAVE]
    return bool((saves > 0) | (duel.defence_value + batch.value >= duel.attack_value))


@inline_kernel
def role_now(state: State) -> int:
    return Role.ATTACK if state.phase == Phase.ATTACK else Role.DEFENCE


@kernel
def give_signal(state: State, signal: int) -> None:
    """C27."""
    seating.own_team(state).signal[signal] = 1
    announce(state, News.SIGNALS, state.seat, signal, 0)
    state.choice, state.seat = Choice.NONE, seating.own_team(state).lead


@kernel
def lay(state: State, card: int, news: int) -> None:
    """Add a card to the batch. It counts against its own line (C6) and may fix a role (C7)."""
    batch, team = state.batch, seating.own_team(state)
    spend(state, state.seat, card)
    announce(state, news, state.seat, card, 0)
    batch.cards[card] += 1
    batch.used[LINE_OF[card]] += 1
    batch.value = worth(batch.cards, state.duel.countered if state.phase == Phase.ATTACK else 0)
    batch.laying = state.played = True
    team.role[role_now(state)] |= TWO_WAY >> card & 1


@kernel
def convert(state: State, card: int) -> None:
    """A batch's first converted card uses up Out of Position (C11)."""
    if not state.batch.converting:
        seating.own_team(state).bench[Bench.OUT_OF_POSITION] -= 1
        state.batch.converting = True
    lay(state, card, News.CONVERTS)


@kernel
def launch(state: State) -> None:
    """The batch becomes the attack, and nothing can be added to it (C8)."""
    duel = state.duel
    copy(duel.attack, state.batch.cards)
    duel.attack_value = state.batch.value
    clear(state.batch)
    announce(state, News.LAUNCHES, seating.attacker(state), duel.attack_value, 0)
    seating.ask_after_signal(state, seating.defender(state), Phase.DEFEND)


@kernel
def move_cards(source: Array, target: Array) -> None:
    for card in range(BATCH_KINDS):
        target[card] += source[card]
        source[card] = 0


@kernel
def after_held(state: State) -> None:
    """The attacker plays no more instants: the defence goes on (C15), counters or rests (C12)."""
    state.duel.foul_run = 0
    if not defence_holds(state):
        seating.ask_after_signal(state, seating.defender(state), Phase.DEFEND)
    elif state.duel.no_counter:
        end_turn(state)
    else:
        seating.ask(state, seating.defender(state), Phase.COUNTER)


@kernel
def hold(state: State) -> None:
    """The defence succeeds, and the attacker chooses first (C17)."""
    clear(state.batch)
    state.duel.foul_run = 0
    announce(state, News.STOPS, seating.defender(state), 0, 0)
    if seating.side_kinds(state, seating.attacker(state)) & (1 << Card.FOUL | 1 << Card.PENALTY):
        seating.ask(state, seating.attacker(state), Phase.HELD)
    else:
        after_held(state)


@kernel
def defend(state: State) -> None:
    """The batch joins the defence. One with an Overlap lies apart, as only it doubles (C10)."""
    duel, cards = state.duel, state.batch.cards
    duel.defence[0, Card.SAVE] += cards[Card.SAVE]
    cards[Card.SAVE] = 0
    group = 0 if cards[Card.OVERLAP] == 0 else 1 if duel.defence[1, Card.OVERLAP] == 0 else 2
    move_cards(cards, duel.defence[group])
    duel.defence_value += state.batch.value
    hold(state)


@kernel
def counter(state: State) -> None:
    """A new round with the roles swapped, worth the attack just stopped (C12)."""
    stopped, swapped = state.duel.attack_value, state.duel.swapped
    spend(state, state.seat, Card.COUNTER)
    announce(state, News.PLAYS, state.seat, Card.COUNTER, 0)
    clear_exchange(state)
    state.duel.countered, state.duel.swapped = stopped, swapped ^ 1
    state.batch.value, state.batch.laying = stopped, True
    state.batch.used[Line.ATTACK] = 1
    seating.ask(state, seating.attacker(state), Phase.ATTACK)
