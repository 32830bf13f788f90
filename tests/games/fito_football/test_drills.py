"""The drills: how long they last, who may flick, and what they pay."""

import numpy as np
import pytest

from touchline.agents import Views, load_agent
from touchline.arena.match import Match
from touchline.envs import fito_football_v0
from touchline.envs.core.moves import Freehand
from touchline.envs.fito_football.state import Phase

DRILLS = fito_football_v0.GAME.drills


def started(drill, seed=0, **options):
    env = fito_football_v0.env(start=drill, **options)
    env.reset(seed=seed)
    return env


@pytest.mark.parametrize("reward", ["outcome", "score"])
@pytest.mark.parametrize("drill", DRILLS)
def test_a_drill_varies_its_layout_ends_within_its_flicks_and_pays_its_result(drill, reward):
    options = {"start": drill, "actions": "continuous", "reward": reward}
    batch = fito_football_v0.batch(500, 0, autoreset=False, **options)
    step = batch.reset()
    assert len(np.unique(step.observation, axis=0)) == 500
    assert not step.seat.any()
    batch.playout(50)
    records = batch.records
    assert (records["flicks"] + records["throws"]).max() == DRILLS[drill].flicks
    leads = records["goals"][:, 0] > records["goals"][:, 1]
    leads &= (records["phase"] != Phase.FOUL) | (records["seat"] == 1)
    assert np.array_equal(batch.last().rewards[:, 0], np.where(leads, 1, -1))
    assert batch.last().terminated.all()


def test_a_drill_with_one_disk_offers_only_aim_power_and_spin():
    narrow, wide = started("shot", actions="continuous"), started("shot")
    assert list(narrow.game.vector) == ["aim", "power", "spin"]
    narrow.step(np.array([0.1, 0.5, -1.0], np.float32))
    wide.step(Freehand([0.0, 0.1, 0.5, -1.0, 0.0]))
    assert narrow.position() == wide.position()
    assert narrow.records["last_shot"] == wide.records["last_shot"]
    assert len(started("corner", actions="continuous").game.vector) == 5


def test_only_the_disks_of_a_drill_can_be_flicked():
    env = started("three_against_two")
    mask = env.observe("player_0")["action_mask"]
    assert [env.action_name(one) for one in mask.nonzero()[0]] == [
        *("disk 9", "disk 10", "disk 11", "wait")
    ]
    env.step(Freehand([-1.0, 1.0, -0.9, 0.0, 0.0]))
    assert "disk 9" in env.history()[-1]
    env.step(Freehand([1.0, 1.0, -0.9, 0.0, 0.0]))
    assert "disk 5" in env.history()[-1]


def test_waiting_costs_one_move():
    env = started("keep_lead")
    for _ in range(6):
        assert not env.over
        env.step(env.parse_action("wait"))
    assert env.over
    assert env.rewards == {"player_0": 1, "player_1": -1}


@pytest.mark.parametrize("actions", ["discrete", "continuous"])
@pytest.mark.parametrize("agent", ["heuristic", "search,simulations=32"])
def test_the_baselines_score_in_the_open_goal(actions, agent):
    game = fito_football_v0.GAME.with_options(start="open_goal", actions=actions)
    own, random = Match(game, [agent, "random"]).play(200).as_json()["agents"]
    assert own["drill"]["score"] > 0.95
    assert random["drill"]["score"] < 0.3
    env = started("open_goal", actions=actions)
    assert env.action_space("player_0").contains(load_agent(agent, game)(Views.of(env))[0])
