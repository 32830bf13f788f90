"""Random flicks on hard scenes. Run as a module, it prints what they met."""

from collections import Counter

import numpy as np

from tests.games.fito_football.physics.audit import faults
from touchline.benchmarks.flick_scene import BALL, MASSES, RADII, random_flicks
from touchline.envs.fito_football.physics.batch import flick_scenes, make_scenes
from touchline.envs.fito_football.physics.scene import FIXED

BATCH = 2000
SHOTS_A_LAYOUT = 20
TABLE = (0, 160, 0, 106)


def _ball_flags(bodies, ball):
    return dict.fromkeys(["noisy", "bounded", "liftable"], np.arange(bodies) == ball)


def open_table(rng, **options):
    """The benchmark's scene, with bounds and noise."""
    positions = random_flicks(int(rng.integers(2**31))).positions[:BATCH]
    flags = _ball_flags(len(RADII), BALL) | options
    return make_scenes(positions, RADII, MASSES, bounds=TABLE, bounce_noise=0.035, **flags), BALL


def open_bevelled(rng):
    low = MASSES < 10
    bevel = np.where(low, rng.uniform(45, 90, (BATCH, len(low))), 90)
    return open_table(rng, height=np.where(low, 0.3, 4.5), bevel=bevel)


def _cluster(rng, gap, **options):
    """A honeycomb of 25 disks, some of them fixed, with a light ball in the middle cell."""
    row, column = np.divmod(np.arange(25), 5)
    cells = np.stack([column + row % 2 / 2, row * np.sqrt(3) / 2], axis=-1)
    gaps = rng.uniform(0, gap, (BATCH, 1, 1))
    positions = 40 + cells * (4.5 + gaps) + gaps * rng.uniform(-0.35, 0.35, (BATCH, 25, 2))
    mass = rng.choice([9, 20, 30, FIXED], (BATCH, 25), p=[0.55, 0.2, 0.2, 0.05])
    mass[:, 12] = 1.2
    radius = np.where(np.arange(25) == 12, 0.56, 2.25)
    return make_scenes(positions, radius, mass, bounds=TABLE, **_ball_flags(25, 12), **options), 12


def crowded(rng):
    return _cluster(rng, 3.0)


def touching(rng):
    return _cluster(rng, 0.0)


def bevelled(rng, **options):
    height = rng.choice([0.2, 0.3, 0.3, 0.4, 3.0, 4.5], (BATCH, 25))
    bevel = np.where(height < 1, rng.uniform(45, 90, (BATCH, 25)), 90)
    return _cluster(rng, 4.0, height=height, bevel=bevel, **options)


def odd_coefficients(rng):
    return bevelled(
        rng,
        restitution=rng.choice([0, 0.2, 0.95, 1], BATCH),
        rim_friction=rng.choice([0, 0.5, 2], BATCH),
        deceleration=rng.choice([50, 250, 1000], BATCH),
        spin_decay=rng.choice([0, 1000], BATCH),
        bounce_noise=rng.choice([0, 0.3], BATCH),
    )


def squeezed(rng):
    """A light ball between an obstacle and a row of three heavy disks, in line or nearly so."""
    radius = np.array([4, 0.56, 2.25, 2.25, 2.25], np.float32).astype(float)
    gaps = rng.choice([0, 1e-6, 0.01, 1], (BATCH, 4)) * rng.random((BATCH, 4))
    bends = rng.choice([0, 1e-4, 0.01, 0.2], (BATCH, 1)) * rng.normal(size=(BATCH, 4))
    links = (radius[:-1] + radius[1:] + gaps) * np.exp(1j * bends.clip(-0.6, 0.6))
    places = np.pad(links.cumsum(axis=1), [(0, 0), (1, 0)])
    positions = np.stack([places.real, places.imag], axis=-1)
    bevel = rng.choice([45, 48.3, 70, 90, 90, 90], (BATCH, 1))
    flags = _ball_flags(5, 1)
    return make_scenes(positions, radius, [FIXED, 1.2, 30, 30, 30], bevel=bevel, **flags), 1


FLICKS = {
    open_table: 600_000,
    open_bevelled: 200_000,
    crowded: 50_000,
    touching: 4_000,
    squeezed: 100_000,
    bevelled: 50_000,
    odd_coefficients: 10_000,
}


def random_shots(rng, scenes, ball):
    """A movable body each, at 5–400 cm/s with spin; every other one is aimed at the ball."""
    movable = (scenes["mass"] > 0) & (scenes["mass"] < FIXED)
    body = (rng.random(movable.shape, np.float32) + movable).argmax(axis=1)
    places = scenes["x"] + 1j * scenes["y"]
    heading = rng.uniform(-np.pi, np.pi, len(scenes))
    heading[::2] = np.angle(places[:, ball] - places[np.arange(len(scenes)), body])[::2]
    velocity = rng.uniform(5, 400, (len(scenes), 1)) * np.c_[np.cos(heading), np.sin(heading)]
    return body, velocity, rng.uniform(-100, 100, len(scenes)) * rng.integers(2, size=len(scenes))


def batches(family, flicks, seed=0):
    """Scenes and shots, a batch at a time."""
    rng = np.random.default_rng(seed)
    for index in range(flicks // BATCH):
        if index % SHOTS_A_LAYOUT == 0:
            scenes, ball = family(rng)
        yield scenes, random_shots(rng, scenes, ball)


def run(family, flicks):
    """Audit `flicks` flicks, and count them, their events, the caps met and the faults."""
    totals, found = Counter(), Counter()
    for seed, (scenes, shots) in enumerate(batches(family, flicks)):
        flicked = flick_scenes(scenes, *shots, seed=seed * BATCH, events=True)
        totals.update(
            flicks=len(scenes),
            events=int(flicked.event_count.sum()),
            capped=int(flicked.capped.sum()),
        )
        totals["longest"] = max(totals["longest"], flicked.duration.max())
        found.update(faults(scenes, flicked).values())
    return totals, found


if __name__ == "__main__":
    print("| Scenes | Flicks | Events a flick | Longest | Cut short | Faults |")
    print("|---|--:|--:|--:|--:|--:|")
    for family, flicks in FLICKS.items():
        totals, found = run(family, flicks)
        print(
            f"| `{family.__name__}` | {flicks:,} | {totals['events'] / flicks:.1f}"
            f" | {totals['longest']:.1f} s | {totals['capped']:,} | {dict(found) or 0} |"
        )
