"""Evaluators: a move is played out in one deal, until a value or an estimate says the rest.

Each seat in a playout chooses from its own view, so none acts on a card that it could not see.
"""

import numpy as np

from touchline.agents.game_agents import SearchSettings
from touchline.agents.running import heuristic
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Code, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.record import Status


class Playout(Code):
    PLAYING = 0
    AT_LEAF = 1  # what is at stake waits for a value or an estimate
    OVER = 2


PLAYOUT = np.dtype(
    [
        ("rng", "u8"),
        ("banked", "f8"),  # the part of the result that is certain
        ("at_stake", "f8"),  # the weight of the leaf in the result
        *((name, "i8") for name in ("seat", "side", "turns_left", "stage")),
    ]
)


@kernel
def _final_score(state: State, seat: int) -> float:
    """The seat's part of the game's one point, which a draw or a shared win splits."""
    if state.winners == 0:
        return float(1 / state.sides)
    winning_sides = bits.popcount(state.winners & (1 << state.sides) - 1)
    return float((state.winners >> seat & 1) / winning_sides)


@inline_kernel
def _count_turn(playout: Record, state: State) -> None:
    """What follows a goal or a round starts afresh, and would add more luck than evidence."""
    if state.seat % state.sides != playout.side:
        playout.side, playout.turns_left = state.seat % state.sides, playout.turns_left - 1
    if state.paid:
        for seat in range(state.seats):
            if state.rewards[seat] >= 1.0:
                playout.turns_left = 0


@inline_kernel
def begin(playout: Record, state: State, settings: SearchSettings) -> None:
    playout.rng, playout.banked, playout.at_stake = ~state.rng, 0.0, 1.0
    playout.seat, playout.side = state.seat, state.seat % state.sides
    playout.turns_left, playout.stage = settings.depth * state.sides, Playout.PLAYING


@inline_kernel
def follow_score(playout: Record, state: State, settings: SearchSettings, in_move: bool) -> None:
    """After an action, where the result is the seat's score and a leaf gets the estimate."""
    _count_turn(playout, state)
    if state.status == Status.FINISHED:
        playout.banked += playout.at_stake * _final_score(state, playout.seat)
        playout.stage = Playout.OVER
    elif state.status == Status.TRUNCATED or (playout.turns_left <= 0 and not in_move):
        playout.stage = Playout.AT_LEAF
    elif settings.discount > 0.0 and not in_move:  # or a sure goal would be put off
        estimate = heuristic.estimate(state, playout.seat)
        playout.banked += playout.at_stake * settings.discount * estimate
        playout.at_stake *= 1.0 - settings.discount


@inline_kernel
def follow_rewards(playout: Record, state: State, settings: SearchSettings, in_move: bool) -> None:
    """After an action, where the result is the seat's rewards and a leaf gets a value."""
    _count_turn(playout, state)
    if state.paid:
        playout.banked += (1.0 - settings.outcome_share) * state.rewards[playout.seat]
    if state.status == Status.FINISHED:
        outcome = (_final_score(state, playout.seat) * state.sides - 1) / (state.sides - 1)
        playout.banked += settings.outcome_share * outcome
    may_stop = playout.turns_left <= 0 and not in_move
    if state.status != Status.LIVE:
        playout.stage = Playout.OVER
    elif may_stop and (state.seat == playout.seat or not settings.own_view):
        playout.stage = Playout.AT_LEAF
        if playout.side != playout.seat % state.sides:  # the other sides share its loss
            playout.at_stake = -1 / (state.sides - 1)


@inline_kernel
def estimated(playout: Record, state: State) -> float:
    if playout.stage == Playout.OVER:
        return float(playout.banked)
    return float(playout.banked + playout.at_stake * heuristic.estimate(state, playout.seat))
