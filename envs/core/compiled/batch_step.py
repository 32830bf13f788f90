"""Drivers for a batch of games. Each game touches only its own row of each buffer."""

from typing import NamedTuple

from touchline.envs.core.compiled import atomics, bits, rng, rules, single_step, transition
from touchline.envs.core.compiled.jit import Array, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy, pinned, prefetch
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.compiled.transition import Command

CHUNKS_A_LANE = 16
_LOOK_AHEAD = 2
_MOST_CACHED = 4 << 20  # bytes of records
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
    starts: Array
    autoreset: bool


@kernel
def _keep_result(buffers: Buffers, index: int, state: State) -> None:
    buffers.terminated[index] = state.status == Status.FINISHED
    buffers.truncated[index] = state.status == Status.TRUNCATED
    buffers.ending[index] = state.ending
    for seat in range(state.seats):
        buffers.winners[index, seat] = state.winners >> seat & 1
        rules.observe(state, seat, buffers.final_observation[index, seat])


@kernel
def _allow_all(buffers: Buffers, index: int) -> None:
    """In a game that waits any action will do, and an empty mask makes NaN in a softmax."""
    for word in range(buffers.legal.shape[1]):
        buffers.legal[index, word] = -1
    bits.spread(buffers.masks[index].legal, buffers.legal[index])
    buffers.sampled[index] = 0


@inline_kernel
def _show(buffers: Buffers, index: int, state: State) -> None:
    buffers.seat[index] = state.seat
    rules.observe(state, state.seat, buffers.observation[index])
    if state.status != Status.LIVE:
        _allow_all(buffers, index)
        return
    for word in range(len(state.legal)):  # `copy` would not know the row's size, and make a call
        buffers.legal[index, word] = state.legal[word]
    if buffers.vectors.shape[1] == 0:
        buffers.sampled[index] = transition.random_action(state.legal, buffers.samplers[index])
    bits.spread(buffers.masks[index].legal, state.legal)


@inline_kernel
def _add_rewards(buffers: Buffers, index: int, state: State) -> None:
    if state.paid:
        for seat in range(state.seats):
            buffers.rewards[index, seat] += state.rewards[seat]


@kernel
def _step_games(buffers: Buffers, start: int, stop: int) -> None:
    clear(buffers.rewards[start:stop])
    clear(buffers.terminated[start:stop])
    clear(buffers.truncated[start:stop])
    for index in range(start, stop):
        state, action = pinned(buffers.states[index]), buffers.actions[index]
        # The rules jump about in a record, which the processor cannot foresee.
        coming = pinned(buffers.states[min(index + _LOOK_AHEAD, stop - 1)])
        rules.prefetch_game(state, coming)
        waits = state.status != Status.LIVE and action != Command.DEAL and action != Command.SETTLE
        if waits or action == Command.HOLD:
            buffers.terminated[index] = state.status == Status.FINISHED
            buffers.truncated[index] = state.status == Status.TRUNCATED
            continue
        if transition.is_illegal(state, action):
            action = transition.instead_of_illegal(state)
        while True:
            state = pinned(state)
            action = transition.opened(state, action, buffers.starts)
            transition.advance(state, action, buffers.vectors[index])
            _add_rewards(buffers, index, state)
            if state.status == Status.LIVE:
                break
            _keep_result(buffers, index, state)
            if not buffers.autoreset:
                break
            action = Command.DEAL
        if buffers.states.nbytes > _MOST_CACHED:  # it drops prefetches while many lines are due
            rules.prefetch_game(state, pinned(coming))
        _show(buffers, index, pinned(state))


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


def accept(
    actions: Array, where: Array, legal: Array, total: int, lenient: bool, accepted: Array
) -> int:
    """Copy `actions`; returns the first game whose action cannot be played, or -1.

    An empty `where` stands for all games.
    """
    for index in range(len(actions)):
        action = actions[index]
        if len(where) and not where[index]:
            action = Command.HOLD
        elif not (0 <= action < total and (lenient or bits.has(legal[index], action))):
            return index
        accepted[index] = action
    return -1


def sample(legal: Array, samplers: Array, total: int, actions: Array) -> None:
    for index in range(len(actions)):
        # The row of a game that has ended has every bit set, those past the last action too.
        actions[index] = min(transition.random_action(legal[index], samplers[index]), total - 1)


def sample_vectors(samplers: Array, vectors: Array) -> None:
    for index in range(len(vectors)):
        transition.random_vector(vectors[index], samplers[index])


def playout(start: int, stop: int, buffers: Buffers, decisions: int) -> int:
    """Make `decisions` random decisions in each game, unobserved; returns how many games ended."""
    ended = 0
    clear(buffers.rewards[start:stop])
    for index in range(start, stop):
        state, sampler = buffers.states[index], buffers.samplers[index]
        vector, left = buffers.vectors[index], decisions
        while left > 0 if state.status == Status.LIVE else buffers.autoreset:
            if state.status != Status.LIVE:
                action = transition.opened(state, Command.DEAL, buffers.starts)
            elif left == decisions and len(vector) == 0:
                action, left = buffers.sampled[index], left - 1
            else:
                action, left = transition.random_decision(state, sampler, vector), left - 1
            transition.advance(state, action, vector)
            _add_rewards(buffers, index, state)
            ended += state.status != Status.LIVE
    return ended


def copy_games(
    start: int,
    stop: int,
    buffers: Buffers,
    source: Array,
    rows: Array,
    seeds: Array,
    purposes: tuple[int, int],
) -> None:
    """Fill a new batch with the games `rows`.

    With `seeds`, the unseen cards are dealt again. The `purposes` are those of the streams for that
    and for sampling.
    """
    for index in range(start, stop):
        state = pinned(buffers.states[index])
        copy(state, source[rows[index]])
        state.acted = 0
        prefetch(buffers.states[min(index + 1, stop - 1)])
        if len(seeds):
            state.rng = rng.stream_of(seeds[index], purposes[0])
            buffers.samplers[index].rng = rng.stream_of(seeds[index], purposes[1])
            single_step.determinize(state, state.seat)
        if state.status != Status.LIVE:
            _keep_result(buffers, index, state)
        _show(buffers, index, state)
