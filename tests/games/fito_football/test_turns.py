"""F7 to F12: set-up, kick-off, turns, goals and the clock."""

import re

import pytest

from tests.games.fito_football.helpers import clock, die, disk, new_match, score, table, turn
from tests.play import legal, play, start, view
from touchline.envs import fito_football_v0
from touchline.envs.fito_football.rules.formations import FORMATIONS

BOTH_SET_UP = ("formation 4-4-2", "formation 4-3-3")
GENTLE = ("bearing 90", "power 10")


@pytest.mark.parametrize("name", FORMATIONS)
def test_f7_every_preset_is_legal_for_the_largest_pieces(name):
    largest = {"attacker_width": 5}
    options = {"squad_0": largest, "squad_1": largest, "equipment": {"die_radius": 1}}
    env = play(new_match(**options), f"formation {name}", f"formation {name}")
    assert disk(env, 0, 1) == disk(env, 1, 1) == "in goal"
    assert all(disk(env, 0, n)[0] <= -2.5 <= 2.5 <= disk(env, 1, n)[0] for n in range(2, 12))
    assert start(fito_football_v0, env.position(), **options).position() == env.position()


def test_f7_there_are_six_presets_and_some_have_two_disks_by_the_centre_spot():
    assert len([move for move in legal(new_match()) if move.startswith("formation")]) >= 6
    pairs = [spots for spots in FORMATIONS.values() if max(abs(x) for x, _ in spots[-2:]) < 6]
    assert len(pairs) >= 2


def test_f7_a_team_may_place_its_ten_disks_one_by_one():
    env = play(new_match(), "formation wall", "free set-up")
    for number in range(2, 12):
        assert turn(env) == ("player_1", "set-up")
        play(env, f"x {2.5 - 5 * number}", "y 20")
    assert turn(env)[1] == "kick-off"
    assert [disk(env, 1, n) for n in range(2, 12)] == [(5 * n - 2.5, -20) for n in range(2, 12)]
    assert clock(env) == 0


@pytest.mark.parametrize(
    ("column", "closed"),
    [
        ("x -2.5", {"y 0"}),  # the centre spot
        ("x -32.5", {"y 15"}),  # disk 2
        ("x -72.5", {"y -5", "y 0", "y 5"}),  # the small area
        ("x -77.5", {"y -10", "y -5", "y 0", "y 5", "y 10"}),  # and the posts
    ],
)
def test_f7_disks_keep_clear_of_each_other_the_centre_spot_and_the_small_area(column, closed):
    env = play(new_match(), "free set-up", "x -32.5", "y 15", column)
    assert {f"y {y}" for y in range(-50, 55, 5)} - legal(env) == closed


def test_f7_a_full_column_is_no_dead_end():
    spots = [(-77.5, y) for y in (-47.5, -37.5, -27.5, -17.5, 17.5, 27.5, 37.5, 47.5)]
    set_up = {"phase": "set-up", "stage": "column", "player_0": {"set_up": spots}}
    env = play(start(fito_football_v0, set_up), "x -77.5", "y 0")
    assert env.position()["player_0"]["set_up"][-1] == [-72, 0]


def test_f7_set_ups_are_public_and_the_teams_take_turns_to_go_first():
    env = new_match(half_seconds=10)
    assert turn(env) == ("player_0", "set-up")
    play(env, "formation 4-4-2")
    assert view(env, "player_1")["x"][1, 1] * 80 == pytest.approx(62)
    play(env, "formation wall", "wait")
    assert turn(env) == ("player_1", "set-up")
    assert turn(play(env, "formation press")) == ("player_0", "set-up")


def test_f8_the_higher_roll_kicks_off_from_the_centre_spot():
    openers = []
    for seed in range(40):
        env = play(new_match(seed), *BOTH_SET_UP)
        team, high, low = re.search(r"(\w+) wins the roll, (\d) to (\d)", env.describe()).groups()
        assert high > low
        assert (turn(env), die(env)) == ((team, "kick-off"), (0, 0))
        openers.append(team)
    assert 10 < openers.count("player_0") < 30


@pytest.mark.parametrize("first", [0, 1])
def test_f8_the_other_team_kicks_off_the_second_half(first):
    env = play(new_match(first_player=first, half_seconds=10), *BOTH_SET_UP)
    assert turn(env) == (f"player_{first}", "kick-off")
    assert turn(play(env, "wait", *BOTH_SET_UP)) == (f"player_{1 - first}", "kick-off")


def test_f9_one_flick_a_turn():
    env = play(table((0, 0), {7: (-10, 0)}), "disk 7", "straight", "power 30")
    assert turn(env) == ("player_1", "open play")
    assert turn(play(env, "disk 7", "bearing 270", "power 10")) == ("player_0", "open play")


def test_f10_a_kick_off_is_two_flicks_by_different_disks():
    env = play(table((0, 0), {7: (-5, 0)}, phase="kick-off"), "disk 7", "straight", "power 20")
    assert turn(env) == ("player_0", "second flick")
    assert legal(env) == {f"disk {n}" for n in range(1, 12) if n != 7} | {"wait"}
    assert turn(play(env, "disk 8", *GENTLE)) == ("player_1", "open play")


OPEN_GOAL = {1: (60, 40)}


def test_f10_the_first_flick_cannot_score():
    env = table((0, 0), {7: (-5, 0)}, OPEN_GOAL, phase="kick-off")
    play(env, "disk 7", "straight", "power 60")
    assert (turn(env), score(env)) == (("player_1", "goal kick"), (0, 0))


def test_f10_the_second_flick_can_score():
    env = table((0, 0), {7: (-5, 0)}, OPEN_GOAL, phase="second flick", barred=8)
    assert score(play(env, "disk 7", "straight", "power 60")) == (1, 0)


def test_f10_a_restart_cancels_the_second_flick():
    env = table((0, 0), {7: (0, -5)}, {7: (2.7, 50)}, phase="kick-off")
    assert turn(play(env, "disk 7", "straight", "power 50")) == ("player_0", "throw-in")
    assert "disk 7" in legal(play(env, "bearing 270", "power 10"))
    assert turn(play(env, "disk 8", *GENTLE)) == ("player_1", "open play")


@pytest.mark.parametrize("move", [{"phase": "kick-off"}, {"phase": "second flick", "barred": 7}])
def test_f10_if_the_time_runs_out_the_other_team_plays_on(move):
    assert turn(play(table((0, 0), **move), "wait")) == ("player_1", "open play")


@pytest.mark.parametrize(("rest", "goals"), [(80.5, 0), (80.6, 1)])
def test_f11_a_goal_needs_the_whole_die_over_the_line(rest, goals):
    # From touching, power 10 sends the die 4.05 cm; four times that at power 20.
    env = table((rest - 16.2, 7), {7: (rest - 16.2 - 2.81, 7)})
    assert score(play(env, "disk 7", "straight", "power 20")) == (goals, 0)


def test_f11_after_a_goal_both_return_to_their_set_ups_and_the_other_team_kicks_off():
    env = play(table((65, 7), {7: (55, 7), 1: (0, 30)}), "disk 7", "straight", "power 50")
    assert (turn(env), die(env), score(env)) == (("player_1", "kick-off"), (0, 0), (1, 0))
    assert (disk(env, 0, 7), disk(env, 1, 7), disk(env, 0, 1)) == ((-35, 12), (35, -12), "in goal")


def test_f11_own_goals_count():
    env = table((-65, 7), {7: (-55, 7)}, options={"reward": "score"})
    play(env, "disk 7", "straight", "power 50")
    assert (turn(env), score(env)) == (("player_0", "kick-off"), (0, 1))
    assert env.rewards == {"player_0": -1, "player_1": 1}


@pytest.mark.parametrize(
    ("options", "think", "turn_time"),
    [({}, 4, 15), ({"think_seconds": 2, "turn_seconds": 30}, 2, 30)],
)
def test_f12_a_flick_costs_thought_and_motion_and_waiting_costs_the_turn(options, think, turn_time):
    env = play(table((0, 0), {7: (-20, 20)}, options=options), "disk 7", "bearing 0", "power 50")
    assert clock(env) == pytest.approx(think + 150 / 250)
    assert turn(play(env, "wait")) == ("player_0", "open play")
    assert clock(env) == pytest.approx(think + 150 / 250 + turn_time)


@pytest.mark.parametrize(("goals", "cost"), [([1, 0], 4), ([1, 1], 15), ([0, 1], 15)])
def test_f12_a_leading_team_gains_no_time_by_waiting(goals, cost):
    assert clock(play(table((0, 0), score=goals), "wait")) == cost


def test_f12_a_throw_costs_the_same_way():
    env = play(table((0, 53), phase="throw-in"), "bearing 270", "power 50")
    assert clock(env) == pytest.approx(4 + 100 / 250)


def test_f12_a_half_lasts_six_minutes_and_then_the_teams_change_ends():
    env = play(table((0, 0), clock=344), "wait")
    assert env.position()["half"] == 1
    play(env, "disk 7", "bearing 270", "power 10", *BOTH_SET_UP)
    assert (env.position()["half"], clock(env)) == (2, 0)
    assert disk(env, 0, 2)[0] > 0 > disk(env, 1, 2)[0]


def test_f12_in_the_second_half_each_team_attacks_the_other_goal():
    env = table((-65, 7), {7: (-55, 7)}, half=2)
    assert score(play(env, "disk 7", "bearing 0", "power 50")) == (1, 0)


def test_f12_a_pending_restart_is_lost():
    env = play(table((0, 50), {7: (0, 40)}, clock=359), "disk 7", "straight", "power 50")
    assert turn(env) == ("player_1", "set-up")


def test_f12_a_goal_from_the_last_flick_counts():
    env = table((-65, 7), {7: (-55, 7)}, half=2, clock=359)
    play(env, "disk 7", "straight", "power 50")
    assert env.over
    assert env.rewards == {"player_0": 1, "player_1": -1}


@pytest.mark.parametrize(("goals", "reward"), [((2, 1), 1), ((0, 3), -1), ((2, 2), 0)])
def test_f12_more_goals_win_and_a_draw_stands(goals, reward):
    env = play(table((0, 0), half=2, clock=359, score=goals), "wait")
    assert all(env.terminations.values())
    assert env.rewards == {"player_0": reward, "player_1": -reward}
