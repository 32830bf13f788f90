"""The publisher's FAQ in two against two, with the cards split between the partners."""

import pytest

from tests.games.card_battler.helpers import (
    BOX,
    CATENACCIO,
    CHANCE,
    COUNTER,
    FOUL,
    NUTMEG,
    OVERLAP,
    PENALTY,
    SAVE,
    SCREAMER,
    TACKLE,
    goals,
    hand,
    lay,
    moves,
    now,
    playable,
    table,
)
from tests.play import legal, play, view

BARE = {"formation": "2-1-2", "bench": []}
"""With no bench, a seat is asked only where its cards give it a choice."""


def attacked(*hands, away=BARE):
    """Seat 0 has laid a Goal Chance, and the attack is launched unless a partner can add to it."""
    return lay(table(*hands, home=BARE, away=away), CHANCE)


def answered(*hands, card=TACKLE):
    """That attack is met by the last card that the defenders can lay."""
    return play(attacked(*hands), "signal nothing", f"play {card}")


def test_c14_faq_the_victims_partner_may_foul_a_build_up_card():
    env = play(table([NUTMEG], [SAVE], [], [FOUL]), "play Nutmeg on the left", f"foul {NUTMEG}")
    assert (hand(env, 0), hand(env, 1)) == ([], [SAVE])


def test_c17_faq_a_partners_foul_closes_the_window_for_penalty():
    env = answered([CHANCE, FOUL], [TACKLE], [PENALTY, FOUL], [])
    assert playable(play(env.clone(), "pass")) == {PENALTY}
    assert goals(play(env, f"foul {TACKLE}", "signal nothing")) == (1, 0)
    assert PENALTY in hand(env, 2)


def test_c17_faq_the_partners_penalty_comes_before_the_counter():
    env = answered([CHANCE], [TACKLE, COUNTER], [PENALTY], [SAVE])
    lay(play(env, "defend"), PENALTY)
    assert (now(env), legal(env)) == (("penalty", 3), {f"play {SAVE}", "concede"})


def test_c16_faq_a_partners_foul_stops_the_counter_but_not_after_a_save():
    env = play(attacked([CHANCE], [TACKLE], [FOUL], [TACKLE, COUNTER]), "signal nothing")
    play(lay(env, TACKLE, TACKLE), f"foul {TACKLE}")  # the defence still holds
    assert (goals(env), now(env)[0], COUNTER in hand(env, 3)) == ((0, 0), "attack", True)
    env = answered([CHANCE], [SAVE], [FOUL], [COUNTER], card=SAVE)
    assert (now(env), playable(env)) == (("counter", 3), {COUNTER})


def test_c8_faq_neither_partner_adds_to_a_launched_attack():
    env = play(attacked([CHANCE, SCREAMER], [FOUL], [SCREAMER], []), "pass", "launch")
    play(env, "signal nothing", f"foul {CHANCE}")  # C15 too: not after a foul either
    assert (goals(env), env.position()["active"]) == ((0, 0), 1)
    assert hand(env, 0) == hand(env, 2) == [SCREAMER]


def test_c12_faq_a_partner_raises_a_counter_with_overlap_alone():
    env = answered([CHANCE], [TACKLE, COUNTER], [FOUL], [SCREAMER, OVERLAP])
    play(env, "defend", "pass", f"play {COUNTER}")
    assert (now(env), playable(env)) == (("attack", 3), {OVERLAP})
    play(lay(env, OVERLAP), "signal nothing")
    assert moves(env, "foul") == {OVERLAP}  # the Slide Tackle is out of reach


def test_c10_c15_faq_the_partner_defends_on_and_its_overlap_leaves_the_first_batch_alone():
    duel = {"attack": [SCREAMER, CHANCE], "defence": [[CATENACCIO, TACKLE]]}
    env = table([], [], [FOUL], [BOX, OVERLAP], home=BARE, away=BARE, phase="held", duel=duel)
    play(env, f"foul {CATENACCIO}", "signal I can help")
    assert goals(lay(env, BOX, OVERLAP)) == (1, 0)  # 2 + 1 x 2 is short of 6; (2 + 1) x 2 is not


def test_c11_faq_out_of_position_covers_both_partners_for_one_batch():
    away = {"formation": "1-1-3", "bench": ["Out of Position"]}
    env = attacked([CHANCE], [CHANCE], [FOUL], [CHANCE, SCREAMER], away=away)
    play(env, "signal nothing", *[f"play {CHANCE} out of position"] * 2, "defend")
    play(env, f"foul {CHANCE}")
    assert goals(env) == (0, 0)
    env = attacked([CHANCE], [CHANCE], [FOUL], [SCREAMER], away=away)
    play(env, "signal nothing", f"play {CHANCE} out of position", "defend")
    play(env, f"foul {CHANCE}", "signal nothing")
    assert (goals(env), SCREAMER in hand(env, 3)) == ((1, 0), True)


@pytest.mark.parametrize(
    ("tiebreak", "period"),
    [("draw", "second half"), ("extra_time", "extra first half"), ("shootout", "shootout")],
)
def test_c23_faq_a_level_match_stands_or_goes_on(tiebreak, period):
    options = {"tiebreak": tiebreak}
    env = table([], [], [], [], period="second half", last_turn=True, options=options)
    seen = view(play(env, "pass", "pass"), "player_0")
    assert env.over == (tiebreak == "draw")
    assert env.over or env.position()["period"] == period
    if tiebreak == "extra_time":
        assert (seen["held"].tolist(), seen["drawable"]) == ([3, 3, 3, 3], 12)
