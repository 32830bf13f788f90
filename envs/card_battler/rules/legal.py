"""What the seat to act may do. Each function returns a set of kinds or actions, a bit each."""

from touchline.envs.card_battler.actions import ACTIONS, SIGNAL_NAMES, SPOTS
from touchline.envs.card_battler.cards import (
    ANY_FORMATION,
    LINE_KINDS,
    LINES,
    SHOTS,
    STARTING_FORMATIONS,
    TACKLES,
    TWO_WAY,
    Bench,
    Card,
    Line,
)
from touchline.envs.card_battler.rules.exchange import defence_holds, role_now
from touchline.envs.card_battler.rules.interrupts import opponent_at
from touchline.envs.card_battler.rules.seating import has_partners, own_team, partner_follows
from touchline.envs.card_battler.rules.setup import is_first_half
from touchline.envs.card_battler.state import DEFENCE_GROUPS, Choice, Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Array, State, inline_kernel, kernel

PASS = 1 << ACTIONS.decline
ALL_SIGNALS, ALL_SPOTS = (1 << len(SIGNAL_NAMES)) - 1, (1 << SPOTS) - 1


@inline_kernel
def only_if(condition: bool, members: int) -> int:
    """`members` or nothing, without a branch for the processor to guess."""
    return members * condition


@inline_kernel
def playable_alone(state: State, card: int, line: int) -> bool:
    """Whether the seat holds a card, and has a player in its line (C6)."""
    return bool((state.hands[state.seat].cards[card] > 0) & (own_team(state).lines[line] > 0))


@inline_kernel
def within_caps(state: State) -> int:
    """The kinds in hand whose line has room in this batch (C6)."""
    room = 0
    for line in range(LINES):
        room |= only_if(state.batch.used[line] < own_team(state).lines[line], LINE_KINDS[line])
    return int(room & state.hands[state.seat].kinds)


@inline_kernel
def _formation_changes(state: State) -> int:
    """C18."""
    team, moves = own_team(state), 0
    for line in range(LINES):
        moves |= only_if(team.lasting[line] > 0, 0b11 << 2 * line)
    moves = only_if(team.bench[Bench.SUBSTITUTION] > 0, moves << ACTIONS.substitute)
    return moves | only_if(team.bench[Bench.SWITCH] > 0, 1 << ACTIONS.switch)


@inline_kernel
def _var(state: State) -> int:
    """C19."""
    return only_if((own_team(state).bench[Bench.VAR] > 0) & (state.drawable > 0), 1 << ACTIONS.var)


@inline_kernel
def _build_ups(state: State, kinds: int) -> int:
    """A build-up card needs an opponent who holds a card (C13)."""
    targets = only_if(state.hands[opponent_at(state, 0)].held > 0, 1)
    if has_partners(state):
        targets |= only_if(state.hands[opponent_at(state, 1)].held > 0, 2)
    nutmegs = (kinds >> Card.NUTMEG & 1) * targets << ACTIONS.nutmeg
    return nutmegs | (kinds >> Card.TIKI_TAKA & 1) * targets << ACTIONS.tiki_taka


@inline_kernel
def may_foul(state: State) -> bool:
    """A run of fouls is a batch of its own (C6)."""
    room = state.duel.foul_run < own_team(state).lines[Line.DEFENSE]
    return bool(room & (state.hands[state.seat].cards[Card.FOUL] > 0))


@inline_kernel
def _fouls_on(cards: Array) -> int:
    """Any card of a batch but the Save (C14)."""
    kinds = 0
    for card in range(Card.SAVE):
        kinds |= only_if(cards[card] > 0, 1 << card)
    return kinds << ACTIONS.foul


@inline_kernel
def _penalty(state: State) -> int:
    return only_if(playable_alone(state, Card.PENALTY, Line.ATTACK), 1 << ACTIONS.penalty)


@inline_kernel
def _cards_to_lay(state: State, kinds: int) -> int:
    """Cards for the role (C7), Overlap after a value (C10, C12), and converted cards (C11).

    A lead may lay Overlap on nothing, as that is its only way to double the partner's cards (C27).
    """
    team, batch, attacking = own_team(state), state.batch, state.phase == Phase.ATTACK
    fitting = SHOTS if attacking else TACKLES | 1 << Card.SAVE
    fitting |= only_if(not team.role[role_now(state) ^ 1], TWO_WAY)
    converts = batch.converting | (team.bench[Bench.OUT_OF_POSITION] > 0)
    opposite = only_if(converts, TACKLES if attacking else SHOTS)
    cards = (kinds & fitting) << ACTIONS.play | (kinds & opposite) << ACTIONS.convert
    may_double = (batch.value > 0) | partner_follows(state)
    overlap = only_if(may_double, (kinds & 1 << Card.OVERLAP) << ACTIONS.play)
    countering = attacking & (state.duel.countered > 0)
    return overlap | only_if(not countering, cards)


@inline_kernel
def _batch_moves(state: State, preparations: int, last_word: int) -> int:
    """One player prepares and lays at will; partners prepare in turn and then lay in turn (C27)."""
    kinds, laying = within_caps(state), state.batch.laying
    moves = only_if(not laying, preparations | _formation_changes(state) | _build_ups(state, kinds))
    if has_partners(state) and not laying:
        return moves | PASS
    return moves | _cards_to_lay(state, kinds) | (PASS if partner_follows(state) else last_word)


@inline_kernel
def _attack_moves(state: State) -> int:
    """C3, C8, C13."""
    no_attack = 1 << ACTIONS.end_turn if state.played else PASS
    return _batch_moves(state, 0, 1 << ACTIONS.launch if state.batch.value else no_attack)


@inline_kernel
def _defence_moves(state: State) -> int:
    """C9."""
    preparations = _var(state) | only_if(may_foul(state), _fouls_on(state.duel.attack))
    last_word = 1 << ACTIONS.defend if defence_holds(state) else 1 << ACTIONS.concede
    return _batch_moves(state, preparations, last_word)


@kernel
def _held_moves(state: State) -> int:
    """Penalty! comes before any other card, the attacker's own fouls included (C17)."""
    moves = PASS | only_if(state.duel.foul_run == 0, _penalty(state))
    if may_foul(state):
        for group in range(DEFENCE_GROUPS):
            moves |= _fouls_on(state.duel.defence[group])
    return moves


@kernel
def _penalty_answers(state: State) -> int:
    """Only bench cards and a Save answer a Penalty! (C17)."""
    save = only_if(playable_alone(state, Card.SAVE, Line.DEFENSE), 1 << ACTIONS.play + Card.SAVE)
    last_word = PASS if partner_follows(state) else 1 << ACTIONS.concede
    return save | _formation_changes(state) | _var(state) | last_word


@kernel
def _add_choices(state: State) -> None:
    if state.choice == Choice.SIGNAL:
        bits.add_word(state.legal, ACTIONS.signal, ALL_SIGNALS)
    elif state.choice == Choice.SWITCH:
        bits.add_word(state.legal, ACTIONS.formation, ANY_FORMATION)
    else:
        bits.add_word(state.legal, ACTIONS.keep, (1 << state.peeked) - 1)


@kernel
def legal_actions(state: State) -> None:
    phase = state.phase
    if state.choice != Choice.NONE:
        _add_choices(state)
    elif phase == Phase.ATTACK:
        state.legal[0] = _attack_moves(state)
    elif phase == Phase.DEFEND:
        state.legal[0] = _defence_moves(state)
    elif phase == Phase.HELD:
        state.legal[0] = _held_moves(state)
    elif phase == Phase.COUNTER:
        counter = only_if(playable_alone(state, Card.COUNTER, Line.ATTACK), 1 << ACTIONS.counter)
        state.legal[0] = PASS | counter | _formation_changes(state)
    elif phase == Phase.BUILD_UP:
        foul = ACTIONS.foul_build_up + state.pause.card - Card.NUTMEG
        state.legal[0] = PASS | only_if(may_foul(state), 1 << foul)
    elif phase == Phase.FOULED:
        state.legal[0] = PASS | _penalty(state)
    elif phase == Phase.PENALTY:
        state.legal[0] = _penalty_answers(state)
    elif phase == Phase.DISCARD:
        state.legal[0] = state.hands[state.seat].kinds << ACTIONS.discard
    elif phase == Phase.FORMATION:
        formations = STARTING_FORMATIONS if is_first_half(state) else ANY_FORMATION  # C2, C21
        bits.add_word(state.legal, ACTIONS.formation, formations)
    elif phase == Phase.PLACE_SAVE:
        bits.add_word(state.legal, ACTIONS.place_save, ALL_SPOTS)
    else:
        bits.add_word(state.legal, ACTIONS.kick, ALL_SPOTS)
