"""The pitch (F1) and the numbering of its pieces. Lengths are in cm from the centre spot."""

from touchline.envs.core.compiled.jit import inline_kernel

HALF_LENGTH, HALF_WIDTH = 80.0, 53.0
HALF_GOAL = 10.0
"""Half the width of a goal, and of a small area."""
SMALL_AREA_DEPTH = 8.0
SMALL_AREA_FRONT = HALF_LENGTH - SMALL_AREA_DEPTH
SMALL_AREA_MIDDLE = HALF_LENGTH - SMALL_AREA_DEPTH / 2
PENALTY_AREA_WIDTH, PENALTY_AREA_DEPTH = 62.0, 25.0
FINGER = 1.6

# Each team owns twelve bodies of the scene: its disks 1 to 11, then its barrier.
SQUAD, OUTFIELD, TEAM_BODIES = 11, 10, 12
DIE = 2 * TEAM_BODIES
FIRST_POST, POST_COUNT = DIE + 1, 4

# Sets of bodies, a bit each.
WHOLE_SQUAD = (1 << SQUAD) - 1
DISKS = WHOLE_SQUAD | WHOLE_SQUAD << TEAM_BODIES
BARRIERS = 1 << SQUAD | 1 << SQUAD + TEAM_BODIES
POSTS = (1 << POST_COUNT) - 1 << FIRST_POST
FIXTURES = BARRIERS | POSTS


@inline_kernel
def body_of(team: int, number: int) -> int:
    return TEAM_BODIES * team + number - 1


@inline_kernel
def keeper_of(team: int) -> int:
    return TEAM_BODIES * team


@inline_kernel
def barrier_of(team: int) -> int:
    return TEAM_BODIES * team + SQUAD


@inline_kernel
def team_of(body: int) -> int:
    """The team of a disk or a barrier."""
    return int(body >= TEAM_BODIES)


@inline_kernel
def number_of(body: int) -> int:
    return body - TEAM_BODIES * team_of(body) + 1


@inline_kernel
def bodies_of(team: int) -> int:
    """The set of a team's disks and its barrier."""
    return (1 << TEAM_BODIES) - 1 << TEAM_BODIES * team


@inline_kernel
def set_of(body: int) -> int:
    """The set of one body, which is empty for NOBODY."""
    return 1 << body + 1 >> 1


@inline_kernel
def in_small_area(x: float, y: float) -> bool:
    """Whether a centre is in either small area, or in the goal behind it (F24)."""
    return (abs(x) > SMALL_AREA_FRONT) & (abs(y) < HALF_GOAL)


@inline_kernel
def on_pitch(x: float, y: float) -> bool:
    return (abs(x) <= HALF_LENGTH) & (abs(y) <= HALF_WIDTH)


@inline_kernel
def wholly_outside(x: float, y: float, radius: float) -> bool:
    """Whether no part of a disk is on the pitch (F18, F19)."""
    beyond_x, beyond_y = max(abs(x) - HALF_LENGTH, 0.0), max(abs(y) - HALF_WIDTH, 0.0)
    return beyond_x * beyond_x + beyond_y * beyond_y > radius * radius
