"""One game from decision to decision: new deals, forced moves, illegal actions, truncation."""

from touchline.envs.core.compiled import bits, rng, rules
from touchline.envs.core.compiled.jit import Array, Code, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy, pinned
from touchline.envs.core.compiled.record import (
    OnIllegal,
    SharedEnding,
    Status,
    all_seats,
    finish,
    side_seats,
)


class Command(Code):
    """What a driver can ask for in place of an action."""

    SETTLE = -1  # only take forced moves, as after loading a position
    DEAL = -2
    VECTOR = -3
    FORFEIT = -4
    HOLD = -5  # for a batch: leave the game as it is


@inline_kernel
def random_action(legal: Array, sampler: Record) -> int:
    return bits.nth(legal, rng.below(sampler, bits.count(legal)))


@kernel
def random_vector(vector: Array, sampler: Record) -> None:
    for index in range(len(vector)):
        vector[index] = 2.0 * rng.uniform(sampler) - 1.0


@inline_kernel
def random_decision(state: State, sampler: Record, vector: Array) -> int:
    if len(vector) == 0:
        return random_action(state.legal, sampler)
    random_vector(vector, sampler)
    return Command.VECTOR


@inline_kernel
def refresh_legal(state: State) -> None:
    clear(state.legal)
    if state.status == Status.LIVE:
        rules.legal_actions(state)


@inline_kernel
def _count_decision(state: State) -> None:
    state.steps += 1
    state.acted |= 1 << state.seat


@kernel
def begin(state: State, starts: Array) -> None:
    """A new game at one of the rows of `Game.start_table`. It has yet to `SETTLE`."""
    start = starts[rng.below(state, len(starts))]
    stream, deals = state.rng, state.deals
    copy(state, start.state)
    state.rng, state.deals = stream, deals + 1
    rules.deal_open(state, start.opening)


@inline_kernel
def opened(state: State, action: int, starts: Array) -> int:
    """What to `advance` by. Where there are `starts`, one of them takes the place of a deal."""
    if action == Command.DEAL and len(starts):
        begin(state, starts)
        return Command.SETTLE
    return action


@kernel
def obey(state: State, command: int, vector: Array) -> None:
    if command == Command.DEAL:
        state.status, state.winners, state.ending = Status.LIVE, 0, 0
        state.steps, state.acted, state.next_news = 0, 0, 0
        state.deals += 1
        clear(state.news)
        rules.reset(state)
    elif command == Command.VECTOR:
        _count_decision(state)
        rules.apply_vector(state, vector)
    elif command == Command.FORFEIT:
        offenders = side_seats(state, state.seat % state.sides)
        finish(state, all_seats(state) & ~offenders, SharedEnding.FORFEIT)


@kernel
def advance(state: State, action: int, vector: Array) -> None:
    """Play a legal action or a `Command`, then every move that leaves no choice."""
    if state.paid:
        clear(state.rewards)
        state.paid = False
    if action >= 0:
        _count_decision(state)
    else:
        obey(state, action, vector)
    while True:
        state = pinned(state)
        if action >= 0:
            rules.apply(state, action)
        refresh_legal(state)
        if bits.count(state.legal) != 1:
            break
        action = bits.first(state.legal)
    if state.steps >= state.max_steps and state.status == Status.LIVE:
        state.status, state.ending = Status.TRUNCATED, SharedEnding.MAX_STEPS
        clear(state.legal)


@inline_kernel
def is_illegal(state: State, action: int) -> bool:
    return action >= 0 and not bits.has(state.legal, action)


@kernel
def instead_of_illegal(state: State) -> int:
    """What the option `on_illegal` plays for a seat that ignored its mask."""
    if state.on_illegal == OnIllegal.FORFEIT:
        return Command.FORFEIT
    return random_action(state.legal, state)
