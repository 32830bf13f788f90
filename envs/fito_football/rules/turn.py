"""The steps of a move, which both forms of action go through."""

from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear
from touchline.envs.fito_football.physics.scene import NOBODY
from touchline.envs.fito_football.pitch import WHOLE_SQUAD, body_of, keeper_of, set_of
from touchline.envs.fito_football.rules.keeper import take_up
from touchline.envs.fito_football.rules.setup import start_half
from touchline.envs.fito_football.state import Stage, has_placed_taker, is_throw


@kernel
def reset(game: Record) -> None:
    clear(game.goals)
    game.opener = NOBODY
    start_half(game, 0)


@kernel
def determinize(game: Record, seat: int) -> None:
    """Nothing is hidden but the errors to come, and the core gives those a new stream."""


@inline_kernel
def choosable_disks(game: Record) -> int:
    """Bit `n - 1` for each disk `n` that may be chosen: a second flick needs another (F10, F18)."""
    return WHOLE_SQUAD & ~(set_of(game.barred) >> keeper_of(game.seat))


@inline_kernel
def may_wait(game: Record) -> bool:
    """At the first decision of a flick or a throw. The clock stands still for placing (F12)."""
    starts_with_aim = is_throw(game.phase) | has_placed_taker(game.phase)
    return bool(game.stage == (Stage.AIM if starts_with_aim else Stage.DISK))


@inline_kernel
def choose_disk(game: Record, number: int) -> None:
    take_up(game, body_of(game.seat, number))
    game.stage = Stage.PLACE if has_placed_taker(game.phase) else Stage.AIM


@inline_kernel
def take_aim(game: Record, ux: float, uy: float) -> None:
    game.aim_x, game.aim_y, game.stage = ux, uy, Stage.POWER
