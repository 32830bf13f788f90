"""B17, our house rule: the deck is left alone for at most two turns in a row."""

import numpy as np
import pytest

from tests.games.booked.helpers import (
    KEEPER,
    SEVEN,
    STRIKER,
    TRANSFER,
    asked,
    cards,
    game,
    manager,
    pile,
    rewards,
    turn,
)
from tests.play import legal, play, start
from touchline.agents import Views, load_agent
from touchline.envs import booked_v0
from touchline.envs.booked.actions import ACTIONS
from touchline.envs.core.errors import PositionError

ON = {"no_feuds": True}
DRAW, TAKE = "draw from deck", "draw from discards"
IDLE_TURN = (TAKE, "discard Spain FWD 6", "discard Yellow")
DUE = {"options": ON, "turns_without_draw": 3}


def idlers(seats, **position):
    return game(*[manager("Yellow", "Yellow")] * seats, **position)


def feud(**position):
    """Two turns without the deck. In the first, a Tackle wins a keeper and costs no card."""
    env = game(manager("Germany MID 6"), manager("Red", pitch=[KEEPER]), deck=[STRIKER], **position)
    return play(env, "Tackle", TAKE, TAKE, TAKE, "discard Spain FWD 6", "discard Red")


def test_b17_after_two_turns_without_the_deck_the_next_starts_with_a_draw_from_it():
    env = feud(options=ON)
    assert turn(env) == (0, 2)
    assert cards(env, 0, "hand") == [KEEPER, "Germany MID 6", STRIKER]
    assert "so player_0 must draw from it." in env.describe("player_1")
    assert {TAKE, f"play {STRIKER}"} <= legal(env)


def test_b17_does_not_hold_by_default():
    env = feud()
    assert turn(env) == (0, 3)
    assert pile(env, "deck")[0] == STRIKER
    assert "turns_without_draw" not in env.position()


@pytest.mark.parametrize("seats", [3, 5])
def test_b17_counts_the_turns_of_the_whole_table(seats):
    env = play(idlers(seats, options=ON), *IDLE_TURN)
    assert turn(env) == (1, 3)
    assert turn(play(env, TAKE, "discard Yellow", "discard Yellow")) == (2, 2)


@pytest.mark.parametrize("place", range(3))
def test_b17_a_draw_by_any_action_starts_the_count_again(place):
    moves = ["discard Yellow"] * 2
    moves.insert(place, DRAW)
    env = play(idlers(2, options=ON, turns_without_draw=2, deck=[KEEPER]), *moves)
    assert (turn(env), pile(env, "turns_without_draw")) == ((1, 3), 1)


def test_b17_a_call_or_an_instant_may_come_before_the_draw():
    env = game(manager(TRANSFER, "Red", pitch=SEVEN), manager(pitch=["Brazil GK 8"]), **DUE)
    assert legal(env) == {DRAW, TRANSFER, "call GOOOAL!"}
    assert legal(play(env, TRANSFER)) == {DRAW, "call GOOOAL!"}
    assert rewards(play(env, "call GOOOAL!")) == [1, -1]


def test_b17_the_draw_is_still_owed_after_a_failed_call():
    env = game(manager(pitch=SEVEN), manager(TRANSFER), deck=["Red"], **DUE)
    play(env, "call GOOOAL!", TRANSFER, f"target {KEEPER}")
    assert (turn(env), cards(env, 0, "hand")) == ((0, 2), ["Red"])


def test_b17_a_full_hand_draws_and_discards():
    env = game(manager(*SEVEN), manager(), deck=["Red"], **DUE)
    assert legal(env) == {f"discard {card}" for card in [*SEVEN, "Red"]}


def test_b17_the_last_card_brings_penalties_even_for_one_who_trails():
    last_card = {"second_deck": True, "deck": ["Red"], "rest": "discards"}
    env = game(
        manager(),
        manager(pitch=[KEEPER]),
        turn=1,
        actions_left=1,
        **last_card,
        options=ON,
        turns_without_draw=2,
    )
    assert rewards(play(env, TAKE)) == [-1, 1]


def test_every_deal_starts_the_count_again():
    env = game(manager(pitch=SEVEN), manager(), **DUE)
    env.reset(seed=0)
    assert (turn(env), pile(env, "turns_without_draw")) == ((0, 3), 1)


@pytest.mark.parametrize("players", range(2, 7))
@pytest.mark.parametrize("no_feuds", [False, True])
def test_managers_who_shun_the_deck_reach_an_ending_only_under_the_rule(players, no_feuds):
    batch = booked_v0.batch(8, seed=0, autoreset=False, players=players, no_feuds=no_feuds)
    step, rng = batch.reset(), np.random.default_rng(0)
    liking = np.ones(ACTIONS.total)
    liking[[ACTIONS.draw_deck, ACTIONS.call]] = 1e-12
    liking[ACTIONS.play : ACTIONS.discard] = 1e-6
    while not (step.terminated | step.truncated).all():
        wishes = step.action_mask * liking * rng.uniform(1, 2, step.action_mask.shape)
        step = batch.step(wishes.argmax(axis=1))
    assert step.terminated.tolist() == [no_feuds] * 8


@pytest.mark.parametrize("name", ["heuristic", "search,simulations=8"])
def test_a_baseline_that_is_asked_when_it_must_draw_keeps_to_the_rule(name):
    env = game(manager(TRANSFER, "Red"), manager(pitch=SEVEN[:-1]), **DUE)
    agent = load_agent(name, env.game)
    assert {env.action_name(agent(Views.of(env, seed))[0]) for seed in range(4)} <= {DRAW, TRANSFER}


def test_a_determinized_copy_keeps_the_count():
    env = idlers(2, options=ON, turns_without_draw=2)
    for agent in env.agents:
        assert pile(env.determinize(agent, seed=0), "turns_without_draw") == 2


def test_the_spaces_are_those_of_the_default_rules():
    default, ours = booked_v0.batch(1), booked_v0.batch(1, **ON)
    for space in ("observation_space", "action_space", "state_space"):
        assert getattr(ours, space) == getattr(default, space)


def test_a_position_of_the_default_rules_loads_as_the_first_turn_without_a_draw():
    position = start(booked_v0).position()
    env = start(booked_v0, position, **ON)
    assert (env.position(), asked(env)) == (position | {"turns_without_draw": 1}, 0)


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ({"turns_without_draw": 1}, "only under the option no_feuds"),
        ({"options": ON, "turns_without_draw": 0}, "at least 1 before"),
        ({"options": ON, "turns_without_draw": 4}, "less than or equal to 3"),
        ({**DUE, "actions_left": 2}, "at most 2 after"),
        ({**DUE, "begun": {"move": "Red"}}, "cannot have begun a Red"),
    ],
)
def test_an_impossible_count_is_refused_with_the_cause(position, cause):
    with pytest.raises(PositionError, match=cause):
        game(manager("Red"), manager(pitch=[KEEPER]), **position)
