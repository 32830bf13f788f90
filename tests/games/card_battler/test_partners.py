"""Two against two: C26 and C27."""

import pytest

from tests.games.card_battler.helpers import (
    BOX,
    CATENACCIO,
    CHANCE,
    COUNTER,
    FOUL,
    MAESTRO,
    NUTMEG,
    OVERLAP,
    PENALTY,
    SAVE,
    SCREAMER,
    TACKLE,
    TIKI,
    goals,
    hand,
    lay,
    moves,
    now,
    playable,
    sizes,
    table,
    team,
)
from tests.play import legal, play, start, view
from touchline.envs import card_battler_v0

READY = ("pass", "pass")
"""Both partners decline to prepare."""


def under_attack(*hands, **position):
    """Seat 0 has attacked with its one Goal Chance, and seat 3 has signalled."""
    return play(lay(play(table(*hands, **position), *READY), CHANCE), "signal nothing")


def test_c26_three_cards_each_and_both_partners_draw():
    env = start(card_battler_v0, players=4)
    assert (sizes(env), view(env)["drawable"]) == ([3, 3, 3, 3], 24)
    assert sizes(play(env, "formation 2-1-2", "formation 2-1-2")) == [4, 3, 4, 3]


def test_c26_passing_draws_one_more_each_and_the_limit_is_five():
    env = table(
        [TACKLE] * 3 + [SAVE] * 2,
        [],
        [COUNTER] * 5,
        [],
        home={"bench": ["Substitution"]},
        pile=[FOUL, FOUL],
    )
    play(env, *READY)
    assert (now(env), sizes(env)) == (("discard", 0), [6, 0, 6, 0])
    assert now(play(env, f"discard {FOUL}")) == ("discard", 2)
    assert sizes(play(env, f"discard {FOUL}")) == [5, 1, 5, 1]


def test_c26_two_cards_each_after_conceding():
    env = play(under_attack([CHANCE], [], [], []), *READY)
    assert (goals(env), sizes(env)) == ((1, 0), [0, 2, 0, 2])


def test_c26_formation_and_bench_are_shared_and_hands_private():
    env = play(table([], [], [SAVE], []), "substitute Defense to Attack")
    seen = view(env, "player_2")
    assert (seen["formation"][0].tolist(), seen["bench"][0, 0]) == ([1, 1, 3], 1)
    assert not view(env, "player_0")["known"].any()


def test_c26_the_break_refills_to_three_and_partners_win_together():
    env = play(table([SAVE], [], [], [TACKLE] * 4, last_turn=True), *READY)
    assert sizes(play(env, "formation 2-1-2", "formation 2-1-2")) == [3, 4, 3, 5]
    env = table([], [], [], [], home={"goals": 1}, period="second half", last_turn=True)
    assert list(play(env, *READY).rewards.values()) == [1, -1, 1, -1]


def test_c27_the_second_partner_signals_before_each_attack_and_defence():
    env = play(start(card_battler_v0, players=4), "formation 2-1-2", "formation 2-1-2")
    assert now(env) == ("attack", 2)
    assert legal(env) == {"signal nothing", "signal I can help", "signal leave it to me"}
    play(env, "signal I can help")
    assert now(env) == ("attack", 0)
    assert view(env, "player_1")["signal"][1].tolist() == [0, 1, 0]
    env = lay(play(table([CHANCE], [], [], []), *READY), CHANCE)
    assert (now(env), len(moves(env, "signal"))) == (("defend", 3), 3)


def test_c27_partners_prepare_in_turn_then_lay_one_batch_under_one_cap():
    env = table([CHANCE, CHANCE], [], [SCREAMER, SCREAMER, MAESTRO], [])
    assert (now(env), playable(env)) == (("attack", 0), set())
    assert now(play(env, "pass")) == ("attack", 2)
    play(env, "pass", f"play {CHANCE}", "pass", f"play {SCREAMER}")
    assert legal(env) == {f"play {MAESTRO}", "launch"}
    assert view(play(env, "launch"))["attack_value"] == 6


def test_c27_the_side_passes_only_if_neither_played():
    env = play(table([], [], [], []), "pass", "substitute Defense to Attack", "pass")
    assert sizes(env) == [0, 1, 0, 1]


def test_c27_partners_defend_together_and_either_counters_or_overlaps():
    env = play(under_attack([CHANCE], [BOX, OVERLAP], [], [BOX, COUNTER], away="1-2-2"), *READY)
    play(env, f"play {BOX}", "pass", f"play {BOX}")
    assert now(env) == ("counter", 1)
    lay(play(env, "pass"), COUNTER)
    assert (now(env), playable(env)) == (("attack", 1), {OVERLAP})
    assert view(lay(env, OVERLAP))["attack_value"] == 4


def test_c27_the_leads_overlap_doubles_the_partners_cards():
    env = play(table([OVERLAP], [OVERLAP], [SCREAMER], [CATENACCIO]), *READY)
    lay(env, OVERLAP, SCREAMER)
    assert view(env)["attack_value"] == 8
    lay(play(env, "signal I can help", *READY), OVERLAP, CATENACCIO)
    assert (goals(env), now(env)) == ((0, 0), ("counter", 1))


def test_c27_an_overlap_that_no_value_follows_is_lost():
    env = lay(play(table([OVERLAP], [], [CHANCE], []), *READY), OVERLAP)
    assert legal(env) == {f"play {CHANCE}", "end turn"}
    assert start(card_battler_v0, env.position(), players=4).position() == env.position()
    assert sizes(play(env, "end turn")) == [0, 1, 1, 1]


def test_c27_the_second_partner_needs_a_value_for_its_overlap():
    env = play(table([], [], [CHANCE, OVERLAP], []), *READY)
    assert (now(env), playable(env)) == (("attack", 2), {CHANCE})


def test_c27_a_fouled_defence_signals_again():
    env = lay(play(table([CHANCE], [], [FOUL], [TACKLE]), *READY), CHANCE)
    play(env, "signal leave it to me", *READY, f"play {TACKLE}", f"foul {TACKLE}")
    assert (now(env), len(moves(env, "signal"))) == (("defend", 3), 3)
    assert not view(env)["signal"][0].any()


def test_c27_the_text_says_which_step_a_partner_is_at():
    env = table([CHANCE], [], [CHANCE], [])
    assert "first prepare" in env.describe("player_0")
    assert "You lay cards now" in play(env, *READY).describe("player_0")
    assert "you finish for the side" in play(env, "pass").describe("player_2")


def test_c27_either_partner_may_play_an_instant_the_lead_first():
    env = play(table([NUTMEG], [FOUL], [PENALTY], [FOUL]), "play Nutmeg on the left")
    assert now(env) == ("build up", 1)
    assert now(play(env, "pass")) == ("build up", 3)
    assert now(play(env, f"foul {NUTMEG}")) == ("fouled", 2)


@pytest.mark.parametrize(("way", "card"), [("left", BOX), ("right", SAVE)])
def test_c27_build_up_cards_name_one_opponent(way, card):
    env = play(table([NUTMEG], [BOX], [], [SAVE]), f"play Nutmeg on the {way}")
    assert hand(env, 0) == [card]
    assert moves(table([TIKI], [], [], [SAVE]), "play Tiki-Taka") == {"on the right"}


def test_c27_whoever_plays_var_sees_and_keeps():
    env = play(under_attack([CHANCE], [], [], [], pile=[SAVE]), "pass", "play VAR", "keep first")
    assert hand(env, 3) == [SAVE]
    assert [bool(view(env, agent)["top"].any()) for agent in env.agents] == [0, 0, 0, 1]


def test_c27_the_lead_swaps_when_the_sides_own_turn_ends():
    env = play(table([], [], [], []), *READY)
    assert (team(env, 0)["lead"], team(env, 1)["lead"]) == (2, 1)


@pytest.mark.parametrize("first", range(4))
def test_the_first_player_leads_its_side(first):
    assert now(start(card_battler_v0, players=4, first_player=first)) == ("formation", first)
