"""Tactical Foul and Penalty!: C14–C17."""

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
    now,
    playable,
    sizes,
    table,
)
from tests.play import legal, play, view


@pytest.mark.parametrize("card", [NUTMEG, TIKI])
def test_c14_faq_an_instant_answers_a_build_up_card_before_it_resolves(card):
    env = lay(table([card, CHANCE, FOUL], [FOUL, SAVE]), card)
    assert legal(env) == {"pass", f"foul {card}"}
    play(env, f"foul {card}")
    assert (hand(env, 0), hand(env, 1)) == ([CHANCE, FOUL], [SAVE])
    assert (now(env), moves(env, "foul")) == (("attack", 0), set())  # a foul cannot be negated
    assert playable(env) == {CHANCE}


def test_c14_faq_a_resolved_effect_cannot_be_negated():
    env = play(lay(table([NUTMEG, CHANCE], [FOUL, FOUL]), NUTMEG), "pass")
    assert moves(attack(env, CHANCE), "foul") == {CHANCE}


def test_c14_the_attack_is_worked_out_again():
    env = table([CHANCE, MAESTRO, OVERLAP], [FOUL, FOUL])
    lay(env, CHANCE, MAESTRO, OVERLAP)
    assert moves(env, "foul") == {CHANCE, MAESTRO, OVERLAP}
    assert view(play(env, f"foul {MAESTRO}"))["attack_value"] == 4
    assert view(play(env, f"foul {OVERLAP}"))["attack_value"] == 2


def test_c14_an_attack_brought_to_nothing_is_stopped():
    env = play(lay(table([CHANCE, OVERLAP], [FOUL, COUNTER]), CHANCE, OVERLAP), f"foul {CHANCE}")
    assert (goals(env), now(env)) == ((0, 0), ("attack", 1))


def test_c14_a_save_cannot_be_negated():
    env = lay(lay(table([CHANCE, FOUL], [SAVE]), CHANCE), SAVE)
    assert now(env) == ("counter", 1)


def test_c14_faq_a_counter_puts_its_defence_out_of_reach_and_only_its_overlap_is_a_target():
    env = lay(lay(table([CHANCE, FOUL], [TACKLE, COUNTER, OVERLAP]), CHANCE), TACKLE)
    play(env, "defend", "pass", f"play {COUNTER}")
    assert not moves(play(env.clone(), "launch"), "foul")
    assert moves(lay(env, OVERLAP), "foul") == {OVERLAP}
    assert view(play(env, f"foul {OVERLAP}"))["attack_value"] == 2


def test_c14_several_fouls_in_a_row_on_a_defence():
    env = lay(table([SCREAMER, FOUL, FOUL], [TACKLE, MAESTRO]), SCREAMER, TACKLE, MAESTRO)
    play(env, f"foul {TACKLE}", f"foul {MAESTRO}")
    assert (now(env), view(env)["defence_value"]) == (("defend", 1), 0)


def test_c14_of_like_cards_in_two_batches_the_dearer_is_negated():
    duel = {"attack": [SCREAMER], "defence": [[TACKLE], [TACKLE, BOX, OVERLAP]]}
    env = play(table([FOUL, FOUL], [], phase="held", duel=duel), f"foul {TACKLE}")
    assert view(env)["defence_value"] == 2 + 1 * 2


def test_c14_negating_one_of_two_overlaps_leaves_the_other_batch_doubled():
    duel = {"attack": [BOX], "defence": [[CATENACCIO, OVERLAP], [TACKLE, OVERLAP]]}
    env = play(table([FOUL, FOUL], [], phase="held", duel=duel), f"foul {OVERLAP}")
    assert env.position()["duel"]["defence"] == [[CATENACCIO], [TACKLE, OVERLAP]]
    assert view(env)["defence_value"] == 8


def test_c15_faq_a_fouled_attacker_adds_nothing():
    env = table([CHANCE, SCREAMER, MAESTRO], [FOUL])
    play(attack(env, CHANCE, SCREAMER), f"foul {SCREAMER}")
    assert (now(env), view(env)["attack_value"]) == (("defend", 1), 2)


def test_c15_faq_a_fouled_defender_goes_on_with_a_new_batch():
    env = table([CHANCE, FOUL], [TACKLE, TACKLE], away="1-2-2")
    play(lay(env, CHANCE, TACKLE), f"foul {TACKLE}")
    assert {"play VAR", "concede"} <= legal(env)
    lay(env, TACKLE)
    assert (goals(env), now(env)) == ((0, 0), ("attack", 1))


def test_c15_a_fouled_defender_may_foul_the_attack_down_to_what_is_left():
    env = table([CHANCE, CHANCE, FOUL], [TACKLE, TACKLE, FOUL])
    play(lay(env, CHANCE, CHANCE, TACKLE, TACKLE), f"foul {TACKLE}", f"foul {CHANCE}")
    assert (goals(env), now(env)) == ((0, 0), ("attack", 1))


def test_c16_a_foul_on_the_attack_leads_to_no_counter():
    env = lay(table([CHANCE, CHANCE], [FOUL, TACKLE, COUNTER]), CHANCE, CHANCE)
    lay(play(env, f"foul {CHANCE}"), TACKLE)
    assert now(env) == ("attack", 1)
    assert COUNTER in hand(env, 1)


def test_c16_faq_a_foul_just_before_the_counter_stops_it():
    env = lay(table([CHANCE, FOUL], [TACKLE, TACKLE, COUNTER]), CHANCE, TACKLE, TACKLE)
    assert playable(play(env.clone(), "pass")) == {COUNTER}
    play(env, f"foul {TACKLE}")  # the defence still holds
    assert (goals(env), now(env), env.position()["active"]) == ((0, 0), ("attack", 1), 1)


def test_c16_a_foul_on_a_build_up_card_leaves_the_counter():
    env = play(lay(table([NUTMEG, CHANCE], [FOUL, TACKLE, COUNTER]), NUTMEG), f"foul {NUTMEG}")
    assert playable(lay(env, CHANCE, TACKLE)) == {COUNTER}


def test_c17_faq_penalty_follows_a_successful_defence_before_the_counter():
    env = table([CHANCE, PENALTY], [TACKLE, COUNTER, CATENACCIO, FOUL, NUTMEG])
    assert PENALTY not in playable(env)
    defend(lay(env, CHANCE), TACKLE)
    assert legal(env) == {"pass", f"play {PENALTY}"}
    lay(env, PENALTY)
    bench = {move for move in legal(env) if move.startswith("substitute")}
    assert legal(env) - bench == {"concede", "play VAR", "play Formation Switch"}
    assert (goals(play(env, "concede")), now(env)) == ((1, 0), ("attack", 1))


def test_c17_a_saved_penalty_with_nothing_open_ends_the_turn():
    env = defend(lay(table([CHANCE, PENALTY], [TACKLE, SAVE, COUNTER]), CHANCE), TACKLE)
    lay(env, PENALTY, SAVE)
    assert (goals(env), now(env), env.position()["active"]) == ((0, 0), ("attack", 1), 1)


def test_c17_the_text_says_what_follows_a_save():
    held = defend(lay(table([CHANCE, PENALTY], [TACKLE]), CHANCE), TACKLE)
    assert "then the turn ends" in lay(held, PENALTY).describe("player_1")
    fouled = play(lay(table([CHANCE, CHANCE, PENALTY], [FOUL]), CHANCE, CHANCE), f"foul {CHANCE}")
    assert "then the open attack goes on" in lay(fouled, PENALTY).describe("player_1")


def test_c17_faq_penalty_comes_before_any_other_card():
    env = lay(table([CHANCE, PENALTY, FOUL, FOUL], [TACKLE, TACKLE]), CHANCE, TACKLE, TACKLE)
    assert playable(env) == {PENALTY}
    assert legal(play(env, f"foul {TACKLE}")) == {"pass", f"foul {TACKLE}"}


def test_c17_it_is_offered_after_each_foul():
    env = lay(table([CHANCE, SCREAMER, PENALTY], [FOUL, FOUL]), CHANCE, SCREAMER)
    play(env, f"foul {SCREAMER}")
    assert (now(env), playable(env)) == (("fouled", 0), {PENALTY})
    play(env, "pass", f"foul {CHANCE}")
    assert (now(env), playable(env)) == (("fouled", 0), {PENALTY})


def test_c17_a_scored_penalty_makes_the_open_attack_lapse():
    env = lay(table([CHANCE, FOUL], [TACKLE, PENALTY]), CHANCE, TACKLE)
    play(env, f"foul {TACKLE}", f"play {PENALTY}", "concede")
    assert (goals(env), now(env), sizes(env)) == ((0, 1), ("attack", 0), [2, 0])


def test_c17_after_a_saved_penalty_the_open_attack_goes_on():
    env = lay(
        table([CHANCE, SCREAMER, PENALTY], [FOUL, SAVE, TACKLE], away="1-2-2"), CHANCE, SCREAMER
    )
    lay(play(env, f"foul {SCREAMER}"), PENALTY, SAVE)
    assert (now(env), view(env)["attack_value"], playable(env)) == (("defend", 1), 2, {TACKLE})


def test_c17_a_saved_penalty_rules_out_the_counter():
    env = table([CHANCE, FOUL, SAVE], [NUTMEG, PENALTY, TACKLE, COUNTER])
    lay(play(lay(env, CHANCE, NUTMEG), f"foul {NUTMEG}"), PENALTY, SAVE, TACKLE)
    assert (now(env), env.position()["active"]) == (("attack", 1), 1)


def test_c17_a_penalty_for_a_fouled_build_up_card_is_the_turns_attack():
    env = lay(table([NUTMEG, PENALTY, CHANCE], [FOUL, SAVE]), NUTMEG)
    lay(play(env, f"foul {NUTMEG}"), PENALTY, SAVE)
    assert (goals(env), now(env)) == ((0, 0), ("attack", 1))
