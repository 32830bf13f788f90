"""Attack, defence and counter: C6–C13."""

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
    attack,
    defend,
    goals,
    hand,
    lay,
    moves,
    names,
    now,
    playable,
    sizes,
    table,
    team,
)
from tests.play import legal, play, view


@pytest.mark.parametrize(("card", "value"), [(CHANCE, 2), (SCREAMER, 4), (BOX, 1), (MAESTRO, 2)])
def test_attack_values(card, value):
    assert view(attack(table([card], []), card))["attack_value"] == value


@pytest.mark.parametrize(("card", "value"), [(TACKLE, 2), (CATENACCIO, 4), (BOX, 1), (MAESTRO, 2)])
def test_defence_values(card, value):
    assert view(lay(table([BOX], [card]), BOX, card))["defence_value"] == value


def test_c6_each_line_caps_its_cards():
    env = table([CHANCE] * 3 + [BOX, MAESTRO, OVERLAP], [TACKLE] * 2 + [SAVE], away="1-2-2")
    assert playable(lay(env, CHANCE, CHANCE)) == {BOX, MAESTRO}
    lay(env, BOX)  # nothing else fits, so the attack is launched
    assert view(env)["attack_value"] == 5
    lay(env, TACKLE)
    assert goals(env) == (1, 0)


def test_c6_build_up_cards_count_towards_the_batch():
    env = lay(table([NUTMEG, NUTMEG, MAESTRO, CHANCE], [TACKLE, TACKLE]), NUTMEG)
    assert playable(env) == {CHANCE}


def test_c6_a_run_of_fouls_is_a_batch_of_its_own():
    env = table([CHANCE, SCREAMER], [FOUL, FOUL, TACKLE], away="1-2-2")
    play(attack(env, CHANCE, SCREAMER), f"foul {SCREAMER}")
    assert not moves(env, "foul")
    assert playable(env) == {TACKLE}


def test_c6_a_build_up_card_ends_a_run_of_fouls():
    env = table([CHANCE, SCREAMER, BOX], [FOUL, FOUL, NUTMEG], away="1-2-2")
    lay(play(attack(env, CHANCE, SCREAMER), f"foul {SCREAMER}"), NUTMEG)
    assert moves(env, "foul") == {CHANCE}


def test_c6_an_empty_line_plays_none_of_its_cards():
    env = attack(
        table([MAESTRO, PENALTY], [MAESTRO, FOUL, SAVE, COUNTER], home="2-3-0", away="0-5-0"),
        MAESTRO,
    )
    assert (playable(env), moves(env, "foul")) == ({MAESTRO}, set())
    lay(env, MAESTRO)
    assert (now(env), playable(env)) == (("counter", 1), set())


def test_c7_midfield_serves_one_role_in_an_exchange():
    env = table([MAESTRO, MAESTRO, TACKLE, TACKLE], [TACKLE, COUNTER], pile=[CHANCE])
    lay(defend(attack(env, MAESTRO), TACKLE), COUNTER)
    assert playable(env) == {TACKLE}
    play(defend(env, TACKLE), "pass")
    assert MAESTRO in playable(attack(env, CHANCE))  # a new exchange


def test_c7_build_up_cards_fix_no_role():
    env = table([TIKI, CHANCE, MAESTRO], [TACKLE, TACKLE, COUNTER, COUNTER], pile=[BOX])
    lay(defend(attack(lay(env, TIKI), CHANCE), TACKLE), COUNTER)
    assert playable(env) == {BOX, MAESTRO}


def test_c8_faq_nothing_is_added_to_an_attack_and_there_is_no_second():
    env = attack(table([CHANCE, SCREAMER, FOUL], [TACKLE]), CHANCE)
    assert now(env) == ("defend", 1)
    lay(env, TACKLE)
    assert legal(env) == {"pass", f"foul {TACKLE}"}
    play(env, "pass", "pass")
    assert (now(env), env.position()["active"]) == (("attack", 1), 1)


def test_c8_laid_cards_are_face_up_and_spent():
    env = lay(table([CHANCE, SCREAMER], []), CHANCE)
    assert names(view(env, "player_1")["batch"]) == [CHANCE]
    assert not {"pass", "end turn"} & legal(env)


def test_c9_an_equal_defence_succeeds_and_a_short_one_is_a_goal():
    env = lay(attack(table([SCREAMER], [TACKLE, TACKLE, BOX]), SCREAMER), TACKLE)
    assert "defend" not in legal(env)
    assert goals(play(env.clone(), "concede")) == (1, 0)
    assert now(defend(env, TACKLE)) == ("counter", 1)


def test_c9_a_side_may_concede_without_spending_a_card():
    env = play(attack(table([CHANCE], [SAVE]), CHANCE), "concede")
    assert goals(env) == (1, 0)
    assert SAVE in hand(env, 1)


def test_c9_preparations_come_in_any_order_before_the_batch():
    env = table([CHANCE, SCREAMER, BOX], [FOUL, FOUL, NUTMEG, TACKLE, TACKLE], away="3-1-1")
    play(attack(env, CHANCE, SCREAMER), f"foul {CHANCE}", "substitute Attack to Midfield")
    lay(env, NUTMEG)
    assert {"play VAR", f"foul {SCREAMER}"} <= legal(env)
    assert legal(lay(env, TACKLE)) == {f"play {TACKLE}", f"play {BOX}", "concede"}


def test_c9_a_save_stops_any_attack():
    env = attack(
        table([SCREAMER] * 3 + [OVERLAP] * 2, [SAVE], home="0-0-5"),
        SCREAMER,
        SCREAMER,
        SCREAMER,
        OVERLAP,
        OVERLAP,
    )
    assert view(env)["attack_value"] == 48
    assert now(lay(env, SAVE)) == ("counter", 1)


def test_c10_overlap_follows_a_value_and_doubles_the_whole_batch():
    env = table([OVERLAP, CHANCE, MAESTRO], [TACKLE, TACKLE, OVERLAP])
    assert OVERLAP not in playable(env)
    lay(env, CHANCE, OVERLAP, MAESTRO)
    assert view(env)["attack_value"] == 8
    assert view(lay(env, TACKLE, OVERLAP, TACKLE))["defence_value"] == 8


def test_c10_faq_overlap_does_not_double_an_earlier_batch():
    env = attack(table([SCREAMER, FOUL, FOUL], [TACKLE, TACKLE, BOX, OVERLAP]), SCREAMER)
    play(defend(env, TACKLE, TACKLE), f"foul {TACKLE}", "pass")
    assert playable(env) == {BOX}
    assert view(lay(env, BOX, OVERLAP))["defence_value"] == 2 + 1 * 2


def test_c11_out_of_position_covers_the_batch_and_cards_keep_their_line():
    env = table([TACKLE, CATENACCIO, CATENACCIO, CHANCE, SAVE], [])
    assert f"play {SAVE} out of position" not in legal(env)
    play(env, f"play {TACKLE} out of position")
    assert "Out of Position" not in team(env, 0)["bench"]
    play(env, f"play {CATENACCIO} out of position")
    assert legal(env) == {f"play {CHANCE}", "launch"}
    assert view(env)["batch_value"] == 6


def test_c11_faq_out_of_position_does_not_reach_another_batch():
    env = attack(table([CHANCE, FOUL], [CHANCE, CHANCE, BOX]), CHANCE)
    play(env, f"play {CHANCE} out of position", "defend", f"foul {CHANCE}")
    assert now(env) == ("defend", 1)
    assert f"play {CHANCE} out of position" not in legal(env)


def test_c12_faq_a_counter_is_worth_the_attack_and_only_overlap_raises_it():
    env = table([CHANCE], [CATENACCIO, COUNTER, OVERLAP, SCREAMER, MAESTRO], away="1-1-3")
    lay(defend(attack(env, CHANCE), CATENACCIO), COUNTER)
    assert legal(env) == {f"play {OVERLAP}", "launch"}
    lay(env, OVERLAP)
    assert (now(env), view(env)["attack_value"]) == (("defend", 0), 4)


def test_c12_a_counter_and_its_overlap_share_the_attack_cap():
    env = table([CHANCE], [TACKLE, COUNTER, OVERLAP], away="3-1-1")
    lay(defend(attack(env, CHANCE), TACKLE), COUNTER)
    assert (now(env), view(env)["attack_value"]) == (("defend", 0), 2)


def test_c12_a_second_attacker_leaves_room_to_overlap_a_counter():
    env = table([CHANCE], [TACKLE, COUNTER, OVERLAP], away="2-1-2")
    lay(defend(attack(env, CHANCE), TACKLE), COUNTER)
    assert playable(env) == {OVERLAP}


def test_c12_counters_go_back_and_forth_and_a_save_can_lead_to_one():
    env = table([SCREAMER, CATENACCIO, COUNTER], [SAVE, COUNTER])
    lay(attack(env, SCREAMER), SAVE, COUNTER, CATENACCIO, COUNTER)
    assert (now(env), view(env)["attack_value"]) == (("defend", 1), 4)


def test_c12_without_a_counter_the_exchange_ends_level():
    env = play(lay(attack(table([CHANCE], [TACKLE, COUNTER]), CHANCE), TACKLE), "pass")
    assert (goals(env), now(env), sizes(env)) == ((0, 0), ("attack", 1), [0, 2])


def test_c13_nutmeg_takes_a_blind_card():
    taken = [
        hand(lay(table([NUTMEG], [SAVE, BOX, BOX], seed=seed), NUTMEG), 0) for seed in range(60)
    ]
    assert 10 <= taken.count([SAVE]) <= 30
    assert taken.count([SAVE]) + taken.count([BOX]) == 60


def test_c13_tiki_taka_draws_and_discards_face_up():
    env = lay(table([TIKI], [PENALTY], pile=[SAVE]), TIKI)
    assert (hand(env, 0), hand(env, 1)) == ([SAVE], [])
    assert PENALTY in names(view(env)["spent"])
    assert now(play(env, "end turn")) == ("attack", 1)


def test_c13_build_ups_need_a_card_to_aim_at_and_come_before_the_batch():
    assert not playable(table([NUTMEG, TIKI], []))
    env = lay(table([NUTMEG, CHANCE, CHANCE], [BOX]), CHANCE)
    assert playable(env) == {CHANCE}


def test_c13_a_defender_can_use_what_it_takes():
    env = lay(attack(table([CHANCE, TACKLE], [NUTMEG]), CHANCE), NUTMEG, TACKLE)
    assert now(env) == ("counter", 1)
