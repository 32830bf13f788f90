"""A reference that shares nothing with the kernel: small steps, and impulses as 3D vectors.

Steps shrink as two rims near each other. It has no landing on top of a body, and no treatment of
repeated contacts, so it cannot judge flicks that have either.
"""

import numba
import numpy as np

_LONGEST_STEP, _SHORTEST_STEP = 2e-4, 1e-9


@numba.njit(cache=True)
def _dot(a, b):
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@numba.njit(cache=True)
def _impulse(scene, place, velocity, spin, i, j):
    """Collide two bodies whose rims touch. If either is liftable, it is `j`."""
    level = np.array([place[j, 0] - place[i, 0], place[j, 1] - place[i, 1], 0.0])
    level /= np.sqrt(_dot(level, level))
    closing = _dot(velocity[i] - velocity[j], level)
    if closing <= 0:
        return
    normal, tangent = level.copy(), np.array([-level[1], level[0], 0.0])
    on_table = place[j, 2] == 0 and velocity[j, 2] == 0
    if scene.liftable >> j & 1 and on_table and scene.bevel[i] < 90:
        bevel = np.radians(np.float64(scene.bevel[i]))
        normal *= np.sin(bevel)
        normal[2] = np.cos(bevel)
    held = np.array([normal[0], normal[1], 0.0])  # the table holds up body `i`
    mass_i, mass_j = np.float64(scene.mass[i]), np.float64(scene.mass[j])
    arm_i, arm_j = np.float64(scene.radius[i]), np.float64(scene.radius[j])
    inertia_i, inertia_j = mass_i * arm_i**2 / 2, mass_j * arm_j**2 / 2
    push = (1 + scene.restitution) * closing * _dot(level, normal)
    push /= _dot(held, held) / mass_i + 1 / mass_j
    slip = _dot(velocity[i] - velocity[j], tangent) + spin[i] * arm_i + spin[j] * arm_j
    stick = slip / (1 / mass_i + 1 / mass_j + arm_i**2 / inertia_i + arm_j**2 / inertia_j)
    rub = np.sign(stick) * min(abs(stick), scene.rim_friction * push)
    for axis in range(3):
        velocity[i, axis] -= (push * held[axis] + rub * tangent[axis]) / mass_i
        velocity[j, axis] += (push * normal[axis] + rub * tangent[axis]) / mass_j
    spin[i] -= rub * arm_i / inertia_i
    spin[j] -= rub * arm_j / inertia_j


@numba.njit(cache=True)
def _advance(scene, place, velocity, spin, i, step):
    spin[i] = np.sign(spin[i]) * max(abs(spin[i]) - scene.spin_decay * step, 0.0)
    kept, speed = 1.0, np.hypot(velocity[i, 0], velocity[i, 1])
    if place[i, 2] > 0 or velocity[i, 2] > 0:
        place[i, 2] += (velocity[i, 2] - scene.gravity * step / 2) * step
        velocity[i, 2] -= scene.gravity * step
        if place[i, 2] <= 0:
            place[i, 2] = velocity[i, 2] = 0.0
    elif speed > 0:
        kept = max(1 - scene.deceleration * step / speed, 0.0)
    for axis in range(2):
        place[i, axis] += velocity[i, axis] * (1 + kept) / 2 * step
        velocity[i, axis] *= kept


@numba.njit(cache=True)
def _run(scene, place, velocity, spin):
    time = 0.0
    while True:
        fastest, nearest = 0.0, np.inf
        for j in range(len(place)):
            for i in range(j):
                if place[j, 2] >= scene.height[i]:
                    continue
                distance = np.sqrt(
                    (place[i, 0] - place[j, 0]) ** 2 + (place[i, 1] - place[j, 1]) ** 2
                )
                gap = distance - scene.radius[i] - scene.radius[j]
                nearest = min(nearest, gap)
                if gap <= 0:
                    _impulse(scene, place, velocity, spin, i, j)
        for i in range(len(place)):
            fastest = max(fastest, np.sqrt(_dot(velocity[i], velocity[i])))
        if fastest == 0:
            return time
        step = min(max(nearest, 1e-6) / (2 * fastest), _LONGEST_STEP)
        if velocity[-1, 2] < 0:
            step = min(step, max(place[-1, 2] / -velocity[-1, 2] / 2, _SHORTEST_STEP))
        for i in range(len(place)):
            _advance(scene, place, velocity, spin, i, step)
        time += step


def step_to_rest(scene, bodies, body, velocity, spin):
    """The resting places of a scene's first `bodies`, and the time. Only the last may be lifted."""
    places = np.c_[scene["x"], scene["y"], np.zeros_like(scene["x"])][:bodies].copy()
    velocities, spins = np.zeros((bodies, 3)), np.zeros(bodies)
    velocities[body, :2], spins[body] = velocity, spin
    time = _run(scene, places, velocities, spins)
    return places[:, :2], time
