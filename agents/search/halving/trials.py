"""Compiled playouts that go on side by side, so that one pass of the network serves them all.

Each has its own game and its own random stream, so no result depends on the others.
"""

from typing import NamedTuple

import numpy as np

from touchline.agents.game_agents import SearchSettings
from touchline.agents.policy.move_scorer import evaluation_cache, seated
from touchline.agents.policy.move_scorer.inference import MOST_VIEWS
from touchline.agents.policy.move_scorer.seated import QUEUE, Seated
from touchline.agents.running import heuristic
from touchline.agents.search.halving import evaluators
from touchline.agents.search.halving.candidates import MOVE
from touchline.agents.search.halving.evaluators import PLAYOUT, Playout
from touchline.envs.core.compiled import rng, transition
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import copy, scratch

MOST_TRIALS = MOST_VIEWS
_NONE = -100
_TRIAL = np.dtype(
    [
        ("playout", PLAYOUT),
        *((name, "i8") for name in ("move", "made")),  # the candidate, and the actions so far
        *((name, "i8") for name in ("place", "action")),  # in the queue, and its answer
    ]
)
TRIALS = np.dtype([("trials", _TRIAL, (MOST_TRIALS,))])
_ASKED = np.dtype([("queue", QUEUE), ("keys", "i8", (MOST_VIEWS,))])


class Opponents(NamedTuple):
    """How the other sides play, where that differs from the searching side's policy."""

    policy: Seated | None
    at_random: bool


@inline_kernel
def begin(trial: Record, state: State, move: int, settings: SearchSettings) -> None:
    evaluators.begin(trial.playout, state, settings)
    trial.move, trial.made, trial.place, trial.action = move, 0, _NONE, _NONE


@inline_kernel
def _ask(policy: Seated, asked: Record, trial: Record, state: State) -> int:
    """The policy's action if it is known. Otherwise the trial joins the queue, if it has room."""
    queue, action, trial.action = asked.queue, trial.action, _NONE
    if action != _NONE or not seated.has_room(queue):
        return int(action)
    seated.look(policy, queue, state, True)
    key = evaluation_cache.key_of(policy.cache, state.legal, False)
    logits = policy.space.logits[queue.firsts[queue.views] : queue.firsts[queue.views + 1]]
    if evaluation_cache.recall(policy.cache, key, logits):
        return seated.draw(policy, queue, queue.views, rng.next_word(trial.playout))
    asked.keys[queue.views], trial.place = key, 0
    while asked.keys[trial.place] != key:  # trials often ask the same
        trial.place += 1
    if trial.place == queue.views:
        seated.enqueue(policy, queue)
    return _NONE


@kernel
def _answer(policy: Seated, asked: Record, trials: Array) -> None:
    queue = asked.queue
    seated.score(policy, queue, False)
    for view in range(queue.views):
        logits = policy.space.logits[queue.firsts[view] : queue.firsts[view + 1]]
        evaluation_cache.keep(policy.cache, asked.keys[view], logits)
    for trial in trials:
        if trial.place != _NONE:
            trial.action = seated.draw(policy, queue, trial.place, rng.next_word(trial.playout))
            trial.place = _NONE


@inline_kernel
def _by_rule(state: State, at_random: bool, playout: Record, vector: Array) -> int:
    if at_random:
        return transition.random_decision(state, playout, vector)
    return heuristic.choose(state, playout, vector)


@kernel
def _by_opponent(
    state: State, policy: Seated | None, at_random: bool, playout: Record, no_vector: Array
) -> int:
    if policy is not None:
        return seated.choose(policy, state, rng.next_word(playout))
    return _by_rule(state, at_random, playout, no_vector)


@kernel
def play_out(
    trials: Array,
    states: Array,
    candidates: Record,
    settings: SearchSettings,
    policy: Seated | None,
    at_random: bool,
    opponents: Opponents | None,
    value: Seated | None,
) -> None:
    """After its move, the seats of each trial go on by `policy`, or else by the heuristic."""
    asked, vector = scratch(_ASKED), scratch(MOVE).vector[: candidates.components]
    while True:
        seated.empty(asked.queue)
        for index in range(len(trials)):
            trial, state = trials[index], states[index]
            playout, move = trial.playout, candidates.moves[trial.move]
            while playout.stage == Playout.PLAYING:
                if trial.made < move.length:
                    action = move.actions[trial.made]
                    copy(vector, move.vector)
                elif opponents is not None and (state.seat - playout.seat) % state.sides:
                    theirs, by_chance = opponents
                    action = _by_opponent(state, theirs, by_chance, playout, vector[:0])
                elif policy is not None:
                    action = _ask(policy, asked, trial, state)
                    if action == _NONE:
                        break
                else:
                    action = _by_rule(state, at_random, playout, vector)
                transition.advance(state, action, vector)
                trial.made += 1
                if value is None:
                    evaluators.follow_score(playout, state, settings, trial.made < move.length)
                else:
                    evaluators.follow_rewards(playout, state, settings, trial.made < move.length)
        if asked.queue.views == 0:
            return
        if policy is not None:
            _answer(policy, asked, trials)


@kernel
def result(playout: Record, state: State, value: Seated | None) -> float:
    """What the seat that searches gets from a playout that has stopped."""
    if value is None:
        return evaluators.estimated(playout, state)
    else:  # noqa: RET505 (numba drops the branch that a `None` rules out)
        rest = seated.value(value, state) if playout.stage == Playout.AT_LEAF else 0.0
        return float(playout.banked + playout.at_stake * rest)
