"""The observation, the text and the pictures."""

import math

import numpy as np
import pytest

from tests.games.fito_football.helpers import TOUCH, die, disk, new_match, table
from tests.play import legal, play, random_action, view
from touchline.envs.core.game import copy_of, record_at
from touchline.envs.fito_football.physics.frames import poses
from touchline.envs.fito_football.pitch import DIE
from touchline.envs.fito_football.rules.shots import last_shot


@pytest.mark.parametrize(
    ("half", "agent", "sign"),
    [(1, "player_0", 1), (1, "player_1", -1), (2, "player_0", -1), (2, "player_1", 1)],
)
def test_each_team_sees_itself_attacking_to_the_right(half, agent, sign):
    seen = view(table((20, 8), {7: (-40, 16)}, half=half, score=(2, 1), clock=90), agent)
    place = int(agent == "player_1")
    assert seen["die"] == pytest.approx([sign * 0.25, sign * 0.1])
    assert (seen["x"][place, 6], seen["y"][place, 6]) == pytest.approx((sign * -0.5, sign * 0.2))
    assert seen["x"][:, 0] == pytest.approx([-0.95, 0.95])
    assert seen["set_up_x"][:, 0] * 80 == pytest.approx([-62, 62])
    assert (seen["goals"][place], seen["lead"]) == pytest.approx((0.2, (1 - 2 * place) / 3))
    assert (seen["clock"], seen["second_half"], seen["your_move"]) == (0.25, half - 1, 1 - place)


def test_the_same_moves_make_the_same_views_from_either_seat():
    moves = ("formation 4-4-2", "formation 4-4-2", "disk 10", "cut left 2", "power 20", "disk 6")
    first, second = (play(new_match(first_player=seat, noise=0), *moves) for seat in (0, 1))
    seen = first.observe("player_0")["observation"], second.observe("player_1")["observation"]
    assert seen[0] == pytest.approx(seen[1], abs=1e-6)


def test_before_a_disk_is_chosen_the_line_of_sight_runs_from_the_die_to_the_goal():
    seen = view(table((40, 30), {7: (32, 36)}))
    assert seen["axis"] == pytest.approx([0.8, -0.6])
    assert (seen["along"][0, 6] * 160, seen["across"][0, 6]) == pytest.approx((-10, 0), abs=1e-5)
    assert seen["goal_range"] * 160 == pytest.approx(50)


def test_once_a_disk_is_chosen_the_table_is_also_shown_from_it():
    env = play(table((0, 0), {7: (0, -20)}, {9: (-8, 12)}), "disk 7")
    seen = view(env)
    assert seen["chosen"].argmax() == 6
    assert (seen["along"][1, 8] * 160, seen["across"][1, 8] * 160) == pytest.approx((32, 8))
    assert (seen["die_range"] * 160, seen["die_width"]) == pytest.approx((20, TOUCH / 20))
    assert seen["goal_way"] == pytest.approx([0, -1])
    seen = view(play(env, "cut right 10"))
    assert seen["aim_offset"] == pytest.approx(10 / 11)
    assert (
        seen["aim"][0] == pytest.approx(-seen["aim_way"][1]) == pytest.approx(-10 / 11 * TOUCH / 20)
    )


def test_every_cut_touches_the_die_and_sends_it_the_way_that_its_name_says():
    env = play(table((0, 0), {7: (-10, 0)}), "disk 7")
    cuts = [f"cut right {n}" for n in range(10, 0, -1)] + ["straight"]
    cuts += [f"cut left {n}" for n in range(1, 11)]
    assert set(cuts) < legal(env)
    ends = [die(play(env.clone(), cut, "power 30")) for cut in cuts]
    angles = [math.degrees(math.atan2(y, x)) for x, y in ends]
    assert angles == sorted(angles)
    assert angles[0] < -40 < 40 < angles[-1]


def test_what_the_next_move_depends_on_is_in_the_observation():
    assert view(table((-72, 0), phase="goal kick", loses_turn=True))["loses_turn"] == 1
    assert view(table((0, 0), opener=1))["opener"] == -1
    assert view(play(new_match(), "free set-up", "x -32.5"))["column"] * 80 == pytest.approx(-32.5)
    free_kick = table((0, 0), away={4: (TOUCH + 6.4, 0)}, phase="free kick", offender=4)
    assert view(free_kick)["offender"] * 11 == pytest.approx(4)


def test_the_text_gives_what_a_player_needs():
    env = table((0, -20), {7: (10, -20)}, half=2, clock=75, score=(2, 1))
    text = play(env, "disk 7").describe("player_0")
    for words in (
        "player_0 2, player_1 1. Half 2, 1:15 of 6:00.",
        "Die: (0.0, 20.0)",
        "player_0: 1 in goal, 2 (10.0, 45.0)",
        "Open play: player_0 to aim disk 7.",
        "10.0 cm away on bearing 0. From the die, the goal's centre is 14° right",
        "A goal spans y = ±10; a keeper in goal covers ±4 of it.",
        "A cut sends the die left or right",
    ):
        assert words in text


@pytest.mark.parametrize(("number", "run"), [(7, 180), (2, 54)])
def test_f4_the_text_says_how_far_the_chosen_disk_slides(number, run):
    env = play(table((0, 30), {number: (-60, 20)}), f"disk {number}", "bearing 0")
    assert f"slides {run} cm at 100%" in env.describe("player_0")
    assert disk(play(env, "power 50"), 0, number) == pytest.approx((-60 + run / 4, 20))


@pytest.mark.parametrize("actions", ["discrete", "continuous"])
def test_f10_the_text_names_the_barred_disk_and_does_not_offer_it(actions):
    home = {7: (-5, 0), 8: (-10, 0)}
    env = table((0, 0), home, options={"actions": actions}, phase="second flick", barred=7)
    text = env.describe("player_0")
    assert "Disk 7 made the first." in text
    assert "Nearest to the die: disks 8 (10 cm)," in text
    assert ("0 is straight at the die" in text) == (actions == "continuous")


@pytest.mark.parametrize("actions", ["discrete", "continuous"])
def test_a_repeated_shot_ends_where_the_match_did(actions):
    env, rng, shots = new_match(actions=actions), np.random.default_rng(0), 0
    while not env.over:
        before = copy_of(env.records)
        env.step(random_action(env, rng))
        shot = last_shot(record_at(before), record_at(env.records))
        if shot is not None and env.position()["phase"] == "open play":
            assert poses(*shot, [math.inf])[0, DIE, :2] == pytest.approx(die(env))
            shots += 1
    assert shots > 50


def test_a_flick_is_animated_and_a_choice_is_not():
    env = table((0, 0), {7: (-20, 20)}, options={"render_mode": "rgb_array"})
    plain = env.render()
    (chosen,) = play(env, "disk 7").frames()
    (aimed,) = play(env, "bearing 0").frames()
    frames = list(play(env, "power 50").frames())
    assert disk(env, 0, 7) == pytest.approx((25, 20))
    assert 15 < len(frames) < 25  # 0.6 seconds
    assert len({picture.tobytes() for picture in [plain, chosen, aimed, *frames[:10]]}) == 13


@pytest.mark.parametrize(("viewer", "red_on_the_left"), [("player_0", True), (None, False)])
def test_a_spectator_sees_the_teams_change_ends(viewer, red_on_the_left):
    red, _, blue = table((0, 0), half=2).picture(viewer)[382, 52].astype(int)  # the left barrier
    assert (red > blue) == red_on_the_left
