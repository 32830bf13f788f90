"""The record that holds a match, and its codes."""

import numpy as np

from touchline.envs.core.compiled.jit import Code, State, inline_kernel
from touchline.envs.core.compiled.record import game_record
from touchline.envs.fito_football.actions import ACTIONS
from touchline.envs.fito_football.physics.scene import NOBODY, SCENE
from touchline.envs.fito_football.pitch import DIE, OUTFIELD, barrier_of


class Phase(Code):
    """What the team to act is doing."""

    SET_UP = 0
    KICK_OFF = 1
    SECOND_FLICK = 2  # of a kick-off or a corner
    OPEN_PLAY = 3
    THROW_IN = 4
    GOAL_KICK = 5
    CORNER = 6
    FOUL = 7  # the offender's team places that disk
    FREE_KICK = 8


class Stage(Code):
    """Which part of its move it chooses next."""

    FORMATION = 0
    COLUMN = 1
    ROW = 2
    DISK = 3
    PLACE = 4
    AIM = 5
    POWER = 6


class News(Code):
    """The kinds of event. Unless noted, `a` is a disk's number and `b` the power in per cent."""

    FORMATION = 1  # a: which
    ROLL = 2  # a, b: the higher and the lower roll
    KICK_OFF = 3
    HIT = 4
    MISS = 5
    THROW = 6
    WAIT = 7
    GOAL = 8
    OWN_GOAL = 9  # the seat is the team that gains it
    THROW_IN = 10
    GOAL_KICK = 11
    CORNER = 12
    FOUL = 13
    PLACE = 14
    HALF_TIME = 15


class Ending(Code):
    FULL_TIME = 0
    DRILL_PASSED = 1
    DRILL_FAILED = 2


def in_words(code: Phase | Stage) -> str:
    hyphened = code.name in ("SET_UP", "KICK_OFF", "THROW_IN")
    return code.name.lower().replace("_", "-" if hyphened else " ")


SHOT = np.dtype([("rng", "u8"), ("vx", "f8"), ("vy", "f8"), ("spin", "f8"), ("body", "i8")])

RECORD = game_record(
    ACTIONS.total,
    [
        ("phase", "i1"),
        ("stage", "i1"),
        ("half", "i1"),  # 0 or 1
        ("opener", "i1"),  # the team that kicked off the match, or NOBODY as yet
        ("chosen", "i1"),  # the body being placed, flicked or thrown, or NOBODY
        ("barred", "i1"),  # the disk that made the first of two flicks, or NOBODY
        ("offender", "i1"),  # the disk placed for the free kick, or NOBODY
        ("loses_turn", "?"),  # whether the other team flicks after this goal kick
        ("column", "i1"),  # chosen for the next disk of a free set-up
        ("placed", "i1", (2,)),  # how many of its ten disks each team has set up
        ("goals", "i2", (2,)),
        ("clock", "f8"),  # seconds played in this half
        ("aim_x", "f8"),  # a unit vector in the stage POWER, and otherwise zero
        ("aim_y", "f8"),
        ("half_seconds", "f8"),
        # The spots of disks 2 to 11 as their own team sees them, attacking to the right.
        ("set_up_x", "f4", (2, OUTFIELD)),
        ("set_up_y", "f4", (2, OUTFIELD)),
        # A keeper in goal is absent and its barrier present; its place is where it would set off.
        ("scene", SCENE),
        ("turn_seconds", "f8"),
        ("think_seconds", "f8"),
        ("flick_speed", "f8"),
        ("throw_speed", "f8"),
        ("strike_offset", "f8"),
        ("aim_error", "f8"),  # radians
        ("speed_error", "f8"),
        ("last_shot", SHOT),  # enough to repeat it for an animation
        ("flicks", "i8"),
        ("throws", "i8"),
        ("event_caps", "i8"),
        ("continuous", "?"),
        ("vector_size", "i1"),  # of the game's own actions: 0 where they are discrete
        ("drill", "?"),
        ("holds_lead", "?"),  # whether the drill's task is to defend
        ("lineups", "i2", (2,)),  # bit `n - 1` for each disk `n` that a team may flick
    ],
)


@inline_kernel
def facing(state: State, team: int) -> float:
    """1 for the team that attacks toward +x, and -1 for the other. Ends change at half time."""
    return float(1 - 2 * (team ^ state.half))


@inline_kernel
def defender_at(state: State, x: float) -> int:
    """The team whose goal is at the same end as `x`."""
    return int(x > 0.0) ^ int(state.half)


@inline_kernel
def keeper_in_goal(state: State, team: int) -> bool:
    return bool(state.scene.present >> barrier_of(team) & 1)


@inline_kernel
def is_throw(phase: int) -> bool:
    return (phase == Phase.THROW_IN) | (phase == Phase.GOAL_KICK)


@inline_kernel
def has_placed_taker(phase: int) -> bool:
    return (phase == Phase.CORNER) | (phase == Phase.FREE_KICK)


@inline_kernel
def begin(state: State, phase: int, team: int) -> None:
    """Give `team` a new move, with nothing chosen yet."""
    thrown = is_throw(phase)
    state.phase, state.seat = phase, team
    state.stage = Stage.AIM if thrown else Stage.DISK
    state.chosen = DIE if thrown else NOBODY
    state.barred, state.offender, state.loses_turn = NOBODY, NOBODY, False
    state.column, state.aim_x, state.aim_y = 0, 0.0, 0.0
