"""What follows a flick, a throw or a wait (F9 to F24), judged from the list of events."""

from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import scratch
from touchline.envs.core.compiled.record import announce
from touchline.envs.fito_football.physics.scene import LOG, Kind, Side
from touchline.envs.fito_football.pitch import (
    DIE,
    FIRST_POST,
    HALF_GOAL,
    bodies_of,
    in_small_area,
    number_of,
    set_of,
    team_of,
)
from touchline.envs.fito_football.rules.keeper import tidy_disks
from touchline.envs.fito_football.rules.restarts import (
    award_corner,
    award_free_kick,
    award_goal,
    award_goal_kick,
    award_throw_in,
)
from touchline.envs.fito_football.rules.setup import end_half
from touchline.envs.fito_football.rules.shots import shoot
from touchline.envs.fito_football.state import News, Phase, begin, defender_at, is_throw

NO_FOUL = -1


@inline_kernel
def _touching(event: Record) -> int:
    """The set of the two bodies that touch in an event; empty if none do."""
    touch = (event.kind == Kind.CONTACT) | (event.kind == Kind.PERCH)
    return set_of(event.body) | set_of(event.other) if touch else 0


@inline_kernel
def first_touches(log: Record, disk: int) -> tuple[bool, int]:
    """Whether the flicked disk touched the die, and the event in which it fouled first (F21)."""
    opponents, foul = bodies_of(1 - team_of(disk)), NO_FOUL
    for index in range(1, log.count if log.exit < 0 else log.exit):
        pair = _touching(log.events[index])
        if pair >> disk & 1:
            if pair >> DIE & 1:
                return True, foul
            if pair & opponents and foul == NO_FOUL:
                foul = index
    return False, foul


@inline_kernel
def last_touch(game: Record, log: Record) -> int:
    """The thrower (F17), or the team that touched the die last; posts do not count (F13)."""
    if not is_throw(game.phase):
        for index in range(log.exit - 1, 0, -1):
            pair = _touching(log.events[index])
            if pair >> DIE & 1 and pair & (bodies_of(0) | bodies_of(1)):
                return int(pair & bodies_of(1) != 0)
    return int(game.seat)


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
def _die_went_out(game: Record, log: Record) -> None:
    team, leaving = int(game.seat), log.events[log.exit]
    defender, toucher = defender_at(game, leaving.x), last_touch(game, log)
    in_goal = is_in_goal(game.scene, leaving)
    if in_goal and can_score(game.phase):
        award_goal(game, 1 - defender, toucher)
    elif in_goal and defender == team:  # F20
        award_corner(game, 1 - team)
    elif in_goal or game.phase == Phase.CORNER:  # F10, F17, F18
        award_goal_kick(game, 1 - team)
    elif leaving.side > Side.RIGHT:  # F14
        award_throw_in(game, 1 - toucher)
    elif toucher == defender:  # F15
        award_corner(game, 1 - defender)
    else:
        award_goal_kick(game, defender)


@kernel
def _die_stopped_in_small_area(game: Record) -> None:
    """A goal kick to that area's team (F24), which gains nothing by causing one itself (F16)."""
    defender = defender_at(game, game.scene.x[DIE])
    own_doing = defender == game.seat
    if own_doing and game.phase == Phase.GOAL_KICK:
        award_corner(game, 1 - defender)
    else:
        award_goal_kick(game, defender)
        game.loses_turn = own_doing


@inline_kernel
def _play_on(game: Record) -> None:
    """A second flick (F10, F18), the thrower's turn (F14, F16), or the other team's (F9)."""
    team, disk = int(game.seat), int(game.chosen)
    if game.phase == Phase.KICK_OFF or game.phase == Phase.CORNER:
        begin(game, Phase.SECOND_FLICK, team)
        game.barred = disk
    else:
        keeps_turn = is_throw(game.phase) and not game.loses_turn
        begin(game, Phase.OPEN_PLAY, team if keeps_turn else 1 - team)


@inline_kernel
def _spend(game: Record, seconds: float) -> None:
    """The clock is judged only once everything has stopped moving (F12)."""
    game.clock += seconds
    if game.clock >= game.half_seconds:
        end_half(game)


@kernel
def play_shot(game: Record, power: float, spin: float) -> None:
    """Make the flick or the throw that is aimed, and rule on it."""
    log, body, per_cent = scratch(LOG), int(game.chosen), int(100.0 * power + 0.5)
    shoot(game, power, spin, log)
    if body == DIE:
        touched, foul = True, NO_FOUL
        announce(game, News.THROW, game.seat, 0, per_cent)
    else:
        touched, foul = first_touches(log, body)
        announce(game, News.HIT if touched else News.MISS, game.seat, number_of(body), per_cent)
    tidy_disks(game, log)
    if game.phase == Phase.CORNER and not touched:  # F18: a miss is never a foul
        award_goal_kick(game, 1 - game.seat)
    elif foul != NO_FOUL:
        award_free_kick(game, body, log.events[foul].x, log.events[foul].y)
    elif log.exit >= 0:
        _die_went_out(game, log)
    elif in_small_area(game.scene.x[DIE], game.scene.y[DIE]):
        _die_stopped_in_small_area(game)
    else:
        _play_on(game)
    _spend(game, game.think_seconds + log.duration)


@kernel
def run_out_of_time(game: Record) -> None:
    """The action `wait`: the move goes to the other team (F10, F12, F16, F17)."""
    other, log = 1 - game.seat, scratch(LOG)
    # The time that a leader wastes is added on; otherwise it would wait out the match.
    leads = game.goals[game.seat] > game.goals[other]
    announce(game, News.WAIT, game.seat, 0, 0)
    log.count, log.moved = 0, set_of(game.chosen)  # placed disks may stand off the pitch
    tidy_disks(game, log)
    if game.phase == Phase.THROW_IN:
        award_throw_in(game, other)
    elif game.phase == Phase.GOAL_KICK:
        award_corner(game, other)
    elif game.phase == Phase.CORNER:
        award_goal_kick(game, other)
    else:
        begin(game, Phase.OPEN_PLAY, other)
    _spend(game, game.think_seconds if leads else game.turn_seconds)
