"""H1 to H7: backs, teams, the deal, matching, combinations and drawing."""

from collections import Counter

import pytest

from tests.games.champion.helpers import DRAWS, hand, playable, stage, table, told
from tests.play import legal, play, start, view
from touchline.envs import champion_v0


def test_the_assumed_deck_has_every_team_and_number_once_in_each_colour():
    deck = champion_v0.env().game.deck
    names = deck.names(deck.every_card())
    players = [name.split() for name in names if name[-1].isdigit()]
    assert len(names) == len(set(names)) == 75
    assert len({(team, colour) for team, colour, _ in players}) == 50
    assert len({(colour, number) for _, colour, number in players}) == 50
    assert Counter(name.split()[1] for name in names if not name[-1].isdigit()) == dict.fromkeys(
        ["Referee", "Goooal", "Goalkeeper", "Agent", "Cup"], 5
    )


@pytest.mark.parametrize(
    ("backs", "in_hand", "on_pile"),
    [
        ("team", "Owls x2, Rams x1, plain x1", "Bears"),
        ("colour", "red x2, blue x1, plain x1", "green"),
        ("plain", "plain x4", "plain"),
    ],
)
def test_h1_everyone_sees_the_backs_in_hands_and_on_piles(backs, in_hand, on_pile):
    env = table(
        None,
        "Owls red 9, Owls blue 8, Rams red 10, red Cup",
        piles=[["Bears green 1"], ["blue Agent"]],
        options={"backs": backs},
    )
    for text in (env.describe("player_0"), env.describe()):
        assert f"backs: {in_hand}\n" in text
        assert f"{on_pile} back on top. Pile B: 32 cards, plain back on top." in text


def test_h1_a_draw_uncovers_the_next_back():
    env = table("Owls red 9", top="Rams red 10", piles=[["Bears green 1", "Hawks blue 7"]])
    play(env, "draw A")
    assert told(env, "Hawks back on top. Pile B")
    assert told(env, "player_0 draws from pile A (Bears back).")


def test_h2_each_seat_owns_a_team():
    assert view(start(champion_v0, players=3), "player_0")["team"].argmax(1).tolist() == [0, 1, 2]
    env = table("Rams yellow 3, Lions red 1", top="blue Cup", options={"teams": ["rams", 4]})
    assert view(env)["team"].argmax(1).tolist() == [9, 4]
    assert legal(env) == {"place player 2", *DRAWS}


@pytest.mark.parametrize(("players", "piles"), [(2, [32, 31]), (3, [29, 28]), (6, [20, 19])])
def test_h3_six_cards_each_and_two_even_piles(players, piles):
    position = start(champion_v0, players=players).position()
    assert [len(cards) for cards in position["hands"]] == [6] * players
    assert [len(cards) for cards in position["piles"]] == piles


def test_h3_two_players_have_no_direction_to_choose():
    env = start(champion_v0, first_player=1)
    assert stage(env) == (1, "turn_up")
    assert legal(env) == {"turn up A", "turn up B"}


@pytest.mark.parametrize(("direction", "second"), [("go left", 1), ("go right", 2)])
def test_h3_the_dealer_picks_direction_and_pile_and_plays_first(direction, second):
    piles = [["Bears green 1"], ["Rams red 10"]]
    env = table("Owls red 9, blue Agent", None, None, phase="direction", piles=piles)
    assert legal(env) == {"go left", "go right"}
    play(env, direction, "turn up B")
    assert (env.position()["top"], stage(env)) == ("Rams red 10", (0, "turn"))
    assert stage(play(env, "play Owls red 9")) == (second, "turn")


def test_h3_the_winner_deals_the_next_round():
    env = table(None, "Owls red 9", None, top="Rams red 10", to_act=1, dealer=0)
    play(env, "play Owls red 9")
    assert (env.position()["dealer"], stage(env)) == ("player_1", (1, "direction"))


def test_h4_a_turned_up_referee_costs_the_dealer_the_turn_despite_a_cup():
    env = table("red Cup", phase="turn_up", piles=[["red Referee"]])
    assert stage(play(env, "turn up A")) == (1, "turn")
    assert told(env, "player_0 loses a turn.")


def test_h4_a_turned_up_goooal_cannot_be_answered_and_the_dealer_must_then_play():
    piles = [["red Goooal", "Owls blue 8", "Rams blue 9"], ["Bears green 1"]]
    env = table("blue Cup, blue Goalkeeper", phase="turn_up", piles=piles)
    assert legal(play(env, "turn up A")) == DRAWS
    play(env, "draw A", "draw B", "draw A")
    assert env.position()["top"] == "blue Cup"  # the only card that could be played
    assert hand(env, 0) == {"blue Goalkeeper", "Owls blue 8", "Rams blue 9", "Bears green 1"}


@pytest.mark.parametrize("card", ["red Agent", "red Goalkeeper", "red Cup"])
def test_h4_any_other_turned_up_card_only_sets_the_match(card):
    env = table("Owls red 9, Owls blue 8", phase="turn_up", piles=[[card]])
    assert legal(play(env, "turn up A")) == {"play Owls red 9", *DRAWS}


def test_h5_a_card_matches_by_colour_number_or_team():
    cards = "Rams red 10, Foxes yellow 9, Owls blue 8, red Agent, Bears green 1, blue Agent"
    env = table(cards, top="Owls red 9")
    assert playable(env) == {"Rams red 10", "Foxes yellow 9", "Owls blue 8", "red Agent"}


def test_h5_a_special_card_matches_by_colour_or_symbol():
    env = table("blue Agent, Owls red 9, red Referee, blue Referee, Owls blue 8", top="red Agent")
    assert playable(env) == {"blue Agent", "Owls red 9", "red Referee"}


def test_h6_each_card_links_to_the_last_by_number_or_team_and_never_by_colour():
    cards = "Owls red 9, Foxes yellow 9, Foxes green 2, Rams blue 9, Bears red 5, red Cup"
    env = play(table(cards, top="Rams red 10"), "play Owls red 9")
    assert legal(env) == {"play Foxes yellow 9", "play Rams blue 9", "end turn"}
    assert playable(play(env, "play Foxes yellow 9")) == {"Foxes green 2", "Rams blue 9"}
    play(env, "play Foxes green 2")
    assert (env.position()["top"], stage(env)) == ("Foxes green 2", (1, "turn"))


def test_h6_a_combination_is_optional_and_symbols_link():
    env = table("red Goalkeeper, blue Goalkeeper, red Agent", top="Rams red 10")
    assert legal(play(env, "play red Goalkeeper")) == {"play blue Goalkeeper", "end turn"}
    assert stage(play(env, "end turn")) == (1, "turn")


@pytest.mark.parametrize(("pile", "card"), [("A", "Bears red 5"), ("B", "Hawks red 8")])
def test_h7_a_player_may_draw_one_card_and_then_play_any_card_or_pass(pile, card):
    env = table("Owls red 9", top="Rams red 10", piles=[["Bears red 5"], ["Hawks red 8"]])
    assert legal(env) == {"play Owls red 9", *DRAWS}
    assert legal(play(env, f"draw {pile}")) == {"play Owls red 9", f"play {card}", "pass"}
    assert stage(play(env, "pass")) == (1, "turn")


def test_h7_a_draw_that_brings_no_match_ends_the_turn():
    env = play(table("Owls blue 8", top="Rams red 10", piles=[["Bears green 1"]]), "draw A")
    assert stage(env) == (1, "turn")
    assert hand(env, 0) == {"Owls blue 8", "Bears green 1"}


@pytest.mark.parametrize(("way", "follower"), [("left", "player_1"), ("right", "player_3")])
def test_h3_the_text_names_the_direction_and_the_next_seat_once_chosen(way, follower):
    env = start(champion_v0, players=4)
    assert not told(env, "Play goes")
    play(env, f"go {way}")
    for agent in (None, *env.agents):
        assert f"Play goes {way}: player_0 to {follower}." in env.describe(agent)
