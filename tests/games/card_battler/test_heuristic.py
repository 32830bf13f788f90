"""Choices that any sensible Card Battler player would make."""

import numpy as np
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
    goals,
    hand,
    now,
    table,
)
from tests.play import play
from touchline.agents import Views, load_agent
from touchline.agents.games.card_battler.heuristic import estimate
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.game import copy_of

pytestmark = pytest.mark.slow

BARE = {"formation": "2-1-2", "bench": []}
FINAL_TURN = {"period": "second half", "last_turn": True}


def choice(env, seed=0):
    return env.action_name(load_agent("heuristic", env.game)(Views.of(env, seed))[0])


def play_phase(env):
    """Let the heuristic play while its side is asked in this phase; returns the moves."""
    (phase, seat), moves = now(env), []
    while not env.over and now(env)[0] == phase and now(env)[1] % 2 == seat % 2:
        moves.append(choice(env))
        play(env, moves[-1])
    return moves


def facing(attack, *hands, **position):
    return table(*hands, phase="defend", duel={"attack": attack}, **position)


@pytest.mark.parametrize(
    ("attack", "cards", "kept"),
    [
        ([CHANCE], [TACKLE, CATENACCIO, SAVE], [CATENACCIO, SAVE]),
        ([SCREAMER], [TACKLE, TACKLE, CATENACCIO], [TACKLE, TACKLE]),
        ([SCREAMER, SCREAMER], [CATENACCIO, OVERLAP, SAVE], [SAVE]),
        ([SCREAMER, SCREAMER], [TACKLE, SAVE], [TACKLE]),
        ([SCREAMER, CHANCE], [TACKLE, FOUL], []),
    ],
)
def test_it_stops_an_attack_with_the_cheapest_cards(attack, cards, kept):
    env = facing(attack, [], cards, away=BARE, drawable=0)
    play_phase(env)
    assert (goals(env), hand(env, 1)) == ((0, 0), sorted(kept))


def test_it_spends_nothing_on_a_hopeless_defence():
    assert choice(facing([SCREAMER, SCREAMER], [], [TACKLE, BOX], away=BARE)) == "concede"


@pytest.mark.parametrize(
    ("cards", "bench"),
    [
        ([TACKLE, TACKLE], "Substitution"),
        ([TACKLE, TACKLE], "Formation Switch"),
        ([SCREAMER], "Out of Position"),
        ([], "VAR Goal Check"),
    ],
)
def test_it_turns_to_the_bench_when_that_stops_a_goal(cards, bench):
    away = {"formation": "1-2-2", "bench": [bench]}
    env = facing([SCREAMER], [], cards, away=away, pile=[PENALTY, CATENACCIO, BOX])
    play_phase(env)
    assert goals(env) == (0, 0)


def test_it_saves_up_against_a_full_hand_and_is_thrifty_against_an_empty_one():
    assert choice(table([CHANCE, TACKLE], [BOX] * 5)) == "pass"
    assert play_phase(table([BOX, SCREAMER], [])) == [f"play {BOX}", "launch"]


def test_it_keeps_a_place_in_the_line_for_its_overlap():
    env = table([SCREAMER, CHANCE, OVERLAP], [BOX] * 4, home=BARE)
    assert play_phase(env) == [f"play {SCREAMER}", f"play {OVERLAP}"]


def test_in_the_final_turn_it_sits_on_a_lead_and_otherwise_throws_everything_in():
    cards = [SCREAMER, CATENACCIO]
    assert choice(table(cards, [COUNTER], home={"goals": 1}, **FINAL_TURN)) == "pass"
    assert f"play {CATENACCIO} out of position" in play_phase(table(cards, [BOX], **FINAL_TURN))


def test_it_fouls_a_defence_only_if_that_breaks_it():
    def stopped(*defence):
        return table([FOUL], [], phase="held", duel={"attack": [CHANCE], "defence": [defence]})

    assert choice(stopped(TACKLE, BOX)) == f"foul {TACKLE}"
    assert choice(stopped(TACKLE, MAESTRO)) == "pass"


def test_it_plays_nutmeg_on_the_opponent_with_more_cards():
    assert choice(table([NUTMEG], [BOX], [], [BOX] * 3, drawable=0)) == "play Nutmeg on the right"


@pytest.mark.parametrize(
    ("lead", "second", "signal", "score"),
    [
        ([], [CATENACCIO], "leave it to me", (0, 0)),
        ([], [FOUL], "leave it to me", (0, 0)),
        ([TACKLE], [MAESTRO], "I can help", (0, 0)),
        ([OVERLAP], [TACKLE], "I can help", (0, 0)),
        ([TACKLE], [SCREAMER], "nothing", (1, 0)),
    ],
)
def test_partners_defend_by_honest_signals(lead, second, signal, score):
    env = facing([SCREAMER], [], lead, [], second, away=BARE, choice="signal", drawable=0)
    assert play_phase(env)[0] == f"signal {signal}"
    assert (goals(env), hand(env, 1)) == (score, [] if score == (0, 0) else lead)


@pytest.mark.parametrize(
    ("lead", "second", "signal", "value"),
    [
        ([], [SCREAMER], "leave it to me", 4),
        ([CHANCE], [MAESTRO], "I can help", 4),
        ([CHANCE], [TACKLE], "nothing", 0),
    ],
)
def test_partners_attack_by_honest_signals(lead, second, signal, value):
    env = table(lead, [BOX], second, [BOX], home=BARE, choice="signal")
    assert play_phase(env)[0] == f"signal {signal}"
    assert env.records["duel"]["attack_value"][0] == value


def test_it_hides_the_save_anywhere():
    env = table(period="shootout")
    assert len({choice(env, seed) for seed in range(20)}) == 3


@entry
def _estimates(records):
    return estimate(records[0], 0), estimate(records[0], 1)


def test_the_estimate_grows_with_the_lead_and_as_time_runs_out():
    def ahead(home, away=None, hands=([BOX], [BOX]), **position):
        mine, theirs = _estimates(
            copy_of(table(*hands, home=home, away=away or {}, **position).records)
        )
        assert np.isclose(mine + theirs, 1)
        return mine

    lead = {"goals": 1}
    assert 0.5 == ahead({}) < ahead(lead) < ahead(lead, **FINAL_TURN) < 1
    kicks = {"kicks": 3, "kicks_scored": 3}, {"kicks": 3, "kicks_scored": 2}
    assert 0.75 < ahead(*kicks, hands=(), period="shootout") < 0.95
