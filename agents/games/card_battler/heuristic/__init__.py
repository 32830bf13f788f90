"""Card Battler by rules of thumb: save up for attacks that should score, and defend cheaply."""

import math

import numpy as np

from touchline.agents.games.card_battler.heuristic import attack, batches, defence
from touchline.envs.card_battler.actions import ACTIONS, SPOTS
from touchline.envs.card_battler.cards import FORMATION_NAMES, KINDS, Card
from touchline.envs.card_battler.rules.piles import add_card
from touchline.envs.card_battler.rules.seating import partner
from touchline.envs.card_battler.rules.setup import half_size, is_first_half
from touchline.envs.card_battler.rules.shootout import REGULAR_KICKS
from touchline.envs.card_battler.state import HAND, Choice, Period, Phase
from touchline.envs.core.compiled import bits, transition
from touchline.envs.core.compiled.jit import Array, Record, State, kernel
from touchline.envs.core.compiled.memory import copy, scratch
from touchline.envs.core.compiled.portable_math import exp

FORMATION = FORMATION_NAMES.index("1-2-2")
_KEEP = {
    Card.BOX_TO_BOX: 2,
    Card.COUNTER: 4,
    Card.GOAL_CHANCE: 4,
    Card.SLIDE_TACKLE: 5,
    Card.MAESTRO: 5,
    Card.NUTMEG: 6,
    Card.TIKI_TAKA: 6,
    Card.OVERLAP: 7,
    Card.FOUL: 7,
    Card.SCREAMER: 8,
    Card.CATENACCIO: 8,
    Card.SAVE: 10,
    Card.PENALTY: 12,
}
KEEP = np.array([_KEEP[card] for card in Card])
"""How much a card in hand is worth."""
# Worth in goals, from a logistic fit to the heuristic's games against itself.
GOALS_A_KEEP, GOALS_A_BENCH_CARD, GOALS_A_LAID_POINT, GOALS_A_THREAT = 0.03, 0.1, 0.05, 0.5
SHARPNESS, SPREAD_AT_THE_END = 8.5, 10
KICK_SCORES = 1 - 1 / SPOTS


@kernel
def _discard(state: State) -> int:
    """The card worth least; each further copy is worth less."""
    cards, worst, least = state.hands[state.seat].cards, 0, KEEP[Card.PENALTY] + 1
    for card in range(KINDS):
        if cards[card] and KEEP[card] - cards[card] < least:
            worst, least = card, KEEP[card] - cards[card]
    return worst


@kernel
def _keep(state: State) -> int:
    """Of the cards that VAR shows, the best of those that stop the attack, or else the best."""
    hand, best, most = scratch(HAND), 0, 0
    for depth in range(state.peeked):
        card = state.pile[state.pile_size - 1 - depth]
        copy(hand, state.hands[state.seat])
        add_card(hand, card)
        merit = KEEP[card] + KEEP[Card.PENALTY] * defence.can_stop(state, hand.cards)
        if merit > most:
            best, most = depth, merit
    return best


@kernel
def _small_choice(state: State) -> int:
    attacking = state.phase == Phase.ATTACK
    if state.choice == Choice.SIGNAL:
        return int(ACTIONS.signal + (attack.signal(state) if attacking else defence.signal(state)))
    if state.choice == Choice.VAR:
        return int(ACTIONS.keep + _keep(state))
    if attacking:
        return int(ACTIONS.formation + attack.switch_to(state))
    return int(
        ACTIONS.formation + batches.best_formation(state, batches.fitting_kinds(state, False))[0]
    )


@kernel
def choose(state: State, stream: Record, vector: Array) -> int:
    phase = state.phase
    if state.choice != Choice.NONE:
        return _small_choice(state)
    if phase == Phase.ATTACK:
        return attack.attack(state)
    if phase == Phase.DEFEND:
        return defence.defend(state)
    if phase == Phase.HELD:
        return attack.answer_stop(state)
    if phase == Phase.COUNTER:
        counters = batches.is_legal(state, ACTIONS.counter) and not attack.has_won(state)
        return int(ACTIONS.counter if counters else ACTIONS.decline)
    if phase in (Phase.BUILD_UP, Phase.FOULED):  # the foul or the Penalty!, whichever is on offer
        return bits.nth(state.legal, bits.count(state.legal) - 1)
    if phase == Phase.PENALTY:
        return defence.face_penalty(state)
    if phase == Phase.DISCARD:
        return int(ACTIONS.discard + _discard(state))
    if phase == Phase.FORMATION:
        return int(ACTIONS.formation + FORMATION)
    return transition.random_action(state.legal, stream)  # any pattern in a shoot-out could be read


@kernel
def _standing(state: State, side: int) -> float:
    """A side's goals, with its cards and the attack under way counted as parts of a goal."""
    team, cards, bench = state.teams[side], 0, 0
    for seat in range(side, state.seats, 2):
        for card in range(KINDS):
            cards += KEEP[card] * state.hands[seat].cards[card]
    for card in range(len(team.bench)):
        bench += team.bench[card]
    goals = team.goals + GOALS_A_KEEP * cards + GOALS_A_BENCH_CARD * bench
    if side == state.seat & 1 and state.phase == Phase.ATTACK:
        goals += GOALS_A_LAID_POINT * state.batch.value
    elif side == state.seat & 1 and state.phase in (Phase.DEFEND, Phase.PENALTY):
        own, other = state.hands[state.seat].cards, state.hands[partner(state, state.seat)].cards
        if not (defence.can_stop(state, own) or defence.can_stop(state, other)):
            goals -= GOALS_A_THREAT
    return float(goals)


@kernel
def _shootout_odds(team: Record, other: Record) -> float:
    """Log odds from the kicks scored beyond what was to be expected."""
    lead = team.kicks_scored - other.kicks_scored - KICK_SCORES * (team.kicks - other.kicks)
    left = max(2 * REGULAR_KICKS - team.kicks - other.kicks, 1)
    return float(1.7 * lead / math.sqrt(left * KICK_SCORES * (1 - KICK_SCORES)))


@kernel
def estimate(state: State, seat: int) -> float:
    """A lead counts for more as the cards run out."""
    side = seat & 1
    if state.period == Period.SHOOTOUT:
        odds = _shootout_odds(state.teams[side], state.teams[side ^ 1])
    else:
        left = state.drawable + (half_size(state, state.period + 1) if is_first_half(state) else 0)
        lead = _standing(state, side) - _standing(state, side ^ 1)
        odds = SHARPNESS * lead / math.sqrt(SPREAD_AT_THE_END + left)
    return 1 / (1 + exp(-odds))
