"""The ladders that come with the games, and placing an agent on one."""

import json

import pytest

from tests.games import NAMES
from tests.samples import SAMPLES
from tests.toy import high_card
from touchline.agents.game_agents import agents_of
from touchline.agents.registry import VERSIONED
from touchline.arena import Match
from touchline.arena.ladder.measuring import place, play_pairing
from touchline.arena.ladder.results import Ladder, Rung, ladder_of, read_ladder
from touchline.arena.ladder.standings import standings
from touchline.benchmarks.ladder import chart, measure
from touchline.cli.main import main
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import OptionError

pytestmark = pytest.mark.slow

GAME = find_game("card_battler").with_options()
FAST = {"random_v0", "heuristic_v0", "pretrained_v0", "pretrained_v1", "pretrained_v2"}


def small_ladder():
    ladder = Ladder(game="card_battler_v0", processor="", rungs={"heuristic_v0": Rung()})
    for name in ("random_v0", "pretrained_v1"):
        ladder = ladder.with_pairing(play_pairing(GAME, (name, "heuristic_v0"), name, 400, 0))
    return ladder


@pytest.mark.parametrize("name", NAMES)
def test_it_rates_and_times_every_baseline_and_the_strongest_leads(name):
    game = find_game(name).with_options()
    rows = standings(ladder_of(game))
    assert {row.name for row in rows} >= set(VERSIONED)
    assert next(row.name for row in rows if row.name in VERSIONED) == agents_of(game).strongest
    assert all(row.milliseconds and row.low <= row.rating <= row.high for row in rows)
    assert {name for name, rung in ladder_of(game).rungs.items() if rung.response} == FAST


@pytest.mark.parametrize("name", NAMES)
def test_no_best_response_is_below_a_match(name):
    ladder = ladder_of(find_game(name).with_options())
    best = {row.name: row.response for row in standings(ladder)}
    for one in ladder.pairings:
        assert one.tally().interval()[0] <= 0.5 or best[one.opponent].score >= one.tally().score
    assert best["pretrained_v2"].score < best["pretrained_v1"].score


def test_a_lost_match_is_a_response_whichever_rung_is_named_first():
    ladder = small_ladder()
    found = ladder.best_response("random_v0")
    assert (found.by, found.minutes, found.score) == ("heuristic_v0", 0, 1)
    assert 0.95 < found.low < found.high == 1


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_pairing_is_what_its_match_gives(name):
    pair = "heuristic_v0", "random_v0"
    ladder = ladder_of(find_game(name).with_options())
    (stored,) = [one for one in ladder.pairings if (one.agent, one.opponent) == pair]
    pair = "pretrained_v0", "heuristic_v0"
    (close,) = [one for one in ladder.pairings if (one.agent, one.opponent) == pair]
    for pairing in (stored, close):
        match = Match(name, [pairing.agent, pairing.opponent], pairing.seed)
        assert match.play(pairing.games).tallies[0] == pairing.tally()


def test_a_copy_of_a_rung_is_placed_beside_it():
    def copy(views):
        return heuristic(views)

    heuristic = Match(GAME, ["heuristic", "random"]).agents[0]
    placed = place(small_ladder(), GAME, "mine", copy, games=400, seed=1000)
    rows = {row.name: row for row in standings(placed)}
    assert rows["mine"].low < rows["heuristic_v0"].rating == 0 < rows["mine"].high
    assert rows["random_v0"].high < rows["mine"].low < rows["mine"].high < rows["pretrained_v1"].low
    assert rows["mine"].milliseconds > 0
    with pytest.raises(OptionError, match="'mine' is on the ladder already"):
        place(placed, GAME, "mine", copy)


def test_an_agent_with_a_memory_and_a_history_can_be_placed():
    placed = place(small_ladder(), GAME, "mine", "tests.agents.own_agents:remembering", games=2)
    assert placed.rungs["mine"].milliseconds > 0


def test_the_command_shows_the_ladder_and_places_an_agent(capsys):
    assert main(["ladder", "champion"]) == 0
    assert "expert_v0" in capsys.readouterr().out
    assert main(["ladder", "card_battler", "heuristic", "--games", "2"]) == 0
    assert "2 games each, seed 0" in capsys.readouterr().out
    assert main(["ladder", "card_battler", "random_v0", "--games", "2", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    own = [one for one in report["pairings"] if one["agent"] == "random_v0 (yours)"]
    assert {one["opponent"] for one in own} == set(VERSIONED)
    assert "random_v0 (yours)" in [rung["name"] for rung in report["rungs"][-2:]]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("card_battler random --games 3", "games must be even"),
        ("card_battler random --games 0", "games must be a whole number from 2"),
        ("card_battler random expret", "unknown agent 'expret'"),
        ("high_card_v0", "high_card_v0 has no ladder"),
    ],
)
def test_bad_input_is_refused_before_any_game(words, cause, capsys, toy_versions):
    assert main(["ladder", *words.split()]) == 2
    assert cause in capsys.readouterr().err


def test_a_ladder_is_measured_part_by_part(tmp_path):
    file = ["--file", str(tmp_path / "ladder.json")]
    for part in ("match random_v0 heuristic_v0 4", "match heuristic random 6"):
        measure.main(["card_battler", *part.split(), *file])
    measure.main(["card_battler", "clock", "random_v0", *file])
    measure.main(["card_battler", "exploit", "random_v0", "0.001", "10", *file])
    with pytest.raises(OptionError, match="a pairing needs two rungs"):
        measure.main(["card_battler", "match", "random", "random_v0", "2", *file])
    ladder = read_ladder(tmp_path / "ladder.json")
    assert [(one.agent, one.games) for one in ladder.pairings] == [("heuristic_v0", 6)]
    assert ladder.rungs["random_v0"].milliseconds > 0
    assert ladder.rungs["random_v0"].response.score > 0.8


def test_the_chart_has_a_panel_for_each_game(tmp_path):
    with (tmp_path / "ladder.png").open("wb") as file:
        chart.draw_ladders([ladder_of(find_game(name).with_options()) for name in NAMES], file)
    assert (tmp_path / "ladder.png").stat().st_size > 20_000


def test_the_sample_of_format_2_opens_whole(tmp_path):
    read_ladder(SAMPLES / "ladder_format_2.json").write(tmp_path / "ladder.json")
    assert (tmp_path / "ladder.json").read_text() == (SAMPLES / "ladder_format_2.json").read_text()


def test_the_sample_of_format_1_opens_and_a_damaged_file_is_refused(tmp_path):
    sample = read_ladder(SAMPLES / "ladder_format_1.json")
    assert standings(sample)[-1].name == "random_v0"
    sample.model_copy(update={"rungs": {}}).write(tmp_path / "ladder.json")
    with pytest.raises(OptionError, match="each pairing must be of two rungs"):
        read_ladder(tmp_path / "ladder.json")
    with pytest.raises(OptionError, match="has no ladder"):
        ladder_of(high_card.GAME.with_options())
