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
from touchline.envs.card_battler.rules.hands import spend
from touchline.envs.card_battler.rules.seating import (
    ask,
    ask_after_signal,
    attacker,
    defender,
    own_team,
    side_kinds,
)
from touchline.envs.card_battler.rules.setup import clear_table, end_turn
from touchline.envs.card_battler.state import DEFENCE_GROUPS, Choice, News, Phase, Role
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, kernel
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
def defence_holds(game: Record) -> bool:
    """Whether the defence, with any batch being laid, reaches the attack or has a Save (C9)."""
    duel, batch = game.duel, game.batch
    saves = duel.defence[0, Card.SAVE] + batch.cards[Card.SAVE]
    return bool((saves > 0) | (duel.defence_value + batch.value >= duel.attack_value))


@inline_kernel
def role_now(game: Record) -> int:
    return Role.ATTACK if game.phase == Phase.ATTACK else Role.DEFENCE


@kernel
def give_signal(game: Record, signal: int) -> None:
    """C27."""
    own_team(game).signal[signal] = 1
    announce(game, News.SIGNALS, game.seat, signal, 0)
    game.choice, game.seat = Choice.NONE, own_team(game).lead


@kernel
def lay(game: Record, card: int, news: int) -> None:
    """Add a card to the batch. It counts against its own line (C6) and may fix a role (C7)."""
    batch, team = game.batch, own_team(game)
    spend(game, game.seat, card)
    announce(game, news, game.seat, card, 0)
    batch.cards[card] += 1
    batch.used[LINE_OF[card]] += 1
    batch.value = worth(batch.cards, game.duel.countered if game.phase == Phase.ATTACK else 0)
    batch.laying = game.played = True
    team.role[role_now(game)] |= TWO_WAY >> card & 1


@kernel
def convert(game: Record, card: int) -> None:
    """A batch's first converted card uses up Out of Position (C11)."""
    if not game.batch.converting:
        own_team(game).bench[Bench.OUT_OF_POSITION] -= 1
        game.batch.converting = True
    lay(game, card, News.CONVERTS)


@kernel
def launch(game: Record) -> None:
    """The batch becomes the attack, and nothing can be added to it (C8)."""
    duel = game.duel
    copy(duel.attack, game.batch.cards)
    duel.attack_value = game.batch.value
    clear(game.batch)
    announce(game, News.LAUNCHES, attacker(game), duel.attack_value, 0)
    ask_after_signal(game, defender(game), Phase.DEFEND)


@kernel
def move_cards(source: Array, target: Array) -> None:
    for card in range(BATCH_KINDS):
        target[card] += source[card]
        source[card] = 0


@kernel
def after_held(game: Record) -> None:
    """The attacker plays no more instants: the defence goes on (C15), counters or rests (C12)."""
    game.duel.foul_run = 0
    if not defence_holds(game):
        ask_after_signal(game, defender(game), Phase.DEFEND)
    elif game.duel.no_counter:
        end_turn(game)
    else:
        ask(game, defender(game), Phase.COUNTER)


@kernel
def hold(game: Record) -> None:
    """The defence succeeds, and the attacker chooses first (C17)."""
    clear(game.batch)
    game.duel.foul_run = 0
    announce(game, News.STOPS, defender(game), 0, 0)
    if side_kinds(game, attacker(game)) & (1 << Card.FOUL | 1 << Card.PENALTY):
        ask(game, attacker(game), Phase.HELD)
    else:
        after_held(game)


@kernel
def defend(game: Record) -> None:
    """The batch joins the defence. One with an Overlap lies apart, as only it doubles (C10)."""
    duel, cards = game.duel, game.batch.cards
    duel.defence[0, Card.SAVE] += cards[Card.SAVE]
    cards[Card.SAVE] = 0
    group = 0 if cards[Card.OVERLAP] == 0 else 1 if duel.defence[1, Card.OVERLAP] == 0 else 2
    move_cards(cards, duel.defence[group])
    duel.defence_value += game.batch.value
    hold(game)


@kernel
def counter(game: Record) -> None:
    """A new round with the roles swapped, worth the attack just stopped (C12)."""
    stopped, swapped = game.duel.attack_value, game.duel.swapped
    spend(game, game.seat, Card.COUNTER)
    announce(game, News.PLAYS, game.seat, Card.COUNTER, 0)
    clear_table(game)
    game.duel.countered, game.duel.swapped = stopped, swapped ^ 1
    game.batch.value, game.batch.laying = stopped, True
    game.batch.used[Line.ATTACK] = 1
    ask(game, attacker(game), Phase.ATTACK)
