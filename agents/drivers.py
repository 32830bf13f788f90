"""Drivers for many games whose seats belong to different agents."""

from typing import NamedTuple

from touchline.agents import heuristic
from touchline.envs.core.compiled import rng, rules, single_step, transition
from touchline.envs.core.compiled.bits import spread
from touchline.envs.core.compiled.jit import Array, Code, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import copy, scratch
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.compiled.rng import STREAM

NOBODY = -1
"""Whom a finished game waits for."""
NO_MOVE = -100
"""In `actions`: the game has nothing pending."""


class Player(Code):
    """Who decides for a seat: Python, or a policy that is compiled into the driver."""

    PYTHON = 0
    RANDOM = 1
    HEURISTIC = 2


class Floor(NamedTuple):
    """The arrays of a set of tables; all but `players` have a row for each game."""

    games: Array
    seating: Array  # the agent in each seat
    players: Array  # the `Player` of each agent
    streams: Array  # one for each seat, so that no agent's luck depends on another's
    actions: Array
    vectors: Array
    earned: Array
    waiting: Array  # the agent that must act next


@kernel
def _choose(game: Record, player: int, seed: Array, vector: Array) -> int:
    dice = scratch(STREAM)
    dice.rng = seed
    if player == Player.HEURISTIC:
        return heuristic.choose(game, dice, vector)
    return transition.random_decision(game, dice, vector)


@inline_kernel
def _go_on(floor: Floor, index: int) -> None:
    game, action, vector = floor.games[index], floor.actions[index], floor.vectors[index]
    floor.actions[index] = NO_MOVE
    if transition.is_illegal(game, action):
        action = transition.instead_of_illegal(game)
    while True:
        transition.advance(game, action, vector)
        if game.paid:
            for seat in range(game.seats):
                floor.earned[index, seat] += game.rewards[seat]
        agent = floor.seating[index, game.seat] if game.status == Status.LIVE else NOBODY
        if agent == NOBODY or floor.players[agent] == Player.PYTHON:
            floor.waiting[index] = agent
            return
        seed = rng.next_word(floor.streams[index, game.seat])
        action = _choose(game, floor.players[agent], seed, vector)


def go_on(floor: Floor) -> None:
    """Play each game's pending action or command, then the built-in players' moves."""
    for index in range(len(floor.games)):
        if floor.actions[index] != NO_MOVE:
            _go_on(floor, index)


def look(games: Array, rows: Array, seats: Array, observation: Array, masks: Array) -> None:
    """Write the view of `seats[i]` in game `rows[i]`, and the mask of that game's seat to act."""
    for index in range(len(rows)):
        game = games[rows[index]]
        rules.observe(game, seats[index], observation[index])
        spread(masks[index].legal, game.legal)


def draw_seeds(streams: Array, rows: Array, seats: Array, seeds: Array) -> None:
    for index in range(len(rows)):
        seeds[index] = rng.next_word(streams[rows[index], seats[index]])


def determinize(games: Array, rows: Array, seeds: Array, worlds: Array) -> None:
    """Copy the games with all that the seat to act cannot see dealt again."""
    for index in range(len(rows)):
        world = worlds[index]
        copy(world, games[rows[index]])
        world.rng = ~seeds[index]  # not the stream that the agent itself starts from this seed
        single_step.determinize(world, world.seat)


def choose(worlds: Array, player: int, seeds: Array, actions: Array, vectors: Array) -> None:
    for index in range(len(worlds)):
        actions[index] = _choose(worlds[index], player, seeds[index], vectors[index])
