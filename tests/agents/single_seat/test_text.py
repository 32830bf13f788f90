import numpy as np
import pytest

from tests.tables import main_tables
from touchline.agents import load_agent, make_text_env
from touchline.envs import card_battler_v0, champion_v0
from touchline.envs.core.errors import ActionError, OptionError, OrderError


def first_moves(infos):
    return [f"Move: {info['legal_moves'][0]}" if info["legal_moves"] else None for info in infos]


def started(num_envs=2, **settings):
    env = make_text_env("card_battler", num_envs, **{"seed": 0, **settings})
    return env, *env.reset()


@main_tables
@pytest.mark.parametrize("compact", [False, True])
def test_every_game_is_played_in_words_until_it_is_cut_short(table, compact):
    game = table.game.with_options(**{**table.options, "max_steps": 30})
    env = make_text_env(game, 2, "random", seed=0, compact=compact)
    (prompts, infos), ended = env.reset(), np.zeros(2, dtype=bool)
    assert env.system_prompt.startswith(env.game.rules_text)
    while not ended.all():
        for prompt, over in zip(prompts, ended, strict=True):
            assert ("Your move:" in prompt or "Legal moves:" in prompt) != over
        replies = ["aim=0"] * 2 if game.vector else first_moves(infos)
        prompts, _, terminated, truncated, infos = env.step(replies)
        assert [info["misread"] for info in infos] == [None, None]
        ended = terminated | truncated
    assert [info["legal_moves"] for info in infos] == [[], []]
    with pytest.raises(OrderError, match="every game is over"):
        env.step(replies)


def test_a_game_pays_its_result_once_and_then_waits():
    env, prompts, infos = started(6, opponent="random", compact=True)
    teacher, paid = load_agent("heuristic", env.game), []
    while any(info["legal_moves"] for info in infos):
        moves = (env.game.action_names[action] for action in teacher(env.views))
        replies = [next(moves) if info["legal_moves"] else 3.5 for info in infos]
        prompts, rewards, terminated, _, infos = env.step(replies)
        paid.append(rewards)
    won = [f"P{info['seat']} wins" in prompt for prompt, info in zip(prompts, infos, strict=True)]
    assert terminated.all()
    assert np.count_nonzero(paid, axis=0).tolist() == [1] * 6
    assert np.sum(paid, axis=0).tolist() == [1 if one else -1 for one in won]


def test_a_group_shares_each_deal_also_after_its_moves_have_parted():
    env, prompts, infos = started(4, group_size=2, opponent=["random", "heuristic"])
    seen = set()
    for _ in range(3):
        for _ in range(4):
            prompts, *_, infos = env.step(first_moves(infos))
        assert prompts[0] == prompts[1] != prompts[2] == prompts[3]
        seen |= set(prompts)
        env.step([info["legal_moves"][-(row % 2)] for row, info in enumerate(infos)])
        prompts, infos = env.reset()
    assert len(seen) == 6


def test_the_seed_in_an_info_deals_that_game_again():
    env, *_ = started(3)
    prompts, infos = env.reset()
    alone = make_text_env("card_battler")
    assert alone.reset(seed=infos[2]["seed"]) == ([prompts[2]], [infos[2]])
    assert alone.step(first_moves(infos[2:]))[0] == env.step(first_moves(infos))[0][2:]
    assert [info["seed"] for info in env.reset(seed=[7, 3, 5])[1]] == [7, 3, 5]


@pytest.mark.parametrize("reply", ["Hmm.", "", None, "Move: launch"])
def test_a_reply_that_is_no_legal_move_is_reported_and_loses_only_its_game(reply):
    env, _, infos = started()
    _, rewards, terminated, _, infos = env.step([reply, first_moves(infos)[1]])
    assert (rewards.tolist(), terminated.tolist()) == ([-1, 0], [True, False])
    assert [bool(info["misread"]) for info in infos] == [True, False]


def test_on_illegal_may_play_on_or_raise_with_nothing_played():
    env, *_ = started(on_illegal="random")
    _, _, terminated, _, infos = env.step(["Hmm.", "Move: launch"])
    assert not terminated.any()
    assert "Hmm" in infos[0]["misread"]
    assert "not legal" in infos[1]["misread"]
    (env, _, infos), (twin, *_) = started(on_illegal="raise"), started(on_illegal="raise")
    with pytest.raises(ActionError, match=r"game 1: .*Hmm"):
        env.step([first_moves(infos)[0], "Hmm."])
    assert env.step(first_moves(infos))[0] == twin.step(first_moves(infos))[0]


def test_a_game_that_is_given_keeps_its_options():
    game = champion_v0.GAME.with_options(players=3, rounds_to_win=1)
    changed = make_text_env(game).game.config.model_dump()
    assert changed == game.config.model_dump() | {"on_illegal": "forfeit"}


def test_an_agent_that_writes_on_the_views_changes_nothing():
    env, _, infos = started()
    env.views.action_mask[:] = 0
    assert [info["misread"] for info in env.step(first_moves(infos))[-1]] == [None, None]


@pytest.mark.parametrize(
    ("replies", "cause"),
    [("ab", "a list of 2"), (["pass"], "a list of 2"), (["pass", 3], "reply 1 must be text")],
)
def test_bad_replies_are_refused(replies, cause):
    with pytest.raises(ActionError, match=cause):
        started()[0].step(replies)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"num_envs": 6, "group_size": 4}, "no multiple of group_size"),
        ({"group_size": 0}, "group_size must be"),
        ({"compact": "yes"}, "compact must be"),
        ({"seed": -1}, "seed"),
        ({"players": 4}, "give a game's name"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(OptionError, match=cause):
        make_text_env(card_battler_v0.GAME.with_options(), **settings)


def test_a_step_needs_a_reset():
    with pytest.raises(OrderError, match="call reset"):
        make_text_env("card_battler").step(["pass"])
