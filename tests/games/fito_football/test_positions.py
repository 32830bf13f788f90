"""Positions: defaults, refusals, and damaged dumps."""

import contextlib
import json
import random

import numpy as np
import pytest

from tests.games.fito_football.helpers import die, disk, new_match, turn
from tests.games.fito_football.listing import check_invariants
from tests.play import play_randomly, start
from touchline.envs import fito_football_v0
from touchline.envs.core.errors import PositionError


def load(position, **options):
    return start(fito_football_v0, position, **options)


def home(**disks):
    return {"player_0": {"disks": {name[1:]: spot for name, spot in disks.items()}}}


def test_an_empty_position_is_open_play_from_the_first_preset():
    env = load({})
    assert (turn(env), die(env), disk(env, 1, 2)) == (("player_0", "open play"), (0, 0), (62, -7))


def test_disks_that_are_left_out_make_way():
    env = load({"die": [-34, 12], **home(d9=[62, 7])})
    assert (die(env), disk(env, 0, 9)) == ((-34, 12), (62, 7))
    assert disk(env, 0, 7) == pytest.approx((-36.81, 12), abs=0.01)
    assert disk(env, 1, 3) != (62, 7)


def test_a_chosen_keeper_that_is_left_out_has_just_come_out():
    assert disk(load({"stage": "aim", "chosen": 1}), 0, 1) == (-76, 0)


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ({"phase": "penalty"}, "unknown name 'penalty'"),
        ({"phase": "throw-in", "stage": "disk"}, "stages of throw-in are aim, power"),
        ({"stage": "aim"}, "needs 'chosen'"),
        ({"chosen": 7}, "has no 'chosen'"),
        ({"phase": "second flick"}, "needs 'barred'"),
        ({"phase": "second flick", "stage": "aim", "chosen": 7, "barred": 7}, "is barred"),
        ({"stage": "power", "chosen": 7, "aim": [0, 0]}, "needs a direction"),
        ({"phase": "throw-in", "stage": "power", "aim": [0, 1]}, "into the pitch"),
        ({"loses_turn": True}, "goal kick"),
        ({"clock": 360}, "under the half's 360"),
        ({"score": [-1, 0]}, "score"),
        ({"to_act": 2}, "to_act"),
        ({"die": [81, 30]}, "die is off the pitch"),
        ({"die": [75, 8]}, "die cannot rest in a small area"),
        ({"die": [float("nan"), 0]}, "die"),
        ({"phase": "kick-off", "die": [1, 0]}, "centre spot"),
        ({"phase": "throw-in", "die": [0, 50]}, "touch line"),
        ({"phase": "corner", "die": [-80, 53]}, r"at \(80, ±53\)"),
        ({"phase": "goal kick", "die": [72, 0]}, r"at \(-72, 0\)"),
        ({"phase": "corner", "stage": "aim", "chosen": 7}, "gap of 1.6"),
        ({"phase": "corner", "stage": "aim", "chosen": 7, **home(d7=[75.59, 53])}, "from outside"),
        ({"phase": "free kick", "offender": 7}, "gap of 6.4"),
        ({"phase": "free kick", "offender": 1}, "offender is not in goal"),
        ({"stage": "aim", "chosen": 1, **home(d1="in goal")}, "no longer in goal"),
        (home(d7=[20, 20], d8=[22, 20]), "disk 7 of player_0 overlaps disk 8 of player_0"),
        (home(d7=[1, 0]), "disk 7 of player_0 overlaps the die"),
        (home(d7=[80, 12]), "overlaps a post"),
        (home(d7=[0, 56]), "off the pitch"),
        (home(d1=[-75, 0]), "cannot rest in a small area"),
        (home(d7="in goal"), "only a keeper"),
        (home(d12=[0, 20]), "disks"),
        ({"player_0": {"set_up": "2-3-5"}}, "unknown formation"),
        ({"player_0": {"set_up": [[-9, 0]]}}, "must have 10 spots"),
        ({"player_0": {"set_up": [[-9, 0]] * 10}}, "overlaps .* in the set_up"),
        ({"player_1": {"set_up": [[-1, 5 * n] for n in range(1, 11)]}}, "own half"),
        ({"phase": "set-up", "player_1": {"set_up": "wall"}}, "must have 0 spots"),
        ({"phase": "set-up", "score": [1, 0]}, "before the first kick-off"),
        ({"phase": "set-up", "half": 2, "clock": 5}, "clock is at 0"),
        ({"phase": "set-up", "stage": "row", "column": -3}, "column must be"),
        ({"phase": "set-up", **home(d7=[-9, 0])}, "under set_up"),
    ],
)
def test_an_impossible_position_is_refused_with_its_cause(position, cause):
    with pytest.raises(PositionError, match=cause):
        load(position)


def dumps(actions):
    env, rng = new_match(3, actions=actions, half_seconds=150), np.random.default_rng(3)
    while not env.over:
        yield env.position()
        play_randomly(env, rng, 1)


@pytest.mark.parametrize("actions", ["discrete", "continuous"])
def test_every_position_of_a_match_comes_back(actions):
    env = fito_football_v0.env(actions=actions)
    for position in dumps(actions):
        env.reset(options={"position": json.loads(json.dumps(position))})
        assert env.position() == position


def damaged(position, donor, chooser):
    position = json.loads(json.dumps(position))
    for _ in range(chooser.randint(1, 3)):
        key = chooser.choice([*position, *donor])
        disks = position.get(f"player_{chooser.randint(0, 1)}", {}).get("disks", {})
        spot = [chooser.choice([0, 72, -76, 80, -81, 89]), chooser.choice([0, 10, -53, 55, 12.7])]
        match chooser.randint(0, 4):
            case 0:
                position.pop(key, None)
            case 1:
                disks[str(chooser.randint(1, 11))] = spot
            case 2:
                position["die"] = spot
            case _:
                position[key] = donor.get(key)
    return position


@pytest.mark.parametrize("actions", ["discrete", "continuous"])
def test_a_damaged_position_is_refused_or_playable(actions):
    positions, chooser = list(dumps("discrete")), random.Random(0)
    env, rng, loaded = fito_football_v0.env(actions=actions), np.random.default_rng(0), 0
    for _ in range(250):
        position = damaged(chooser.choice(positions), chooser.choice(positions), chooser)
        with contextlib.suppress(PositionError):
            env.reset(seed=0, options={"position": position})
            loaded += 1
            for _ in range(6):
                check_invariants(env.game, env.records)
                assert env.observe("player_1") in env.observation_space("player_1")
                play_randomly(env, rng, 1)
    assert 30 < loaded < 220
