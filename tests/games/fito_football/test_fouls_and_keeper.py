"""F21 to F25: fouls, free kicks, the keeper, the small area, and moving pieces aside."""

import math

import numpy as np
import pytest

from tests.games.fito_football.helpers import (
    TOUCH,
    bearings,
    clock,
    die,
    disk,
    gap_to_die,
    score,
    table,
    turn,
)
from tests.play import legal, play, view

EVERY_BEARING = bearings(range(0, 360, 15))


def foul(x=0, y=20, **rest):
    """Disk 7 of `player_0` runs into an opponent, and their rims meet at (x, y)."""
    env = table((-30, 0), {7: (x - 10, y)}, {7: (x + 2.25, y)}, **rest)
    return play(env, "disk 7", "bearing 0", "power 30")


def test_f21_hitting_an_opponent_before_the_die_is_a_foul():
    assert turn(foul()) == ("player_0", "foul")


def test_f21_after_the_die_it_is_none():
    env = play(table((0, 22), {7: (-10, 20)}, {7: (10, 19)}), "disk 7", "bearing 0", "power 40")
    assert disk(env, 1, 7) != (10, 19)
    assert turn(env) == ("player_1", "open play")


def test_f21_the_keeper_in_goal_counts():
    env = play(table((0, 0), {7: (65, 0)}), "disk 7", "bearing 0", "power 30")
    assert turn(env) == ("player_0", "foul")


def test_f21_a_team_mate_knocked_into_an_opponent_does_not():
    env = table((0, 0), {7: (-10, 20), 8: (0, 20)}, {7: (10, 20)})
    play(env, "disk 7", "bearing 0", "power 40")
    assert disk(env, 1, 7) != (10, 20)
    assert turn(env) == ("player_1", "open play")


@pytest.mark.parametrize(("opponent_x", "phase"), [(20, "throw-in"), (3, "foul")])
def test_f21_there_is_no_foul_once_the_die_is_dead(opponent_x, phase):
    # Disk 7 glances off disk 8, which sends the die out, and runs on into the opponent.
    env = table(
        (3.5, 52), {7: (-10, 42), 8: (0, 46)}, {7: (opponent_x, 32 if opponent_x > 9 else 39)}
    )
    before = disk(env, 1, 7)
    play(env, "disk 7", "bearing 0", "power 80")
    assert disk(env, 1, 7) != before
    assert turn(env)[1] == phase


@pytest.mark.parametrize(("owner", "goals", "phase"), [(0, 1, "kick-off"), (1, 0, "foul")])
def test_f21_a_foul_outranks_a_goal(owner, goals, phase):
    teams = [{7: (50, 7)}, {}]
    teams[owner][8] = (58, 7)
    env = play(table((66, 7), *teams), "disk 7", "bearing 0", "power 60")
    assert (score(env), turn(env)[1]) == ((goals, 0), phase)


def test_f22_the_offender_goes_four_fingers_from_the_spot_and_the_taker_one():
    env = foul()
    stopped = clock(env)
    assert (die(env), legal(env)) == (pytest.approx((0, 20)), EVERY_BEARING)
    play(env, "bearing 90")
    assert disk(env, 0, 7) == pytest.approx((0, 20 + TOUCH + 6.4))
    assert turn(env) == ("player_1", "free kick")
    assert legal(env) == {f"disk {number}" for number in range(1, 12)}
    play(env, "disk 3", "bearing 180")
    assert disk(env, 1, 3) == pytest.approx((TOUCH + 1.6, 20))
    assert clock(env) == stopped
    assert turn(play(env, "straight", "power 20")) == ("player_0", "open play")


def test_f22_a_free_kick_can_score():
    env = play(table((60, 7), phase="free kick"), "disk 7", "bearing 180", "straight", "power 40")
    assert score(env) == (1, 0)


def test_f22_a_foul_in_a_small_area_moves_to_the_nearest_legal_spot():
    env = play(table((0, 0), {7: (65, 0)}), "disk 7", "bearing 0", "power 30")
    assert die(env) == pytest.approx((72, 0))


def test_f22_so_does_a_foul_off_the_pitch():
    assert die(foul(y=54.5)) == pytest.approx((0, 53))


def test_f22_a_bearing_into_a_small_area_is_legal_only_for_its_keeper():
    env = table((-72, 0), phase="free kick")
    assert legal(play(env.clone(), "disk 7")) == bearings(range(-90, 105, 15))
    assert legal(play(env, "disk 1")) == EVERY_BEARING
    other_end = play(table((72, 0), phase="free kick"), "disk 1")
    assert legal(other_end) == bearings(range(90, 285, 15))


def test_f22_a_bearing_onto_a_post_is_illegal():
    env = play(table((80, 16), phase="free kick"), "disk 7")
    assert EVERY_BEARING - legal(env) == bearings([255, 270, 285])


def test_f22_a_bearing_onto_the_other_placed_disk_is_illegal():
    env = foul(options={"squad_1": {"attacker_width": 5}})
    play(env, "bearing 0", "disk 8")
    assert EVERY_BEARING - legal(env) == {"bearing 180"}


def test_f22_an_offender_placed_off_the_pitch_comes_back_after_the_free_kick():
    env = play(foul(y=47), "bearing 90", "disk 8", "bearing 180")
    assert gap_to_die(env, 0, 7) == pytest.approx(6.4)
    assert disk(play(env, "straight", "power 20"), 0, 7) == pytest.approx((0, 53))


@pytest.mark.parametrize(("keeper", "goals"), [("in goal", 0), ((60, 40), 1)])
def test_f23_the_barrier_blocks_shots_while_the_keeper_is_in_goal(keeper, goals):
    env = table((60, 0), {7: (60 - TOUCH, 0)}, {1: keeper})
    assert score(play(env, "disk 7", "straight", "power 30")) == (goals, 0)


def test_f23_a_flicked_keeper_starts_at_its_areas_centre():
    env = play(table((0, 0)), "disk 1", "bearing 0", "power 30")
    assert disk(env, 0, 1) == pytest.approx((-76 + 16.2, 0))
    assert view(env, "player_0")["in_goal"].tolist() == [0, 1]


@pytest.mark.parametrize(("x", "back"), [(-71, True), (-70, False)])
def test_f23_it_goes_back_when_it_stops_inside_its_own_small_area(x, back):
    env = play(table((0, 0), {1: (x, 5)}), "disk 1", "bearing 180", "power 10")
    assert (disk(env, 0, 1) == "in goal") == back


def test_f23_also_when_it_is_knocked_there_or_runs_into_its_own_goal():
    knocked = table((0, 0), {1: (-70, 0), 7: (-65, 0)})
    assert disk(play(knocked, "disk 7", "bearing 180", "power 20"), 0, 1) == "in goal"
    assert disk(play(table((0, 0)), "disk 1", "bearing 180", "power 60"), 0, 1) == "in goal"


@pytest.mark.parametrize("number", [1, 7])
def test_f24_other_disks_are_pushed_out_of_a_small_area(number):
    env = play(table((0, 0), {number: (71, 6)}), f"disk {number}", "bearing 0", "power 10")
    assert disk(env, 0, number) == pytest.approx((72, 6))


def test_f24_by_the_nearest_edge():
    env = play(table((0, 0), {7: (-76, 11)}), "disk 7", "bearing 270", "power 10")
    assert disk(env, 0, 7) == pytest.approx((-76, 10))


def test_f24_a_die_that_stops_there_is_a_goal_kick_to_that_areas_team():
    env = play(table((70, 7), {7: (70 - TOUCH, 7)}), "disk 7", "straight", "power 10")
    assert (turn(env), die(env)) == (("player_1", "goal kick"), (72, 0))
    assert turn(play(env, "bearing 0", "power 50")) == ("player_1", "open play")


def test_f25_a_returning_disk_takes_the_nearest_free_spot():
    # Disk 7 goes out at (20, 53), where disk 8, which knocked it, comes to rest.
    env = table((0, 0), {7: (20, 52), 8: (20, 47.5)})
    play(env, "disk 8", "bearing 90", "power 90")
    x, y = disk(env, 0, 8)
    assert (x, y) == pytest.approx((20, 47.5 + (0.15 * 270) ** 2 / 500))
    assert math.dist(disk(env, 0, 7), (x, y)) == pytest.approx(4.5, abs=0.01)
    assert disk(env, 0, 7)[1] == 53


def test_f25_the_die_keeps_its_spot_and_pushes_a_disk_aside():
    env = play(table((-72, 0), away={7: (-79, -52)}, phase="goal kick"), "wait")
    assert die(env) == (-80, -53)
    assert disk(env, 1, 7) == pytest.approx((-80 + TOUCH / 2**0.5, -53 + TOUCH / 2**0.5), abs=0.01)


def test_f25_a_set_piece_disk_does_too():
    env = play(table((0, 0), away={7: (-5, 0)}, phase="free kick"), "disk 7", "bearing 180")
    assert disk(env, 0, 7) == pytest.approx((-4.41, 0))
    assert disk(env, 1, 7) == pytest.approx((-8.91, 0), abs=0.01)


def test_f25_a_keeper_that_sets_off_gives_way():
    wide = {"squad_0": {"keeper_width": 5}}
    env = play(table((0, 0), away={7: (-72, 0)}, options=wide), "disk 1")
    assert (disk(env, 0, 1), disk(env, 1, 7)) == (pytest.approx((-76.75, 0), abs=0.01), (-72, 0))


def crowd(rng, centre):
    """Ten opponents packed round `centre`, and clear of the corner."""
    spots = []
    while len(spots) < 10:
        x, y = centre + rng.normal(0, 6, 2)
        legal_spot = x < 77 and y < 53
        if legal_spot and all(math.dist((x, y), other) > 4.5 for other in spots):
            spots.append((x, y))
    return np.array(spots)


@pytest.mark.parametrize("seed", range(12))
def test_f25_no_free_legal_spot_on_a_fine_grid_is_nearer(seed):
    # A corner taker that waits goes back to the line, which a crowd has taken.
    opponents = crowd(np.random.default_rng(seed), np.array([76, 51]))
    env = table((80, 53), away=dict(enumerate(opponents.tolist(), 2)), phase="corner")
    play(env, "disk 7", "bearing 135")
    wanted = np.array([disk(env, 0, 7)[0], 53])
    obstacles = [(disk(env, 1, number), 4.5) for number in range(2, 12)] + [(die(env), TOUCH)]
    found = np.array(disk(play(env, "wait"), 0, 7))

    grid = np.mgrid[55:80:0.05, 28:53:0.05].reshape(2, -1).T
    for centre, reach in obstacles:
        assert math.dist(found, centre) >= reach
        grid = grid[np.hypot(*(grid - centre).T) >= reach + 0.002]
    assert found[0] <= 80
    assert found[1] <= 53
    assert math.dist(found, wanted) <= np.hypot(*(grid - wanted).T).min()
