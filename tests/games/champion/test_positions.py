"""Partial and impossible positions, and what an observation holds."""

import copy
import random

import numpy as np
import pytest

from tests.games.champion.helpers import table
from tests.games.champion.listing import SMALLEST, check_invariants
from tests.play import legal, play, play_randomly, start, view
from touchline.envs import champion_v0
from touchline.envs.champion.state import Phase
from touchline.envs.core.errors import PositionError

LIONS = ["Lions red 1", "Lions yellow 4", "Lions green 7", "Lions blue 10", "Lions purple 3"]
AGENT = {"phase": "combine", "top": "red Agent", "gifts": 1}


def test_what_a_position_leaves_out_is_dealt_from_the_seed():
    first, again, other = (table("red cup", None, seed=seed).position() for seed in (1, 1, 2))
    assert first == again
    assert first["hands"][0] == other["hands"][0] == ["red Cup"]
    assert first["hands"][1] != other["hands"][1]
    assert [len(cards) for cards in first["hands"] + first["piles"]] == [1, 6, 34, 33]


def test_what_is_public_is_known_to_every_seat():
    env = table(None, "Owls red 9", None, public={"located": ["Owls red 9"]})
    assert "holds: Owls red 9" in env.describe("player_2")
    assert "all know you hold: Owls red 9" in env.describe("player_1")


def test_the_observation_is_turned_to_the_viewer():
    env = table(
        "Lions red 1, red Cup",
        "Owls red 9, Owls blue 8, blue Referee, red Goooal",
        "Bears red 5",
        top="Rams red 10",
        discards=["Sharks red 2", "green Agent"],
        piles=[["Bears blue 4"], ["red Agent"]],
        placed=[[], [], ["Eagles green 9"]],
        wins=[3, 0, 2],
        direction="right",
        to_act=1,
        dealer=2,
    )
    seen = view(play(env, "play red Goooal"), "player_0")
    ones = {name: np.flatnonzero(numbers).tolist() for name, numbers in seen.items()}
    assert (ones["hand_players"], ones["hand_specials"]) == ([0], [24])
    assert (ones["discarded_players"], ones["discarded_specials"]) == ([5, 45], [20])
    assert (ones["top"], ones["phase"]) == ([86], [Phase.ANSWER_GOOOAL])
    assert seen["pile_backs"].argmax(1).tolist() == [4, 16]
    assert (seen["deciding"], seen["debt"], seen["rightward"]) == (1, 3, 1)
    seen = view(env, "player_1")
    assert (seen["cards"].tolist(), seen["wins"].tolist()) == ([3, 1, 2], [0, 2, 3])
    assert (seen["turn"].tolist(), seen["dealer"].tolist()) == ([1, 0, 0], [0, 1, 0])
    assert seen["placed"][1].tolist() == [0, 0, 1, 0, 0]
    assert (seen["backs"][0, 8], seen["backs"][0, 16], seen["deciding"]) == (2, 1, 0)


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ({"hands": [["Lions red 2"]]}, "no card 'Lions red 2'; did you mean"),
        ({"hands": [["red Cup"]], "top": "red Cup"}, "red Cup is in too many places"),
        ({"hands": [[]]}, "player_0 has no cards"),
        ({"hands": [None] * 4}, "hands has 4 entries for 3 seats"),
        ({"placed": [["Owls red 9"]]}, "owner of the Lions cannot place Owls red 9"),
        ({"to_act": 3}, "to_act is no seat"),
        ({"rest": 5}, "rest is no seat"),
        ({"wins": [4]}, "the match would be over"),
        ({"turn": 1}, "only while a card is being answered"),
        ({"debt": 3, "top": "red Goooal"}, "debt must be 0 in the phase turn"),
        ({"phase": "answer_goooal", "top": "red Cup", "debt": 3}, "top card to be a Goooal"),
        ({"phase": "answer_goooal", "top": "red Goooal"}, "needs debt above 0"),
        ({"phase": "answer_goooal", "top": "red Goooal", "debt": 2}, "a multiple of 3"),
        ({"phase": "answer_goooal", "top": "red Goooal", "debt": 6}, "needs more Goooal cards"),
        ({"phase": "answer_referee", "top": "red Referee", "skips": 1, "turn": 1}, "no victim"),
        ({"phase": "turn_up", "top": "red Cup"}, "no top card or discard before"),
        ({"phase": "turn_up", "rest": 0}, "opens with two piles"),
        ({"phase": "turn_up", "dealer": 1}, "the dealer opens"),
        ({"phase": "turn_up", "placed": [LIONS]}, "a full team returns"),
        ({"phase": "place"}, "follows a placed player"),
        ({"phase": "draw_one", "rest": "discards"}, "needs a pile"),
        ({"phase": "draw_one", "discards": ["red Cup"]}, "leaves no discards"),
        ({"phase": "must_play", "top": "red Cup"}, "top card to be a Goooal"),
        ({"phase": "direction", "direction": "right"}, "before play can go right"),
        ({"placed": [LIONS]}, "has earned a round win"),
        ({"passes": 1}, "with nothing to draw"),
        ({"passes": 3, "rest": 0}, "the round is void"),
        ({"offer": {"to": 1, "face": "up"}}, "needs an unused Agent"),
        ({**AGENT, "offer": {"to": 0, "face": "up"}}, "offered to another seat"),
        ({**AGENT, "offer": {"to": 1, "face": "up"}, "hands": [["red Cup"]]}, "a player card"),
        ({"top": "Owls red 9", "public": {"in_hands": ["Owls red 9"]}}, "in no other hand"),
        ({"hands": [["red Cup"]], "knowledge": [{"in_hands": ["red Cup"]}]}, "in no other hand"),
        ({"hands": [["red Cup"]], "public": {"located": ["red Cup"]}}, "only a player card"),
        ({"news": [[4, 0, 79, 0]]}, "no event"),
    ],
)
def test_an_impossible_position_is_refused_and_changes_nothing(position, cause):
    env = start(champion_v0, players=3)
    before = env.position()
    with pytest.raises(PositionError, match=cause):
        env.reset(options={"position": position})
    assert env.position() == before


def test_a_pile_past_its_room_is_refused():
    cards = table("red Cup", "blue Cup", rest="discards", top="green Cup").position()["discards"]
    with pytest.raises(PositionError, match="a pile of 72 cards is over the limit of 64"):
        table("red Cup", "blue Cup", top="green Cup", piles=[cards])


def mutated(position, donor, chooser):
    position = copy.deepcopy(position)
    for key in chooser.sample(sorted(position), chooser.randint(1, 3)):
        lists = [*position.get("hands", []), *position.get("piles", [])]
        match chooser.randrange(4):
            case 0:
                del position[key]
            case 1 if isinstance(position[key], int):
                position[key] = chooser.choice([1, 2, 3, 6, 127, 128])
            case 2 if lists and (source := chooser.choice(lists)):
                chooser.choice(lists).append(source.pop())
            case _:
                position[key] = copy.deepcopy(donor.get(key))
    return position


def test_a_mutated_position_is_refused_or_can_be_played():
    env, rng, chooser = start(champion_v0, **SMALLEST), np.random.default_rng(0), random.Random(0)
    dumps = []
    while play_randomly(env, rng, 3) and not env.over:
        dumps.append(env.position())
    loaded = 0
    for _ in range(500):
        position = mutated(chooser.choice(dumps), chooser.choice(dumps), chooser)
        try:
            env.reset(seed=0, options={"position": position})
        except PositionError:
            continue
        loaded += 1
        for game in (env.determinize(chooser.choice(env.agents), 0), env):
            check_invariants(game.game, game.records)
            play_randomly(game, rng, 20)
            assert game.over or legal(game)
            check_invariants(game.game, game.records)
    assert 100 < loaded < 450
