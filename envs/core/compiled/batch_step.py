"""Drivers for a batch of games. Each game touches only its own row of each buffer."""

from typing import NamedTuple

from touchline.envs.core.compiled import atomics, bits, rules, transition
from touchline.envs.core.compiled.jit import Array, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy, prefetch
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.compiled.transition import Command

CHUNKS_A_LANE = 16
_LOOK_AHEAD = 2
# Indices in `counters`, two cache lines apart. Lane `i` counts its chunks at CLAIMED + i * SPACING.
SPACING = 16
ROUND, FINISHED, CLAIMED = 0, SPACING, 2 * SPACING


class Buffers(NamedTuple):
    states: Array
    actions: Array
    vectors: Array  # no columns when the game is played with discrete actions
    legal: Array  # `state.legal` side by side, so that sampling and checking skip the records
    samplers: Array
    sampled: Array  # drawn in the step, where it costs half as much and is shared between threads
    observation: Array
    masks: Array
    seat: Array
    rewards: Array
    terminated: Array
    truncated: Array
    winners: Array
    ending: Array
    final_observation: Array


@kernel
def _keep_result(buffers: Buffers, index: int) -> None:
    state = buffers.states[index]
    buffers.ending[index] = state.ending
    for seat in range(state.seats):
        buffers.winners[index, seat] = state.winners >> seat & 1
        rules.observe(state, seat, buffers.final_observation[index, seat])


@kernel
def _step_games(buffers: Buffers, start: int, stop: int) -> None:
    clear(buffers.rewards[start:stop])
    clear(buffers.terminated[start:stop])
    clear(buffers.truncated[start:stop])
    for index in range(start, stop):
        # The rules jump about in a record, which the processor cannot foresee.
        prefetch(buffers.states[min(index + _LOOK_AHEAD, stop - 1)])
        state, action = buffers.states[index], buffers.actions[index]
        if transition.is_illegal(state, action):
            action = transition.instead_of_illegal(state)
        while True:
            transition.advance(state, action, buffers.vectors[index])
            if state.paid:
                for seat in range(state.seats):
                    buffers.rewards[index, seat] += state.rewards[seat]
            if state.status == Status.LIVE:
                break
            buffers.terminated[index] = state.status == Status.FINISHED
            buffers.truncated[index] = state.status == Status.TRUNCATED
            _keep_result(buffers, index)
            action = Command.DEAL
        buffers.seat[index] = state.seat
        if buffers.vectors.shape[1] == 0:
            buffers.sampled[index] = transition.random_action(state.legal, buffers.samplers[index])
        copy(buffers.legal[index], state.legal)
        bits.spread(buffers.masks[index].legal, state.legal)
        rules.observe(state, state.seat, buffers.observation[index])


@inline_kernel
def _claim_chunk(counters: Array, lane: int, lanes: int) -> int:
    """A chunk of this round, from the thread's own lane while it lasts; -1 when none is left."""
    limit = atomics.load(counters, ROUND) * CHUNKS_A_LANE
    for offset in range(lanes):
        other = (lane + offset) % lanes
        claimed = atomics.load(counters, CLAIMED + other * SPACING)
        while claimed < limit:
            if atomics.claim(counters, CLAIMED + other * SPACING, claimed):
                return int(other * CHUNKS_A_LANE + claimed % CHUNKS_A_LANE)
            claimed = atomics.load(counters, CLAIMED + other * SPACING)
    return -1


def step(buffers: Buffers, counters: Array, lane: int, lanes: int, patience: int) -> None:
    """Step every game, restarting those that end, shared between `lanes` threads.

    Lane 0 opens a round and returns when it is complete. The others stay for further rounds,
    because waking a thread takes longer than a small round. All give up after `patience` idle
    turns.
    """
    size, chunks = len(buffers.states), lanes * CHUNKS_A_LANE if lanes > 1 else 1
    if lane == 0 and lanes > 1:
        atomics.add(counters, ROUND, 1)
    idle = 0
    while idle < patience:
        chunk = _claim_chunk(counters, lane, lanes) if lanes > 1 else 0
        if chunk >= 0:
            _step_games(buffers, size * chunk // chunks, size * (chunk + 1) // chunks)
            if lanes == 1:
                return
            atomics.add(counters, FINISHED, 1)
            idle = 0
        elif lane == 0 and atomics.load(counters, FINISHED) == counters[ROUND] * chunks:
            return
        else:
            atomics.pause()
            idle += 1


def accept(actions: Array, legal: Array, total: int, lenient: bool, accepted: Array) -> int:
    """Copy `actions`; returns the first game whose action cannot be played, or -1."""
    for index in range(len(actions)):
        action = actions[index]
        if not (0 <= action < total and (lenient or bits.has(legal[index], action))):
            return index
        accepted[index] = action
    return -1


def sample(legal: Array, samplers: Array, actions: Array) -> None:
    for index in range(len(actions)):
        actions[index] = transition.random_action(legal[index], samplers[index])


def sample_vectors(samplers: Array, vectors: Array) -> None:
    for index in range(len(vectors)):
        transition.random_vector(vectors[index], samplers[index])


def playout(buffers: Buffers, start: int, stop: int, decisions: int) -> int:
    """Make `decisions` random decisions in each game, unobserved; returns how many games ended."""
    ended = 0
    for index in range(start, stop):
        state, sampler, vector = (
            buffers.states[index],
            buffers.samplers[index],
            buffers.vectors[index],
        )
        left = decisions
        while left > 0 or state.status != Status.LIVE:
            if state.status == Status.LIVE:
                drawn = left == decisions and len(vector) == 0
                action = (
                    buffers.sampled[index]
                    if drawn
                    else transition.random_decision(state, sampler, vector)
                )
                left -= 1
            else:
                action = Command.DEAL
                ended += 1
            transition.advance(state, action, vector)
    return ended
