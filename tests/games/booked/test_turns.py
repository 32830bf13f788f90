"""B1 to B7: the deal, the three actions, the Tackle and discipline.

The engine takes a decision that has one legal action, so a lone target or tackler is not named.
"""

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
    turn,
)
from tests.play import legal, play, start, view
from touchline.envs import booked_v0

SPECIALS = {"Yellow", "Red", TRANSFER, "Play On", "Overturned"}
DRAWS = {"draw from deck", "draw from discards"}


@pytest.mark.parametrize("players", range(2, 7))
def test_b1_seven_cards_each_and_one_discard(players):
    env = start(booked_v0, players=players)
    assert [len(cards(env, seat, "hand")) for seat in range(players)] == [7] * players
    assert len(pile(env, "discards")) == 1
    assert len(pile(env, "deck") + pile(env, "buried")) == 110 - 7 * players - 1
    assert turn(env) == (0, 3)


def test_b1_any_card_but_a_player_is_buried_in_the_order_turned():
    env, buried = booked_v0.env(), []
    for seed in range(150):
        env.reset(seed=seed)
        assert pile(env, "discards")[0] not in SPECIALS
        news = [line.strip() for line in env.describe().splitlines() if "is turned up" in line]
        assert [line.split(" is turned up")[0] for line in news] == pile(env, "buried")
        buried.append(pile(env, "buried"))
    assert set().union(*buried) == SPECIALS
    assert max(map(len, buried)) >= 2


def test_b1_buried_cards_are_the_last_of_the_deck():
    env = game(manager(), manager(), deck=[KEEPER], buried=["Red", "Yellow"], rest="discards")
    assert cards(play(env, "draw from deck"), 0, "hand") == [KEEPER]
    assert cards(play(env, "draw from deck"), 0, "hand") == [KEEPER, "Red"]
    assert pile(env, "buried") == ["Yellow"]


def test_b2_the_actions_on_offer():
    env = game(manager("Germany MID 6", "Yellow", "Red", "Play On"), manager(pitch=[KEEPER]))
    discards = {f"discard {card}" for card in ("Germany MID 6", "Yellow", "Red", "Play On")}
    assert legal(env) == DRAWS | discards | {"play Germany MID 6", "Yellow", "Red", "Tackle"}


def test_b2_three_actions_in_any_mix_then_play_passes_left():
    env = game(manager(KEEPER, "Red"), manager(), manager())
    assert turn(play(env, f"play {KEEPER}")) == (0, 2)
    assert turn(play(env, "discard Red")) == (0, 1)
    assert "end turn" not in legal(env)
    assert turn(play(env, "draw from deck")) == (1, 3)
    assert turn(play(env, *["draw from deck"] * 3)) == (2, 3)
    assert turn(play(env, *["draw from deck"] * 3)) == (0, 3)


def test_b2_cards_and_tackles_need_an_opposing_player():
    hand, aimed = (
        ["Germany MID 6", "Yellow", "Red", TRANSFER],
        {"Yellow", "Red", "Tackle", TRANSFER},
    )
    assert not legal(game(manager(*hand, pitch=[KEEPER]), manager())) & aimed
    assert legal(game(manager(*hand), manager(pitch=[KEEPER]))) >= aimed


def test_b3_a_pitch_takes_any_player_and_all_see_it():
    env = game(manager("Germany GK 6", "Brazil MID 7", pitch=SEVEN), manager())
    play(env, "play Germany GK 6", "play Brazil MID 7")
    assert len(cards(env, 0, "pitch")) == view(env, "player_1")["pitch"][1].sum() == 9


def test_b4_an_eighth_card_is_discarded_at_once_by_choice_and_for_free():
    env = game(manager(*SEVEN), manager(TRANSFER), deck=["Red"])
    play(env, "draw from deck")
    assert legal(env) == {f"discard {card}" for card in [*SEVEN, "Red"]}
    play(env, f"discard {KEEPER}")
    assert turn(env) == (0, 2)
    assert pile(env, "discards")[0] == KEEPER


def test_b4_holds_after_the_third_action_too():
    env = play(game(manager(*SEVEN), manager(), actions_left=1), "draw from discards")
    assert asked(env) == 0
    assert turn(play(env, "discard Spain FWD 6")) == (1, 3)


def test_b5_the_tackler_picks_a_victim_of_a_nation_in_hand_and_the_card():
    env = game(
        manager("Germany MID 6", "Germany MID 7", "England GK 6", "France GK 6"),
        manager(pitch=[KEEPER, "Brazil GK 8"]),
        manager(pitch=[STRIKER, "England GK 8"]),
    )
    play(env, "Tackle")
    assert legal(env) == {f"target {card}" for card in (KEEPER, STRIKER, "England GK 8")}
    play(env, f"target {STRIKER}")
    assert legal(env) == {"discard Germany MID 6", "discard Germany MID 7"}
    play(env, "discard Germany MID 7")
    assert pile(env, "discards") == [STRIKER, "Germany MID 7", "Spain FWD 6"]
    assert cards(env, 2, "pitch") == ["England GK 8"]
    assert turn(env) == (0, 2)


def test_b5_no_tackle_without_a_matching_nation_on_an_opposing_pitch():
    env = game(manager("Germany MID 6", pitch=[KEEPER]), manager(pitch=["Brazil GK 8"]))
    assert "Tackle" not in legal(env)


def test_b5_a_tackled_player_lies_over_its_yellow_and_the_tackler():
    env = play(game(manager("Germany MID 6"), manager(pitch=[KEEPER], booked=[KEEPER])), "Tackle")
    assert pile(env, "discards") == [KEEPER, "Yellow", "Germany MID 6", "Spain FWD 6"]


def test_b6_a_yellow_books_an_opposing_player_who_still_counts():
    env = game(manager("Yellow", pitch=["Brazil GK 8"]), manager(pitch=SEVEN), actions_left=1)
    play(env, "Yellow")
    assert legal(env) == {f"target {card}" for card in SEVEN}
    play(env, f"target {KEEPER}")
    assert cards(env, 1, "booked") == [KEEPER]
    assert pile(env, "discards") == ["Spain FWD 6"]
    assert "call GOOOAL!" in legal(env)


@pytest.mark.parametrize(
    ("shown", "under_the_player"),
    [(["Red"], []), (["Yellow", "Red"], ["Yellow"]), (["Yellow", "Yellow"], ["Yellow", "Yellow"])],
)
def test_b6_a_sent_off_player_lies_over_its_yellows(shown, under_the_player):
    env = play(game(manager(*shown), manager(pitch=[KEEPER])), *shown)
    assert cards(env, 1, "pitch") == []
    assert pile(env, "discards") == [KEEPER, *under_the_player, "Spain FWD 6"]
    assert turn(env) == (0, 3 - len(shown))


def test_b7_any_top_discard_can_be_drawn_until_none_is_left():
    env = game(manager("Red"), manager(), discards=["Overturned", KEEPER])
    play(env, "draw from discards", "draw from discards")
    assert cards(env, 0, "hand") == [KEEPER, "Red", "Overturned"]
    assert legal(env) & DRAWS == {"draw from deck"}


def test_b7_a_sent_off_player_comes_back_unbooked():
    env = game(manager("Red"), manager(pitch=[KEEPER], booked=[KEEPER]))
    play(env, "Red", "draw from discards", f"play {KEEPER}")
    assert cards(env, 0, "pitch") == [KEEPER]
    assert cards(env, 0, "booked") == cards(env, 1, "hand") == []
