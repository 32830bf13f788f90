"""One game from decision to decision: new deals, forced moves, illegal actions, truncation."""

from touchline.envs.core.compiled import bits, rng, rules
from touchline.envs.core.compiled.jit import Array, Code, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear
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


@inline_kernel
def random_action(legal: Array, sampler: Record) -> int:
    return bits.nth(legal, rng.below(sampler, bits.count(legal)))


@kernel
def random_vector(vector: Array, sampler: Record) -> None:
    for index in range(len(vector)):
        vector[index] = 2.0 * rng.uniform(sampler) - 1.0


@inline_kernel
def random_decision(game: Record, sampler: Record, vector: Array) -> int:
    if len(vector) == 0:
        return random_action(game.legal, sampler)
    random_vector(vector, sampler)
    return Command.VECTOR


@inline_kernel
def refresh_legal(game: Record) -> None:
    clear(game.legal)
    if game.status == Status.LIVE:
        rules.legal_actions(game)


@kernel
def _obey(game: Record, command: int, vector: Array) -> None:
    if command == Command.DEAL:
        game.status, game.winners, game.ending = Status.LIVE, 0, 0
        game.steps, game.next_news = 0, 0
        game.deals += 1
        clear(game.news)
        rules.reset(game)
    elif command == Command.VECTOR:
        game.steps += 1
        rules.apply_vector(game, vector)
    elif command == Command.FORFEIT:
        offenders = side_seats(game, game.seat % game.sides)
        finish(game, all_seats(game) & ~offenders, SharedEnding.FORFEIT)


@kernel
def advance(game: Record, action: int, vector: Array) -> None:
    """Play a legal action or a `Command`, then every move that leaves no choice."""
    if game.paid:
        clear(game.rewards)
        game.paid = False
    if action >= 0:
        game.steps += 1
    else:
        _obey(game, action, vector)
    while True:
        if action >= 0:
            rules.apply(game, action)
        refresh_legal(game)
        if bits.count(game.legal) != 1:
            break
        action = bits.nth(game.legal, 0)
    if game.steps >= game.max_steps and game.status == Status.LIVE:
        game.status, game.ending = Status.TRUNCATED, SharedEnding.MAX_STEPS
        clear(game.legal)


@inline_kernel
def is_illegal(game: Record, action: int) -> bool:
    return action >= 0 and not bits.has(game.legal, action)


@kernel
def instead_of_illegal(game: Record) -> int:
    """What the option `on_illegal` plays for a seat that ignored its mask."""
    if game.on_illegal == OnIllegal.FORFEIT:
        return Command.FORFEIT
    return random_action(game.legal, game)
