import numpy as np
import pytest

from tests.games import NAMES
from touchline.envs import booked_v0, card_battler_v0, champion_v0, fito_football_v0
from touchline.envs.catalog import find_game
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.errors import ActionError
from touchline.envs.core.moves import Freehand
from touchline.envs.core.replies import MAX_REPLY


def after(entry, *moves, position=None, **options):
    env = entry.env(**options)
    env.reset(seed=0, options={"position": position} if position else None)
    for move in moves:
        env.step(env.parse_action(move))
    return env


def read(env, reply):
    return env.action_name(env.parse_action(reply))


@pytest.mark.parametrize("name", NAMES)
def test_every_name_is_read_bare_and_inside_a_reply(name):
    env = GameEnv(find_game(name).with_options())  # before a game, every action counts as legal
    for action, words in enumerate(env.game.action_names):
        forms = (words, str(action), f"{words} ({action})", f"**{words.upper()}.**")
        for reply in (*forms, f"I choose [{words.lower()}]", f"_{words}_ ({action}), I think"):
            assert env.parse_action(reply) == action, reply


@pytest.mark.parametrize(
    "reply",
    [
        "**Formation 2-1-2.**",
        "Formation: 2–1–2",
        '```json\n{"move": "formation 2-1-2"}\n```',
        "formation 2-1-2! Yes, formation 2-1-2.",
        "formation 0-0-5 is not allowed, so formation 2-1-2",
        "I take [71]",
        "**71**",
    ],
)
def test_a_reply_that_names_one_legal_move_is_understood(reply):
    assert read(after(card_battler_v0), reply) == "formation 2-1-2"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("formation 2-1-2 or formation 1-2-2", "2 moves, not one: formation 1-2-2, formation 2-1"),
        ("formation 1-2-2 (71)", "2 moves"),
        ("I pick formation 0-0-5", "no move that is legal now, only: formation 0-0-5"),
        ("formation 2-1-22", "no action is named"),
        ("formation 2-1-2-1", "no action is named"),
        ("I have 71 ideas", "no action is named"),
        ("", "no action is named"),
        ("pass " * MAX_REPLY, "at most 100,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_any_other_reply_is_refused_with_the_cause(reply, cause):
    with pytest.raises(ActionError, match=cause):
        after(card_battler_v0).parse_action(reply)


def test_a_bare_name_is_read_even_when_it_is_not_legal():
    assert read(after(card_battler_v0), "Formation 0-0-5") == "formation 0-0-5"


def test_a_name_inside_a_longer_one_does_not_count():
    env = after(booked_v0, position={"managers": [{"hand": ["Yellow"]}, {"pitch": ["Spain GK 8"]}]})
    assert read(env, "I discard Yellow.") == "discard Yellow"
    assert read(env, "I show a Yellow.") == "Yellow"
    throw = after(fito_football_v0, "bearing 0", position={"phase": "goal kick"})
    assert read(throw, "Use power 30. Spin left is not allowed.") == "power 30"
    with pytest.raises(ActionError, match="no move that is legal now, only: power 30 spin left"):
        throw.parse_action("Use power 30, spin left")


def test_numbers_keep_their_sign_and_all_their_digits():
    env = fito_football_v0.env()
    assert [read(env, f"So: {move}.") for move in ("y −5", "y 5", "y-50", "disk 11")] == [
        *("y -5", "y 5", "y -50", "disk 11")
    ]
    with pytest.raises(ActionError):
        env.parse_action("So: disk 1.5")


def test_the_article_a_is_not_pile_a():
    env = champion_v0.env()
    assert read(env, "I draw a card: draw B") == "draw B"
    assert read(env, "I draw A now") == read(env, "ok, draw a.") == "draw A"


@pytest.mark.parametrize(
    "reply",
    [
        "aim=-0.25, power=.5",
        "I flick with **aim = −0.25** and `Power`=0.5.",
        'Move: {"aim": -2.5e-1, "power": 0.5}',
        "From (3, 4): [0, -0.25, 0.5, 0, 0]",
    ],
)
def test_a_vector_is_read_from_pairs_or_a_list(reply):
    env = fito_football_v0.env(actions="continuous")
    assert np.array_equal(env.parse_action(reply), [0, -0.25, 0.5, 0, 0])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("I use aim=0.1 powr=1", "did you mean 'power'"),
        ("I use aim=0.1 power=high", "must be a number"),
        ("I use power=0,5", "must be a number"),
        ("I use power=1/2", "must be a number"),
        ("I use power=50", "not in"),
        ("aim=0.1 or aim=0.2", "as 0.1 and as 0.2"),
        ("[0, 0, 1]", "no component"),
    ],
)
def test_a_doubtful_vector_is_refused(reply, cause):
    with pytest.raises(ActionError, match=cause):
        fito_football_v0.env(actions="continuous").parse_action(reply)


def test_with_discrete_actions_only_a_components_name_makes_a_vector():
    env = fito_football_v0.env()
    assert isinstance(env.parse_action("**aim=0.5**"), Freehand)
    assert read(env, "As 1+1=2, disk 9") == "disk 9"
