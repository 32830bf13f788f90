"""A policy's turn in a `Runner`'s games, from the views to the moves, in one compiled call."""

from collections.abc import Callable
from functools import partial

import numpy as np

from touchline.agents.policy.move_scorer import inference, seated
from touchline.agents.policy.move_scorer.seated import CompiledForm, Seated
from touchline.agents.running.drivers import RunnerArrays
from touchline.envs.core.compiled import bits, rng, rules
from touchline.envs.core.compiled.cache import bound_once
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.compiled.memory import prefetch


def take_turn(arrays: RunnerArrays, agent: int, policy: Seated, rows: Array) -> int:
    """Queue a move in each game that waits for `agent`. Lists them in `rows`; returns how many."""
    games = 0
    for row in range(len(arrays.waiting)):
        rows[games] = row
        games += arrays.waiting[row] == agent
    space, begun = policy.space, 0
    while begun < games:
        views = moves = 0
        while begun + views < games and inference.has_room(views, moves):
            prefetch(arrays.states[rows[min(begun + views + 1, games - 1)]])
            state = arrays.states[rows[begun + views]]
            count = seated.list_legal(state, policy.legal[moves:])
            rules.observe(state, state.seat, policy.observation)
            seated.describe(policy, views, moves, count)
            views, moves = views + 1, moves + count
        inference.evaluate(policy.network, space, views, moves, False)
        first = 0
        for row in rows[begun : begun + views]:
            state = arrays.states[row]
            logits = space.logits[first : first + bits.count(state.legal)]
            seed = rng.next_word(arrays.streams[row, state.seat])
            place = inference.pick(logits, policy.temperature, seed, space.draws)
            arrays.actions[row], first = policy.legal[first + place], first + len(logits)
        begun += views
    return games


def bind_turn(
    form: CompiledForm, temperature: float, number: int, arrays: RunnerArrays
) -> Callable[[], int]:
    rows = np.empty(len(arrays.states), np.int64)
    arguments = arrays, number, form.seated(temperature), rows
    turn = bound_once(form.read.compiled(take_turn), *arguments)
    return partial(turn, *arguments)
