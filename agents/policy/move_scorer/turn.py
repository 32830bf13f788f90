"""A policy's turn in a `Runner`'s games, from the views to the moves, in one compiled call."""

from collections.abc import Callable
from functools import partial

import numpy as np

from touchline.agents.policy.move_scorer import seated
from touchline.agents.policy.move_scorer.seated import CompiledForm, Seated
from touchline.agents.running.drivers import RunnerArrays
from touchline.envs.core.compiled import rng
from touchline.envs.core.compiled.cache import bound_once
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.compiled.memory import prefetch, scratch


def take_turn(arrays: RunnerArrays, agent: int, policy: Seated, rows: Array) -> int:
    """Queue a move in each game that waits for `agent`. Lists them in `rows`; returns how many."""
    games = 0
    for row in range(len(arrays.waiting)):
        rows[games] = row
        games += arrays.waiting[row] == agent
    queue, begun = scratch(seated.QUEUE), 0
    while begun < games:
        seated.empty(queue)
        while begun + queue.views < games and seated.has_room(queue):
            prefetch(arrays.states[rows[min(begun + queue.views + 1, games - 1)]])
            seated.look(policy, queue, arrays.states[rows[begun + queue.views]], True)
            seated.enqueue(policy, queue)
        seated.score(policy, queue, False)
        for view in range(queue.views):
            row = rows[begun + view]
            seed = rng.next_word(arrays.streams[row, arrays.states[row].seat])
            arrays.actions[row] = seated.draw(policy, queue, view, seed)
        begun += queue.views
    return games


def bind_turn(
    form: CompiledForm, temperature: float, number: int, arrays: RunnerArrays
) -> Callable[[], int]:
    rows = np.empty(len(arrays.states), np.int64)
    arguments = arrays, number, form.seated(temperature), rows
    turn = bound_once(form.read.compiled(take_turn), *arguments)
    return partial(turn, *arguments)
