"""Choices that any player would make, in both forms of action."""

import numpy as np
import pytest

from tests.games.fito_football.helpers import die, disk, new_match, score, table, turn
from tests.play import play
from touchline.agents import Views, load_agent

pytestmark = pytest.mark.slow

both_forms = pytest.mark.parametrize("actions", ["discrete", "continuous"])


def decide(env):
    (action,) = load_agent("heuristic", env.game)(Views.of(env, 0))
    env.step(action)


def move(env):
    """Decide until a flick or a throw has been made."""
    clock = env.position()["clock"]
    while env.position()["clock"] == clock:
        decide(env)
    return env


@both_forms
@pytest.mark.parametrize(("half", "end"), [(1, 1), (2, -1)])
@pytest.mark.parametrize("y", [-15, 0, 12])
def test_it_shoots_between_the_barrier_and_a_post(actions, half, end, y):
    env = table((50 * end, y), {9: (40 * end, y)}, options={"actions": actions}, half=half)
    assert score(move(env)) == (1, 0)


@both_forms
@pytest.mark.parametrize("side", [-1, 1])
def test_it_picks_the_gap_that_is_open(actions, side):
    env = table((50, 0), {9: (40, 0)}, {2: (68, 4.5 * side)}, {"actions": actions})
    assert score(move(env)) == (1, 0)


@both_forms
def test_it_does_not_flick_through_an_opponent(actions):
    env = table((0, 0), {9: (-12, 0), 8: (-20, 20)}, {7: (-6, 0)}, {"actions": actions})
    assert disk(move(env), 0, 9) == (-12, 0)
    assert turn(env) == ("player_1", "open play")
    assert die(env) != (0, 0)


@both_forms
def test_it_clears_from_its_own_goal_and_keeps_the_keeper_in(actions):
    env = move(table((-60, 0), {4: (-68, 4)}, {9: (-52, -6)}, {"actions": actions}))
    assert score(env)[1] == 0  # after an own goal too, the die lies on the centre spot
    assert die(env)[0] > -30
    assert disk(env, 0, 1) == "in goal"


@both_forms
def test_a_throw_in_sets_up_a_shot(actions):
    env = table((40, 53), {9: (35, 5)}, options={"actions": actions}, phase="throw-in")
    assert turn(move(env)) == ("player_0", "open play")
    assert score(move(env)) == (1, 0)


@both_forms
def test_a_corner_is_played_into_the_pitch(actions):
    env = table((80, 53), {9: (45, 8)}, options={"actions": actions}, phase="corner")
    assert turn(move(env)) == ("player_0", "second flick")


@both_forms
def test_an_offender_stands_between_the_die_and_its_goal(actions):
    env = table((-40, 0), {4: (-30, 20)}, options={"actions": actions}, phase="foul", chosen=4)
    decide(env)
    assert disk(env, 0, 4) == pytest.approx((-49.21, 0), abs=0.01)


def test_it_finishes_a_free_set_up():
    env = play(new_match(), "free set-up")
    while env.agent_selection == "player_0":
        decide(env)
    spots = np.array(env.position()["player_0"]["set_up"])
    assert (spots[:4, 0] < -50).all()
    assert (spots[-2:, 0] > -10).all()


@both_forms
def test_two_of_them_keep_the_die_moving(actions):
    env, moved = new_match(actions=actions, half_seconds=180), []
    while not env.over:
        before = die(env)
        moved.append(die(move(env)) != before)
    assert np.mean(moved) > 0.7
