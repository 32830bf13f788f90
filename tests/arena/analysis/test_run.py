import html
import json
import re
import shutil
from collections import Counter
from statistics import NormalDist

import numpy as np
import pytest

from tests.arena import contestants
from tests.samples import SAMPLES
from tests.tables import main_tables
from tests.toy import high_card
from touchline.agents.game_agents import with_heuristic
from touchline.arena import Dataset, Match, analyze, read_analysis, record
from touchline.arena.analysis import leads, moves
from touchline.arena.analysis.report import report_page
from touchline.envs import booked_v0, card_battler_v0
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.errors import OptionError

CARDS, DUEL = high_card.GAME.with_options(), card_battler_v0.GAME.with_options()
RANDOM = ["random", "random"]


def named(rows):
    return {row["name"]: row for row in rows}


def covers(figure, truth):
    return figure["low"] <= truth <= figure["high"]


@main_tables
def test_the_games_are_those_of_a_match(table, tmp_path):
    agents = ["random"] * table.game.seats
    match = Match(table.game, agents, seed=4).play(7).as_json()
    analysis = analyze(table.game, agents, tmp_path, games=7, seed=4)
    base = analysis["base"]
    assert read_analysis(tmp_path) == analysis
    assert base["agents"] == match["agents"]
    for ours, theirs in zip(base["seats"], match["seats"], strict=True):
        assert ours["seats"] == theirs.pop("seats")
        assert [*ours["score"].values()] == pytest.approx([*theirs.values()], abs=1e-5)
    assert {e["name"]: round(7 * e["share"]["value"]) for e in base["endings"]} == match["endings"]
    assert base["length"]["value"] == pytest.approx(match["decisions_per_game"], rel=1e-5)
    assert sum(base["length_histogram"]["games"]) == 7
    plays = sum(move["per_game"]["value"] for move in base["moves"])
    assert plays / (len(table.game.vector) or 1) == pytest.approx(base["length"]["value"], rel=1e-4)


def test_high_card_gives_its_known_figures(tmp_path):
    base = analyze(CARDS, RANDOM, tmp_path, games=6000)["base"]
    assert set(base["length_percentiles"].values()) == {4}  # each last card is forced
    assert covers(base["seats"][0]["score"], 0.5)
    assert base["no_winner"]["value"] == 0
    # A card is dealt to someone 6 times in 20, and is not the forced one 2 times in 3.
    assert sum(covers(move["per_game"], 0.2) for move in base["moves"]) >= 17
    assert sum(covers(move["when_legal"], 0.4) for move in base["moves"]) >= 17
    # The deal alone decides, so whether a card is played now says nothing about winning.
    assert sum(covers(move["link"], 0) for move in base["moves"]) >= 17
    assert [stage["games"] for stage in base["comebacks"]["estimate"]] == [0] * 5


def test_a_planted_link_is_found(tmp_path):
    def boastful(views):
        """Leads with card 0 if and only if it also has the top card."""
        wish = views.action_mask * np.arange(20, 0, -1)
        wish[:, 0] *= views.action_mask[:, 19]
        return wish.argmax(axis=1)

    link = named(analyze(CARDS, [boastful] * 2, tmp_path, 4000)["base"]["moves"])["play 0"]["link"]
    # Else it wins if the top one of five cards is one of its two, less the hands with card 19.
    assert covers(link, 1 - (2 / 5 - 2 / 19) / (1 - 2 / 19))
    assert link["low"] > 0.55


def test_pooling_deals_changes_no_value(tmp_path, monkeypatch):
    def values():
        found = analyze(CARDS, RANDOM, tmp_path, games=800)["base"]["moves"]
        return [move[key]["value"] for move in found for key in ("per_game", "when_legal", "link")]

    apart = values()
    monkeypatch.setattr(moves, "MAX_SAMPLES", 50)
    assert values() == pytest.approx(apart)


def test_comebacks_are_those_counted_in_an_env(tmp_path):
    game, agents = card_battler_v0.GAME.with_options(reward="score"), ["heuristic"] * 2
    record(game, agents, tmp_path / "games", games=40)
    rows, env, lost = Dataset(tmp_path / "games").read(), GameEnv(game), Counter()
    for episode in range(40):
        own, estimates = rows["episode"] == episode, np.zeros((1, 2))
        half = own.sum() // 2
        env.reset(seed=rows["seed"][own][0])
        for action in rows["action"][own][:half]:
            env.step(action)
        with_heuristic(game, leads.estimate_each)(env.records.copy(), estimates)
        first_won = rows["outcome"][own & (rows["seat"] == 0)][0]
        standings = {"score": rows["rewards"][own][:half].sum(axis=0), "estimate": estimates[0]}
        for measure, (first, second) in standings.items():
            if first != second and first_won != 0.5:
                lost[measure, (first > second) != first_won] += 1
    comebacks = analyze(DUEL, agents, tmp_path, games=40)["base"]["comebacks"]
    for measure, stages in comebacks.items():
        games = lost[measure, True] + lost[measure, False]
        assert (stages[2]["after"], stages[2]["games"]) == (0.5, games)
        assert stages[2]["share"]["value"] == pytest.approx(lost[measure, True] / games, abs=1e-5)
    assert min(lost["score", True], lost["estimate", True]) > 0


def test_an_option_that_changes_no_game_moves_nothing(tmp_path):
    analysis = analyze(DUEL, RANDOM, tmp_path, games=60, compare={"on_illegal": "random"})
    change = analysis["change"]
    assert analysis["compared"] == [{"option": "on_illegal", "base": "raise", "variant": "random"}]
    assert change["length"] == pytest.approx({"value": 0, "low": 0, "high": 0}, abs=0.1)
    assert {move["per_game"]["value"] for move in change["moves"]} == {0}


def test_a_deck_without_a_card_loses_its_move(tmp_path):
    game = booked_v0.GAME.with_options(deck={"red": 2})
    analysis = analyze(game, RANDOM, tmp_path, games=30, compare={"deck.player_transfer": 0})
    assert analysis["variant"]["options"]["deck"]["red"] == 2
    parts = (named(analysis[part]["moves"]) for part in ("base", "variant", "change"))
    base, variant, change = (moves["Player Transfer"] for moves in parts)
    assert (variant["per_game"]["value"], variant["when_legal"], variant["link"]) == (0, None, None)
    assert change["per_game"]["value"] == -base["per_game"]["value"]
    assert change["per_game"]["high"] < 0


def test_moves_are_matched_by_name_and_names_stay_text(tmp_path):
    nations = booked_v0.GAME.with_options().config.deck.model_dump(mode="json")["nations"]
    first, name = nations[0]["name"], "<script>alert(1)"
    compare = {"deck": {"nations": [*nations[1:], nations[0] | {"name": name}]}}

    def agent(views):
        return contestants.first_legal(views)

    agent.__qualname__ = "<img src=x>\x1b"
    game = booked_v0.GAME.with_options(max_steps=200)
    analysis = analyze(game, [agent, "random"], tmp_path, games=20, compare=compare)
    for part, absent, present in (("base", name, first), ("variant", first, name)):
        legal = " ".join(m["name"] for m in analysis[part]["moves"] if m["when_legal"])
        assert (absent in legal, present in legal) == (False, True)
    page = (tmp_path / "analysis.html").read_text(encoding="utf-8")
    assert html.escape(name) in page
    assert r"&lt;img src=x&gt;\x1b" in page
    assert not [text for text in ("<script", "<img", "://", "url(") if text in page]


def test_an_ending_of_the_variant_alone_is_compared_too(tmp_path):
    analysis = analyze(CARDS, RANDOM, tmp_path, games=1, compare={"max_steps": 3})
    endings = {row["name"]: row["share"]["value"] for row in analysis["change"]["endings"]}
    assert endings == {"hands empty": -1, "max steps": 1}
    assert analysis["change"]["length"] == {"value": -1, "low": None, "high": None}


@pytest.mark.parametrize(
    "agent", [contestants.faulty(None, "mask"), lambda views: ["gibberish"] * len(views)]
)
def test_an_illegal_or_misread_move_is_not_counted_as_played(agent, tmp_path):
    game = high_card.GAME.with_options(on_illegal="forfeit")
    base = analyze(game, [agent] * 2, tmp_path, games=40)["base"]
    assert {move["per_game"]["value"] for move in base["moves"]} == {0}
    assert [ending["name"] for ending in base["endings"]] == ["forfeit"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"compare": {"max_step": 3}}, "did you mean 'max_steps'"),
        ({"compare": {"players": 2}}, "changes no option"),
        ({"compare": {"players": 3}}, "a run of its own"),
        ({"compare": {"max_steps": 3, "Max-Steps": 4}}, "twice"),
        ({"compare": "max_steps=3"}, "must map options"),
        ({"games": 10**7}, "from 1 to 1,000,000"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(arguments, cause, tmp_path):
    with pytest.raises(OptionError, match=cause):
        analyze(CARDS, RANDOM, tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()


def test_a_failure_leaves_the_earlier_report(tmp_path):
    analyze(CARDS, RANDOM, tmp_path, games=2)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(ZeroDivisionError):
        analyze(CARDS, RANDOM, tmp_path, games=4, progress=lambda _: 1 / 0)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_analysis_of_format_1_opens_whole(tmp_path):
    sample = shutil.copy(SAMPLES / "analysis_format_1.json", tmp_path / "analysis.json")
    analysis = read_analysis(tmp_path)
    stored = json.loads(sample.read_text())
    for agent in stored["base"]["agents"] + stored["variant"]["agents"]:
        agent["name"] += "_v0"
    assert analysis == stored | {"format": 2, "first_seed": stored["seed"]}
    assert "What moved" in report_page(DUEL, analysis)


def test_an_analysis_of_format_2_opens_whole(tmp_path):
    sample = shutil.copy(SAMPLES / "analysis_format_2.json", tmp_path / "analysis.json")
    assert read_analysis(tmp_path) == json.loads(sample.read_text())


@pytest.mark.parametrize(
    ("players", "lead", "uneven"), [(2, 0.025, True), (6, 0.025, False), (6, 0.03, True)]
)
def test_the_verdict_on_the_seats_allows_for_their_number(players, lead, uneven, tmp_path):
    game = high_card.GAME.with_options(players=players)
    analysis = analyze(game, ["random"] * players, tmp_path, games=1)
    for number, seat in enumerate(analysis["base"]["seats"]):
        value = 1 / players + (-lead / (players - 1) if number else lead)
        seat["score"] = {"value": value, "low": value - 0.02, "high": value + 0.02}
    assert ("The seats look uneven" in report_page(game, analysis)) == uneven


def test_of_many_moves_only_one_with_a_true_effect_stands_out(tmp_path):
    analysis = analyze(DUEL, RANDOM, tmp_path, games=2, compare={"first_player": 1})
    # 200 moves that spread as chance spreads them, in standard errors, and one that differs.
    effects = [*(NormalDist().inv_cdf((n + 0.5) / 200) for n in range(200)), 6]
    figures = [{"value": z, "low": z - 1.96, "high": z + 1.96} for z in effects]
    assert sum(not covers(figure, 0) for figure in figures) == 11
    for part in ("base", "variant", "change"):
        analysis[part]["moves"] = [
            {"name": f"move {n}", "per_game": figure, "when_legal": figure, "link": figure}
            for n, figure in enumerate(figures)
        ]
    page = report_page(DUEL, analysis)
    assert "1 moved in frequency and 1 in their link" in page
    assert set(re.findall("<b>([+−].*?)</b>", page.partition("<h2>Moves")[2])) == {"+6.000"}
