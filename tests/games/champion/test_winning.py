"""H13 to H17: collecting, round wins, the match, and running out of cards."""

import pytest

from tests.games.champion.helpers import DRAWS, hand, stage, table, told
from tests.play import legal, play, view

TOP = "Rams blue 9"
LIONS = ["Lions red 1", "Lions yellow 4", "Lions green 7", "Lions blue 10", "Lions purple 3"]
SHARKS = ["Sharks red 2", "Sharks yellow 5", "Sharks green 8", "Sharks blue 1", "Sharks purple 4"]


def test_h13_placing_needs_no_match_and_takes_the_place_of_a_discard():
    env = table("Lions red 1, Lions green 7, Owls blue 8, Sharks red 2", top=TOP)
    assert legal(env) == {"place player 1", "place player 3", "play Owls blue 8", *DRAWS}
    assert legal(play(env, "place player 3")) == {"place player 1", "end turn"}
    position = play(env, "place player 1").position()
    assert position["placed"] == [["Lions red 1", "Lions green 7"], []]
    assert (position["top"], stage(env)) == (TOP, (1, "turn"))


def test_h13_nothing_is_placed_after_a_discard():
    env = table("Lions red 1, Owls blue 8, Owls red 9", top=TOP)
    assert legal(play(env, "play Owls blue 8")) == {"play Owls red 9", "end turn"}


def test_h13_a_drawn_player_may_be_placed():
    env = play(table("Owls red 9", top="Bears green 1", piles=[["Lions blue 10"]]), "draw A")
    assert legal(env) == {"place player 4", "pass"}


def test_h13_placed_players_stay_between_rounds():
    placed = [LIONS[:4], SHARKS[:1]]
    position = play(table("Owls blue 8", top=TOP, placed=placed), "play Owls blue 8").position()
    assert position["placed"] == placed
    assert sum(map(len, position["piles"])) == 75 - 12 - 5


def test_h13_placing_cannot_answer_a_goooal_but_is_the_play_that_must_follow():
    pile = ["Bears green 1", "Bears blue 4", "Hawks blue 7"]
    env = table("Lions yellow 4", phase="answer_goooal", top="red Goooal", debt=3, piles=[pile])
    assert legal(env) == DRAWS
    play(env, "draw A", "draw A", "draw A")
    assert (env.position()["placed"][0], hand(env, 0)) == (["Lions yellow 4"], set(pile))


@pytest.mark.parametrize("card", ["Owls blue 8", "blue Goooal", "blue Referee", "blue Agent"])
def test_h14_any_last_card_wins_the_round_and_its_effect_lapses(card):
    env = play(table(card, "red Cup, red Goalkeeper", top=TOP), f"play {card}")
    position = env.position()
    assert (position["wins"], stage(env)) == ([1, 0], (0, "turn_up"))
    assert position["debt"] == position["skips"] == position["gifts"] == 0


@pytest.mark.parametrize(
    ("cards", "moves"),
    [
        ("Lions red 1", ["place player 1"]),
        ("blue Agent, Owls red 9", ["play blue Agent", "offer left 1 face down"]),
    ],
)
def test_h14_the_last_card_may_be_placed_or_given_away(cards, moves):
    assert play(table(cards, top=TOP), *moves).position()["wins"] == [1, 0]


def test_h15_a_full_team_wins_at_once_and_all_placed_cards_return_at_the_next_deal():
    env = table(
        "Lions purple 3, Owls red 9", "Owls blue 8", top=TOP, placed=[LIONS[:4], SHARKS[:2]]
    )
    position = play(env, "place player 5").position()
    assert (position["wins"], position["placed"]) == ([1, 0], [LIONS, SHARKS[:2]])
    assert stage(env) == (1, "turn")
    position = play(env, "play Owls blue 8").position()
    assert (position["wins"], position["placed"]) == ([1, 1], [[], []])
    assert (position["dealer"], sum(map(len, position["piles"]))) == ("player_1", 63)


def test_h15_a_second_full_team_in_the_round_earns_nothing():
    env = table("Lions purple 3, Owls red 9", top=TOP, placed=[LIONS[:4], SHARKS], wins=[0, 1])
    assert play(env, "place player 5").position()["wins"] == [0, 1]


def test_h15_a_fifth_player_that_is_the_last_card_earns_both_wins():
    env = table("Lions purple 3", top=TOP, placed=[LIONS[:4]], options={"reward": "score"})
    assert play(env, "place player 5").position()["wins"] == [2, 0]
    assert env.rewards == {"player_0": 2, "player_1": -2}


def test_h16_the_fourth_round_win_takes_the_match():
    env = table("Owls blue 8", None, None, top=TOP, wins=[2, 3, 3])
    assert not play(env, "play Owls blue 8").over
    env = play(table("Owls blue 8", None, None, top=TOP, wins=[3, 3, 3]), "play Owls blue 8")
    assert all(env.terminations.values())
    assert env.rewards == {"player_0": 1, "player_1": -0.5, "player_2": -0.5}
    assert told(env, "player_0 wins (hand emptied).")


@pytest.mark.parametrize("cards", ["Lions purple 3, Owls red 9", "Lions purple 3"])
def test_h16_a_full_team_takes_the_match_in_mid_round(cards):
    env = table(cards, top=TOP, placed=[LIONS[:4]], options={"rounds_to_win": 1})
    assert told(play(env, "place player 5"), "player_0 wins (team collected).")
    assert env.rewards == {"player_0": 1, "player_1": -1}


def test_h17_while_one_pile_is_empty_draws_come_from_the_other():
    env = table("Owls blue 8", top=TOP, piles=[[], ["Bears red 5"]], rest="discards")
    assert legal(env) == {"play Owls blue 8", "draw B"}


def test_h17_the_discards_under_the_top_card_are_reshuffled_only_when_a_draw_is_due():
    env = table("Owls blue 8", top=TOP, rest="discards")
    under = env.position()["discards"]
    assert legal(env) == {"play Owls blue 8", "reshuffle"}
    position = play(env, "reshuffle").position()
    first, second = position["piles"]
    assert (len(first), len(second), sorted(first + second)) == (34, 33, sorted(under))
    assert (position["top"], position["discards"], legal(env)) == (TOP, [], DRAWS)


def test_h17_a_debt_goes_on_through_a_reshuffle():
    position = {"phase": "answer_goooal", "top": "red Goooal", "debt": 3, "rest": "discards"}
    env = play(table("red Cup", piles=[["Bears red 5"]], **position), "draw A")
    assert (stage(env), view(env)["debt"], legal(env)) == ((0, "draw_debt"), 2, DRAWS)


def test_h17_a_draw_with_nothing_to_draw_is_dropped():
    position = {"phase": "answer_goooal", "top": "red Goooal", "debt": 3, "rest": 1}
    env = table("Owls red 9, Bears red 5", piles=[["Bears blue 4"]], **position)
    assert (stage(env), view(env)["debt"], len(hand(env, 0))) == ((0, "must_play"), 0, 3)


def test_h17_the_round_is_void_when_all_pass_with_nothing_to_draw():
    env = table("Owls blue 8", top=TOP, rest=1, dealer=1, placed=[LIONS], wins=[1, 0])
    assert legal(env) == {"play Owls blue 8", "pass"}
    assert told(env, "place an own player, or pass.")
    assert view(play(env, "pass"))["passes"] == 1
    position = play(env, "pass").position()
    assert told(env, "the round is void.")
    assert (stage(env), position["wins"], position["placed"]) == ((1, "turn_up"), [1, 0], [[], []])


def test_h17_a_pass_after_a_draw_or_before_a_placed_player_does_not_count():
    env = play(table("Owls blue 8", top=TOP, piles=[["Bears red 5"]], rest=1), "draw A", "pass")
    assert view(env)["passes"] == 0
    env = table("Lions red 1, Owls blue 8", top=TOP, rest=1, passes=1)
    assert view(play(env, "place player 1"))["passes"] == 0
