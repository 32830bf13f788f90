"""What follows a flick, a throw or a wait (F9 to F24), judged from the list of events."""

from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import scratch
from touchline.envs.core.compiled.record import announce
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.physics.scene import LOG, Kind, Side
from touchline.envs.fito_football.pitch import DIE, FIRST_POST, HALF_GOAL
from touchline.envs.fito_football.rules import drills, restarts
from touchline.envs.fito_football.rules.keeper import tidy_disks
from touchline.envs.fito_football.rules.setup import end_half
from touchline.envs.fito_football.rules.shots import shoot
from touchline.envs.fito_football.state import News, Phase, begin, defender_at, is_throw

NO_FOUL = -1


@inline_kernel
def _touching(event: Record) -> int:
    """The set of the two bodies that touch in an event; empty if none do."""
    touch = (event.kind == Kind.CONTACT) | (event.kind == Kind.PERCH)
    return pitch.set_of(event.body) | pitch.set_of(event.other) if touch else 0


@inline_kernel
def first_touches(log: Record, disk: int) -> tuple[bool, int]:
    """Whether the flicked disk touched the die, and the event in which it fouled first (F21)."""
    opponents, foul = pitch.bodies_of(1 - pitch.team_of(disk)), NO_FOUL
    for index in range(1, log.count if log.exit < 0 else log.exit):
        pair = _touching(log.events[index])
        if pair >> disk & 1:
            if pair >> DIE & 1:
                return True, foul
            if pair & opponents and foul == NO_FOUL:
                foul = index
    return False, foul


@inline_kernel
def last_touch(state: State, log: Record) -> int:
    """The thrower (F17), or the team that touched the die last; posts do not count (F13)."""
    if not is_throw(state.phase):
        for index in range(log.exit - 1, 0, -1):
            pair = _touching(log.events[index])
            if pair >> DIE & 1 and pair & (pitch.bodies_of(0) | pitch.bodies_of(1)):
                return int(pair & pitch.bodies_of(1) != 0)
    return int(state.seat)


@inline_kernel
def is_in_goal(scene: Record, leaving: Record) -> bool:
    """Whether the die crossed a goal line between the posts and under the bar (F6, F11)."""
    between = abs(leaving.y) < HALF_GOAL + scene.radius[FIRST_POST]
    under = leaving.z + scene.height[DIE] <= scene.height[FIRST_POST]
    return bool(leaving.side <= Side.RIGHT and between and under)


@inline_kernel
def can_score(phase: int) -> bool:
    """Not the first flick of a kick-off (F10) or a corner (F18), and no throw (F17)."""
    return not (phase == Phase.KICK_OFF or phase == Phase.CORNER or is_throw(phase))


@kernel
def _die_went_out(state: State, log: Record) -> None:
    team, leaving = int(state.seat), log.events[log.exit]
    defender, toucher = defender_at(state, leaving.x), last_touch(state, log)
    in_goal = is_in_goal(state.scene, leaving)
    if in_goal and can_score(state.phase):
        restarts.award_goal(state, 1 - defender, toucher)
    elif in_goal and defender == team:  # F20
        restarts.award_corner(state, 1 - team)
    elif in_goal or state.phase == Phase.CORNER:  # F10, F17, F18
        restarts.award_goal_kick(state, 1 - team)
    elif leaving.side > Side.RIGHT:  # F14
        restarts.award_throw_in(state, 1 - toucher)
    elif toucher == defender:  # F15
        restarts.award_corner(state, 1 - defender)
    else:
        restarts.award_goal_kick(state, defender)


@kernel
def _die_stopped_in_small_area(state: State) -> None:
    """A goal kick to that area's team (F24), which gains nothing by causing one itself (F16)."""
    defender = defender_at(state, state.scene.x[DIE])
    own_doing = defender == state.seat
    if own_doing and state.phase == Phase.GOAL_KICK:
        restarts.award_corner(state, 1 - defender)
    else:
        restarts.award_goal_kick(state, defender)
        state.loses_turn = own_doing


@inline_kernel
def _play_on(state: State) -> None:
    """A second flick (F10, F18), the thrower's turn (F14, F16), or the other team's (F9)."""
    team, disk = int(state.seat), int(state.chosen)
    if state.phase == Phase.KICK_OFF or state.phase == Phase.CORNER:
        begin(state, Phase.SECOND_FLICK, team)
        state.barred = disk
    else:
        keeps_turn = is_throw(state.phase) and not state.loses_turn
        begin(state, Phase.OPEN_PLAY, team if keeps_turn else 1 - team)


@inline_kernel
def _spend(state: State, seconds: float) -> None:
    """The clock is judged only once everything has stopped moving (F12)."""
    if state.drill:
        drills.judge(state)
        return
    state.clock += seconds
    if state.clock >= state.half_seconds:
        end_half(state)


@kernel
def play_shot(state: State, power: float, spin: float) -> None:
    """Make the flick or the throw that is aimed, and rule on it."""
    log, body, per_cent = scratch(LOG), int(state.chosen), int(100.0 * power + 0.5)
    shoot(state, power, spin, log)
    if body == DIE:
        touched, foul = True, NO_FOUL
        announce(state, News.THROW, state.seat, 0, per_cent)
    else:
        touched, foul = first_touches(log, body)
        announce(
            state, News.HIT if touched else News.MISS, state.seat, pitch.number_of(body), per_cent
        )
    tidy_disks(state, log)
    if state.phase == Phase.CORNER and not touched:  # F18: a miss is never a foul
        restarts.award_goal_kick(state, 1 - state.seat)
    elif foul != NO_FOUL:
        restarts.award_free_kick(state, body, log.events[foul].x, log.events[foul].y)
    elif log.exit >= 0:
        _die_went_out(state, log)
    elif pitch.in_small_area(state.scene.x[DIE], state.scene.y[DIE]):
        _die_stopped_in_small_area(state)
    else:
        _play_on(state)
    _spend(state, state.think_seconds + log.duration)


@kernel
def run_out_of_time(state: State) -> None:
    """The action `wait`: the move goes to the other team (F10, F12, F16, F17)."""
    other, log = 1 - state.seat, scratch(LOG)
    # The time that a leader wastes is added on; otherwise it would wait out the match.
    leads = state.goals[state.seat] > state.goals[other]
    announce(state, News.WAIT, state.seat, 0, 0)
    log.count, log.moved = 0, pitch.set_of(state.chosen)  # placed disks may stand off the pitch
    tidy_disks(state, log)
    if state.phase == Phase.THROW_IN:
        restarts.award_throw_in(state, other)
    elif state.phase == Phase.GOAL_KICK:
        restarts.award_corner(state, other)
    elif state.phase == Phase.CORNER:
        restarts.award_goal_kick(state, other)
    else:
        begin(state, Phase.OPEN_PLAY, other)
    _spend(state, state.think_seconds if leads else state.turn_seconds)
