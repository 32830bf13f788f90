"""The steps of a move, which both forms of action go through."""

from touchline.envs.core.compiled.jit import State, inline_kernel
from touchline.envs.fito_football.actions import BEARING_X, BEARING_Y
from touchline.envs.fito_football.pitch import body_of, keeper_of, set_of
from touchline.envs.fito_football.rules.keeper import take_up
from touchline.envs.fito_football.state import Stage, facing, has_placed_taker, is_throw


@inline_kernel
def choosable_disks(state: State) -> int:
    """Bit `n - 1` for each disk `n` that may be chosen: a second flick needs another (F10, F18)."""
    return int(state.lineups[state.seat] & ~(set_of(state.barred) >> keeper_of(state.seat)))


@inline_kernel
def may_wait(state: State) -> bool:
    """At the first decision of a flick or a throw. The clock stands still for placing (F12)."""
    starts_with_aim = is_throw(state.phase) | has_placed_taker(state.phase)
    return bool(state.stage == (Stage.AIM if starts_with_aim else Stage.DISK))


@inline_kernel
def choose_disk(state: State, number: int) -> None:
    take_up(state, body_of(state.seat, number))
    state.stage = Stage.PLACE if has_placed_taker(state.phase) else Stage.AIM


@inline_kernel
def take_aim(state: State, ux: float, uy: float) -> None:
    state.aim_x, state.aim_y, state.stage = ux, uy, Stage.POWER


@inline_kernel
def bearing_direction(state: State, bearing: int) -> tuple[float, float]:
    """A bearing of the team to act, as a direction on the pitch."""
    ahead = facing(state, state.seat)
    return ahead * BEARING_X[bearing], ahead * BEARING_Y[bearing]
