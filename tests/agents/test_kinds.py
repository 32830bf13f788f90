"""What a name means, and that a new kind of agent is one class and one line of registration."""

import hashlib
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tests.arena.tournament.folders import games_of
from touchline.agents import load_agent, registry
from touchline.agents.game_agents import agents_of
from touchline.agents.policy.pretrained import pretrained_path
from touchline.agents.registry import AgentKind, named_agent, versioned
from touchline.arena import Match, run_tournament
from touchline.arena.tournament.storage.folder import read_plan
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import OptionError

GAME = find_game("card_battler").with_options()


class Ranking(AgentKind):
    """A file that holds 0 or -1, for the first or the last legal action."""

    @staticmethod
    def claims(name):
        return name.endswith(".rank")

    def factory(self):
        rank = int(Path(self.name).read_text())
        return lambda game: lambda views: [row.nonzero()[0][rank] for row in views.action_mask]

    def chunk_size(self):
        return 2

    def files(self):
        return [self.name]


def last(views):
    return [row.nonzero()[0][-1] for row in views.action_mask]


@pytest.fixture
def ranking(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "KINDS", [*registry.KINDS, Ranking])
    (path := tmp_path / "last.rank").write_text("-1")
    return path


def test_a_new_kind_plays_a_match(ranking):
    named, direct = (Match(GAME, [one, "random"], seed=1).play(20) for one in (str(ranking), last))
    assert named.tallies[0].score == direct.tallies[0].score
    assert named.decisions == direct.decisions


def test_a_new_kind_plays_a_tournament_with_its_chunk_size_and_its_file(ranking, tmp_path):
    cup, other = tmp_path / "cup", tmp_path / "other"
    run_tournament(GAME, {"mine": ranking, "rival": "random"}, cup, games=4, seed=1)
    run_tournament(GAME, {"mine": last, "rival": "random"}, other, games=4, seed=1)
    assert games_of(cup).equals(games_of(other))
    entry = read_plan(cup).agents[0]
    assert (entry.lot, entry.sha256) == (2, hashlib.sha256(b"-1").hexdigest())
    before = named_agent(ranking).fingerprint()
    ranking.write_text("0")
    assert named_agent(ranking).fingerprint() != before
    with pytest.raises(OptionError, match="the file has changed"):
        run_tournament(GAME, {"mine": ranking, "rival": "random"}, cup, games=4, resume=True)


@pytest.mark.parametrize(
    ("text", "stored", "spelled"),
    [
        ("pretrained,temperature=0", None, "pretrained_v2,temperature=0"),
        ("Search", None, "search_v0"),
        ("PRETRAINED_V0", None, "pretrained_v0"),
        ("expert/policy.npz", None, "expert/policy.npz"),
        ("pretrained", "pretrained_v0,temperature=0", "pretrained_v0"),
        ("pretrained_v1", "pretrained_v0", "pretrained_v1"),
        ("pretrained", "search_v0", "pretrained_v2"),
        ("expert", None, "expert_v1"),
        ("expert", "expert_v0", "expert_v0"),
    ],
)
def test_a_bare_name_means_the_stored_version_or_else_the_newest(text, stored, spelled):
    assert versioned(text, GAME, stored) == spelled


def test_a_bare_name_means_the_newest_version_that_the_game_has(tmp_path, monkeypatch):
    continuous = find_game("fito_football").with_options(actions="continuous")
    assert versioned("pretrained", continuous) == "pretrained_v1"
    assert versioned("expert", continuous) == "expert_v1"  # it searches with the discrete network
    shutil.copy(pretrained_path(GAME, 1), tmp_path)
    older = replace(agents_of(GAME), weights=tmp_path)
    monkeypatch.setattr("touchline.agents.policy.pretrained.agents_of", lambda game: older)
    assert Match(GAME, ["pretrained", "expert"]).names == ("pretrained_v1", "expert_v0")


def test_no_folder_changes_what_a_baseline_means(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pretrained").mkdir()
    shutil.copy(pretrained_path(GAME, 0), "pretrained/policy.npz")
    features = {
        name: load_agent(name, GAME).features
        for name in ("pretrained", "pretrained_v2", "./pretrained", "pretrained_v0")
    }
    assert features["pretrained"] == features["pretrained_v2"] != features["pretrained_v0"]
    assert features["./pretrained"] == features["pretrained_v0"]
    assert named_agent(Path("pretrained")).policy_files() == [Path("pretrained/policy.npz")]


def test_a_tournament_stores_versions_and_resumes_with_those_that_it_holds(tmp_path):
    new = run_tournament(GAME, ["pretrained", "random"], tmp_path / "new", games=2, anchor="random")
    assert read_plan(tmp_path / "new").names == ["pretrained_v2", "random_v0"]
    assert new["anchor"] == "random_v0"
    cup = tmp_path / "cup"
    first = run_tournament(GAME, ["pretrained_v0", "random"], cup, games=2, anchor="pretrained_v0")
    again = run_tournament(
        GAME, ["pretrained", "random_v0"], cup, games=2, anchor="pretrained", resume=True
    )
    assert again == first
    with pytest.raises(OptionError, match="the agent 'pretrained_v0', not 'pretrained_v1'"):
        run_tournament(GAME, ["pretrained_v1", "random"], cup, games=2, resume=True)
