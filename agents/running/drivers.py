"""Drivers for many games whose seats belong to different agents."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from touchline.agents.running import heuristic
from touchline.agents.running.heuristic import UNDECIDED
from touchline.agents.running.move_log import MoveArrays
from touchline.envs.core.compiled import bits, rng, rules, single_step, transition
from touchline.envs.core.compiled.jit import Array, Code, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import copy, scratch
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.compiled.rng import STREAM
from touchline.envs.core.compiled.transition import Command
from touchline.envs.core.game import AnyGame

NOBODY = -1
"""Whom a finished game waits for."""
NO_MOVE = -100
"""In `actions`: the game has nothing pending."""


class Player(Code):
    """Who decides for a seat: Python, or a policy that is compiled into the driver."""

    PYTHON = 0
    RANDOM = 1
    HEURISTIC = 2


class RunnerArrays(NamedTuple):
    """The arrays of a `Runner`; all but `players` and `starts` have a row for each game."""

    states: Array
    seating: Array  # the agent in each seat
    players: Array  # the `Player` of each agent
    streams: Array  # one for each seat, so that no agent's luck depends on another's
    actions: Array
    vectors: Array
    earned: Array
    waiting: Array  # the agent that must act next
    starts: Array

    @classmethod
    def empty(cls, game: AnyGame, size: int, players: Sequence[Player] = ()) -> Self:
        return cls(
            states=game.new_records(size),
            seating=np.zeros((size, game.seats), dtype=np.int64),
            players=np.array(players, dtype=np.int64),
            streams=np.zeros((size, game.seats), dtype=STREAM),
            actions=np.full(size, NO_MOVE, dtype=np.int64),
            vectors=np.zeros((size, len(game.vector)), dtype=np.float32),
            earned=np.zeros((size, game.seats)),
            waiting=np.full(size, NOBODY, dtype=np.int64),
            starts=game.start_table,
        )


@kernel
def _choose(state: State, player: int, seed: Array, vector: Array) -> tuple[int, int, int]:
    stream = scratch(STREAM)
    stream.rng = seed
    if player == Player.HEURISTIC:
        return heuristic.choose_ahead(state, stream, vector)
    return transition.random_decision(state, stream, vector), UNDECIDED, UNDECIDED


@inline_kernel
def _logged(arrays: RunnerArrays, log: MoveArrays, index: int, action: int) -> bool:
    """Note a move that is about to be played; false if there is no room for it."""
    state = arrays.states[index]
    if action == Command.DEAL:
        log.deal_streams[index], log.deals[index] = state.rng, state.deals + 1
        log.lengths[index] = 0
    elif action >= 0 or action == Command.VECTOR:
        if state.steps >= log.actions.shape[1]:
            return False
        log.actions[index, state.steps], log.lengths[index] = max(action, 0), state.steps + 1
        copy(log.vectors[index, state.steps], arrays.vectors[index])
        player = arrays.players[arrays.seating[index, state.seat]]
        log.built_in[index, state.steps] = player != Player.PYTHON
    return True


@inline_kernel
def _go_on(arrays: RunnerArrays, log: MoveArrays, index: int) -> bool:
    state, action, vector = arrays.states[index], arrays.actions[index], arrays.vectors[index]
    arrays.actions[index] = NO_MOVE
    second = third = UNDECIDED
    while len(log.actions) == 0 or _logged(arrays, log, index, action):
        if transition.is_illegal(state, action):
            action = transition.instead_of_illegal(state)
        transition.advance(state, transition.opened(state, action, arrays.starts), vector)
        if state.paid:
            for seat in range(state.seats):
                arrays.earned[index, seat] += state.rewards[seat]
        agent = arrays.seating[index, state.seat] if state.status == Status.LIVE else NOBODY
        if agent == NOBODY or arrays.players[agent] == Player.PYTHON:
            arrays.waiting[index] = agent
            return True
        seed = rng.next_word(arrays.streams[index, state.seat])
        if second == UNDECIDED:
            action, second, third = _choose(state, arrays.players[agent], seed, vector)
        else:
            action, second, third = second, third, UNDECIDED
    arrays.actions[index] = action
    return False


def go_on(arrays: RunnerArrays, log: MoveArrays) -> bool:
    """Play each game's pending action or command, then the built-in players' moves.

    Returns false if it must be called again with a longer `log`.
    """
    done = True
    for index in range(len(arrays.states)):
        if arrays.actions[index] != NO_MOVE:
            coming = min(index + 2, len(arrays.states) - 1)
            if arrays.actions[coming] != NO_MOVE:
                rules.prefetch_game(arrays.states[index], arrays.states[coming])
            done &= _go_on(arrays, log, index)
    return done


def gather_views(
    states: Array, rows: Array, copies: Array, seats: Array, observation: Array, masks: Array
) -> bool:
    """Copy the games `rows`, and write what each seat to act is shown; false if one is missing."""
    for index in range(len(rows)):
        if not 0 <= rows[index] < len(states):
            return False
        state = copies[index]
        copy(state, states[rows[index]])
        seats[index] = state.seat
        rules.observe(state, state.seat, observation[index])
        bits.spread(masks[index].legal, state.legal)
    return True


def all_legal(states: Array, rows: Array, actions: Array) -> bool:
    legal = True
    for index in range(len(rows)):
        legal &= bits.has(states[rows[index]].legal, actions[index])
    return legal


def draw_seeds(streams: Array, rows: Array, seats: Array, seeds: Array) -> None:
    for index in range(len(rows)):
        seeds[index] = rng.next_word(streams[rows[index], seats[index]])


def determinize(states: Array, seeds: Array, worlds: Array) -> None:
    """Copy the games with all that the seat to act cannot see dealt again."""
    for index in range(len(states)):
        world = worlds[index]
        copy(world, states[index])
        world.rng = ~seeds[index]  # not the stream that the agent itself starts from this seed
        single_step.determinize(world, world.seat)


def choose(worlds: Array, player: int, seeds: Array, actions: Array, vectors: Array) -> None:
    for index in range(len(worlds)):
        actions[index] = _choose(worlds[index], player, seeds[index], vectors[index])[0]
