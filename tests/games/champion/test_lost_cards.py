"""`determinize` deals a card that a seat lost track of to just the hands that it can be in."""

import itertools

import numpy as np
import pytest

from tests.games.champion.helpers import table
from tests.games.champion.listing import SMALLEST
from tests.play import play, start
from touchline.envs import champion_v0
from touchline.envs.champion.cards import BACKS, TEAM_SIZE, listed
from touchline.envs.champion.state import MAX_STEPS, News
from touchline.envs.core.compiled import single_step
from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.record import read_news
from touchline.envs.core.game import copy_of

X, Y = "Owls blue 8", "Owls red 9"
TOP = "Rams red 10"
PILES, TABLE = -1, -2
COMPARED = 60


def places(env, *cards):
    """Where the cards turn up together when the game is dealt again for player_0."""
    worlds = [env.determinize("player_0", seed).position()["hands"] for seed in range(80)]
    return {
        tuple(next((i for i, held in enumerate(hands) if card in held), None) for card in cards)
        for hands in worlds
    }


def after_gift(card, **knowledge):
    """player_1 was known to hold X and Y, and has given player_2 one of three Owls face down."""
    hands = (
        "Hawks red 8",
        f"red Agent, {X}, {Y}, Owls green 5",
        "blue Agent, Owls yellow 2, Bears red 5",
        "Foxes red 6, red Cup",
        "Owls purple 1",
    )
    env = table(*hands, top=TOP, to_act=1, **(knowledge or {"public": {"located": [X, Y]}}))
    return play(env, "play red Agent", "offer left 1 face down", f"give {card}")


@pytest.mark.parametrize("card", [X, Y, "Owls green 5"])
def test_one_gift_moves_one_card_to_one_hand(card):
    assert places(after_gift(card), X, Y) == {(1, 1), (1, 2), (2, 1)}


def test_a_copy_does_not_show_which_card_was_given():
    first, second = (after_gift(card).determinize("player_0", 3) for card in (X, "Owls green 5"))
    assert first.position() == second.position()


def test_what_a_position_tells_one_seat_is_followed_too():
    env = after_gift(X, knowledge=[{"located": [X, Y]}, {}, {}, {}, {}])
    assert places(env, X, Y) == {(1, 1), (1, 2), (2, 1)}
    assert X not in str(env.determinize("player_4", 0).position()["trail"])


def test_a_chain_of_gifts_still_moves_one_card_out_of_the_first_hand():
    env = play(after_gift(X), "play blue Agent", "offer left 1 face down", f"give {X}")
    expected = {(1, 1), (1, 2), (2, 1), (1, 3), (3, 1)}
    assert places(env, X, Y) == expected
    env.reset(options={"position": env.position()})
    assert places(env, X, Y) == expected


def test_a_card_that_turns_up_has_used_the_gift():
    env = play(after_gift(Y), f"play {Y}")
    assert places(env, X) == {(1,)}


def test_a_card_held_at_a_reshuffle_is_not_one_that_was_drawn_since():
    hands = "Hawks red 8", "Bears red 5, red Cup", "Owls green 5, blue Cup", "Lions blue 10"
    env = play(table(*hands, top=TOP, rest="discards", to_act=3), "reshuffle")
    position = env.position()
    next(pile for pile in position["piles"] if "green Cup" in pile).remove("green Cup")
    position["piles"][0].insert(0, "green Cup")
    env.reset(options={"position": position})
    assert places(play(env, "draw A"), "red Cup", "blue Cup") == {(1, 2), (2, 1)}


def test_a_position_whose_trail_does_not_suit_its_edited_hands_is_still_dealt():
    env = after_gift(X)
    position = env.position()
    position["hands"][1:5] = position["hands"][4:0:-1]
    position["knowledge"] = []
    env.reset(options={"position": position})
    assert all(None not in holders for holders in places(env, X, Y))


def whereabouts(state, cards):
    where = dict.fromkeys(cards, TABLE)
    for pile, size in zip(state["piles"], state["pile_sizes"], strict=True):
        where |= dict.fromkeys(pile[:size].tolist(), PILES)
    for seat in range(state["seats"]):
        where |= dict.fromkeys(listed(state["managers"][seat]["hand"]), seat)
    return tuple(where[card] for card in cards)


def possible_after(worlds, before, after, news):
    """Every way for one team's cards to lie that agrees with what seat 0 has seen."""
    kinds = {event[0] for event in news}
    if worlds is None or News.DEALT in kinds:
        hidden = [card for card, place in enumerate(after) if place not in (0, TABLE)]
        orders = set(itertools.permutations(after[card] for card in hidden))
        dealt = [dict(zip(hidden, order, strict=True)) for order in orders]
        return {tuple(deal.get(card, place) for card, place in enumerate(after)) for deal in dealt}
    for card, (source, target) in enumerate(zip(before, after, strict=True)):
        if source != target:
            seen = {0, TABLE} & {source, target} or News.GAVE_FACE_UP in kinds
            worlds = {
                (*world[:moved], target, *world[moved + 1 :])
                for world in worlds
                for moved in ([card] if seen else range(TEAM_SIZE))
                if world[moved] == source
            }
    return worlds


def dealt_again(game, states, cards, count):
    redeal, worlds = game.rules.compiled(single_step.redeal), set()
    for stream in range(count):
        world = copy_of(states)
        world["rng"] = stream
        redeal(world, 0)
        worlds.add(whereabouts(world[0], cards))
    return worlds


def test_the_deals_are_those_that_a_seat_with_perfect_memory_thinks_possible():
    teams = {**SMALLEST["deck"]["teams"], "Club E": [f"red {number}" for number in range(5)]}
    specials = {**SMALLEST["deck"]["specials"], "agent": 2}
    deck = {**SMALLEST["deck"], "teams": teams, "specials": specials}
    env, rng = start(champion_v0, players=4, deck=deck, rounds_to_win=20), np.random.default_rng(0)
    game, states, cards = env.game, copy_of(env.records), range(4 * TEAM_SIZE, 5 * TEAM_SIZE)
    act_once, worlds, compared, whole = game.rules.compiled(single_step.act_once), None, 0, True
    shuffles = 0
    while compared < COMPARED:
        if states["status"][0]:
            env.reset()
            states, worlds, shuffles, whole = copy_of(env.records), None, 0, True
        before, legal = whereabouts(states[0], cards), members(states["legal"][0])
        states["news"], states["next_news"] = 0, 0
        act_once(states, rng.choice(legal), np.empty(0, dtype=np.float32))
        after, news = whereabouts(states[0], cards), read_news(states[0])
        worlds = possible_after(worlds, before, after, news)
        for kind, *_ in news:  # past these two limits the trail forgets
            shuffles = 0 if kind == News.DEALT else shuffles + (kind == News.RESHUFFLED)
            whole |= kind == News.DEALT
        whole &= shuffles < 2 and int(states["trail"]["length"][0]) < MAX_STEPS - BACKS
        if (
            after != before
            and (shuffles or states["trailed"][0])
            and len(worlds) <= (6 if whole else 1)
        ):
            dealt = dealt_again(game, states, cards, 120 if whole else 40)
            assert dealt >= worlds
            assert dealt == worlds or not whole
            compared += whole and len(worlds) > 1
