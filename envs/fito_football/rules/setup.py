"""Set-ups, kick-offs and halves (F7, F8, F11, F12)."""

import numpy as np

from touchline.envs.core.compiled import rng
from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.compiled.record import RANDOM_SEAT, announce, finish
from touchline.envs.fito_football.physics.scene import NOBODY
from touchline.envs.fito_football.pitch import DIE, OUTFIELD, POSTS, body_of
from touchline.envs.fito_football.rules.formations import FORMATION_SPOTS, FREE_SET_UP
from touchline.envs.fito_football.rules.keeper import return_to_goal
from touchline.envs.fito_football.rules.spots import Zone, is_free, put_near
from touchline.envs.fito_football.state import Ending, News, Phase, Stage, begin, facing

_FIRST_OUTFIELD_NUMBER = 2


@kernel
def line_up(game: Record) -> None:
    """The keepers in goal, the die on the centre spot, and the disks as set up so far (F11)."""
    scene = game.scene
    scene.present = POSTS | 1 << DIE
    scene.x[DIE], scene.y[DIE] = 0.0, 0.0
    for team in range(2):
        return_to_goal(game, team)
        first = body_of(team, _FIRST_OUTFIELD_NUMBER)
        scene.present |= (1 << int(game.placed[team])) - 1 << first
        for index in range(OUTFIELD):
            scene.x[first + index] = facing(game, team) * game.set_up_x[team, index]
            # Adding zero keeps -0.0 out of positions.
            scene.y[first + index] = facing(game, team) * game.set_up_y[team, index] + 0.0


@kernel
def _ask_for_set_up(game: Record, team: int, stage: int) -> None:
    begin(game, Phase.SET_UP, team)
    game.stage = stage


@kernel
def start_half(game: Record, half: int) -> None:
    """`player_0` sets up first in the first half, and `player_1` in the second (F7)."""
    game.half, game.clock = half, 0.0
    clear(game.placed)
    clear(game.set_up_x)
    clear(game.set_up_y)
    line_up(game)
    _ask_for_set_up(game, half, Stage.FORMATION)


@kernel
def kick_off(game: Record, team: int) -> None:
    line_up(game)
    begin(game, Phase.KICK_OFF, team)
    announce(game, News.KICK_OFF, team, 0, 0)


@kernel
def _roll_for_kick_off(game: Record) -> int:
    """The higher roll kicks off, and ties roll again (F8)."""
    while True:
        first, second = 1 + rng.below(game, 6), 1 + rng.below(game, 6)
        if first != second:
            team = int(second > first)
            announce(game, News.ROLL, team, max(first, second), min(first, second))
            return team


@kernel
def _finish_set_up(game: Record) -> None:
    other = 1 - game.seat
    if game.placed[other] < OUTFIELD:
        line_up(game)
        _ask_for_set_up(game, other, Stage.FORMATION)
        return
    if game.opener == NOBODY:
        rolled = game.first_player == RANDOM_SEAT
        game.opener = _roll_for_kick_off(game) if rolled else game.first_player
    kick_off(game, game.opener ^ game.half)


@kernel
def choose_formation(game: Record, formation: int) -> None:
    team = game.seat
    announce(game, News.FORMATION, team, formation, 0)
    if formation == FREE_SET_UP:
        game.stage = Stage.COLUMN
        return
    for index in range(OUTFIELD):
        game.set_up_x[team, index] = FORMATION_SPOTS[formation, index, 0]
        game.set_up_y[team, index] = FORMATION_SPOTS[formation, index, 1]
    game.placed[team] = OUTFIELD
    _finish_set_up(game)


@inline_kernel
def next_to_set_up(game: Record) -> int:
    return body_of(game.seat, _FIRST_OUTFIELD_NUMBER + game.placed[game.seat])


@inline_kernel
def _own_half(game: Record) -> int:
    return Zone.LEFT_HALF if facing(game, game.seat) > 0.0 else Zone.RIGHT_HALF


@kernel
def may_set_up_at(game: Record, x: float, y: float) -> bool:
    """In its own half, out of the small area, and clear of the other pieces (F7)."""
    scene, ahead = game.scene, facing(game, game.seat)
    radius = np.float64(scene.radius[next_to_set_up(game)])
    return is_free(scene, ahead * x, ahead * y, radius, scene.present, _own_half(game))


@kernel
def set_up_disk(game: Record, x: float, y: float) -> None:
    """Put the next disk on the free legal spot nearest to (x, y), as its team sees the pitch."""
    scene, team, disk = game.scene, game.seat, next_to_set_up(game)
    ahead = facing(game, team)
    # Set-ups are kept in single precision; rounding first keeps a spot that is found free, free.
    x, y = np.float64(np.float32(x)), np.float64(np.float32(y))
    put_near(scene, disk, ahead * x, ahead * y, scene.present, _own_half(game))
    index = game.placed[team]
    game.set_up_x[team, index] = ahead * scene.x[disk]
    game.set_up_y[team, index] = ahead * scene.y[disk]
    game.placed[team] += 1
    line_up(game)
    announce(game, News.PLACE, team, _FIRST_OUTFIELD_NUMBER + index, 0)
    if game.placed[team] == OUTFIELD:
        _finish_set_up(game)
    else:
        _ask_for_set_up(game, team, Stage.COLUMN)


@kernel
def end_half(game: Record) -> None:
    """Any restart is lost. The team with more goals wins, and a draw stands (F12)."""
    if game.half == 0:
        announce(game, News.HALF_TIME, 0, 0, 0)
        start_half(game, 1)
    else:
        lead = game.goals[0] - game.goals[1]
        finish(game, int(lead > 0) | int(lead < 0) << 1, Ending.FULL_TIME)
