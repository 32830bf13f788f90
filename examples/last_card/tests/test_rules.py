import pytest

import last_card
from last_card.state import CARD_NAMES
from touchline import TouchlineError
from touchline.arena import Match


def start(mine, theirs=("red 7", "gold 2"), **more):
    env = last_card.env()
    env.reset(seed=0, options={"position": {"hands": [mine, theirs], "top": "red 3", **more}})
    return env


def legal(env):
    mask = env.observe(env.agent_selection)["action_mask"]
    return {env.action_name(action) for action in mask.nonzero()[0]}


def test_a_card_must_match_the_suit_or_the_number():
    assert legal(start(["red 1", "blue 3", "green 5"])) == {"play red 1", "play blue 3", "draw"}


def test_playing_the_last_card_wins():
    env = start(["red 1"])
    env.step(env.parse_action("play red 1"))
    assert env.rewards == {"player_0": 1, "player_1": -1}


def test_when_the_deck_runs_out_the_smaller_hand_wins():
    elsewhere = {"red 1", "red 2", "red 3", "red 7", "gold 2", "blue 7"}
    env = start(["red 1", "red 2"], under=sorted(set(CARD_NAMES) - elsewhere))
    env.step(env.parse_action("draw"))
    assert env.rewards == {"player_0": -1, "player_1": 1}


def test_a_card_in_two_places_is_refused():
    with pytest.raises(TouchlineError, match="red 3 is in two places"):
        start(["red 3"])


def test_the_heuristic_beats_random_play():
    result = Match("last_card", ["heuristic", "random"]).play(500).as_json()
    assert result["agents"][0]["low"] > 0.6


def test_the_rules_text_follows_the_options():
    assert "Each of 3 players gets five cards" in last_card.env(players=3).game.rules_text
