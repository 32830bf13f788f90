"""Card Battler by rules of thumb: save up for attacks that should score, and defend cheaply."""

import math

import numpy as np

from touchline.agents.games.card_battler.heuristic import attack, defence
from touchline.agents.games.card_battler.heuristic.batches import (
    best_formation,
    fitting_kinds,
    is_legal,
)
from touchline.envs.card_battler.actions import ACTIONS, SPOTS
from touchline.envs.card_battler.cards import FORMATION_NAMES, KINDS, Card
from touchline.envs.card_battler.rules.hands import add_card
from touchline.envs.card_battler.rules.seating import partner
from touchline.envs.card_battler.rules.setup import half_size, is_first_half
from touchline.envs.card_battler.rules.shootout import REGULAR_KICKS
from touchline.envs.card_battler.state import HAND, Choice, Period, Phase
from touchline.envs.core.compiled import bits, transition
from touchline.envs.core.compiled.jit import Array, Record, kernel
from touchline.envs.core.compiled.memory import copy, scratch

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
def _discard(game: Record) -> int:
    """The card worth least; each further copy is worth less."""
    cards, worst, least = game.hands[game.seat].cards, 0, KEEP[Card.PENALTY] + 1
    for card in range(KINDS):
        if cards[card] and KEEP[card] - cards[card] < least:
            worst, least = card, KEEP[card] - cards[card]
    return worst


@kernel
def _keep(game: Record) -> int:
    """Of the cards that VAR shows, the best of those that stop the attack, or else the best."""
    hand, best, most = scratch(HAND), 0, 0
    for depth in range(game.peeked):
        card = game.pile[game.pile_size - 1 - depth]
        copy(hand, game.hands[game.seat])
        add_card(hand, card)
        merit = KEEP[card] + KEEP[Card.PENALTY] * defence.can_stop(game, hand.cards)
        if merit > most:
            best, most = depth, merit
    return best


@kernel
def _small_choice(game: Record) -> int:
    attacking = game.phase == Phase.ATTACK
    if game.choice == Choice.SIGNAL:
        return int(ACTIONS.signal + (attack.signal(game) if attacking else defence.signal(game)))
    if game.choice == Choice.VAR:
        return int(ACTIONS.keep + _keep(game))
    if attacking:
        return int(ACTIONS.formation + attack.switch_to(game))
    return int(ACTIONS.formation + best_formation(game, fitting_kinds(game, False))[0])


@kernel
def choose(game: Record, dice: Record, vector: Array) -> int:
    phase = game.phase
    if game.choice != Choice.NONE:
        return _small_choice(game)
    if phase == Phase.ATTACK:
        return attack.attack(game)
    if phase == Phase.DEFEND:
        return defence.defend(game)
    if phase == Phase.HELD:
        return attack.answer_stop(game)
    if phase == Phase.COUNTER:
        counters = is_legal(game, ACTIONS.counter) and not attack.has_won(game)
        return int(ACTIONS.counter if counters else ACTIONS.decline)
    if phase in (Phase.BUILD_UP, Phase.FOULED):  # the foul or the Penalty!, whichever is on offer
        return bits.nth(game.legal, bits.count(game.legal) - 1)
    if phase == Phase.PENALTY:
        return defence.face_penalty(game)
    if phase == Phase.DISCARD:
        return int(ACTIONS.discard + _discard(game))
    if phase == Phase.FORMATION:
        return int(ACTIONS.formation + FORMATION)
    return transition.random_action(game.legal, dice)  # any pattern in a shoot-out could be read


@kernel
def _standing(game: Record, side: int) -> float:
    """A side's goals, with its cards and the attack under way counted as parts of a goal."""
    team, cards, bench = game.teams[side], 0, 0
    for seat in range(side, game.seats, 2):
        for card in range(KINDS):
            cards += KEEP[card] * game.hands[seat].cards[card]
    for card in range(len(team.bench)):
        bench += team.bench[card]
    goals = team.goals + GOALS_A_KEEP * cards + GOALS_A_BENCH_CARD * bench
    if side == game.seat & 1 and game.phase == Phase.ATTACK:
        goals += GOALS_A_LAID_POINT * game.batch.value
    elif side == game.seat & 1 and game.phase in (Phase.DEFEND, Phase.PENALTY):
        own, other = game.hands[game.seat].cards, game.hands[partner(game, game.seat)].cards
        if not (defence.can_stop(game, own) or defence.can_stop(game, other)):
            goals -= GOALS_A_THREAT
    return float(goals)


@kernel
def _shootout_odds(team: Record, other: Record) -> float:
    """Log odds from the kicks scored beyond what was to be expected."""
    lead = team.kicks_scored - other.kicks_scored - KICK_SCORES * (team.kicks - other.kicks)
    left = max(2 * REGULAR_KICKS - team.kicks - other.kicks, 1)
    return float(1.7 * lead / math.sqrt(left * KICK_SCORES * (1 - KICK_SCORES)))


@kernel
def estimate(game: Record, seat: int) -> float:
    """A lead counts for more as the cards run out."""
    side = seat & 1
    if game.period == Period.SHOOTOUT:
        odds = _shootout_odds(game.teams[side], game.teams[side ^ 1])
    else:
        left = game.drawable + (half_size(game, game.period + 1) if is_first_half(game) else 0)
        lead = _standing(game, side) - _standing(game, side ^ 1)
        odds = SHARPNESS * lead / math.sqrt(SPREAD_AT_THE_END + left)
    return 1 / (1 + math.exp(-odds))
