"""Substitution, Formation Switch and VAR Goal Check: C18 and C19."""

from tests.games.card_battler.helpers import (
    BOX,
    CHANCE,
    COUNTER,
    MAESTRO,
    OVERLAP,
    PENALTY,
    SAVE,
    TACKLE,
    goals,
    hand,
    lay,
    moves,
    names,
    playable,
    sizes,
    table,
    team,
)
from tests.play import legal, play, view


def test_c18_a_substitution_lasts_may_empty_a_line_and_there_are_two():
    env = play(table([BOX], []), "substitute Midfield to Attack")
    assert not playable(env)
    assert moves(env, "substitute") == {
        "Defense to Midfield", "Defense to Attack", "Attack to Defense", "Attack to Midfield",
    }  # fmt: skip
    assert not moves(play(env, "substitute Defense to Attack"), "substitute")
    assert team(play(env, "end turn"), 0)["formation"] == "1-0-4"


def test_c18_a_switch_sets_any_formation_until_the_turn_ends():
    env = play(table([CHANCE] * 4, []), "play Formation Switch")
    assert len(moves(env, "formation")) == len(legal(env)) == 21
    lay(play(env, "formation 0-0-5"), CHANCE, CHANCE, CHANCE, CHANCE)
    assert view(env)["formation"][1].tolist() == [0, 0, 5]
    play(env, "concede")
    assert view(env)["formation"][1].tolist() == [2, 1, 2]
    assert "Formation Switch" not in team(env, 0)["bench"]


def test_c18_a_substitution_during_a_switch_moves_the_lasting_formation():
    env = play(table([BOX], []), "play Formation Switch", "formation 0-5-0")
    play(env, "substitute Defense to Attack")
    assert (team(env, 0)["switched_to"], team(env, 0)["formation"]) == ("0-5-0", "1-1-3")


def test_c18_the_bench_serves_before_a_counter():
    env = lay(table([CHANCE], [TACKLE, COUNTER], away="4-1-0"), CHANCE, TACKLE)
    assert not playable(env)
    assert playable(play(env, "substitute Defense to Attack")) == {COUNTER}


def test_c18_the_bench_serves_against_a_penalty():
    env = lay(table([CHANCE, PENALTY], [MAESTRO, SAVE], away="0-3-2"), CHANCE, MAESTRO, PENALTY)
    assert not playable(env)
    assert playable(play(env, "play Formation Switch", "formation 1-2-2")) == {SAVE}


def test_c18_not_once_a_card_is_laid():
    assert legal(lay(table([CHANCE, CHANCE], []), CHANCE)) == {f"play {CHANCE}", "launch"}


def test_c19_var_keeps_one_of_three_and_puts_the_others_back_in_order():
    env = table([CHANCE], [], pile=[BOX, SAVE, MAESTRO, OVERLAP])
    assert "play VAR" not in legal(env)
    play(lay(env, CHANCE), "play VAR")
    assert [names(row) for row in view(env)["top"]] == [[BOX], [SAVE], [MAESTRO]]
    play(env, "keep second")
    assert (hand(env, 1), env.position()["pile"][:3]) == ([SAVE], [BOX, MAESTRO, OVERLAP])
    assert [names(row) for row in view(env)["top"]] == [[BOX], [MAESTRO], []]
    assert "play VAR" not in legal(env)


def test_c19_var_stops_at_the_half_time_card():
    def defending(drawable):
        return lay(table([CHANCE], [], drawable=drawable), CHANCE)

    assert legal(play(defending(2), "play VAR")) == {"keep first", "keep second"}
    assert sizes(play(defending(1), "play VAR")) == [0, 1]
    assert "play VAR" not in legal(defending(0))


def test_c19_var_can_find_the_save_for_a_penalty():
    env = lay(table([CHANCE, PENALTY], [TACKLE], pile=[BOX, BOX, SAVE]), CHANCE, TACKLE, PENALTY)
    assert goals(lay(play(env, "play VAR", "keep third"), SAVE)) == (0, 0)
