import json
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.arena import contestants
from tests.samples import SAMPLES
from tests.tables import main_tables
from tests.toy import high_card
from touchline.agents.running.scores import seat_scores
from touchline.arena import Dataset, Match, datasets, decisions, record
from touchline.envs import card_battler_v0
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.errors import OptionError

SAMPLE = SAMPLES / "dataset_format_1.parquet"
DUEL = card_battler_v0.GAME.with_options()
pytestmark = pytest.mark.usefixtures("toy_versions")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "games.parquet"


def assert_an_env_agrees(dataset):
    """Plays the recorded actions in an AEC env, and compares every column with it."""
    rows, env = dataset.read(), GameEnv(dataset.game)
    assert (np.diff(rows["episode"]) >= 0).all()
    for episode in range(dataset.games):
        own = np.flatnonzero(rows["episode"] == episode)
        assert rows["step"][own].tolist() == list(range(len(own)))
        env.reset(seed=int(rows["seed"][own[0]]))
        returns = np.array([*env.rewards.values()], dtype=float)
        for row in own:
            seen = env.observe(env.agent_selection)
            assert env.agent_selection == f"player_{rows['seat'][row]}"
            assert rows["agent"][row] == (rows["seat"][row] - episode) % len(dataset.agents)
            if dataset.game.vector:
                seen = seen if isinstance(seen, dict) else {"observation": seen}
            else:
                assert np.array_equal(rows["action_mask"][row], seen["action_mask"])
            assert np.array_equal(rows["observation"][row], seen["observation"])
            assert "state" not in rows or np.array_equal(rows["state"][row], env.state())
            env.step(rows["action"][row])
            returns += [*env.rewards.values()]
            assert row == own[0] or rows["rewards"][row].tolist() == [*env.rewards.values()]
            assert rows["terminated"][row] == any(env.terminations.values())
            assert rows["truncated"][row] == any(env.truncations.values())
        assert env.over
        assert rows["rewards"][own].sum(axis=0) == pytest.approx(returns)
        scores = seat_scores(dataset.game, env.records)[0]
        assert np.array_equal(rows["outcome"][own], scores[rows["seat"][own]])
        assert set(rows["ending"][own]) == {env.records["ending"][0]}
    return rows


def changed(game, **options):
    return game.from_dict(game.config.model_dump(mode="json") | options)


@main_tables
def test_the_rows_are_what_an_env_shows_and_pays(table, out):
    game = changed(table.game, reward="score", max_steps=120)
    record(game, ["random"] * game.seats, out, games=3, seed=7, state=True)
    assert_an_env_agrees(Dataset(out))


def test_partners_may_be_one_agent(out):
    record(changed(DUEL, players=4), ["heuristic", "random"], out, games=2)
    assert assert_an_env_agrees(Dataset(out))["terminated"].sum() == 2


def test_a_truncated_game_is_marked_in_its_last_row(out):
    record(changed(DUEL, max_steps=3), ["random", "random"], out, games=2)
    rows = Dataset(out).read()
    assert rows["truncated"].tolist() == [False, False, True] * 2
    assert not rows["terminated"].any()
    assert rows["outcome"].tolist() == [0.5] * 6


@pytest.mark.parametrize("on_illegal", ["forfeit", "random"])
def test_an_illegal_action_keeps_its_row(on_illegal, out):
    game = changed(DUEL, on_illegal=on_illegal)
    record(game, [contestants.faulty(game, "mask", one_in=9), "random"], out, games=4)
    rows = assert_an_env_agrees(Dataset(out))
    illegal = rows["action_mask"][np.arange(len(rows["action"])), rows["action"]] == 0
    assert set(rows["agent"][illegal]) == {0}
    assert rows["terminated"][illegal].all() == (on_illegal == "forfeit")


def test_a_misread_reply_that_forfeits_has_a_row_without_an_action(out):
    game = high_card.GAME.with_options(on_illegal="forfeit")
    record(game, [lambda views: ["gibberish"] * len(views), "random"], out, games=2)
    rows = Dataset(out).read()
    assert (rows["action"] == -1).tolist() == rows["terminated"].tolist() == [True, False, True]
    assert rows["rewards"].tolist() == [[-1, 1], [0, 0], [1, -1]]


def test_the_games_are_those_of_a_match_even_for_an_agent_with_chance_of_its_own(out):
    def agents():
        rng = np.random.default_rng(0)
        return [lambda v: (rng.random(v.action_mask.shape) * v.action_mask).argmax(1), "heuristic"]

    played = Match(DUEL, agents(), seed=3).play(300)
    assert record(DUEL, agents(), out, games=300, seed=3).as_json() == played.as_json()
    frame = pd.read_parquet(out)
    assert len(frame) == played.decisions
    own = frame[frame.agent == 0].groupby("episode").outcome.first()
    assert (own.index.tolist(), own.mean()) == (list(range(300)), played.tallies[0].score)


def test_the_size_of_the_parts_changes_no_row(out, monkeypatch):
    record(DUEL, ["random", "random"], out, games=9)
    whole = Dataset(out).read()
    monkeypatch.setattr(decisions, "_BYTES_AT_ONCE", 100_000)
    monkeypatch.setattr(datasets, "_ROW_GROUP_BYTES", 20_000)
    record(DUEL, ["random", "random"], out, games=9)
    assert pq.ParquetFile(out).num_row_groups > 15
    np.testing.assert_equal(Dataset(out).read(), whole)
    batches = [batch["observation"] for batch in Dataset(out).batches("observation", size=7)]
    assert max(map(len, batches)) == 7
    assert np.array_equal(np.concatenate(batches), whole["observation"])


def test_the_file_says_what_was_played_and_opens_without_touchline(out):
    game = high_card.GAME.with_options(players=3)
    record(game, ["random", "search,simulations=2", "random"], out, games=2, seed=2**64 - 1)
    header = json.loads(pq.read_schema(out).metadata[b"touchline"])
    assert header == {
        "format": 2,
        "game": "high_card",
        "version": 0,
        "options": {"players": 3},
        "agents": ["random_v0", "search_v0,simulations=2", "random_v0"],
        "seed": 2**64 - 1,
        "games": 2,
        "packed": {"observation": "|i1", "action_mask": "|i1"},
    }
    frame, dataset = pd.read_parquet(out), Dataset(out)
    views = np.frombuffer(b"".join(frame.observation), header["packed"]["observation"])
    assert np.array_equal(views.reshape(len(frame), -1), dataset.read()["observation"])
    assert type(dataset.game) is high_card.GAME
    assert "state" not in dataset.columns


def test_a_dataset_of_format_1_opens_whole():
    dataset = Dataset(SAMPLE)
    assert (dataset.agents, dataset.seed, dataset.games) == (("heuristic_v0", "random_v0"), 5, 2)
    assert dataset.game.config.reward == "score"
    assert len(assert_an_env_agrees(dataset)) == 14


def test_agents_have_versioned_names_and_are_found_by_bare_ones_too(out):
    result = record(DUEL, ["pretrained_v0", "pretrained"], out, games=2)
    agents = Dataset(out).agents
    assert agents == result.names == ("pretrained_v0", "pretrained_v2")
    assert [agents.index(name) for name in (*agents, "pretrained")] == [0, 1, 1]
    assert ("pretrained" in agents, "heuristic" in agents) == (True, False)
    earlier = Dataset(SAMPLES / "6234acf/dataset.parquet").agents
    assert earlier[earlier.index("pretrained")] == "pretrained_v0"
    with pytest.raises(ValueError, match="not in tuple"):
        earlier.index("pretrained_v1")


def test_a_dataset_of_format_2_opens_whole():
    dataset = Dataset(SAMPLES / "dataset_format_2.parquet")
    assert dataset.agents == ("pretrained_v1", "random_v0")
    assert assert_an_env_agrees(dataset)["step"].tolist() == [*range(6)] * 2


def test_a_failure_leaves_the_earlier_file_and_nothing_else(out):
    out.write_bytes(b"earlier")

    def fail(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        record(DUEL, ["random", "random"], out, games=300, progress=fail, overwrite=True)
    assert [(path, path.read_bytes()) for path in out.parent.iterdir()] == [(out, b"earlier")]


def test_a_killed_run_leaves_a_draft_that_does_not_open_and_that_the_next_run_removes(out):
    script = (
        "import signal, sys; from touchline.arena import record;"
        "record('card_battler', ['random'] * 2, sys.argv[1], 999,"
        "progress=lambda _: signal.raise_signal(signal.SIGKILL))"
    )
    assert subprocess.run([sys.executable, "-c", script, out]).returncode == -signal.SIGKILL
    (draft,) = out.parent.iterdir()
    assert draft.suffix == ".part"
    assert draft.stat().st_size > 10_000
    with pytest.raises(OptionError, match="cannot read dataset file"):
        Dataset(draft)
    record(DUEL, ["random", "random"], out, games=2)
    assert list(out.parent.iterdir()) == [out]


def rewritten(out, change):
    table = pq.read_table(SAMPLE)
    header = json.loads(table.schema.metadata[b"touchline"]) | change
    pq.write_table(table.replace_schema_metadata({"touchline": json.dumps(header)}), out)


def damaged(out):
    content = bytearray(SAMPLE.read_bytes())
    column = pq.read_metadata(SAMPLE).row_group(0).column(4)
    content[column.data_page_offset + column.total_compressed_size - 9] ^= 1
    out.write_bytes(content)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda out: None, "No such file"),
        (lambda out: out.write_bytes(SAMPLE.read_bytes()[:-20]), "cannot read"),
        (damaged, "checksum"),
        (lambda out: pq.write_table(pa.table({"a": [1]}), out), "not a Touchline dataset"),
        (lambda out: rewritten(out, {"format": 3}), "has format 3; this release reads 1 to 2"),
        (lambda out: rewritten(out, {"seed": "x"}), "seed: should be a valid integer"),
        (lambda out: rewritten(out, {"options": {"players": 4}}), "does not suit"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(make, cause, out):
    make(out)
    with pytest.raises(OptionError, match=cause):
        Dataset(out).read()


def test_the_reader_refuses_an_unknown_column_and_too_much_at_once(monkeypatch):
    monkeypatch.setattr(datasets, "MAX_READ_BYTES", 10_000)
    with pytest.raises(OptionError, match="did you mean 'rewards'"):
        Dataset(SAMPLE).batches("reward")
    with pytest.raises(OptionError, match="name fewer, or use batches"):
        Dataset(SAMPLE).read()
    assert list(Dataset(SAMPLE).read("seat")) == ["seat"]


def test_recording_names_its_extra(out, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(OptionError, match='needs pyarrow, of the extra "data"'):
        record(DUEL, ["random", "random"], out)


@pytest.mark.parametrize("max_steps", [5, 7])
def test_games_that_end_otherwise_when_played_again_are_refused(max_steps):
    match = Match(DUEL.with_options(max_steps=6), ["random"] * 2)
    with pytest.raises(OptionError, match="ends otherwise when its moves are played again"):
        match.play_in_detail(4, lambda _: None, paying=DUEL.with_options(max_steps=max_steps))
