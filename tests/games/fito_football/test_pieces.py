"""F1 to F6: the table, the squads and the physics, as a match meets them."""

import math

import numpy as np
import pytest

from tests.games.fito_football.helpers import TOUCH, clock, die, disk, score, table, turn
from tests.play import play
from touchline.envs import fito_football_v0
from touchline.envs.core.errors import OptionError


def slide(number=7, power=50, start=-60, **options):
    """How far a disk runs when nothing is in its way."""
    env = table((0, 40), {number: (start, 20)}, options=options)
    play(env, f"disk {number}", "bearing 0", f"power {power}")
    return disk(env, 0, number)[0] - start


@pytest.mark.parametrize(("y", "phase"), [(9, "kick-off"), (12, "goal kick")])
def test_f1_the_goal_is_20_wide(y, phase):
    env = play(table((70, y), {7: (60, y)}), "disk 7", "straight", "power 40")
    assert turn(env) == ("player_1", phase)


def test_f1_the_penalty_area_is_only_drawn():
    env = table((60, 0), {7: (50, 20)}, {7: (60, 20)})
    play(env, "disk 7", "bearing 0", "power 30")
    play(env, "bearing 180")
    assert turn(env) == ("player_1", "free kick")
    assert die(env) == pytest.approx((57.75, 20))


@pytest.mark.parametrize(
    ("squad", "cause"),
    [
        ({"attacker_width": 5.1}, "attacker_width"),
        ({"attacker_height": 0.1}, "attacker_height"),
        ({"attacker_mass": [9, 9, 9, 9, 9, 11]}, "attacker_mass.5"),
        ({"attacker_bevel": 44}, "attacker_bevel"),
        ({"attacker_bevel": [45, 90]}, "one number, or 6"),
        ({"tall_defender_mass": 31}, "tall_defender_mass"),
        ({"short_defender_mass": 14}, "short_defender_mass"),
        ({"keeper_width": 3.9}, "keeper_width"),
        ({"keeper_height": 0.6}, "keeper_height"),
        ({"keeper_mass": float("nan")}, "keeper_mass"),
        ({"strikers": 7}, "unknown key"),
    ],
)
def test_f2_a_squad_outside_the_published_ranges_is_refused(squad, cause):
    with pytest.raises(OptionError, match=f"squad_1.*{cause}"):
        fito_football_v0.env(squad_1=squad)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"noise": -1}, "noise"),
        ({"half_seconds": 0}, "half_seconds"),
        ({"think_seconds": 20}, "more than turn_seconds"),
        ({"actions": "analog"}, "actions"),
        ({"first_player": 2}, "no seat"),
        ({"physics": {"deceleration": 0}}, "physics.deceleration"),
        ({"equipment": {"barrier_width": 20}}, "equipment.barrier_width"),
    ],
)
def test_other_bad_options_are_refused(options, cause):
    with pytest.raises(OptionError, match=cause):
        fito_football_v0.env(**options)


def test_f2_each_team_and_each_attacker_has_its_own_disks():
    lighter = {"attacker_mass": [9, 8, 9, 9, 9, 9]}
    assert slide(7, squad_0=lighter) == pytest.approx(45 * 9 / 8)
    assert slide(6, squad_0=lighter) == pytest.approx(45)
    assert slide(7, squad_1=lighter) == pytest.approx(45)


def test_f3_a_disk_slows_at_a_constant_rate():
    assert slide(power=50) == pytest.approx(150**2 / (2 * 250))
    assert slide(power=50, physics={"deceleration": 500}) == pytest.approx(150**2 / (2 * 500))


@pytest.mark.parametrize("restitution", [0.7, 0.4])
def test_f3_a_straight_hit_follows_restitution_and_mass(restitution):
    options = {"physics": {"restitution": restitution}}
    env = table((0, 20), {7: (-10, 20)}, options=options)
    play(env, "disk 7", "straight", "power 30")
    impact = math.sqrt(90**2 - 2 * 250 * (10 - TOUCH))
    assert die(env) == pytest.approx((((1 + restitution) * 9 / 10.2 * impact) ** 2 / 500, 20))


def sideways(power, **physics):
    env = table((0, 20), {7: (-10, 20)}, options={"physics": physics})
    return die(play(env, "disk 7", "straight", power))[1] - 20


def test_f3_rim_friction_trades_spin_for_sideways_speed():
    assert sideways("power 30") == 0
    assert sideways("power 30 spin left") > 1
    assert sideways("power 30 spin right") == pytest.approx(-sideways("power 30 spin left"))
    assert sideways("power 30 spin left", rim_friction=0) == 0


def test_f3_spin_decays_on_the_way():
    assert sideways("power 30 spin left", spin_decay=1000) == 0


def test_f4_spin_comes_from_an_off_centre_strike():
    assert sideways("power 30 spin left", strike_offset=0) == 0


@pytest.mark.parametrize(("number", "mass"), [(2, 30), (4, 20), (7, 9)])
def test_f4_full_power_gives_every_disk_the_same_energy(number, mass):
    run = slide(number, 100, physics={"deceleration": 500})
    assert mass * 500 * run == pytest.approx(0.5 * 9 * 300**2)


def test_f4_power_is_a_share_of_the_full_speed():
    assert slide(power=20) == pytest.approx(60**2 / 500)
    assert slide(power=100, physics={"flick_speed": 100}) == pytest.approx(100**2 / 500)


@pytest.mark.parametrize(("physics", "speed"), [({}, 200), ({"throw_speed": 100}, 100)])
def test_f4_a_throw_leaves_at_up_to_its_own_full_speed(physics, speed):
    env = table((0, 53), phase="throw-in", options={"physics": physics})
    assert die(play(env, "bearing 270", "power 100")) == pytest.approx((0, 53 - speed**2 / 500))


def repeated(env, moves, measure, times=200):
    return np.array([measure(play(env.determinize("player_0", n), *moves)) for n in range(times)])


@pytest.mark.parametrize("noise", [1, 2])
def test_f5_direction_and_speed_have_normal_errors(noise):
    env = table((0, -30), {7: (0, 0)}, options={"noise": noise})
    x, y = repeated(env, ["disk 7", "bearing 0", "power 50"], lambda end: disk(end, 0, 7)).T
    assert np.degrees(np.arctan2(y, x)).std() == pytest.approx(1 * noise, rel=0.15)
    assert np.sqrt(np.hypot(x, y) / 45).std() == pytest.approx(0.03 * noise, rel=0.15)


def test_f5_each_bounce_of_the_die_turns_by_an_error():
    options = {"noise": 1, "physics": {"aim_error": 0, "speed_error": 0}}
    env = table((0, 0), {7: (-10, 0)}, options=options)
    x, y = repeated(env, ["disk 7", "straight", "power 30"], die).T
    assert np.degrees(np.arctan2(y, x)).std() == pytest.approx(2, rel=0.15)


def test_f5_without_noise_a_flick_is_exact():
    ends = repeated(table((0, 0), {7: (-10, 0)}), ["disk 7", "cut left 4", "power 30"], die, 5)
    assert (ends == ends[0]).all()


CHIPPING = {"squad_0": {"attacker_bevel": 45}}


@pytest.mark.parametrize(("options", "passes"), [(CHIPPING, True), ({}, False)])
def test_f6_a_bevel_chips_the_die_over_a_disk(options, passes):
    env = table((0, 20), {7: (-3, 20)}, {7: (8, 20)}, options=options)
    play(env, "disk 7", "straight", "power 30")
    assert (die(env)[0] > disk(env, 1, 7)[0]) == passes


def test_f6_a_flying_die_does_not_clear_a_taller_piece():
    env = table((0, 20), {7: (-3, 20)}, {2: (8, 20)}, options=CHIPPING)
    play(env, "disk 7", "straight", "power 30")
    assert die(env)[0] < disk(env, 1, 2)[0]


@pytest.mark.parametrize(
    ("bar", "result"), [(6.7, ("goal kick", (0, 0))), (20, ("kick-off", (1, 0)))]
)
def test_f6_over_the_bar_is_out(bar, result):
    env = table((62, 7), {7: (59, 7)}, options=CHIPPING | {"equipment": {"bar_height": bar}})
    play(env, "disk 7", "straight", "power 60")
    assert (turn(env)[1], score(env)) == result


def test_the_tallies_count_flicks_and_throws_apart_and_outlive_a_reset():
    env = play(table((0, 53), phase="throw-in"), "bearing 270", "power 10")
    play(env, "disk 7", "bearing 90", "power 10", "disk 7", "bearing 270", "power 10", "wait")
    assert clock(env) > 0
    env.reset()
    assert [env.records[0][name] for name in env.game.tallies] == [2, 1, 0]


def test_a_flick_that_meets_the_event_cap_is_counted():
    # A lossless die rattles between two heavy disks on a slippery table.
    options = {
        "physics": {"restitution": 1, "rim_friction": 0, "deceleration": 50, "flick_speed": 1000},
        "equipment": {"die_mass": 0.5, "barrier_width": 11},
    }
    row = {number: (71.5 - 4.501 * (number - 2), 0) for number in range(2, 12)}
    other_row = {number: (20 - 4.501 * (number - 2), 0) for number in range(2, 12)}
    env = table((26, 0), other_row, row, options=options)
    play(env, "disk 11", "bearing 0", "power 100")
    assert env.records[0]["event_caps"] == 1
