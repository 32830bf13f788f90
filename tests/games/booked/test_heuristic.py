"""Choices in Booked! that any sensible manager would make, and how it rates a game."""

import numpy as np
import pytest

from tests.games.booked.helpers import (
    KEEPER,
    SEVEN,
    STRIKER,
    TRANSFER,
    cards,
    game,
    manager,
    rewards,
)
from tests.play import play
from touchline.agents import Views, load_agent
from touchline.agents.game_agents import with_heuristic
from touchline.agents.running import heuristic
from touchline.envs import booked_v0

pytestmark = pytest.mark.slow

STARS = ["Brazil FWD 9", "France MID 9"]
LAST_CARD = {"second_deck": True, "deck": ["England GK 6"], "rest": "discards"}


def go_on(env, decisions=1):
    """Let the heuristic decide; returns its moves."""
    agent, moves = load_agent("heuristic", env.game), []
    while len(moves) < decisions and not env.over:
        action = int(agent(Views.of(env, len(moves)))[0])
        moves.append(env.action_name(action))
        env.step(action)
    return moves


def test_it_completes_a_seven_from_hand_and_by_transfer_and_calls():
    me = manager(STRIKER, TRANSFER, *STARS, pitch=SEVEN[1:-1])
    env = game(me, manager(pitch=[KEEPER, "Spain MID 9"]), actions_left=1)
    assert go_on(env, 4) == [f"play {STRIKER}", TRANSFER, f"target {KEEPER}", "call GOOOAL!"]
    assert rewards(env) == [1, -1]


def test_it_breaks_a_call_where_there_is_no_reserve():
    reserves = ["Germany DEF 7", "Germany MID 7", "Germany FWD 7"]
    env = play(game(manager(pitch=SEVEN + reserves), manager(TRANSFER)), "call GOOOAL!")
    assert go_on(env, 2) == [TRANSFER, f"target {KEEPER}"]


def test_it_defends_its_call():
    env = game(manager("Play On", pitch=SEVEN), manager(TRANSFER))
    play(env, "call GOOOAL!", TRANSFER, f"target {KEEPER}")
    assert go_on(env) == ["Play On"]


def test_it_tackles_a_rival_who_is_one_short_and_takes_the_player():
    env = game(manager("Germany FWD 6", *STARS), manager(pitch=[*SEVEN[:-1], "Brazil MID 9"]))
    assert go_on(env, 3) == ["Tackle", "target Germany DEF 9", "draw from discards"]


def test_it_does_not_help_a_rival_against_another():
    env = game(manager("Red"), manager("Overturned"), manager(pitch=SEVEN[:-1]))
    assert go_on(play(env, "Red", f"target {KEEPER}")) == ["pass"]


def test_it_keeps_its_nation_and_its_transfer_at_the_hand_limit():
    hand = manager(*SEVEN[:6], TRANSFER, "Brazil FWD 9")
    env = game(hand, manager(), phase="hand_limit", actions_left=2)
    assert go_on(env) == ["discard Brazil FWD 9"]


def test_it_does_not_draw_a_discard_that_it_would_throw_straight_back():
    forwards = [f"Germany FWD {rating}" for rating in (9, 8, 7)]
    hand = manager(*SEVEN[:2], *forwards, TRANSFER, TRANSFER)
    env = game(hand, manager(), discards=["Germany DEF 6"])
    assert go_on(env)[0].startswith("play Germany")


def test_it_draws_the_last_card_only_once_it_leads():
    env = game(manager(*STARS), manager(pitch=[KEEPER, STRIKER]), **LAST_CARD)
    assert go_on(env, 3)[-1] == "draw from deck"
    assert cards(env, 0, "pitch") == STARS
    assert rewards(env) == [1, -1]


def test_it_leaves_the_last_card_while_it_trails():
    env = game(manager(), manager(pitch=SEVEN[:3]), **LAST_CARD)
    assert "draw from deck" not in go_on(env, 3)


def _estimates(games, scores):
    for seat in range(len(scores)):
        scores[seat] = heuristic.estimate(games[0], seat)


write_estimates = with_heuristic(booked_v0.GAME, _estimates)


def estimates(env):
    scores = np.zeros(env.game.seats)
    write_estimates(env.records, scores)
    assert scores.sum() == pytest.approx(1)
    return scores


def test_a_lead_in_ratings_counts_for_more_as_the_decks_run_down():
    managers = manager(pitch=[*STARS, KEEPER, "Spain DEF 9"]), manager(pitch=[STRIKER])
    early, late = (estimates(game(*managers, **deck))[0] for deck in ({}, LAST_CARD))
    assert 0.5 < early < 0.65
    assert late > 0.9


def test_a_seven_is_sure_unless_a_rival_holds_a_transfer():
    assert estimates(game(manager(pitch=SEVEN), manager("Red")))[0] > 0.99
    assert estimates(game(manager(pitch=SEVEN), manager(TRANSFER)))[0] < 0.8
