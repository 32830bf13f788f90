import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.arena import contestants
from tests.arena.tournament.folders import games_of, has_the_games_of
from tests.arena.tournament.test_run import GAME, POLICY, outputs
from tests.samples import SAMPLES
from touchline.arena import Replay, run_tournament, tournament_replay
from touchline.arena.tournament import run as running
from touchline.arena.tournament.execution import dispatch
from touchline.arena.tournament.storage import folder as files
from touchline.arena.tournament.storage import store
from touchline.envs import booked_v0, card_battler_v0
from touchline.envs.core.errors import OptionError

FIELD = ["random", "heuristic", str(POLICY), "random"]
RAISING = "tests.arena.contestants:faulty,fault=raise,one_in=90"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def played(monkeypatch):
    """The size of each outcome that is played."""
    sizes, play_chunk = [], dispatch.play_chunk

    def counting(*job):
        result = play_chunk(*job)
        sizes.append(len(result.outcome.rows()))
        return result

    monkeypatch.setattr(dispatch, "play_chunk", counting)
    return sizes


def add(agents, game=GAME, **settings):
    return run_tournament(game, agents, "cup", add=True, **settings)


def everything(folder):
    """The outputs, with the sample replays."""
    replays = {path.name: path.read_bytes() for path in Path(folder, files.REPLAYS).iterdir()}
    return [*outputs(Path(folder)), replays]


def names():
    return files.read_plan(Path("cup")).names


@pytest.mark.parametrize(
    "settings",
    [{}, {"stop_early": True}, {"gauntlet": True, "margin": 0.3}],
    ids=["round robin", "stopping early", "gauntlet"],
)
def test_a_tournament_that_grew_equals_one_run_and_plays_no_game_twice(settings, played):
    whole = run_tournament(GAME, FIELD, "whole", games=75, seed=3, **settings)
    played.clear()
    run_tournament(GAME, FIELD[:2], "cup", games=7, seed=3, **settings)
    add(FIELD[2:3])
    add([], games=33)  # ends in the middle of a deal, as 7 does
    assert add(FIELD, games=75) == whole
    assert everything("cup") == everything("whole")
    assert sum(played) == whole["games"]
    plan = Path("cup", files.PLAN).read_bytes()
    assert add(FIELD, games=75, seed=3, **settings) == whole
    assert (sum(played), Path("cup", files.PLAN).read_bytes()) == (whole["games"], plan)


def test_agents_of_ones_own_grow_to_the_same_result_and_keep_their_forfeits():
    agents = {"raising": RAISING, "random": "random", "moody": contestants.moody(0)}
    whole = run_tournament(GAME, agents, "whole", games=21, seed=0)
    run_tournament(GAME, {"raising": RAISING, "random": "random"}, "cup", games=5, seed=0)
    add([RAISING], games=21)  # the command line has no labels
    assert add({"moody": agents["moody"], "raising": RAISING}) == whole
    assert everything("cup") == everything("whole")
    assert (games_of(Path("cup"))["forfeit_reason"][5:16].notna()).any()
    for game in range(21):
        assert tournament_replay("cup", game) == tournament_replay("whole", game)


@pytest.mark.parametrize("players", [3, 6])
def test_a_large_table_grows_and_keeps_its_games(players):
    game = booked_v0.GAME.with_options(players=players, max_steps=20)
    run_tournament(game, ["random"] * 2, "cup", games=players, seed=0)
    for count in (3, 8, 10):
        before = games_of(Path("cup"))
        standings = add(["random"] * count, "booked")
        games = games_of(Path("cup"))
        assert games[: len(before)].equals(before)
        assert sum(cell is None for row in standings["pairwise"] for cell in row) == count
    assert set(games.groupby("seed").size()) == {players}
    assert standings["tables"] - before["table"].nunique() == 8 + 9


def test_mixed_partners_grow_as_one_run():
    game, agents = card_battler_v0.GAME.with_options(players=4), ["heuristic"] + ["random"] * 4
    run_tournament(game, agents, "whole", games=9, seed=0, mixed_partners=True)
    run_tournament(game, agents[:4], "cup", games=3, seed=0, mixed_partners=True)
    add(agents, games=9)
    assert everything("cup") == everything("whole")


def test_a_gauntlet_takes_new_rivals_and_new_challengers():
    Path("run/snapshots").mkdir(parents=True)
    shutil.copy(POLICY, "run/snapshots/1.npz")
    run_tournament(GAME, ["run", "random"], "cup", games=2, gauntlet=True)
    add(["heuristic"])
    shutil.copy(POLICY, "run/snapshots/2.npz")
    add(["run"])
    add({"copy": "random"}, gauntlet=True)
    assert names()[3:] == ["run/snapshots/2.npz", "copy"]
    pairings = files.read_plan(Path("cup")).pairings
    assert pairings == tuple((one, rival) for one in (0, 3, 4) for rival in (1, 2))
    with pytest.raises(OptionError, match="'heuristic_v0' is a rival in this gauntlet"):
        add(["heuristic", "search"], gauntlet=True)


@pytest.mark.parametrize(
    "sample",
    [
        "fito_football_tournament_format_1",
        "fito_football_tournament_format_2",
        "baseline_tournaments/booked_v0_3_seats",
    ],
)
def test_a_folder_of_an_earlier_format_grows_and_keeps_its_games(sample):
    shutil.copytree(SAMPLES / sample, "cup")
    old = files.read_plan(Path("cup"))
    numbers = [(table, game) for table in range(len(old.pairings)) for game in range(old.games)]
    replays = [tournament_replay("cup", table * old.games + game) for table, game in numbers]
    if not all(entry.compiled for entry in old.agents):  # a search would play for long
        add([], old.game, games=old.games + 1)
    else:
        add({"new": "heuristic"}, old.game)
        add({"new": "heuristic", "heuristic": "heuristic"}, old.game, games=old.games + 3)
        assert names() == [*old.names, "new"]
    new, games = files.read_plan(Path("cup")), games_of(Path("cup"))
    assert (new.format, new.c_math) == (3, old.c_math)
    assert [tournament_replay("cup", t * new.games + g) for t, g in numbers] == replays
    assert len(games) == len(new.pairings) * new.games
    assert games.groupby("seed")["table"].nunique().max() == 1
    assert games.groupby("seed").size().max() == len(new.pairings[0])
    Replay.from_json(tournament_replay("cup", len(games) - 1).to_json()).verify()


def test_a_folder_of_format_1_grows_with_its_code_named_again():
    sample = SAMPLES / "tournament_format_1"
    shutil.copytree(sample, "cup")
    assert add(["random", RAISING, "heuristic"])["games"] == 18
    games_of(Path("cup"))[:6].to_csv(files.GAMES, index=False)
    assert has_the_games_of(sample, Path())


class Killed(BaseException):
    pass


@pytest.mark.parametrize(
    ("owner", "step", "calls"),
    [
        (files, "write_text", 0),  # before the plan
        (store, "_tie", 1),  # the plan is new, and the results are not
        (store.Store, "add", 0),
        (store.Store, "add", 4),
        (running, "write_games", 0),
    ],
)
@pytest.mark.parametrize("again", [{"add": True}, {"add": True, "games": 22}])
def test_an_addition_that_is_killed_at_any_step_is_finished_by_the_next(
    owner, step, calls, again, monkeypatch
):
    run_tournament(GAME, FIELD[:2], "cup", games=5, seed=0)
    first, real, left = tournament_replay("cup", 4), getattr(owner, step), iter(range(calls))

    def dying(*arguments):
        if next(left, None) is None:
            raise Killed
        return real(*arguments)

    with monkeypatch.context() as patch, pytest.raises(Killed):  # noqa: PT012
        patch.setattr(owner, step, dying)
        patch.setattr(store.Store, "commit", store.Store.commit if calls else lambda self: None)
        add(FIELD[2:3], games=20)
    assert tournament_replay("cup", 4) == first
    settings = {"games": 20} | again
    run_tournament(GAME, FIELD[2:3], "cup", **settings)
    run_tournament(GAME, FIELD[:3], "whole", games=settings["games"], seed=0)
    assert everything("cup") == everything("whole")
    run_tournament(GAME, FIELD[:3], "cup", games=settings["games"], resume=True)


def test_results_that_grew_another_way_are_refused():
    run_tournament(GAME, FIELD[:2], "cup", games=2)
    shutil.copytree("cup", "other")
    add({"third": "random"})
    run_tournament(GAME, {"third": "heuristic"}, "other", add=True)
    shutil.copy(Path("other", files.RESULTS), "cup")
    with pytest.raises(OptionError, match="does not belong"):
        add({"fourth": "random"})
    assert len(names()) == 3


def test_what_is_left_out_comes_from_the_folder():
    game = card_battler_v0.GAME.with_options(tiebreak="draw")
    settings = {"games": 4, "seed": 5, "margin": 0.2, "move_timeout": 9, "anchor": "random"}
    whole = run_tournament(game, ["random", "heuristic", "random"], "whole", **settings)
    run_tournament(game, ["random", "heuristic"], "cup", **settings)
    assert add(["random", "random"]) == whole


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 4}, "seed=3, not 4"),
        ({"games": 3}, "games=4 a pairing, which cannot fall to 3"),
        ({"gauntlet": True}, "has no gauntlet"),
        ({"stop_early": True}, "stop_early=False, not True"),
        ({"margin": 0.1}, "margin at its default, not 0.1"),
        ({"move_timeout": 5}, "move_timeout at its default, not 5"),
        ({"game": "booked"}, "game='card_battler', not 'booked'"),
        ({"game": card_battler_v0.GAME.with_options(tiebreak="draw")}, "tiebreak at its default"),
        ({"agents": {"old": "heuristic"}}, "has 'old' as 'random_v0'; give the new agent another"),
        ({"agents": ["search"] * 127}, "2 to 128 agents, not 129"),
        ({"agents": ["tests.arena.contestants:missing"]}, "missing"),
        ({"anchor": "nobody"}, "is no agent"),
    ],
)
def test_an_addition_that_is_refused_changes_nothing(change, cause):
    run_tournament(GAME, {"old": "random", "other": "heuristic"}, "cup", games=4, seed=3)
    before = {path: path.read_bytes() for path in Path("cup").rglob("*.*")}
    with pytest.raises(OptionError, match=cause):
        add(**{"agents": {"new": "random"}} | change)
    assert {path: path.read_bytes() for path in Path("cup").rglob("*.*")} == before


def test_only_resume_lets_an_addition_start_a_tournament():
    with pytest.raises(OptionError, match="holds no tournament to add to"):
        add(FIELD[:2])
    assert not Path("cup").exists()
    assert add(FIELD[:2], games=2, resume=True)["games"] == 2


@pytest.mark.parametrize(
    "stored", ["planted:factory", f"{POLICY},network=planted:factory", "model.zip,trust=true", None]
)
def test_no_stored_name_makes_code_run(stored, monkeypatch, tmp_path):
    Path("planted.py").write_text("open('ran', 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    run_tournament(GAME, FIELD[:2], "cup", games=2)
    plan = json.loads(Path("cup", files.PLAN).read_text())
    plan["agents"][0]["agent"] = stored
    Path("cup", files.PLAN).write_text(json.dumps(plan))
    with pytest.raises(OptionError, match=r"name .* again.*never starts an agent's own code"):
        add(["search"])
    assert not Path("ran").exists()


def test_code_that_has_changed_is_refused_before_the_plan_grows(monkeypatch, tmp_path):
    source = "def factory(game):\n    return lambda views: views.action_mask.argmax(axis={})"
    Path("mine.py").write_text(source.format(1))
    monkeypatch.syspath_prepend(tmp_path)
    run_tournament(GAME, ["mine:factory", "random"], "cup", games=2)
    Path("mine.py").write_text(source.format(-1))
    with pytest.raises(OptionError, match="has changed"):
        add(["mine:factory", "heuristic"])
    assert len(names()) == 2


def test_a_policy_may_move_but_not_change():
    shutil.copy(POLICY, "a.npz")
    run_tournament(GAME, ["a.npz", "random"], "cup", games=2)
    add(["./a.npz", shutil.copy(POLICY, "copy.npz")])
    Path("a.npz").rename("b.npz")
    with pytest.raises(OptionError, match=r"cannot load 'a.npz'.*If it has moved, name it again"):
        add(["heuristic"])
    add(["b.npz", "heuristic"])
    add({"a.npz": "b.npz"})
    assert names() == ["a.npz", "random_v0", "copy.npz", "heuristic_v0"]
    Path("copy.npz").write_bytes(POLICY.read_bytes() + b"\0")
    with pytest.raises(OptionError, match=r"another policy as 'copy.npz': the file has changed"):
        add(["b.npz"], games=4)


def test_a_bare_baseline_is_the_version_that_the_tournament_has():
    run_tournament(GAME, ["pretrained_v0", "random"], "cup", games=2)
    assert len(add(["Pretrained"])["agents"]) == 2
    add(["pretrained_v2"])
    assert names() == ["pretrained_v0", "random_v0", "pretrained_v2"]


def test_a_game_that_was_added_has_no_replay_until_it_is_played():
    run_tournament(GAME, FIELD[:2], "cup", games=3, seed=0)
    with closing(sqlite3.connect(Path("cup", files.RESULTS))) as database:
        short = database.execute("SELECT * FROM lots").fetchone()
        add([], games=6)
        with database:
            database.execute("REPLACE INTO lots VALUES (?, ?, ?, ?, ?)", short)
    tournament_replay("cup", 2).verify()
    with pytest.raises(OptionError, match="game 3 has not been played"):
        tournament_replay("cup", 3)


def test_a_margin_ends_an_even_gauntlet_with_a_verdict():
    agents = {"new": "heuristic", "before": "heuristic", "chance": "random"}
    plain = run_tournament(GAME, agents, "plain", games=600, seed=0, gauntlet=True, stop_early=True)
    found = run_tournament(GAME, agents, "cup", games=600, seed=0, gauntlet=True, margin=0.1)
    assert [one["verdict"] for one in plain["verdicts"]] == [None, "better"]
    assert found["verdicts"][0] == {"table": 0, "name": "new", "rival": "before"} | {
        "verdict": "no worse"
    }
    assert found["games"] < 400 < 600 < plain["games"]
    assert "no worse</td>" in Path("cup", files.REPORT).read_text(encoding="utf-8")
