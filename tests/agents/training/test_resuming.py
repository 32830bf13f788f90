"""What a run rests on, what it leaves in its folder, and which deals it meets."""

import itertools
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

from tests.agents.policy.test_policy import GAME, SAMPLE
from tests.samples import SAMPLES
from touchline.agents.policy import load_policy, read_origin
from touchline.agents.running.runner import Runner
from touchline.agents.training import run
from touchline.agents.training.best_response import exploitability
from touchline.agents.training.checkpoint import CHECKPOINT_FILE
from touchline.agents.training.folder import claimed, snapshot_name
from touchline.agents.training.plan import Progress, make_plan
from touchline.agents.training.run import train
from touchline.envs.core.errors import OptionError

ROUND, SIZES = 64, {"num_envs": 16, "n_steps": 4}
OWN_CODE = """
from pathlib import Path
from tests.agents.training.networks import Flat
from touchline.agents import load_agent
import own_helper

def factory(game):
    return load_agent(Path("choice.txt").read_text(), game)
"""


class Killed(BaseException):
    """Nothing is saved on its way out, as after SIGKILL."""


@pytest.fixture(autouse=True)
def _small_run_in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(run, "EVALUATIONS", 1)
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 10**6)


def plan_of(rounds, settings=SIZES, **arguments):
    return make_plan(GAME, steps=rounds * ROUND, evaluation_games=2, settings=settings, **arguments)


def trained(rounds, watch=None, **arguments):
    return train(GAME, plan_of(rounds, **arguments), "run", resume=True, watch=watch)


def contents():
    return {path: path.read_bytes() for path in Path("run").rglob("*") if path.is_file()}


def replace_policy(path):
    origin = read_origin(SAMPLE).model_copy(update={"steps": 0, "seed": 99})
    load_policy(SAMPLE, GAME).save("other.npz", origin)
    Path(path).parent.mkdir(exist_ok=True)
    Path("other.npz").replace(path)


@pytest.fixture
def _own_files(monkeypatch, tmp_path):
    shutil.copy(SAMPLE, "rival.npz")
    Path("own_code.py").write_text(OWN_CODE)
    Path("own_helper.py").write_text("SIZE = 1")
    Path("choice.txt").write_text("random")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for module in ("own_code", "own_helper"):
        sys.modules.pop(module, None)


@pytest.mark.usefixtures("_own_files")
@pytest.mark.parametrize(
    ("role", "name", "file", "part"),
    [
        ("opponent", "rival.npz", "rival.npz", "the file 'rival.npz'"),
        ("init", "rival.npz", "rival.npz", "the file 'rival.npz'"),
        ("teacher", "own_code:factory", "own_helper.py", "the module 'own_helper'"),
        ("teacher", "own_code:factory", "choice.txt", "the file 'choice.txt'"),
        ("network", "own_code:Flat", "own_helper.py", "the module 'own_helper'"),
    ],
)
def test_a_run_resumes_only_with_what_it_began_with(role, name, file, part):
    train(GAME, plan_of(1, **{role: name}), "run", stop=lambda: True)
    before, original = contents(), Path(file).read_bytes()
    if file == "rival.npz":
        replace_policy(file)
    else:
        Path(file).write_text("heuristic")
    with pytest.raises(OptionError, match=f"cannot resume: {part} has changed"):
        trained(1, **{role: name})
    assert contents() == before
    Path(file).write_bytes(original)
    assert trained(1, **{role: name}).steps == ROUND


def test_a_stored_run_knows_its_opponent_and_its_files():
    shutil.copytree(SAMPLES / "run_format_3", "run")
    sizes = SIZES | {"layers": [2], "move_layers": [2]}
    replace_policy("rival.npz")
    with pytest.raises(OptionError, match=r"the file 'rival\.npz' has changed"):
        trained(2, opponent="rival.npz", settings=sizes)
    shutil.copy(SAMPLE, "rival.npz")
    progress = trained(2, opponent="rival.npz", settings=sizes)
    assert [evaluation.steps for evaluation in progress.evaluations] == [ROUND, 2 * ROUND]


def stored_as_format_2(**changes):
    progress, arrays = CHECKPOINT_FILE.read("run/checkpoint.npz", Progress)
    header = progress.model_dump(mode="json", exclude={"fingerprint"})
    recipe = header["plan"].pop("settings") | {"self_play": 8}
    del recipe["algorithm"]
    header["plan"]["opponent"] = next(iter(header["plan"].pop("opponents")), None)
    header["plan"] |= {"recipe": {"layers": [3]} | recipe} | changes
    text = json.dumps(header | {"kind": "checkpoint", "format": 2}).replace('_v0"', '"')
    arrays = {name.removeprefix("algorithm/"): array for name, array in arrays.items()}
    np.savez("run/checkpoint.npz", header=np.frombuffer(text.encode(), np.uint8), **arrays)
    for name in ("files.json", "plan.toml", "metrics.csv"):
        Path("run", name).unlink()


def test_a_run_of_format_2_resumes_with_version_0_and_without_what_had_no_effect():
    trained(1, init="pretrained_v0", opponent="random")
    stored_as_format_2(init="pretrained,temperature=0", chosen=[*SIZES, "self_play"])
    with pytest.raises(OptionError, match="init='pretrained_v0', not 'pretrained_v1'"):
        trained(2, init="pretrained_v1", opponent="random")
    progress = trained(2, init="pretrained", opponent="random")
    assert (progress.plan.init, *progress.plan.opponents) == ("pretrained_v0", "random_v0")
    rivals = [[score.opponent for score in one.scores] for one in progress.evaluations]
    assert rivals == [["random_v0", "heuristic_v0", "pretrained_v0"]] * 2


def test_a_run_of_format_2_with_a_users_network_resumes():
    trained(1, network=(network := "tests.agents.training.networks:Flat"))
    stored_as_format_2()
    assert trained(2, network=network).steps == 2 * ROUND


def test_a_bare_name_in_a_new_run_is_stored_as_the_newest_version():
    plan = plan_of(1, init="pretrained", opponent="Pretrained,temperature=0", teacher="random")
    names = "pretrained_v2", "pretrained_v2,temperature=0", "random_v0"
    assert (plan.init, *plan.opponents, plan.teacher) == names


def test_a_resumed_run_keeps_nothing_of_the_training_that_a_kill_lost():
    def kill(progress):
        if progress.steps == 7 * ROUND:
            raise Killed

    trained(2)
    with pytest.raises(Killed):
        trained(8, watch=kill)
    assert Path("run", snapshot_name(7 * ROUND)).exists()
    replace_policy(own := Path("run", snapshot_name(6 * ROUND)))
    trained(3)
    kept = [Path("run", snapshot_name(rounds * ROUND)) for rounds in (1, 2, 3)]
    assert sorted(Path("run/snapshots").iterdir()) == [*kept, own]
    logs = EventAccumulator("run/tensorboard").Reload()
    assert [event.step for event in logs.Tensors("time/fps")] == [ROUND, 2 * ROUND, 3 * ROUND]


def test_a_kill_takes_back_no_evaluation(monkeypatch):
    def kill(progress):
        if progress.evaluations:
            raise Killed

    monkeypatch.setattr(run, "EVALUATIONS", 2)
    with pytest.raises(Killed):
        trained(2, watch=kill)
    assert len(CHECKPOINT_FILE.read("run/checkpoint.npz", Progress)[0].evaluations) == 1


def test_a_run_replaces_no_file_that_it_did_not_make():
    trained(1)
    for name in ("policy.npz", "curve.png", snapshot_name(2 * ROUND)):
        replace_policy(path := Path("run", name))
        own = path.read_bytes()
        with pytest.raises(OptionError, match=f"did not make .*{path.name}"):
            trained(2)
        assert path.read_bytes() == own
        path.unlink()
    assert trained(2).steps == 2 * ROUND


def test_a_new_run_keeps_a_policy_that_claims_no_steps():
    replace_policy("run/policy.npz")
    with pytest.raises(OptionError, match=r"already holds a run's policy\.npz"):
        trained(1)


def test_a_file_is_still_the_runs_if_a_kill_came_before_its_replacement():
    with claimed(Path("run"), resume=False) as folder:
        folder.write("notes", b"old")
        folder.write("notes", b"new")
    Path("run/notes").write_bytes(b"old")
    with claimed(Path("run"), resume=False) as folder:
        assert folder.made("notes")


def test_neighbouring_seeds_and_the_parts_of_a_run_share_no_deal(monkeypatch):
    seeded, original = [], Runner.seed

    def noting(runner, deals, *others, **named):
        seeded.append(frozenset(np.ravel(deals).tolist()))
        original(runner, deals, *others, **named)

    monkeypatch.setattr(Runner, "seed", noting)
    for seed in (0, 1):
        plan = plan_of(1, opponent="random", seed=seed).model_copy(update={"evaluation_games": 20})
        train(GAME, plan, str(seed))
        exploitability(GAME, plan, str(seed), games=20)
    # Each run samples its features, trains, evaluates on one set of deals and is scored.
    assert len(parts := set(seeded)) == 2 * 4
    assert all(one.isdisjoint(other) for one, other in itertools.combinations(parts, 2))
