"""The records that the physics reads and writes. Units are cm, g, seconds and radians.

For compiled callers, with `log = scratch(LOG)`:

`simulate.flick(scene, chance, body, vx, vy, spin, log)`
    Launch a present, movable body and run until all rest. The resting places are left in
    `scene.x` and `scene.y`, and `log` is overwritten. `chance` is any record with an `rng` field.
    Spin is anticlockwise. Nothing is checked: present bodies may touch but not overlap.

`bounds.crossing(scene, log, body) -> (crossed, x, y)`
    Where the body's centre last left the bounds in that flick. If it never did, `crossed` is false
    and the place is the point of the bounds nearest to the body. Call it before moving the body.
"""

import math

import numpy as np

from touchline.envs.core.compiled.jit import Code

MAX_BODIES = 32
MAX_EVENTS = 256
FIXED = math.inf
"""The mass of an obstacle."""
UPRIGHT = 90.0
"""The bevel of a rim that lifts nothing."""
NOBODY = -1
TOUCHING = 1e-6
"""Bodies that overlap by less than this only touch."""

SCENE = np.dtype(
    [
        ("x", np.float64, MAX_BODIES),
        ("y", np.float64, MAX_BODIES),
        ("radius", np.float32, MAX_BODIES),  # widen before adding: np.float64(scene.radius[i])
        ("mass", np.float32, MAX_BODIES),
        ("height", np.float32, MAX_BODIES),  # above 0
        ("bevel", np.float32, MAX_BODIES),  # degrees between the table and the rim
        # Sets of bodies, in which body `i` is the bit `1 << i`.
        ("present", np.int64),
        ("noisy", np.int64),  # each bounce turns them by a normal error
        ("bounded", np.int64),  # dropped from `present` once wholly over a line of the bounds
        ("liftable", np.int64),  # a bevel chips it; at most one body
        ("left", np.float64),
        ("right", np.float64),
        ("bottom", np.float64),
        ("top", np.float64),
        ("deceleration", np.float64),  # above 0
        ("spin_decay", np.float64),  # rad/s²
        ("restitution", np.float64),
        ("rim_friction", np.float64),
        ("gravity", np.float64),  # above 0
        ("bounce_noise", np.float64),  # the error's standard deviation, in radians
    ],
    align=True,
)


class Kind(Code):
    """What an event is."""

    LAUNCH = 0  # always the first event
    CONTACT = 1  # the rims of `body` and `other` meet; the two come in either order
    EXIT = 2  # a bounded body is wholly over the line `side`, and stays there, absent
    LANDING = 3  # a flying body comes down on the table
    PERCH = 4  # a flying body comes down on top of `other`, which does not feel it
    DROP = 5  # it skids off the edge of `other`


class Side(Code):
    """A line of the bounds."""

    LEFT = 0
    RIGHT = 1
    BOTTOM = 2
    TOP = 3


class Gait(Code):
    """How a body moves between two events."""

    SLIDING = 0  # slows to rest
    FLYING = 1  # falls, and keeps its speed over the table
    SKIDDING = 2  # keeps its height and its speed, on top of another body


STATE = np.dtype(
    [(name, np.float64) for name in ("x", "y", "z", "vx", "vy", "vz", "spin")]
    + [("gait", np.int64)],
    align=True,
)

EVENT = np.dtype(
    [
        ("time", np.float64),
        # The point where the rims meet in a contact, and otherwise the centre of `body`.
        ("x", np.float64),
        ("y", np.float64),
        ("z", np.float64),  # how far the underside of the higher body is above the table
        ("kind", np.int16),
        ("body", np.int16),
        ("other", np.int16),  # or NOBODY
        ("side", np.int16),  # of an exit
        ("after", STATE, 2),  # how `body`, and in a contact `other`, go on
    ],
    align=True,
)

LOG = np.dtype(
    [
        ("count", np.int64),
        ("exit", np.int64),  # the index of the first exit among the events, or -1
        ("moved", np.int64),  # the set of the bodies that were launched or hit, obstacles too
        ("capped", np.int64),  # 1 if the flick was cut short, and all stopped where they were
        ("duration", np.float64),  # until the last body rests; spinning on the spot is rest
        ("events", EVENT, MAX_EVENTS),  # in order of time; only the first `count` are written
    ],
    align=True,
)
