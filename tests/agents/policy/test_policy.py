"""Policy files, which need no torch."""

import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from tests.samples import SAMPLES
from touchline.agents import load_agent
from touchline.agents.game_agents import agents_of
from touchline.agents.policy import Origin, load_policy, read_origin
from touchline.agents.policy.features import Reader
from touchline.agents.policy.move_scorer.policy import MoveScorerPolicy
from touchline.agents.policy.pretrained import pretrained_path
from touchline.agents.single_seat.slots import Slots
from touchline.arena.match import Match
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import OptionError

SAMPLE = SAMPLES / "policy_format_1.npz"
FORMAT_2 = {"format": 2, "features": "observation", "network": "move_scorer_v0"}
GAME = find_game("card_battler").with_options()


def some_views(game, size=256, steps=12):
    seats = Slots(game, size, "random", None)
    seats.seed(seats.everyone, seats.everyone)
    seats.restart(seats.everyone)
    for _ in range(steps):
        seats.play(load_agent("random", game)(seats.runner.views(seats.everyone)))
        seats.restart(np.flatnonzero(seats.ended))
    return seats.runner.views(seats.everyone)


def blind_policy(logits, width=1):
    """Card Battler's moves are one-hot, so one layer can give each action its logit."""
    read, zero = Reader(GAME), np.zeros(1, dtype=np.float32)
    hidden = (np.zeros((read.view_size, width), np.float32), np.zeros(width, np.float32))
    views = (hidden, (np.zeros((width, 1), np.float32), zero))
    return MoveScorerPolicy(read, views, ((np.float32(logits)[:, None], zero),))


def altered_sample(path, header, changes):
    with np.load(SAMPLE) as sample:
        arrays = dict(sample)
    table = json.loads(arrays["header"].tobytes()) | header
    arrays |= {"header": np.frombuffer(json.dumps(table).encode(), np.uint8)} | changes
    np.savez_compressed(path, **{name: a for name, a in arrays.items() if a is not None})
    return str(path)


def test_a_file_of_format_1_still_plays_well_and_says_where_it_came_from():
    assert Match(GAME, [str(SAMPLE), "random"]).play(200).tallies[0].score > 0.8
    origin = read_origin(SAMPLE)
    assert (origin.game, origin.version, origin.seed) == ("card_battler", 0, 1)
    assert origin.options["players"] == 2
    assert origin.command.startswith("touchline train card_battler --steps")


def test_the_sample_of_format_2_plays_as_the_file_of_format_1_that_it_was_saved_from():
    newer, views = SAMPLES / "policy_format_2.npz", some_views(GAME)
    with np.load(newer) as arrays:
        assert json.loads(arrays["header"].tobytes()).items() >= FORMAT_2.items()
    assert np.array_equal(load_policy(newer, GAME)(views), load_policy(SAMPLE, GAME)(views))
    assert read_origin(newer) == read_origin(SAMPLE)


def test_the_sample_of_format_3_also_says_how_its_values_count_rewards():
    policy, views = load_policy(SAMPLES / "policy_format_3.npz", GAME), some_views(GAME)
    assert policy.objective == {"outcome_share": 0.5, "gamma": 0.99}
    assert np.array_equal(policy(views), load_policy(SAMPLE, GAME)(views))
    assert load_policy(SAMPLES / "policy_format_2.npz", GAME).objective == {}


@pytest.mark.parametrize(
    ("name", "features"), [("card_battler", "observation"), ("champion", "features_v0")]
)
def test_a_file_keeps_its_feature_set_when_the_game_gains_another(
    name, features, tmp_path, monkeypatch
):
    game = find_game(name).with_options()
    old, saved = pretrained_path(game), tmp_path / "saved.npz"
    load_policy(old, game).save(saved, read_origin(old))
    known = agents_of(game).features
    monkeypatch.setitem(
        known, "features_v1", agents_of(find_game("booked")).features["features_v0"]
    )
    assert [load_policy(path, game).read.name for path in (old, saved)] == [features] * 2

    read = Reader(game, "features_v1")
    layers = [
        ((np.zeros((size, 1), np.float32), np.zeros(1, np.float32)),)
        for size in (read.view_size, read.move_size)
    ]
    MoveScorerPolicy(read, *layers).save(saved, read_origin(old))
    assert load_policy(saved, game).read.name == "features_v1"


def test_the_command_line_plays_a_policy_without_torch(tmp_path):
    script = (
        "import sys; from touchline.cli.main import main;"
        "assert main(['match', 'card_battler', sys.argv[1], 'random']) == 0;"
        "assert not {'torch', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, SAMPLE], cwd=tmp_path, check=True)


@pytest.mark.parametrize("temperature", [1, 0.5])
def test_legal_actions_are_drawn_by_the_softmax(temperature):
    views = some_views(GAME, size=4000, steps=0)
    views.action_mask[:] = 0
    views.action_mask[:, [3, 5, 80]] = 1
    logits = np.full(GAME.actions.total, 1000.0)
    logits[[3, 5, 80]] = np.log([1, 2, 5])
    counts = np.bincount(blind_policy(logits).with_temperature(temperature)(views))
    odds = np.array([1, 2, 5]) ** (1 / temperature)
    assert counts[[3, 5, 80]].sum() == 4000
    assert counts[[3, 5, 80]] / 4000 == pytest.approx(odds / odds.sum(), abs=0.025)


def test_a_choice_depends_on_its_own_seed_and_not_on_the_batch():
    policy = blind_policy(np.zeros(GAME.actions.total))
    many = policy(some_views(GAME, 64))
    assert np.array_equal(many[:8], policy(some_views(GAME, 8)))
    views = some_views(GAME, 64)
    views.seeds = ~views.seeds
    assert not np.array_equal(many, policy(views))


def test_a_path_may_hold_commas_and_be_followed_by_settings(tmp_path):
    path, views = tmp_path / "one, two: three.npz", some_views(GAME)
    path.write_bytes(SAMPLE.read_bytes())
    greedy = load_policy(SAMPLE, GAME).with_temperature(0)(views)
    assert np.array_equal(load_agent(f"{path},temperature=0", GAME)(views), greedy)


@pytest.mark.parametrize("setting", ["temperature=-1", "temperature=nan", "any_options=2", "x=1"])
def test_bad_settings_are_refused(setting):
    with pytest.raises(OptionError, match=setting.split("=")[0]):
        load_agent(f"{SAMPLE},{setting}", GAME)


@pytest.mark.parametrize(
    ("header", "changes", "cause"),
    [
        ({"format": 4}, {}, "has format 4; this release reads 1 to 3"),
        ({"format": 2}, {}, "features: is required"),
        (FORMAT_2 | {"features": "features_v9"}, {}, "needs the feature set 'features_v9'"),
        (FORMAT_2 | {"network": "resnet_v0"}, {}, "needs the network 'resnet_v0'"),
        (FORMAT_2 | {"format": 3, "objective": {"gamma": 2}}, {}, "objective.gamma"),
        ({"kind": "checkpoint"}, {}, "is no policy file"),
        ({"game": "booked"}, {}, "'booked_v0', not card_battler_v0"),
        ({"version": 7}, {}, "'card_battler_v7', not card_battler_v0"),
        ({"seed": "x"}, {}, "seed"),
        ({}, {"header": None}, "no header"),
        ({}, {"view_biases_0": None}, "has no view_biases_0"),
        ({}, {"move_weights_1": None}, "do not lead to one logit"),
        ({}, {"move_biases_0": np.ones(3, np.float32)}, "move_biases_0 has the wrong shape"),
        ({}, {"move_biases_1": np.full(1, np.nan, np.float32)}, "has invalid numbers"),
        ({}, {"view_weights_0": np.ones((255, 16), np.float32)}, "does not fit"),
        ({}, {"move_biases_1": np.array([{}])}, "allow_pickle=False"),
        ({}, {"value_biases_0": np.ones(1, np.float32)}, "has no value_weights_0"),
        ({}, {"view_weights_0": np.ones((1, 8193), np.float32)}, "limit of 32 layers of 8,192"),
        ({}, {"filler": np.zeros(17_000_000, np.float32)}, "over the limit of 64 MB"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_with_the_cause(tmp_path, header, changes, cause):
    with pytest.raises(OptionError, match=cause):
        load_agent(altered_sample(tmp_path / "p.npz", header, changes), GAME)


def test_a_file_that_is_missing_cut_short_or_flipped_is_refused(tmp_path):
    path, whole = tmp_path / "p.npz", SAMPLE.read_bytes()
    with pytest.raises(OptionError, match="there is no policy file"):
        load_agent(str(path), GAME)
    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for content in (b"", b"text", whole[:middle], flipped):
        path.write_bytes(content)
        with pytest.raises(OptionError, match="cannot read policy file"):
            load_agent(str(path), GAME)


def test_an_array_that_claims_a_huge_shape_is_refused(tmp_path):
    claim = {"descr": "<f4", "fortran_order": False, "shape": (2**40,)}
    with zipfile.ZipFile(tmp_path / "p.npz", "w") as packed, packed.open("a.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, claim)
    with pytest.raises(OptionError, match="cannot read policy file"):
        load_agent(str(tmp_path / "p.npz"), GAME)


def test_only_the_games_own_options_must_match():
    load_agent(str(SAMPLE), GAME.with_options(max_steps=50, first_player=1, reward="outcome"))
    other = GAME.with_options(tiebreak="draw")
    with pytest.raises(OptionError, match="trained for tiebreak='extra_time', not 'draw'"):
        load_agent(str(SAMPLE), other)
    load_agent(f"{SAMPLE},any_options=true", other)


def test_a_policy_too_large_to_load_is_not_written(tmp_path):
    with pytest.raises(OptionError, match="over the limit of 64 MB"):
        blind_policy(np.zeros(86), width=70_000).save(tmp_path / "p.npz", Origin.of(GAME, "", 0))
    assert list(tmp_path.iterdir()) == []
