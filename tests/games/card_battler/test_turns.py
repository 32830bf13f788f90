"""Set-up, turns and time: C1–C5 and C20–C24."""

from collections import Counter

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
    pass_turn,
    sizes,
    table,
    team,
)
from tests.play import legal, play, start, view
from touchline.envs import card_battler_v0

BOX_CONTENTS = {
    CHANCE: 8, SCREAMER: 4, OVERLAP: 2, PENALTY: 1, COUNTER: 6,
    BOX: 8, MAESTRO: 5, NUTMEG: 5, TIKI: 2,
    TACKLE: 8, CATENACCIO: 4, FOUL: 5, SAVE: 2,
}  # fmt: skip


def last_turn(period, home_goals=0, away_goals=0, **options):
    teams = {
        "home": {"goals": home_goals, "bench": ["Substitution"]},
        "away": {"goals": away_goals},
    }
    return table([BOX], [BOX], period=period, last_turn=True, options=options, **teams)


def test_c1_five_cards_each_and_half_time_in_the_middle():
    position = start(card_battler_v0).position()
    parts = [*position["hands"], position["pile"], position["under_half_time"]]
    assert [len(part) for part in parts] == [5, 5, 25, 25]
    assert Counter(card for part in parts for card in part) == BOX_CONTENTS
    bench = [
        "Substitution",
        "Substitution",
        "Formation Switch",
        "VAR Goal Check",
        "Out of Position",
    ]
    assert [side["bench"] for side in position["teams"]] == [bench, bench]


@pytest.mark.parametrize("first", [0, 1])
def test_c2_the_kick_off_side_lines_up_first_with_every_line_filled(first):
    env = start(card_battler_v0, first_player=first)
    assert now(env) == ("formation", first)
    assert moves(env, "formation") == {"1-1-3", "1-2-2", "1-3-1", "2-1-2", "2-2-1", "3-1-1"}
    play(env, "formation 3-1-1")
    assert now(env) == ("formation", 1 - first)
    assert view(env)["formation"].tolist() == [[0, 0, 0], [3, 1, 1]]
    play(env, "formation 1-2-2")
    assert now(env) == ("attack", first)
    assert view(env)["held"].tolist() == [6, 5]


def test_c3_a_turn_opens_with_a_draw_and_a_pass_draws_another():
    env = play(table([BOX], [], pile=[SAVE, TACKLE]), "pass")
    assert (hand(env, 0), hand(env, 1)) == ([BOX, SAVE], [TACKLE])


def test_c3_a_bench_card_counts_as_playing():
    env = play(table([BOX], []), "substitute Defense to Attack")
    assert "pass" not in legal(env)
    assert sizes(play(env, "end turn")) == [1, 1]


def test_c4_a_side_chooses_its_discards_at_the_end_of_its_own_turn():
    env = table([BOX] * 4 + [TACKLE] * 4, [CHANCE] * 7, pile=[SAVE, MAESTRO])
    play(env, "pass")
    assert moves(env, "discard") == {BOX, TACKLE, SAVE}
    play(env, f"discard {SAVE}", f"discard {BOX}")
    assert sizes(env) == [7, 8]
    assert now(env) == ("attack", 1)
    assert names(view(env)["spent"]).count(SAVE) >= 1


def test_c4_played_cards_are_discarded_face_up():
    env = table([CHANCE], [TACKLE])
    before = Counter(env.position()["discards"])
    play(defend(attack(env, CHANCE), TACKLE), "pass")
    assert Counter(env.position()["discards"]) - before == {CHANCE: 1, TACKLE: 1}


def test_c5_the_side_that_concedes_plays_next_and_draws_two():
    env = play(attack(table([CHANCE], []), CHANCE), "concede")
    assert (goals(env), now(env), sizes(env)) == ((1, 0), ("attack", 1), [0, 2])


def test_c5_even_when_the_turn_was_its_own():
    env = defend(attack(table([CHANCE], [TACKLE, COUNTER]), CHANCE), TACKLE)
    play(lay(env, COUNTER), "concede")
    assert (goals(env), now(env), sizes(env)) == ((0, 1), ("attack", 0), [2, 0])


def test_c20_drawing_stops_at_half_time_then_one_more_turn_is_played():
    env = pass_turn(table([], [], drawable=2))
    assert (sizes(env), view(env)["drawable"], view(env)["last_turn"]) == ([1, 1], 0, 0)
    pass_turn(env)
    assert (sizes(env), now(env), view(env)["last_turn"]) == ([1, 1], ("attack", 0), 1)
    pass_turn(env)
    assert (env.position()["period"], sizes(env)) == ("second half", [1, 1])


def test_c20_tiki_taka_draws_nothing_while_drawing_is_stopped():
    assert sizes(lay(table([TIKI], [BOX], drawable=0), TIKI)) == [0, 0]


def test_c21_the_break_frees_formations_refills_hands_and_changes_the_kick_off():
    under = [SAVE, SAVE, OVERLAP, OVERLAP, PENALTY]
    env = table([CHANCE] * 2 + [BOX] * 2, [TACKLE] * 2, last_turn=True, under_half_time=under)
    play(attack(env, CHANCE), "concede")
    assert now(env) == ("formation", 1)
    assert len(moves(env, "formation")) == 21
    play(env, "formation 0-0-5")
    assert hand(env, 1) == [SAVE, SAVE, OVERLAP, TACKLE, TACKLE]
    play(env, "formation 5-0-0")
    assert hand(env, 0) == [BOX, BOX, CHANCE, OVERLAP, PENALTY]
    assert (now(env), sizes(env)) == (("attack", 1), [5, 6])  # one card, though it conceded


def test_c21_a_full_hand_is_kept_over_the_break():
    env = pass_turn(table([BOX] * 7, [TACKLE] * 6, last_turn=True))
    assert sizes(play(env, "formation 2-1-2", "formation 2-1-2")) == [7, 7]


def test_c22_an_empty_pile_leaves_one_more_turn_and_more_goals_win():
    env = pass_turn(table([], [], away={"goals": 1}, period="second half", drawable=1))
    assert not env.over
    play(env, "pass")
    assert env.rewards == {"player_0": -1, "player_1": 1}
    assert env.position()["ended"] == "full time"


def test_c22_a_pile_that_is_empty_at_the_kick_off_gives_two_turns():
    position = {"period": "second half", "phase": "formation", "drawable": 0}
    env = start(card_battler_v0, position, tiebreak="draw")
    pass_turn(play(env, "formation 2-1-2", "formation 2-1-2"))
    assert not env.over
    assert play(env, "pass").over


@pytest.mark.parametrize(
    ("tiebreak", "period", "ended"),
    [
        ("draw", "second half", "level at full time"),
        ("extra_time", "extra first half", None),
        ("shootout", "shootout", None),
    ],
)
def test_c23_faq_a_level_match_stands_or_goes_on(tiebreak, period, ended):
    env = play(last_turn("second half", 2, 2, tiebreak=tiebreak), "pass")
    assert (env.position()["period"], env.position().get("ended")) == (period, ended)
    assert set(env.rewards.values()) == {0}


def test_c23_level_extra_time_leads_to_the_shootout():
    assert now(play(last_turn("extra second half"), "pass")) == ("place save", 1)


def test_c24_extra_time_is_set_up_afresh_with_half_the_pile():
    env = play(last_turn("second half", 1, 1), "pass")
    position = env.position()
    parts = [
        *position["hands"],
        *(position[key] for key in ("pile", "under_half_time", "set_aside")),
    ]
    assert [len(part) for part in parts] == [5, 5, 12, 13, 25]
    assert Counter(card for part in parts for card in part) == BOX_CONTENTS
    assert (now(env), goals(env)) == (("formation", 0), (1, 1))
    assert team(env, 0)["bench"] == ["Substitution"]
    assert len(moves(env, "formation")) == 6


def test_c24_extra_time_has_its_break_and_can_be_won():
    env = play(last_turn("extra first half"), "pass")
    assert (now(env), view(env)["drawable"]) == (("formation", 1), 13)
    env = play(last_turn("extra second half", 2, 1), "pass")
    assert (env.rewards["player_0"], env.position()["ended"]) == (1, "extra time")


def test_the_score_reward_pays_each_goal():
    env = play(attack(table([CHANCE], [], options={"reward": "score"}), CHANCE), "concede")
    assert env.rewards == {"player_0": 1, "player_1": -1}
