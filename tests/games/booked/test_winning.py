"""B13 to B16: the legal seven, the call, the two decks and penalties; and score rewards."""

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
from tests.games.booked.listing import SMALLEST_DECK
from tests.play import legal, play, random_action, start, view
from touchline.envs import booked_v0
from touchline.envs.core.errors import PositionError

CALL = "call GOOOAL!"
TAKE_STRIKER = (TRANSFER, f"target {STRIKER}")
LAST_CARD = {"second_deck": True, "deck": ["Red"], "rest": "discards"}


@pytest.mark.parametrize(
    ("pitch", "is_seven"),
    [
        (SEVEN, True),
        ([*SEVEN, "Germany GK 6", "Brazil FWD 9"], True),
        *(([card for card in SEVEN if card != missing], False) for missing in SEVEN),
        ([*SEVEN[:-1], "Brazil FWD 9"], False),
        ([*SEVEN[:-1], "Germany MID 6", "Germany GK 6"], False),
    ],
)
def test_b13_a_legal_seven_is_1_2_2_2_of_one_nation(pitch, is_seven):
    assert (CALL in legal(game(manager(pitch=pitch), manager()))) == is_seven


def test_b14_a_seven_does_not_win_until_it_is_called_which_needs_no_action():
    env = play(
        game(manager(STRIKER, pitch=SEVEN[:-1]), manager(), actions_left=1), f"play {STRIKER}"
    )
    assert legal(env) == {CALL, "end turn"}
    assert turn(play(env.clone(), "end turn")) == (1, 3)
    assert rewards(play(env, CALL)) == [1, -1]
    assert env.position()["ended"] == "goal"


def test_b14_after_the_third_action_an_instant_can_complete_the_seven():
    env = game(manager(TRANSFER, pitch=SEVEN[:-1]), manager(pitch=[STRIKER]), actions_left=1)
    assert legal(play(env, "draw from discards")) == {TRANSFER, "end turn"}
    assert rewards(play(env, TRANSFER, CALL)) == [1, -1]


def test_b14_no_call_off_turn_or_over_a_stack():
    env = game(manager(TRANSFER, "Play On", pitch=SEVEN), manager(pitch=["Brazil GK 8"]), turn=1)
    assert legal(play(env, "draw from discards")) == {TRANSFER, "pass"}
    env = game(manager("Red", "Play On", pitch=SEVEN), manager("Overturned", pitch=["Brazil GK 8"]))
    assert legal(play(env, "Red", "Overturned")) == {"Play On", "pass"}


def test_b15_the_call_goes_once_round_the_table():
    holder = manager(TRANSFER)
    env = play(game(holder, manager(pitch=SEVEN), holder, holder, turn=1), CALL)
    assert [asked(env), asked(play(env, "pass")), asked(play(env, "pass"))] == [2, 3, 0]
    assert rewards(play(env, "pass")) == pytest.approx([-1 / 3, 1, -1 / 3, -1 / 3])


def test_b15_an_opponent_plays_any_number_of_instants_one_stack_at_a_time():
    env = game(manager("Play On", pitch=SEVEN), manager(TRANSFER, TRANSFER), actions_left=2)
    play(env, CALL, *TAKE_STRIKER, "Play On", "pass")
    assert (asked(env), pile(env, "stack"), cards(env, 0, "pitch")) == (1, [], SEVEN)
    play(env, *TAKE_STRIKER)
    assert not env.over
    assert (asked(env), turn(env)) == (0, (0, 2))
    assert CALL not in legal(env)


def test_b15_a_broken_seven_can_be_rebuilt_and_called_again():
    env = game(manager("Germany FWD 6", pitch=SEVEN), manager(TRANSFER))
    play(env, CALL, *TAKE_STRIKER)
    assert not env.over
    assert CALL not in legal(env)
    play(env, "play Germany FWD 6", CALL)
    assert rewards(env) == [1, -1]


def test_b15_a_spare_player_keeps_the_seven_legal():
    env = game(manager(pitch=[*SEVEN, "Germany FWD 6"]), manager(TRANSFER))
    assert rewards(play(env, CALL, *TAKE_STRIKER)) == [1, -1]


def test_b15_one_who_has_passed_may_answer_but_not_start():
    both = manager(TRANSFER, "Overturned")
    env = play(game(manager(pitch=SEVEN), both, manager(TRANSFER), both), CALL, "pass")
    play(env, *TAKE_STRIKER)
    assert (asked(env), legal(env)) == (3, {TRANSFER, "Overturned", "pass"})
    assert view(env)["may_start"]
    play(env, "pass")
    assert (asked(env), legal(env)) == (1, {"Overturned", "pass"})
    assert not view(env)["may_start"]
    play(env, "Overturned", "pass")
    assert asked(env) == 3
    assert rewards(play(env, "pass"))[0] == 1


def test_b15_after_the_last_opponent_the_caller_may_mend_the_seven():
    env = game(manager(TRANSFER, pitch=SEVEN), manager(TRANSFER, TRANSFER, "Play On"))
    assert asked(play(env, CALL, *TAKE_STRIKER)) == 1
    assert (asked(play(env, "pass")), legal(env)) == (0, {TRANSFER, "pass"})
    given_up = play(env.clone(), "pass")
    assert (given_up.over, turn(given_up), pile(given_up, "phase")) == (False, (0, 3), "turn")
    assert legal(play(env, TRANSFER)) == {"Play On", "pass"}
    assert not play(env.clone(), "Play On").over
    assert rewards(play(env, "pass")) == [1, -1]


def test_b15_a_failed_call_after_the_third_action_ends_the_turn():
    env = game(manager(pitch=SEVEN), manager(TRANSFER), actions_left=0)
    assert turn(play(env, CALL, *TAKE_STRIKER)) == (1, 3)


def test_b16_the_last_card_makes_a_new_deck_of_the_spent_and_all_but_the_top_discard():
    env = game(manager(), manager(), deck=[KEEPER], spent=["Red", "Play On"], rest="discards")
    top, *under = pile(env, "discards")
    play(env, "draw from deck")
    assert (pile(env, "discards"), pile(env, "spent")) == ([top], [])
    assert sorted(pile(env, "deck")) == sorted([*under, "Red", "Play On"])
    assert pile(env, "deck")[2:] != under
    assert (pile(env, "second_deck"), turn(env)) == (True, (0, 2))


@pytest.mark.parametrize(
    ("pitches", "paid"),
    [
        ([["Brazil DEF 9"], ["Brazil DEF 6", "France GK 6"], []], [-0.5, 1, -0.5]),
        ([["Brazil DEF 9"], ["France MID 9"], ["France MID 8"]], [1, 1, -2]),
        ([["Brazil DEF 9"], ["France MID 9"], ["Spain MID 9"]], [0, 0, 0]),
    ],
)
def test_b16_the_second_time_the_highest_total_rating_wins(pitches, paid):
    env = game(*(manager(pitch=pitch) for pitch in pitches), **LAST_CARD)
    assert rewards(play(env, "draw from deck")) == paid
    assert env.position()["ended"] == "penalties"
    assert all(env.terminations.values())


def test_b16_booked_players_count_in_penalties_and_an_uncalled_seven_does_not_win():
    rivals = [
        f"{nation} {role} 9"
        for nation in ("Brazil", "Spain", "France")
        for role in ("DEF", "MID", "FWD")
    ]
    env = game(manager(pitch=SEVEN), manager(pitch=rivals, booked=rivals), **LAST_CARD)
    assert rewards(play(env, "draw from deck")) == [-1, 1]


def test_b16_an_empty_new_deck_is_the_second_time():
    env = start(booked_v0, deck=SMALLEST_DECK)
    player = cards(env, 0, "hand")[0]
    play(env, f"play {player}", "draw from deck")
    assert (env.position()["ended"], rewards(env)) == ("penalties", [1, -1])


def test_score_pays_each_place_of_the_best_squad_and_the_win():
    hand = (STRIKER, "Brazil GK 8", "Germany GK 6")
    env = game(manager(*hand, pitch=SEVEN[:-1]), manager(), options={"reward": "score"})
    assert rewards(env) == rewards(play(env, "play Brazil GK 8")) == [0, 0]
    assert rewards(play(env, "play Germany GK 6")) == [0, 0]
    assert rewards(play(env, f"play {STRIKER}")) == pytest.approx([0.1, -0.1])
    assert rewards(play(env, CALL)) == [1, -1]


def test_score_charges_for_a_lost_place_what_winning_it_back_pays():
    env = game(
        manager("Germany MID 6"),
        manager(pitch=[KEEPER]),
        actions_left=1,
        options={"reward": "score"},
    )
    assert rewards(play(env, "Tackle")) == pytest.approx([0.1, -0.1])
    assert rewards(play(env, "draw from discards", f"play {KEEPER}")) == pytest.approx([-0.1, 0.1])


@pytest.mark.parametrize("players", [2, 5])
def test_the_score_so_far_depends_only_on_the_position_so_no_loop_earns(players):
    env, rng = start(booked_v0, players=players, reward="score"), np.random.default_rng(0)
    earned = np.zeros(players)
    while not env.over:
        points = 0.1 * view(env, "player_0")["progress"]
        assert earned == pytest.approx(points - (points.sum() - points) / (players - 1))
        env.step(random_action(env, rng))
        earned += rewards(env)


def test_b13_b16_the_text_states_both_ways_to_win():
    text = game(manager(KEEPER), manager()).describe("player_0")
    assert "1 GK, 2 DEF, 2 MID and 2 FWD of one nation" in text
    assert "highest total rating" in text


def test_b14_b15_the_prompt_says_whether_the_seven_stands():
    env = game(manager(pitch=SEVEN), manager(TRANSFER, TRANSFER), actions_left=0)
    assert "Your seven stands" in env.describe("player_0")
    play(env, "call GOOOAL!")
    assert "Break the seven" in env.describe("player_1")
    play(env, TRANSFER, f"target {KEEPER}")
    assert "The seven is broken" in env.describe("player_1")


def test_b15_a_position_has_no_call_without_a_seven_to_call():
    managers = manager(pitch=SEVEN[1:]), manager(TRANSFER)
    with pytest.raises(PositionError, match="phase call needs a legal seven"):
        game(*managers, phase="call")
    assert asked(game(*managers, phase="call", spent=[TRANSFER])) == 1
