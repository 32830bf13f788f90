"""H8 to H12: the five special cards."""

import pytest

from tests.games.champion.helpers import DRAWS, hand, playable, stage, table, told
from tests.play import legal, play, view

TOP = "Rams red 10"
REFEREES = "red Referee, blue Referee, green Referee, Owls blue 8"
GOOOALS = "red Goooal, blue Goooal, Owls blue 8"
NO_RED = ["Bears green 1", "Bears blue 4", "Hawks blue 7"]


def test_h8_a_referee_skips_the_next_player():
    env = table(REFEREES, "Owls red 9", None, top=TOP)
    assert stage(play(env, "play red Referee", "end turn")) == (2, "turn")
    assert told(env, "player_1 loses a turn.")


@pytest.mark.parametrize(("direction", "after"), [("left", 3), ("right", 2)])
def test_h8_two_referees_skip_two_opponents(direction, after):
    others = ["Owls red 9", "Bears red 5", "Hawks red 8", "Bulls red 7"]
    env = table(REFEREES, *others, top=TOP, direction=direction)
    assert stage(play(env, "play red Referee", "play blue Referee", "end turn")) == (after, "turn")


@pytest.mark.parametrize("others", [["Owls red 9"], ["Owls red 9", "Bears red 5"]])
def test_h8_referees_skip_each_opponent_at_most_once(others):
    env = table(REFEREES, *others, top=TOP)
    play(env, "play red Referee", "play blue Referee", "play green Referee")
    assert stage(env) == (0, "turn")


def test_h8_only_a_cup_answers_a_referee():
    env = table("red Referee, Owls blue 8", "blue Cup, blue Referee, Owls red 9", None, top=TOP)
    assert legal(play(env, "play red Referee")) == {"play blue Cup", "pass"}
    assert stage(play(env, "pass")) == (2, "turn")


def test_h9_the_victim_draws_three_from_either_pile_and_must_then_play():
    env = table(
        "red Goooal, Owls blue 8",
        "Owls red 9",
        top=TOP,
        piles=[["Bears green 1", "Bears blue 4"], ["Hawks red 8"]],
    )
    play(env, "play red Goooal")
    for pile in "ABA":
        assert legal(env) == DRAWS
        play(env, f"draw {pile}")
    assert legal(env) == {"play Owls red 9", "play Hawks red 8"}


@pytest.mark.parametrize(("extra", "then"), [("Hawks red 8", (1, "drawn")), ("Rams blue 9", None)])
def test_h9_only_a_victim_unable_to_play_draws_one_more(extra, then):
    env = table("red Goooal, Owls blue 8", "Owls green 5", top=TOP, piles=[NO_RED, [extra]])
    play(env, "play red Goooal", "draw A", "draw A", "draw A")
    assert (stage(env), legal(env)) == ((1, "must_play"), DRAWS)
    assert stage(play(env, "draw B")) == (then or (0, "turn"))
    assert len(hand(env, 1)) == 5
    if then:
        assert legal(env) == {"play Hawks red 8", "pass"}


def test_h9_goooals_laid_together_add_up():
    env = table(GOOOALS, "Owls green 5", top=TOP)
    play(env, "play red Goooal", "play blue Goooal", *["draw A"] * 5)
    assert (stage(env), view(env)["debt"], len(hand(env, 1))) == ((1, "draw_debt"), 1, 6)


def test_h9_a_goooal_in_answer_passes_the_whole_debt_on():
    env = table(GOOOALS, "green Goooal, Owls red 9", "Bears red 5", top=TOP)
    play(env, "play red Goooal", "play blue Goooal", "play green Goooal")
    assert (stage(env), view(env)["debt"]) == ((2, "answer_goooal"), 9)
    assert hand(env, 1) == {"Owls red 9"}


def test_h9_the_first_draw_closes_the_debt_to_answers():
    answers = {"green Goooal", "blue Goalkeeper", "yellow Cup"}
    env = table(
        "red Goooal, Owls blue 8", ", ".join([*answers, "Owls red 9"]), top=TOP, piles=[NO_RED]
    )
    assert playable(play(env, "play red Goooal")) == answers
    assert legal(play(env, "draw A")) == DRAWS
    play(env, "draw A", "draw A", "play green Goooal")
    assert (stage(env), view(env)["debt"]) == ((0, "answer_goooal"), 3)


def test_h10_a_goalkeeper_of_any_colour_clears_the_whole_debt():
    env = table(GOOOALS, "green Goalkeeper, yellow Goalkeeper, Owls red 9", top=TOP)
    play(env, "play red Goooal", "play blue Goooal", "play green Goalkeeper")
    assert legal(env) == {"play yellow Goalkeeper", "end turn"}
    play(env, "end turn")
    assert (stage(env), view(env)["debt"], len(hand(env, 1))) == ((0, "turn"), 0, 2)


@pytest.mark.parametrize(
    ("top", "fits"),
    [
        ("red Goooal", {"red Goalkeeper"}),
        ("green Goalkeeper", {"red Goalkeeper", "blue Goalkeeper"}),
        ("Owls blue 8", {"blue Goalkeeper"}),
    ],
)
def test_h10_with_no_open_debt_a_goalkeeper_matches_like_any_card(top, fits):
    assert playable(table("red Goalkeeper, blue Goalkeeper", top=top)) == fits


def test_h11_an_agent_may_give_a_player_card_but_never_a_special():
    env = table("red Agent, Owls blue 8, Bears green 1, blue Cup", "Owls red 9", top=TOP)
    play(env, "play red Agent")
    assert legal(env) == {"offer left 1 face up", "offer left 1 face down", "end turn"}
    assert stage(play(env.clone(), "end turn")) == (1, "turn")
    assert legal(play(env, "offer left 1 face up")) == {"give Owls blue 8", "give Bears green 1"}
    play(env, "give Owls blue 8")
    assert (stage(env), hand(env, 1)) == ((1, "turn"), {"Owls red 9", "Owls blue 8"})


def test_h11_an_agent_with_only_special_cards_to_give_gives_nothing():
    assert stage(play(table("red Agent, blue Cup", top=TOP), "play red Agent")) == (1, "turn")


def test_h11_one_card_for_each_agent_to_any_seats_face_up_or_down():
    cards = "red Agent, blue Agent, green Agent, Owls blue 8, Bears green 1, Hawks blue 7"
    env = table(cards, "Owls red 9", "Bears red 5", top=TOP)
    play(env, "play red Agent", "play blue Agent", "offer left 2 face up", "give Owls blue 8")
    assert not playable(env)  # the Agents are all laid before the first card is given
    play(env, "offer left 1 face down", "give Bears green 1")
    assert (stage(env), hand(env, 0)) == ((1, "turn"), {"green Agent", "Hawks blue 7"})
    assert told(env, "player_0 gives Owls blue 8 to player_2.")
    assert told(env, "player_0 gives player_1 a card face down (Bears back).")
    assert "Bears green 1" not in env.describe("player_2")


@pytest.mark.parametrize("top", [TOP, "red Referee", "red Goooal", "red Agent", "red Cup"])
def test_h12_a_cup_goes_on_any_card(top):
    assert playable(table("blue Cup, Owls blue 8", top=top)) == {"blue Cup"}


def test_h12_after_a_cup_comes_its_colour_another_cup_or_collecting():
    cards = "Owls blue 8, Owls red 9, Rams green 6, green Cup, Sharks red 2"
    env = play(table("blue Cup, red Agent", cards, top=TOP), "play blue Cup")
    assert legal(env) == {"play Owls blue 8", "play green Cup", "place player 1", *DRAWS}


def test_h12_several_cups_may_be_played_and_finish_the_round():
    env = play(table("blue Cup, green Cup", top=TOP), "play blue Cup", "play green Cup")
    assert env.position()["wins"] == [1, 0]


def test_h12_a_cup_clears_the_whole_debt_and_is_the_turn():
    env = table(GOOOALS, "green Cup, Owls green 5", None, top=TOP)
    play(env, "play red Goooal", "play blue Goooal", "play green Cup")
    assert (stage(env), view(env)["debt"], hand(env, 1)) == ((2, "turn"), 0, {"Owls green 5"})


def test_h12_a_cup_clears_the_skips_still_pending():
    env = table(REFEREES, "Owls red 9", "yellow Cup, Bears red 5", "Hawks red 8", None, top=TOP)
    play(env, "play red Referee", "play blue Referee", "play green Referee")
    assert stage(env) == (2, "answer_referee")
    assert stage(play(env, "play yellow Cup")) == (3, "turn")
    assert told(env, "player_1 loses a turn.\n  player_2 plays yellow Cup.")


def test_h12_a_cup_on_an_agent_does_not_send_the_card_back():
    env = table("red Agent, Owls blue 8, red Referee", "blue Cup, Owls red 9", top=TOP)
    play(env, "play red Agent", "offer left 1 face up", "play blue Cup")
    assert hand(env, 1) == {"Owls red 9", "Owls blue 8"}


def test_h11_the_text_says_that_a_card_may_be_offered():
    env = play(table("red Agent, Owls red 9, Lions red 1", top="red Cup"), "play red Agent")
    assert "offer a player card" in env.describe("player_0")
