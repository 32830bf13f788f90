"""B8 to B12: windows, the stack and the spent pile."""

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
    stack,
    turn,
)
from tests.play import legal, play

BRAZILIAN = "Brazil GK 8"


def test_b8_instants_cost_no_action_on_turn_or_off():
    env = play(game(manager(TRANSFER), manager(TRANSFER, pitch=[KEEPER])), TRANSFER)
    assert (cards(env, 0, "pitch"), turn(env)) == ([KEEPER], (0, 3))
    play(env, "draw from deck", TRANSFER)
    assert (cards(env, 1, "pitch"), turn(env)) == ([KEEPER], (0, 2))


def test_b8_the_newest_resolves_first_so_a_cancelled_answer_lets_the_red_through():
    env = game(manager("Red", "Play On"), manager("Overturned", pitch=[KEEPER]))
    play(env, "Red", "Overturned")
    assert stack(env) == ["Overturned", "Red"]
    play(env, "Play On")
    assert pile(env, "discards")[0] == KEEPER
    assert pile(env, "spent") == ["Red", "Play On", "Overturned"]


def test_b8_every_instant_in_the_box_can_be_stacked():
    answers = ["Play On", "Play On", "Overturned", "Overturned"]
    env = game(
        manager("Yellow", TRANSFER, TRANSFER, *answers, pitch=[BRAZILIAN]),
        manager(TRANSFER, TRANSFER, *answers, pitch=[KEEPER]),
    )
    play(env, "Yellow", *[TRANSFER] * 4, *["Play On"] * 4, *["Overturned"] * 3)
    assert len(stack(env)) == 12
    play(env, "Overturned")
    assert len(pile(env, "spent")) == 13
    assert (cards(env, 0, "pitch"), cards(env, 1, "pitch")) == ([KEEPER], [BRAZILIAN])


@pytest.mark.parametrize(
    "move", ["draw from deck", "draw from discards", f"play {STRIKER}", f"discard {STRIKER}"]
)
def test_b9_a_window_follows_a_draw_a_play_or_a_discard(move):
    env = play(game(manager(STRIKER, pitch=[KEEPER]), manager(TRANSFER)), move)
    assert (asked(env), legal(env)) == (1, {TRANSFER, "pass"})
    assert asked(play(env, "pass")) == 0


def test_b9_the_window_waits_for_the_hand_limit():
    env = play(game(manager(*SEVEN, pitch=[BRAZILIAN]), manager(TRANSFER)), "draw from deck")
    assert asked(env) == 0
    assert not legal(env) & {TRANSFER, "pass"}
    assert asked(play(env, f"discard {KEEPER}")) == 1


def test_b9_a_window_goes_round_from_the_left_of_whoever_acted():
    holder = manager(TRANSFER)
    env = game(holder, holder, manager(pitch=[KEEPER]), holder, turn=2)
    play(env, "draw from deck")
    order = [asked(env), *(asked(play(env, "pass")) for _ in range(3))]
    assert order == [3, 0, 1, 2]


def test_b9_an_instant_opens_its_own_window_and_then_the_one_beneath_reopens():
    env = game(
        manager("Red", "Play On"),
        manager("Overturned", pitch=[KEEPER]),
        manager("Overturned"),
        manager("Overturned"),
    )
    play(env, "Red", "pass", "Overturned")
    assert [asked(env), asked(play(env, "pass"))] == [3, 0]
    play(env, "Play On")
    assert [asked(env), asked(play(env, "pass"))] == [1, 3]
    play(env, "pass")
    assert (stack(env), asked(env)) == (["Red"], 1)
    play(env, "Overturned", "pass")
    assert cards(env, 1, "pitch") == [KEEPER]


def test_b9_the_window_after_an_action_reopens_when_its_stack_is_done():
    env = game(manager(pitch=[KEEPER]), manager(TRANSFER), manager(TRANSFER))
    play(env, "draw from discards", "pass", TRANSFER, "pass")
    assert (cards(env, 2, "pitch"), stack(env), asked(env)) == ([KEEPER], [], 1)


@pytest.mark.parametrize("move", ["Yellow", "Red", "Tackle", TRANSFER])
def test_b9_a_move_whose_target_has_left_the_pitch_is_spent_for_nothing(move):
    held = "Germany MID 6" if move == "Tackle" else move
    env = play(game(manager(held), manager(pitch=[KEEPER]), manager(TRANSFER)), move, TRANSFER)
    assert (cards(env, 2, "pitch"), cards(env, 2, "booked")) == ([KEEPER], [])
    assert cards(env, 0, "hand") == []
    assert pile(env, "spent") == ([TRANSFER] if move == "Tackle" else [move, TRANSFER])


def test_b10_a_transfer_takes_an_opposing_player_with_its_yellow():
    env = game(
        manager(TRANSFER, pitch=[BRAZILIAN]),
        manager(pitch=[KEEPER], booked=[KEEPER]),
        manager(pitch=[STRIKER]),
    )
    assert legal(play(env, TRANSFER)) == {f"target {KEEPER}", f"target {STRIKER}"}
    play(env, f"target {KEEPER}")
    assert (cards(env, 0, "pitch"), cards(env, 0, "booked")) == ([KEEPER, BRAZILIAN], [KEEPER])
    assert cards(env, 1, "pitch") == []


@pytest.mark.parametrize(
    ("move", "answers"),
    [
        ("Tackle", {"Play On"}),
        ("Yellow", {"Overturned"}),
        ("Red", {"Overturned"}),
        (TRANSFER, {"Play On", "Overturned"}),
    ],
)
def test_b11_what_cancels_what_and_a_cancelled_action_is_still_paid_for(move, answers):
    held = "Germany MID 6" if move == "Tackle" else move
    for answer in answers:
        env = play(game(manager(held), manager("Play On", "Overturned", pitch=[KEEPER])), move)
        assert legal(env) == answers | {"pass"}
        play(env, answer)
        assert (cards(env, 1, "pitch"), cards(env, 1, "booked")) == ([KEEPER], [])
        assert cards(env, 0, "hand") == []
        assert turn(env) == (0, 3 if move == TRANSFER else 2)


def test_b11_neither_answer_is_played_on_an_empty_stack():
    env = game(*[manager("Play On", "Overturned", TRANSFER)] * 2, manager(pitch=[KEEPER]))
    assert not legal(env) & {"Play On", "Overturned"}
    assert legal(play(env, "draw from deck")) == {TRANSFER, "pass"}


def test_b12_used_cards_are_spent_and_cannot_be_drawn_back():
    env = game(manager("Yellow", "Red"), manager("Overturned", pitch=[KEEPER]))
    play(env, "Yellow", "Overturned", "Red")
    assert pile(env, "spent") == ["Yellow", "Red", "Overturned"]
    assert pile(env, "discards") == [KEEPER, "Spain FWD 6"]


def test_b12_a_cancelled_tackles_card_goes_to_the_discards():
    env = game(manager("Germany MID 6"), manager("Play On", pitch=[KEEPER]))
    play(env, "Tackle", "Play On")
    assert pile(env, "discards") == ["Germany MID 6", "Spain FWD 6"]
    assert pile(env, "spent") == ["Play On"]
