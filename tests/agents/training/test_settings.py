"""What a user gives a run takes effect, or is refused by name."""

import re

import pytest

from tests.agents.policy.test_policy import GAME, SAMPLE, some_views
from tests.games import NAMES
from touchline.agents import load_agent
from touchline.agents.training.best_response import response_plan
from touchline.agents.training.plan import make_plan
from touchline.agents.training.run import train
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import OptionError

FLAT = "tests.agents.training.networks:Flat"
POOL = ("self_play", "heuristics", "randoms", "snapshots")
PPO = {"batch_size": 4096, "learning_rate": 0.01, "clip_range": 0.1, "ent_coef": 0.1}
PPO |= {"ent_decay": 0.1, "guidance": 1, "final_guidance": 1, "snapshots": 2}
WARM = {"warm_batch": 4096, "warm_rate": 0.01}


@pytest.mark.parametrize(
    ("name", "value", "arguments", "others"),
    [
        *((name, 2, {"opponent": "random"}, {}) for name in POOL),
        *((*setting, {"init": "pretrained_v1"}, {}) for setting in WARM.items()),
        *((*setting, {}, {"warm_start": 0}) for setting in WARM.items()),
        *((*setting, {}, {"warm_start": 1}) for setting in PPO.items()),
        ("ent_decay", 0.5, {}, {"ent_coef": 0}),
    ],
)
def test_a_setting_is_refused_only_in_a_run_that_never_uses_it(name, value, arguments, others):
    assert make_plan(GAME, steps=1, settings={name: value}).settings[name] == value
    with pytest.raises(OptionError, match=f"{name} has no effect, because"):
        make_plan(GAME, steps=1, settings={name: value} | others, **arguments)


@pytest.mark.parametrize(
    ("name", "options", "settings", "cause"),
    [
        ("fito_football", {"actions": "continuous"}, {"sharpness": 2}, "sharpness has no effect"),
        ("champion", {"max_steps": 50}, {"episode_steps": 51}, "episode_steps has no effect"),
        ("champion", {}, {"num_envs": 64, "batch_size": 32}, "batch_size must be from num_envs"),
        ("champion", {}, {"num_envs": 8, "warm_batch": 8192}, "n_steps (256), not 8,192"),
    ],
)
def test_a_setting_that_the_game_or_the_round_would_override_is_refused(
    name, options, settings, cause
):
    with pytest.raises(OptionError, match=re.escape(cause)):
        make_plan(find_game(name).with_options(**options), steps=1, settings=settings)


@pytest.mark.parametrize(
    ("wrong", "meant"),
    [
        *[("tables", "num_envs"), ("n_envs", "num_envs"), ("horizon", "n_steps")],
        *[("num_steps", "n_steps"), ("epochs", "n_epochs"), ("update_epochs", "n_epochs")],
        *[("batch", "batch_size"), ("minibatch_size", "batch_size"), ("clip", "clip_range")],
        *[("clip_coef", "clip_range"), ("Entropy", "ent_coef"), ("value", "vf_coef")],
        ("gama", "gamma"),
    ],
)
def test_a_setting_has_one_name_and_the_refusal_suggests_it(wrong, meant):
    with pytest.raises(OptionError, match=f"unknown key '{wrong.lower()}'; did you mean '{meant}'"):
        make_plan(GAME, steps=1, settings={wrong: 8})


def test_a_name_is_read_in_any_case_but_only_once():
    assert make_plan(GAME, steps=1, settings={"N-Steps": 8}).settings["n_steps"] == 8
    with pytest.raises(OptionError, match="n_steps is given twice"):
        make_plan(GAME, steps=1, settings={"N-Steps": 8, "n_steps": 8})


def test_the_other_places_in_the_pool_leave_self_play_as_it_is():
    pool = {"heuristics": 1, "randoms": 0, "snapshots": 0}
    assert make_plan(GAME, steps=1, settings=pool).settings["self_play"] == 14


def test_each_setting_is_in_one_group_and_has_a_description():
    plan = make_plan(GAME, steps=1)
    fields = [field for group in plan.recipe for field in type(group).model_fields.values()]
    assert len(fields) == len(plan.settings)
    assert all(field.description.endswith(".") for field in fields)


def test_switching_off_what_is_unused_is_accepted():
    off = {"heuristics": 0, "randoms": 0, "snapshots": 0}
    assert make_plan(GAME, steps=1, opponent="random", settings=off).chosen == tuple(off)


def test_a_start_cannot_be_greedy():
    with pytest.raises(OptionError, match="init's temperature must be above 0"):
        make_plan(GAME, steps=1, init="pretrained_v1,temperature=0")
    plan = response_plan(GAME, agent := f"{SAMPLE},temperature=0", steps=1)
    assert (*plan.opponents, plan.init) == (agent, str(SAMPLE))


def test_a_plan_is_refused_for_other_options(tmp_path):
    with pytest.raises(OptionError, match="the plan was made for players=2, not 4"):
        train(GAME.with_options(players=4), make_plan(GAME, steps=1), tmp_path)


@pytest.mark.parametrize("name", NAMES)
def test_a_run_from_a_policy_takes_the_smaller_steps_of_a_response(name):
    game = find_game(name).with_options()
    new, refining = (
        make_plan(game, steps=1, init=init).settings for init in (None, "pretrained_v1")
    )
    assert refining == response_plan(game, "pretrained_v1", steps=1).settings
    ratios = {
        "learning_rate": 4,
        "warm_rate": 4,
        "ent_coef": 4,
    }
    assert {key: new[key] / refining[key] for key in ratios} == ratios


def test_a_run_from_a_network_of_ones_own_begins_by_playing_as_it_does(tmp_path):
    agents = []
    for out, settings in ("first", {"sharpness": 7}), ("second", {}):
        init, settings = (agents or [None])[0], settings | {"num_envs": 4}
        plan = make_plan(GAME, steps=1, network=FLAT, init=init, settings=settings)
        train(GAME, plan, tmp_path / out, stop=lambda: True)
        agents.append(f"{tmp_path / out},network={FLAT}")
    first, second = (load_agent(agent, GAME).all_logits(some_views(GAME)) for agent in agents)
    assert second == pytest.approx(first)


@pytest.mark.parametrize(
    ("name", "arguments", "is_anchored"),
    [
        ("card_battler", {}, False),
        ("card_battler", {"settings": {"features": "observation"}}, True),
        ("card_battler", {"network": FLAT}, True),
        ("card_battler", {"network": FLAT, "opponent": "random"}, False),
        ("fito_football", {"network": FLAT}, False),
    ],
)
def test_no_default_sharpens_and_self_play_on_hidden_cards_is_anchored(
    name, arguments, is_anchored
):
    settings = make_plan(find_game(name).with_options(), steps=1, **arguments).settings
    assert (settings["sharpness"], settings["anchoring"] > 0) == (1, is_anchored)


def test_a_network_with_a_memory_learns_from_every_decision():
    network = FLAT.replace("Flat", "Recurrent")
    assert make_plan(GAME, steps=1, network=network).settings["kept_share"] == 1
    with pytest.raises(OptionError, match="kept_share must be 1, because a memory"):
        make_plan(GAME, steps=1, network=network, settings={"kept_share": 0.5})
