"""Sequential halving: a round plays each move out in the same deals, and drops the worse half."""

import math

import numpy as np

from touchline.agents import heuristic
from touchline.agents.game_agents import SearchSettings
from touchline.envs.core.compiled import bits, rng, single_step, transition
from touchline.envs.core.compiled.jit import Array, Record, State, kernel
from touchline.envs.core.compiled.memory import copy, scratch
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.compiled.rng import STREAM

MAX_MOVES, MAX_ACTIONS, MAX_COMPONENTS = 512, 3, 8
MOVE = np.dtype(
    [
        ("lead", "f8"),  # the sum of its results less the favourite's, deal by deal
        ("squares", "f8"),  # the sum of the squares of those differences
        ("vector", "f4", (MAX_COMPONENTS,)),  # for the action `Command.VECTOR`
        ("actions", "i2", (MAX_ACTIONS,)),
        ("length", "i2"),
    ],
    align=True,
)
CANDIDATES = np.dtype([("moves", MOVE, (MAX_MOVES,)), ("count", "i8"), ("rng", "u8")], align=True)
"""The first move is the favourite, and the rest challenge it."""
_HOPELESS = 3.0  # standard errors behind the favourite


@kernel
def _final_score(state: State, seat: int) -> float:
    """The seat's part of the game's one point, which a draw or a shared win splits."""
    if state.winners == 0:
        return float(1 / state.sides)
    winning_sides = bits.popcount(state.winners & (1 << state.sides) - 1)
    return float((state.winners >> seat & 1) / winning_sides)


@kernel
def _won_a_point(state: State) -> bool:
    """A goal or a round. What follows starts afresh, and would add more luck than evidence."""
    if state.paid:
        for seat in range(state.seats):
            if state.rewards[seat] >= 1.0:
                return True
    return False


@kernel
def _play_out(state: State, move: Record, settings: SearchSettings, vector: Array) -> float:
    """The score that the seat to act can expect after this move, if all go on by the heuristic."""
    seat, stream = int(state.seat), scratch(STREAM)
    stream.rng = ~state.rng
    side, turns_left, made = seat % state.sides, settings.depth * state.sides, 0
    banked, at_stake = 0.0, 1.0
    copy(vector, move.vector)
    while True:
        action = (
            move.actions[made] if made < move.length else heuristic.choose(state, stream, vector)
        )
        transition.advance(state, action, vector)
        made += 1
        if state.status == Status.FINISHED:
            return banked + at_stake * _final_score(state, seat)
        if state.seat % state.sides != side:
            side, turns_left = state.seat % state.sides, turns_left - 1
        if turns_left == 0 or _won_a_point(state) or state.status == Status.TRUNCATED:
            return float(banked + at_stake * heuristic.estimate(state, seat))
        if settings.discount > 0.0 and made >= move.length:  # or a sure goal would be put off
            banked += at_stake * settings.discount * heuristic.estimate(state, seat)
            at_stake *= 1.0 - settings.discount


@kernel
def _simulate_each(
    candidates: Record, root: Record, settings: SearchSettings, spares: Array, vector: Array
) -> None:
    """Try every move in one new deal. They share its luck, so that only their merits differ."""
    deal, state, baseline = spares[0], spares[1], 0.0
    copy(deal, root)
    deal.rng, deal.pays_score = rng.next_word(candidates), True
    single_step.determinize(deal, deal.seat)
    for index in range(candidates.count):
        move = candidates.moves[index]
        copy(state, deal)
        result = _play_out(state, move, settings, vector)
        baseline = result if index == 0 else baseline
        move.lead += result - baseline
        move.squares += (result - baseline) ** 2


@kernel
def _halve(candidates: Record, places: int) -> None:
    """Keep the favourite and then, best first, at most `places` challengers with some hope."""
    moves, held, kept = candidates.moves, scratch(MOVE), 0
    for index in range(1, candidates.count):
        copy(held, moves[index])
        if held.lead >= -_HOPELESS * math.sqrt(held.squares):
            kept += 1
            place = kept
            while place > 1 and moves[place - 1].lead < held.lead:
                copy(moves[place], moves[place - 1])
                place -= 1
            copy(moves[place], held)
    candidates.count = 1 + min(kept, places)


@kernel
def _rounds_for(challengers: int) -> int:
    rounds = 1
    while 1 << rounds - 1 < challengers:
        rounds += 1
    return rounds


@kernel
def sequential_halving(
    candidates: Record, root: Record, settings: SearchSettings, spares: Array, vector: Array
) -> Record:
    """The best move by sequential halving, within the budget.

    That is the favourite unless a challenger is clearly better: a few playouts mislead more often
    than the heuristic does. `spares` are two records to work in, and `vector` is overwritten.
    """
    simulations = settings.simulations
    candidates.count = min(candidates.count, max(simulations // 2, 1))
    for index in range(candidates.count):
        candidates.moves[index].lead = candidates.moves[index].squares = 0.0
    while 1 < candidates.count <= simulations:
        deals = max(simulations // (_rounds_for(candidates.count - 1) * candidates.count), 1)
        simulations -= deals * candidates.count
        for _ in range(deals):
            _simulate_each(candidates, root, settings, spares, vector)
        _halve(candidates, candidates.count // 2)
    best = candidates.moves[min(candidates.count - 1, 1)]
    return best if best.lead > settings.min_lead * math.sqrt(best.squares) else candidates.moves[0]
