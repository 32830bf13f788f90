import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from html.parser import HTMLParser

import pandas as pd
import pytest

from tests.arena import contestants
from tests.arena.tournament.folders import games_of
from tests.samples import SAMPLES
from touchline.agents.registry import versioned
from touchline.arena import Replay, run_tournament, tournament_replay
from touchline.arena.tournament.storage import folder as files
from touchline.arena.tournament.storage.store import Store
from touchline.cli.main import main
from touchline.envs import booked_v0, card_battler_v0, champion_v0
from touchline.envs.core.errors import OptionError

POLICY = SAMPLES / "policy_format_1.npz"
GAME = "card_battler"
HOSTILE = '=1+1,"<script>x</script>[bold]\x1b[2J\n../ä'
SHOWN = '=1+1,"<script>x</script>[bold]\\x1b[2J\\n../ä'
FIELD = ["random", "heuristic", str(POLICY), "random"]
SETTINGS = {"games": 75, "seed": 3, "stop_early": True}


def outputs(folder):
    return [(folder / name).read_bytes() for name in (files.STANDINGS, files.GAMES, files.REPORT)]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    run_tournament(GAME, FIELD, folder, **SETTINGS)
    return folder


@pytest.fixture(scope="module")
def unruly(tmp_path_factory):
    """One agent plays by chance of its own, and one forfeits now and then."""
    folder = tmp_path_factory.mktemp("unruly")
    agents = {
        HOSTILE: contestants.moody(None),
        "raising": "tests.arena.contestants:faulty,fault=raise,one_in=90",
        "heuristic": "heuristic",
    }
    return folder, run_tournament(GAME, agents, folder, games=7, seed=0, anchor="heuristic")


def test_the_standings_agree_with_the_games(unruly):
    folder, standings = unruly
    games = games_of(folder).replace(f"'{SHOWN}", SHOWN)
    assert json.loads((folder / files.STANDINGS).read_text()) == standings
    assert games["game"].tolist() == list(range(21))
    ratings = [agent["rating"] for agent in standings["agents"]]
    assert ratings == sorted(ratings, reverse=True)
    for agent in standings["agents"]:
        own = [games[games[f"player_{seat}"] == agent["name"]] for seat in (0, 1)]
        scores = pd.concat([own[seat][f"score_{seat}"] for seat in (0, 1)])
        assert (agent["games"], agent["score"]) == (14, pytest.approx(scores.mean(), abs=1e-6))
        assert agent["forfeits"] == sum((own[s]["forfeit_seat"] == s).sum() for s in (0, 1))
        assert (agent["forfeits"] > 0) == (agent["name"] == "raising")
        assert (agent["low"] == agent["high"] == 0) == (agent["name"] == "heuristic")
    assert standings["endings"] == games["ending"].value_counts().to_dict()
    assert standings["seats"][0]["score"] == pytest.approx(games["score_0"].mean(), abs=1e-6)
    assert standings["pairwise"][0][1]["score"] + standings["pairwise"][1][0]["score"] == 1


def test_any_game_is_a_replay_even_by_chance_or_forfeit(unruly):
    folder, _ = unruly
    for game in games_of(folder).fillna({"forfeit_reason": ""}).itertuples():
        replay = tournament_replay(folder, game.game)
        replay.verify()
        assert (replay.seed, len(replay.actions)) == (game.seed, game.decisions)
        assert replay.result.winners == ((0,) if game.score_0 else (1,))
        assert (replay.result.forfeit or "") == game.forfeit_reason
    samples = list((folder / files.REPLAYS).iterdir())
    assert len(samples) >= 6
    for path in samples:
        assert Replay.read(path) == tournament_replay(folder, int(path.stem.split("-")[1]))


def test_names_stay_text_and_the_report_stands_alone(unruly):
    folder, standings = unruly
    assert SHOWN in [agent["name"] for agent in standings["agents"]]
    assert f"'{SHOWN}" in set(games_of(folder)["player_0"])
    page, attributes, texts = HTMLParser(), set(), []
    page.handle_starttag = lambda tag, pairs: attributes.update([tag, *dict(pairs)])
    page.handle_data = texts.append
    page.feed((folder / files.REPORT).read_text(encoding="utf-8"))
    assert not attributes & {"script", "link", "src", "href"}
    assert {SHOWN, "Ratings", "Head to head", "Seat advantage", "How games ended"} <= set(texts)


def test_only_decided_pairings_stop_early(unbroken):
    games = games_of(unbroken)
    sizes = games.groupby("table").size()
    assert (sizes[0], sizes[3]) == (32, 75)  # random against heuristic, and against itself
    assert set(games["player_0"]) == {*(versioned(name, GAME) for name in FIELD), "random_v0 #2"}


def test_a_thread_pool_gives_the_same_files(unbroken, tmp_path):
    with ThreadPoolExecutor(3) as threads:
        run_tournament(GAME, FIELD, tmp_path, **SETTINGS, executor=threads)
        assert threads.submit(int).result() == 0  # it is left open
    assert outputs(tmp_path) == outputs(unbroken)


def test_a_run_resumes_after_ctrl_c_and_after_a_full_disk(unbroken, tmp_path, monkeypatch):
    def interrupt(done, total):
        if done > 40:
            raise KeyboardInterrupt

    def add_to_a_full_disk(store, chunk, outcome):
        store._database.execute("PRAGMA max_page_count = 1")
        add(store, chunk, outcome)

    with pytest.raises(KeyboardInterrupt):
        run_tournament(GAME, FIELD, tmp_path, **SETTINGS, progress=interrupt)
    with monkeypatch.context() as patch:
        add = Store.add
        patch.setattr(Store, "add", add_to_a_full_disk)
        with pytest.raises(OSError, match=r"disk is full.*--resume"):
            run_tournament(GAME, FIELD, tmp_path, **SETTINGS, resume=True)
    with closing(sqlite3.connect(tmp_path / files.RESULTS)) as database, database:
        database.execute("DELETE FROM lots WHERE at_table = 3 AND number = 0")  # a late worker's
    seen = []
    run_tournament(
        GAME, FIELD, tmp_path, **SETTINGS, resume=True, progress=lambda *pair: seen.append(pair)
    )
    assert 0 < seen[0][0] < seen[-1][0] == seen[-1][1]
    assert outputs(tmp_path) == outputs(unbroken)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"resume": False}, "already holds this tournament"),
        ({"seed": 4}, "seed=3, not 4"),
        ({"games": 76}, "games=75, not 76"),
        ({"gauntlet": True}, "no gauntlet"),
        ({"move_timeout": 5}, "move_timeout at its default, not 5"),
        ({"agents": ["search"]}, "name all its agents, or give --add"),
        ({"agents": FIELD[:3]}, "4 agents, not 3"),
        ({"agents": FIELD[::-1]}, "the agent 'heuristic_v0', not"),
        ({"game": card_battler_v0.GAME.with_options(tiebreak="draw")}, "tiebreak at its default"),
    ],
)
def test_another_tournament_is_kept_out(unbroken, change, cause):
    before = outputs(unbroken)
    arguments = {"game": GAME, "agents": FIELD, "out": unbroken, "resume": True, **SETTINGS}
    if "game" in change:
        arguments["agents"] = [*FIELD[:2], f"{POLICY},any_options=true", FIELD[3]]
    with pytest.raises(OptionError, match=cause):
        run_tournament(**arguments | change)
    assert outputs(unbroken) == before


def test_the_teams_of_a_deck_and_their_order_belong_to_the_tournament(tmp_path):
    def run(teams):
        game = champion_v0.GAME.with_options(deck={"teams": dict(teams)}, max_steps=30)
        run_tournament(game, ["random", "heuristic"], tmp_path, games=2, seed=0, resume=True)

    teams = list(champion_v0.GAME.with_options().config.deck.teams.items())[::-1]
    run(teams)
    run(teams)
    for replay in (tournament_replay(tmp_path, 0), Replay.read(tmp_path / "replays/game-0.json")):
        assert list(replay.load_game().config.deck.teams.items()) == teams
        replay.verify()
    for other in (teams[:-1], teams[1:] + teams[:1]):
        with pytest.raises(OptionError, match=r"holds another tournament, with deck\.teams"):
            run(other)


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ({"progress": True}, "progress must be a function"),
        ({"margin": 0.5}, "margin must be above 0 and below 0.5"),
        ({"margin": "0.1"}, "margin must be"),
        ({"margin": 0.1, "stop_early": False}, "needs stop_early"),
        ({"move_timeout": True}, "move timeout must be"),
        ({"move_timeout": 10**400}, "move timeout must be"),
        ({"move_timeout": float("nan")}, "move timeout must be"),
    ],
)
def test_a_bad_argument_is_refused_before_the_folder_is_made(tmp_path, argument, cause):
    with pytest.raises(OptionError, match=cause):
        run_tournament(GAME, FIELD, tmp_path / "cup", **argument)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("targets", "cause"),
    [
        ("--out cup/results.sqlite", "part of the tournament"),
        ("--gif cup/../cup/tournament.json", "part of the tournament"),
        ("--out game --gif ./game", "the same file"),
    ],
)
def test_a_replay_overwrites_nothing_that_it_needs(targets, cause, tmp_path, monkeypatch, capsys):
    folder = shutil.copytree(SAMPLES / "tournament_format_1", tmp_path / "cup")
    monkeypatch.chdir(tmp_path)
    assert main(f"replay cup --game 0 {targets}".split()) == 2
    assert cause in capsys.readouterr().err
    tournament_replay(folder, 0).verify()


def test_a_folder_in_use_or_with_strangers_files_is_refused(tmp_path):
    with files.claimed(tmp_path), pytest.raises(OptionError, match="is running in"):
        run_tournament(GAME, FIELD, tmp_path)
    (tmp_path / files.REPORT).write_text("mine")
    with pytest.raises(OptionError, match=r"already holds report\.html"):
        run_tournament(GAME, FIELD, tmp_path, resume=True)
    assert (tmp_path / files.REPORT).read_text() == "mine"


def test_foreign_and_damaged_results_are_refused(unbroken, unruly, tmp_path):
    shutil.copy(unbroken / files.PLAN, tmp_path)
    shutil.copy(unruly[0] / files.RESULTS, tmp_path)
    with pytest.raises(OptionError, match="does not belong"):
        run_tournament(GAME, FIELD, tmp_path, **SETTINGS, resume=True)
    shutil.copy(unbroken / files.RESULTS, tmp_path)
    with closing(sqlite3.connect(tmp_path / files.RESULTS)) as database, database:
        database.execute("UPDATE lots SET games = substr(games, 2)")
    with pytest.raises(OptionError, match="is damaged at game 0"):
        tournament_replay(tmp_path, 0)
    (tmp_path / files.RESULTS).write_bytes(b"x" * 999)
    with pytest.raises(OptionError, match="is damaged"):
        tournament_replay(tmp_path, 0)


def test_a_runs_folder_enters_its_snapshots_which_may_not_change(tmp_path):
    run = tmp_path / "lr=1,run"
    (run / "snapshots").mkdir(parents=True)
    paths = [run / "snapshots" / "001.npz", run / "snapshots" / "002.npz", run / "policy.npz"]
    for path in paths:
        shutil.copy(POLICY, path)
    arguments = GAME, [f"{run},temperature=0", "random"], tmp_path / "out"
    standings = run_tournament(*arguments, games=2, seed=0, gauntlet=True)
    assert {agent["name"]: agent["games"] for agent in standings["agents"]} == {
        **{f"{path},temperature=0": 2 for path in paths[:2]},
        "random_v0": 4,
    }
    paths[0].write_bytes(POLICY.read_bytes() + b"\0")
    with pytest.raises(OptionError, match="the file has changed"):
        run_tournament(*arguments, games=2, seed=0, gauntlet=True, resume=True)


@pytest.mark.parametrize(("players", "agents"), [(3, 2), (4, 5), (6, 4)])
def test_at_a_large_table_every_agent_takes_every_seat_of_a_deal(players, agents, tmp_path):
    game = booked_v0.GAME.with_options(players=players, max_steps=40)
    standings = run_tournament(game, ["random"] * agents, tmp_path, games=2 * players + 1, seed=0)
    games, seats = games_of(tmp_path), [f"player_{seat}" for seat in range(players)]
    assert len({agent["games"] for agent in standings["agents"]}) == 1
    assert [agent["score"] for agent in standings["agents"]] == [round(1 / players, 6)] * agents
    assert set(games.groupby("seed").size()) == {players, 1}
    for _, deal in games.groupby("seed"):
        if len(deal) == players:
            assert {tuple(sorted(deal[seat])) for seat in seats} == {
                tuple(sorted(deal[seats].iloc[0]))
            }


@pytest.mark.parametrize("mixed", [False, True])
def test_partners_sit_opposite(mixed, tmp_path):
    game, agents = card_battler_v0.GAME.with_options(players=4), ["heuristic"] + ["random"] * 3
    standings = run_tournament(game, agents, tmp_path, games=40, seed=0, mixed_partners=mixed)
    games = games_of(tmp_path)
    pairs = {frozenset(pair) for pair in zip(games["player_0"], games["player_2"], strict=True)}
    assert [len(pair) for pair in pairs] == ([2] * 6 if mixed else [1] * 4)
    assert games["score_0"].equals(games["score_2"])
    assert games["player_1"].eq(games["player_3"]).tolist() == [not mixed] * len(games)
    assert standings["agents"][0]["name"] == "heuristic_v0"
    assert standings["agents"][0]["low"] > standings["agents"][1]["high"]
