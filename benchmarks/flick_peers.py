"""Box2D and pymunk on the flick scene, each set up to run it as fast as it can.

Both get an easier job than Touchline's kernel: no spin, no rim friction, and few enough scenes to
keep one world built for each, in which only the bodies that moved are put back. Sliding friction
is a force-limited joint on each body. A flick ends as soon as all are still, without the wait for
the engine's sleep timer, and speeds are read only when the fastest body could have stopped.

A table holds one scene, in cm. `flick` launches a body and runs until all are still, and `restore`
puts back what it moved.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.benchmarks.flick_scene import DECELERATION, MASSES, RADII, RESTITUTION, random_flicks

BOX2D_HERTZ = 60
PYMUNK_HERTZ = 142
"""pymunk has no continuous collision, so it needs a step in which disks cannot pass each other."""
_WORLDS = 256
_STILL = 0.1  # cm/s
_SLEEP_SECONDS = 0.5  # fixed in Box2D; a body that moved is awake for at least this long


def _steps_to_stop(speed: float, hertz: int) -> range:
    return range(math.ceil(min(speed / DECELERATION, 0.9 * _SLEEP_SECONDS) * hertz))


class Box2DTable:
    """One scene in Box2D, with continuous collision."""

    # Box2D moves a body at most 2 units a step, and makes contacts under 1 unit/s inelastic.
    UNIT = 4.0

    def __init__(self, places: Sequence[Sequence[float]], hertz: int = BOX2D_HERTZ) -> None:
        import Box2D

        self._hertz = hertz
        self._world = Box2D.b2World(gravity=(0, 0), doSleep=True)
        self._is_awake = Box2D.b2Body.awake.fget
        self._homes: dict[Any, tuple[float, float]] = {}
        self._moved: set[Any] = set()
        ground = self._world.CreateStaticBody()
        for (x, y), radius, mass in zip(places, RADII / self.UNIT, MASSES, strict=True):
            home = x / self.UNIT, y / self.UNIT
            rim = {"radius": radius, "friction": 0.0, "restitution": RESTITUTION}
            if math.isinf(mass):
                self._world.CreateStaticBody(position=home).CreateCircleFixture(**rim)
                continue
            body = self._world.CreateDynamicBody(
                position=home, bullet=True, fixedRotation=True, awake=False
            )
            body.CreateCircleFixture(density=mass / (math.pi * radius**2), **rim)
            force = mass * DECELERATION / self.UNIT
            self._world.CreateFrictionJoint(bodyA=ground, bodyB=body, maxForce=force)
            self._homes[body] = home
        self._bodies = list(self._homes)

    def flick(self, body: int, vx: float, vy: float) -> None:
        self._bodies[body].linearVelocity = vx / self.UNIT, vy / self.UNIT
        step, seconds, speed = self._world.Step, 1 / self._hertz, math.hypot(vx, vy)
        while speed > _STILL:
            for _ in _steps_to_stop(speed, self._hertz):
                step(seconds, 1, 1)
            awake = list(filter(self._is_awake, self._bodies))
            self._moved.update(awake)
            speed = self.UNIT * max([body.linearVelocity.length for body in awake], default=0.0)

    def positions(self) -> NDArray[np.float64]:
        return np.array([tuple(self.UNIT * body.position) for body in self._bodies])

    def restore(self) -> None:
        for body in self._moved:
            body.transform = self._homes[body], 0.0
            body.awake = False
        self._moved.clear()


class PymunkTable:
    """One scene in pymunk."""

    def __init__(self, places: Sequence[Sequence[float]], hertz: int = PYMUNK_HERTZ) -> None:
        import pymunk

        self._hertz = hertz
        self._space = space = pymunk.Space()
        space.iterations, space.collision_slop = 1, 0.01
        space.sleep_time_threshold, space.idle_speed_threshold = _SLEEP_SECONDS, _STILL
        self._homes: dict[Any, tuple[float, float]] = {}
        self._moved: set[Any] = set()
        for (x, y), radius, mass in zip(places, RADII, MASSES, strict=True):
            fixed = math.isinf(mass)
            body = (
                pymunk.Body(body_type=pymunk.Body.STATIC) if fixed else pymunk.Body(mass, math.inf)
            )
            body.position = x, y
            rim = pymunk.Circle(body, radius)
            rim.elasticity = math.sqrt(RESTITUTION)  # a contact multiplies the two
            space.add(body, rim)
            if not fixed:
                joint = pymunk.PivotJoint(space.static_body, body, (0, 0), (0, 0))
                joint.max_bias, joint.max_force = 0.0, mass * DECELERATION
                space.add(joint)
                self._homes[body] = x, y
        self._bodies = list(self._homes)
        for body in self._bodies:
            body.sleep()

    def flick(self, body: int, vx: float, vy: float) -> None:
        self._bodies[body].velocity = vx, vy
        step, seconds, speed = self._space.step, 1 / self._hertz, math.hypot(vx, vy)
        while speed > _STILL:
            for _ in _steps_to_stop(speed, self._hertz):
                step(seconds)
            awake = [body for body in self._bodies if not body.is_sleeping]
            self._moved.update(awake)
            speed = max([body.velocity.length for body in awake], default=0.0)

    def positions(self) -> NDArray[np.float64]:
        return np.array([tuple(body.position) for body in self._bodies])

    def restore(self) -> None:
        for body in self._moved:
            body.position, body.velocity = self._homes[body], (0.0, 0.0)
            self._space.reindex_shapes_for_body(body)
        for body in self._moved:
            body.sleep()
        self._moved.clear()


def workload(make_table: type[Box2DTable | PymunkTable], seed: int) -> Callable[[], int]:
    flicks = random_flicks(seed)
    tables = [make_table(places) for places in flicks.positions[:_WORLDS].tolist()]
    shots = list(zip(tables, flicks.body.tolist(), flicks.velocity.tolist(), strict=False))

    def work() -> int:
        for table, body, (vx, vy) in shots:
            table.flick(body, vx, vy)
            table.restore()
        return len(shots)

    work()
    return work
