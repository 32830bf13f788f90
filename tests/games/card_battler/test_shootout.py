"""The shoot-out: C25."""

import pytest

from tests.games.card_battler.helpers import (
    moves,
    now,
)
from tests.play import legal, play, start, view
from touchline.envs import card_battler_v0

GOAL, SAVED = ("save left", "kick right"), ("save centre", "kick centre")


def shootout(kicks=0, scored=0, seed=0, phase="place save", **options):
    teams = [{"kicks": kicks, "kicks_scored": scored}] * 2
    position = {"period": "shootout", "phase": phase, "teams": teams}
    return start(card_battler_v0, position, seed, **options)


def tally(env):
    return view(env, "player_0")["kicks_scored"].tolist()


def test_c25_the_keeper_places_the_save_and_the_taker_turns_a_card():
    env = shootout()
    assert (now(env), moves(env, "save")) == (("place save", 1), {"left", "centre", "right"})
    play(env, "save left")
    assert (now(env), moves(env, "kick")) == (("kick", 0), {"left", "centre", "right"})
    play(env, "kick right")
    assert (now(env), tally(env)) == (("place save", 0), [1, 0])
    assert tally(play(env, *SAVED)) == [1, 0]


def test_c25_it_ends_as_soon_as_a_side_cannot_be_caught():
    env = play(shootout(), *SAVED, *GOAL, *SAVED, *GOAL, *SAVED)
    assert not env.over
    play(env, *GOAL)
    assert (env.rewards["player_1"], env.position()["ended"]) == (1, "shootout")


def test_c25_a_miss_can_end_it_before_the_pair_is_complete():
    env = play(shootout(3, 2), *SAVED, *GOAL, *SAVED)
    assert env.rewards == {"player_0": -1, "player_1": 1}


@pytest.mark.parametrize("reward", ["outcome", "score"])
def test_c25_sudden_death_goes_by_pairs(reward):
    env = play(shootout(4, 4, reward=reward), *GOAL, *GOAL, *GOAL)
    assert not env.over
    play(env, *SAVED)
    assert (env.rewards["player_0"], env.position()["ended"]) == (1, "sudden death")


def test_c25_from_the_eleventh_pair_chance_places_the_save():
    places = set()
    for seed in range(20):
        env = play(shootout(9, 5, seed), *SAVED, *SAVED)
        assert now(env) == ("kick", 0)
        assert not view(env, "player_1")["save_spot"].any()
        places.add(env.position()["save"])
    assert len(places) == 3


def test_the_tally_stops_at_twenty_kicks():
    env = shootout(19, 19, phase="kick")
    for _ in range(2):
        play(env, min(legal(env) - {f"kick {env.position()['save']}"}))
    assert (now(env), tally(env)) == (("kick", 0), [19, 19])


@pytest.mark.parametrize("players", [2, 4])
def test_only_the_keeper_knows_where_the_save_lies(players):
    left, right = (play(shootout(players=players), f"save {spot}") for spot in ("left", "right"))
    for agent in [*left.agents, None]:
        assert (left.describe(agent) != right.describe(agent)) == (agent == "player_1")
    assert view(left, "player_1")["save_spot"].tolist() == [1, 0, 0]
    for agent, places in (("player_0", 3), ("player_1", 1)):
        assert len({left.determinize(agent, n).position()["save"] for n in range(20)}) == places
