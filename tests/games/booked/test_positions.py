"""Positions: partial ones, impossible ones, and damaged ones."""

import copy
import random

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
)
from tests.games.booked.listing import INSTANT_DECK, check_invariants
from tests.play import legal, play_randomly, start
from touchline.envs import booked_v0
from touchline.envs.core.errors import PositionError

FIELDED = [manager(pitch=[STRIKER]), manager(pitch=[KEEPER])]
RED = {"move": "Red", "by": 0, "target": KEEPER}


def test_what_a_position_leaves_out_is_dealt_from_the_seed():
    position = {"managers": [{"known": ["red"], "pitch": ["GERMANY gk 8"]}], "deck": [STRIKER]}
    envs = [start(booked_v0, position, seed) for seed in (0, 0, 1)]
    assert envs[0].position() == envs[1].position() != envs[2].position()
    for env in envs:
        assert [len(cards(env, seat, "hand")) for seat in (0, 1)] == [7, 7]
        assert "Red" in cards(env, 0, "hand")
        assert (cards(env, 0, "pitch"), pile(env, "deck")[0]) == ([KEEPER], STRIKER)
        assert len(pile(env, "discards")) == 1
        check_invariants(env.game, env.records)


def test_a_window_starts_to_the_left_of_the_top_move():
    env = game(manager(), FIELDED[1], manager("Overturned"), stack=[RED], actions_left=2)
    assert (asked(env), legal(env)) == (2, {"Overturned", "pass"})


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ({"deck": ["Germny GK 8"]}, "did you mean 'Germany GK 8'"),
        ({"deck": [KEEPER]}, "uses 2 of Germany GK 8, and the box has 1"),
        ({"spent": ["Red"] * 5}, "uses 5 of Red"),
        ({"spent": ["Spain GK 6"]}, "spent cards cannot be players"),
        ({"buried": ["Red"], "second_deck": True}, "no buried cards"),
        ({"rest": "discards"}, "the deck is empty"),
        ({"managers": [{}] * 3}, "managers has 3 entries for 2 seats"),
        ({"managers": [{"pitch": ["Red"]}]}, "pitch must be players"),
        ({"managers": [{"booked": [KEEPER]}]}, "not on its pitch"),
        ({"managers": [manager(known=["Red"])]}, "not in its hand"),
        ({"managers": [manager(*SEVEN, "Red")]}, "over the hand limit"),
        ({"managers": [{"most_old": 1}]}, "no card predates the first deck"),
        ({"managers": [manager(KEEPER, most_new=0)], "second_deck": True}, "do not fit"),
        ({"pool": [], "second_deck": True}, "not in the pool"),
        ({"phase": "hand_limit", "actions_left": 2}, "needs 8 cards"),
        ({"phase": "window"}, "follows an action"),
        ({"turn": 2}, "turn is no seat at a table of 2"),
        ({"to_act": 1}, "to_act is the manager on turn"),
        ({"stack": [RED]}, "has cost an action"),
        ({"stack": [RED], "actions_left": 2, "to_act": 0}, "not asked in its own window"),
        ({"stack": [RED], "turn": 1}, "own turn"),
        ({"stack": [{**RED, "target": STRIKER}]}, "an opponent's pitch"),
        ({"stack": [{**RED, "target": "Spain GK 6"}]}, "on no pitch"),
        ({"stack": [{**RED, "move": "Tackle"}], "actions_left": 2, "discards": []}, "top discard"),
        ({"stack": [{"move": "Play On", "by": 1}, RED], "actions_left": 2}, "it can cancel"),
        ({"stack": [{"move": "Overturned", "by": 0}, RED], "actions_left": 2}, "their own"),
        ({"stack": [{"move": TRANSFER, "by": 1, "target": STRIKER}]}, "outside a window"),
        ({"begun": {"move": "Red"}}, "cannot have begun a Red"),
    ],
)
def test_an_impossible_position_is_refused_with_the_cause(position, cause):
    env = start(booked_v0)
    before = env.position()
    with pytest.raises(PositionError, match=cause):
        env.reset(options={"position": {"managers": FIELDED, **position}})
    assert env.position() == before


def _slots(node):
    """Every (container, key) inside a position."""
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _slots(node[key])


def _damage(position, donor, chooser):
    slots = [(node, key) for node, key in _slots(position) if isinstance(node, dict)]
    node, key = chooser.choice(slots)
    lists = [node[key] for node, key in slots if isinstance(node[key], list) and key != "news"]
    kind = chooser.randrange(4)
    if kind == 0:
        del node[key]
    elif kind == 1 and (source := chooser.choice(lists)):
        chooser.choice(lists).insert(0, source.pop(chooser.randrange(len(source))))
    elif type(node[key]) is int:
        node[key] += chooser.choice((-1, 1))
    elif values := [other[name] for other, name in _slots(donor) if name == key]:
        node[key] = copy.deepcopy(chooser.choice(values))


def _positions(options):
    batch = booked_v0.batch(60, seed=0, **options)
    batch.reset()
    for _ in range(6):
        batch.playout(37)
        yield from (batch.env(index).position() for index in range(60))


def test_a_damaged_position_is_refused_or_else_is_a_sound_game():
    options = {"players": 3, "deck": INSTANT_DECK}
    env, positions = booked_v0.env(**options), list(_positions(options))
    chooser, rng, loaded = random.Random(0), np.random.default_rng(0), 0
    for seed in range(1200):
        position = copy.deepcopy(chooser.choice(positions))
        for _ in range(chooser.randint(1, 3)):
            _damage(position, chooser.choice(positions), chooser)
        try:
            env.reset(seed=seed, options={"position": position})
        except PositionError:
            continue
        loaded += 1
        for world in (env.determinize(chooser.choice(env.agents), seed), env):
            check_invariants(env.game, world.records)
            assert world.over or legal(world)
            assert world.describe(world.agent_selection)
            play_randomly(world, rng, 10)
            check_invariants(env.game, world.records)
    assert 200 < loaded < 1000
