import csv
import io
import math

import pandas as pd
import pytest

from touchline.arena import nash_mixture, rate_agents, run_tournament
from touchline.envs import booked_v0, card_battler_v0
from touchline.envs.core.errors import OptionError


def duel(one="a", other="b", score=1, **more):
    return {"player_0": one, "player_1": other, "score_0": score, **more}


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        (card_battler_v0.GAME.with_options(), {}),
        (card_battler_v0.GAME.with_options(players=4), {"mixed_partners": True}),
        (booked_v0.GAME.with_options(players=4), {"gauntlet": True}),
    ],
    ids=["two seats", "partners", "four sides"],
)
def test_a_tournaments_games_give_its_standings(game, settings, tmp_path):
    agents = ["random", "heuristic"] * 2
    standings = run_tournament(game, agents, tmp_path, games=100, seed=0, **settings)
    games = pd.read_csv(tmp_path / "games.csv")
    ratings, shares = rate_agents(games), nash_mixture(games)
    for found, agent in zip(ratings, standings["agents"], strict=True):
        assert (found.name, found.rating) == (
            agent["name"],
            pytest.approx(agent["rating"], abs=0.01),
        )
        assert found.high - found.low == pytest.approx(agent["high"] - agent["low"], rel=0.15)
        assert shares[found.name] == pytest.approx(agent["nash"], abs=1e-4)
    with (tmp_path / "games.csv").open(newline="") as file:
        assert rate_agents(csv.DictReader(file)) == ratings
    assert rate_agents(games.to_dict("list")) == ratings


def test_a_summary_is_as_good_as_its_games():
    summary = rate_agents([duel(score=0.75, games=4000)], anchor="b")
    assert summary == rate_agents([duel(), duel("b", "a", 0), duel(), duel(score=0)] * 1000, "b")
    assert summary[0].rating == pytest.approx(400 * math.log10(3), abs=0.2)
    assert summary[1] == ("b", 0, 0, 0, 0)


def test_the_games_of_one_seed_are_one_sample():
    rows = [duel(score=deal % 2, seed=deal) for deal in range(100) for _ in range(4)]
    by_deal, by_game = rate_agents(rows)[0], rate_agents(pd.DataFrame(rows).drop(columns="seed"))[0]
    assert by_deal.high == pytest.approx(2 * by_game.high, rel=0.15)


def test_a_cycle_is_mixed_and_ratings_stand_in_for_agents_that_never_met():
    scores = [("rock", "scissors", 0.8), ("scissors", "paper", 0.7), ("paper", "rock", 0.6)]
    rows = [duel(*row, games=100) for row in [*scores, ("rock", "dust", 0.99)]]
    shares = {"rock": 2 / 6, "scissors": 1 / 6, "paper": 3 / 6, "dust": 0}
    assert nash_mixture(rows) == pytest.approx(shares, abs=1e-4)


def test_a_table_as_people_save_it_reads_as_a_clean_one():
    typed = "\ufeffPlayer_0, player_1, Score_0, note\r\nZoe\u0308, 7, 1.0,\r\n7 ,Zoë, .5,x\r\n"
    clean = [duel("Zoë", 7, True), duel("7", "Zoë", 0.5)]
    assert rate_agents(csv.DictReader(io.StringIO(typed)), 7) == rate_agents(clean, "7")
    thirds = {f"player_{n}": n for n in range(3)} | {f"score_{n}": 0.33 for n in range(3)}
    assert nash_mixture([thirds]) == pytest.approx(dict.fromkeys("012", 1 / 3))


@pytest.mark.parametrize("function", [rate_agents, nash_mixture])
@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("games.csv", "rows or columns, as from pandas.read_csv"),
        ([], "at least 2 agents, not 0"),
        ([duel("a", "a")], "at least 2 agents, not 1"),
        ([[0.5, 0.6], [0.4, 0.5]], "row 0 of the results: a row is a dict by column"),
        (duel(), "the column 'player_0' must be a list"),
        ({"player_0": ["a"], "player_1": []}, "differ in length"),
        ([{"white": "a", "black": "b"}], "no column 'player_0', only .*white"),
        ([duel(), duel(other=None)], "row 1 of the results: player_1 must be text or a number"),
        (pd.DataFrame([duel(), duel(score=None)]), "row 1 of the results: score_0 must be"),
        ([duel(score=-1)], "score_0 must be a number from 0 to 1, not -1"),
        ([duel(score=10**400)], "score_0 must be a number from 0 to 1"),
        ([duel(score="1-0")], "score_0 must be a number from 0 to 1, not '1-0'"),
        ([duel(score_1=1)], "must add up to 1, not 2"),
        ([duel(player_2="c")], "no column 'score_1'"),
        ([duel(games=0)], "games must be a number from 1"),
        ([duel(games=2.5)], "games must be a whole number"),
        ([duel(seed="")], "seed must be"),
        ([duel(), duel(player_2="c", score_1=0, score_2=0)], "row 1 .* other seats or sides"),
        ([{f"player_{n}": n for n in range(7)}], "more than 6 seats"),
        ([duel(), duel("c", "d")], "no chain of games links 'a' to 'c'"),
        ([duel(other=n) for n in range(256)], "more than 256 agents"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(function, table, cause):
    with pytest.raises(OptionError, match=cause):
        function(table)


def test_an_unknown_anchor_is_refused():
    with pytest.raises(OptionError, match="did you mean 'alpha'"):
        rate_agents([duel("alpha")], anchor="alfa")
