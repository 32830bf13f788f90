"""`touchline train`: its folder, its interruptions and its refusals."""

import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

from tests.agents.policy.test_policy import GAME, SAMPLE
from touchline.agents.policy import read_origin
from touchline.agents.training import run
from touchline.agents.training.checkpoint import CHECKPOINT_FILE
from touchline.agents.training.folder import claimed
from touchline.agents.training.plan import Progress
from touchline.cli import training_run
from touchline.cli.main import _parser, main

SIZES = "--set layers=[8] --set n_steps=16 --set num_envs=16"
TINY = f"train card_battler --threads 1 --eval-games 2 {SIZES} --out run"
NETWORKS = "tests.agents.training.networks"
ROUND = 16 * 16
KILLED_IN_ROUND_3 = """
import os, signal, sys
from touchline.agents.training import run
from touchline.cli import main, training_run
run.CHECKPOINT_SECONDS = 0
training_run.Watcher.__call__ = lambda _, p: p.steps == 768 and os.kill(os.getpid(), signal.SIGKILL)
main.main(sys.argv[1:])
"""


@pytest.fixture(autouse=True)
def _one_evaluation(monkeypatch, touchline):
    monkeypatch.setattr(run, "EVALUATIONS", 1)


@pytest.fixture
def refusal(capsys):
    def refused(line):
        capsys.readouterr()
        assert main(shlex.split(line)) == 2
        (message,) = capsys.readouterr().err.splitlines()
        return message

    return refused


def checkpoint(folder="run"):
    return CHECKPOINT_FILE.read(Path(folder, "checkpoint.npz"), Progress)


def contents():
    return {path: path.read_bytes() for path in Path("run").rglob("[!.]*.*")}


def test_a_seed_and_a_number_of_steps_fix_the_policy(touchline):
    for out, seed in (("a", 3), ("b", 3), ("c", 4)):
        report = touchline(f"{TINY} --steps 1024 --seed {seed} --out {out} --json")
    assert (report["steps"], report["policy"]) == (1024, "c/policy.npz")
    assert [s["opponent"] for s in report["evaluations"][-1]["scores"]] == [
        "random_v0",
        "heuristic_v0",
    ]
    a, b, c = (checkpoint(out)[1] for out in "abc")
    assert all(np.array_equal(a[name], b[name]) for name in a)
    assert not np.array_equal(
        a["algorithm/network/value.1.weight"], c["algorithm/network/value.1.weight"]
    )
    assert read_origin("c/policy.npz").command.endswith(
        "--set num_envs=16 --threads 1 --seed 4 --workers 1"
    )


def test_the_moments_of_the_saves_do_not_change_a_resumed_run(touchline, monkeypatch):
    touchline(f"{TINY} --steps {ROUND}")
    for out, seconds in (("a", 1000), ("b", 0)):
        monkeypatch.setattr(run, "CHECKPOINT_SECONDS", seconds)
        touchline(f"{TINY} --steps {3 * ROUND} --resume --out {shutil.copytree('run', out)}")
    a, b = (checkpoint(out)[1] for out in "ab")
    assert all(np.array_equal(a[name], b[name]) for name in a)


def test_a_timed_run_ends_with_an_evaluation_against_its_opponent(touchline):
    report = touchline(f"{TINY} --minutes 0.002 --opponent {SAMPLE} --json")
    assert report["seconds"] >= 0.12
    assert report["evaluations"][-1]["scores"][-1]["opponent"] == str(SAMPLE)


def test_a_run_from_a_policy_is_evaluated_against_it(touchline):
    line = "train card_battler --steps 1 --eval-games 2 --set num_envs=4 --out run --json"
    scores = touchline(f"{line} --threads 1 --init pretrained_v1")["evaluations"][-1]["scores"]
    assert [score["opponent"] for score in scores] == ["random_v0", "heuristic_v0", "pretrained_v1"]


@pytest.mark.parametrize(("device", "threads"), [("cpu", 1), ("cuda", 3)])
def test_the_default_threads_fit_the_cores_that_the_process_may_use(monkeypatch, device, threads):
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 5, 6}, raising=False)
    line = f"train card_battler --steps 1 --out run --device {device}"
    training_run.prepare(arguments := _parser().parse_args(line.split()), [])
    assert arguments.threads == threads


@pytest.mark.parametrize(
    ("flags", "workers"),
    [
        ("", 3),
        ("--workers 5", 5),
        ("--threads 1", 1),
        ("--device cuda", 1),
        ("--set num_envs=256", 2),
    ],
)
def test_the_default_workers_fit_the_cores_and_the_flags(monkeypatch, flags, workers):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 5, 6}, raising=False)
    monkeypatch.setattr(run, "train", train := Mock(side_effect=KeyboardInterrupt))
    assert main(f"train card_battler --steps 1 --out run {flags}".split()) == 130
    assert train.call_args.kwargs["workers"] == workers
    assert train.call_args.args[1].origin.command.endswith(f"--workers {workers}")


def test_resume_begins_a_run_in_a_new_folder(touchline):
    assert touchline(f"{TINY} --steps 1 --resume --json")["steps"] == ROUND


def test_a_timed_run_skips_the_evaluations_that_it_cannot_afford(touchline, monkeypatch):
    monkeypatch.setattr(run, "EVALUATIONS", 1000)
    monkeypatch.setattr(run, "MOST_EVALUATING", -1)
    assert len(touchline(f"{TINY} --minutes 0.002 --json")["evaluations"]) == 1


def test_ctrl_c_saves_and_resume_restores_everything(touchline, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(
            training_run.Watcher,
            "__call__",
            lambda _, progress: progress.steps == 6 * ROUND and signal.raise_signal(signal.SIGINT),
        )
        assert main(shlex.split(f"{TINY} --steps {8 * ROUND}")) == 130
    assert "Saved at 75%; add --resume" in capsys.readouterr().err
    progress, saved = checkpoint()
    assert progress.steps == 6 * ROUND
    groups = {name.removeprefix("algorithm/").split("/")[0] for name in saved}
    assert groups == {"network", "average", "optimizer", "pool"}

    touchline(f"{TINY} --steps {6 * ROUND} --resume")  # nothing is left to do
    restored = checkpoint()[1]
    assert restored.keys() == saved.keys()
    assert all(np.array_equal(restored[name], saved[name]) for name in saved)

    assert touchline(f"{TINY} --steps {8 * ROUND} --resume --json")["steps"] == 8 * ROUND
    assert checkpoint()[1]["algorithm/optimizer/value.1.weight/step"] == 8


@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_request_to_end_saves_even_if_it_is_repeated(monkeypatch, name, status):
    def watch(_, progress):
        if progress.steps == 2 * ROUND:
            signal.raise_signal(number)
            signal.raise_signal(number)

    def unhandled(*_):
        pytest.fail("the command has no handler")

    monkeypatch.setattr(training_run.Watcher, "__call__", watch)
    before = signal.signal(number := getattr(signal, name), unhandled)
    try:
        assert main(shlex.split(f"{TINY} --steps {8 * ROUND}")) == status
    finally:
        assert signal.signal(number, before) is unhandled
    assert checkpoint()[0].steps == read_origin("run/policy.npz").steps == 2 * ROUND


@pytest.mark.parametrize("again", ["", "--resume"])
@pytest.mark.parametrize("step", ["policy.Policy.packed", "policy.archive.Archive.write"])
def test_a_run_whose_first_save_failed_starts_again(touchline, refusal, monkeypatch, step, again):
    def full_disk(*_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(f"touchline.agents.{step}", full_disk)
        assert "No space left" in refusal(f"{TINY} --steps 1")
    assert touchline(f"{TINY} --steps 1 {again} --json")["steps"] == ROUND


def test_a_trained_policy_without_its_checkpoint_is_kept(touchline, refusal):
    touchline(f"{TINY} --steps 1 --out other")
    Path("run").mkdir()
    shutil.copy("other/policy.npz", "run")
    before = contents()
    for again in ("", "--resume"):
        assert "already holds a run's policy.npz" in refusal(f"{TINY} --steps 1 {again}")
    assert contents() == before


def test_a_killed_run_resumes_from_its_last_checkpoint(touchline):
    line = f"{TINY} --steps {64 * ROUND}"
    killed = subprocess.run([sys.executable, "-c", KILLED_IN_ROUND_3, *shlex.split(line)])
    assert killed.returncode == -signal.SIGKILL
    assert checkpoint()[0].steps == read_origin("run/policy.npz").steps == 3 * ROUND
    Path("run/.checkpoint.npz.1.part").write_text("half a file")
    assert touchline(f"{TINY} --steps {5 * ROUND} --resume --json")["steps"] == 5 * ROUND
    assert checkpoint()[1]["algorithm/optimizer/value.1.weight/step"] == 5
    assert not list(Path("run").glob("*.part"))


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_checkpoint_is_resumed_with_the_settings_that_it_began_with(touchline, version):
    Path("run").mkdir()
    shutil.copy(SAMPLE.with_name(f"checkpoint_format_{version}.npz"), "run/checkpoint.npz")
    recipe = checkpoint()[0].plan.recipe
    sizes = "--set layers=[4] --set move_layers=[4] --set num_envs=4 --eval-games 2 --threads 1"
    report = touchline(f"train fito_football {sizes} --steps 320 --out run --resume --json")
    assert [evaluation["steps"] for evaluation in report["evaluations"]] == [64, 128, 192, 256, 320]
    assert checkpoint()[0].plan.recipe == recipe
    assert (recipe.algorithm.n_steps, recipe.run.self_play, recipe.run.heuristics) == (16, 0, 11)


def test_another_run_is_never_overwritten(touchline, refusal):
    line = f"{TINY} --steps 1"
    touchline(line)
    before = contents()
    assert "already holds a run" in refusal(line)
    for change, cause in {
        "--seed 1": "seed=0, not 1",
        "--option tiebreak=draw": "tiebreak='extra_time', not 'draw'",
        "--set layers=[9]": "layers=(8,), not (9,)",
        "--set gamma=0.5": "gamma=0.998, not 0.5",
        "--teacher random": "teacher=None, not 'random_v0'",
        "--opponent random": "opponent=None, not 'random_v0'",
    }.items():
        assert f"the run in 'run' has {cause}" in refusal(f"{line} --resume {change}")
    with claimed(Path("run"), resume=True):
        assert "another run is training" in refusal(f"{line} --resume")
    assert contents() == before


def test_a_damaged_checkpoint_is_refused(touchline, refusal):
    line, path = f"{TINY} --steps 1", Path("run/checkpoint.npz")
    touchline(line)
    progress, arrays = checkpoint()
    for lost in ("algorithm/network/value.1.bias", "algorithm/optimizer/value.1.bias/mean"):
        CHECKPOINT_FILE.write(path, progress, {k: a for k, a in arrays.items() if k != lost})
        assert "is damaged" in refusal(f"{line} --resume")
    path.write_bytes(path.read_bytes()[:1000])
    assert "cannot read checkpoint file" in refusal(f"{line} --resume")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (TINY, "--minutes --steps is required"),
        (f"{TINY} --steps 0", "steps"),
        (f"{TINY} --steps 1 --opponent random --set self_play=8", "self_play has no effect"),
        (f"{TINY} --steps 1 --threads 0", "threads"),
        (f"{TINY} --steps 1 --seed -1", "seed"),
        (f"{TINY} --steps 1 --opponent nobody", "unknown agent"),
        (f"{TINY} --steps 1 --set entropy=1", "did you mean 'ent_coef'"),
        (f"{TINY} --steps 1 --set entropy", "KEY=VALUE"),
        (f"{TINY} --steps 1 --set layers=[1025]", "less than or equal to 1024"),
        (f"{TINY} --steps 1 --set features=pixels", "or observation or features_v1"),
        (f"{TINY} --steps 1 --device abacus", "cannot use the device 'abacus'"),
        (f"{TINY} --steps 1 --device cuda:99", "cannot use the device 'cuda:99'"),
        (f"{TINY} --steps 1 --init search", "imitate 'search_v0' as the teacher"),
        (
            f"{TINY} --steps 1 --init pretrained_v0",
            "layers must be (128, 128), because the run starts",
        ),
        (f"{TINY} --steps 1 --teacher search --set warm_start=0", "a teacher needs warm_start"),
        (f"{TINY} --steps 1 --network {NETWORKS}:Flat", "layers has no effect"),
        (f"train champion --steps 1 --out run --network {NETWORKS}:Misshapen", "of the shapes"),
        ("train champion --steps 1 --out run --network torch.nn:Linear", "failed: TypeError"),
        ("train champion --steps 1 --out run --network mine", "package.module:Class"),
        (f"{TINY} --steps 1 --out {SAMPLE}", "cannot write to"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(refusal, line, cause):
    assert cause in refusal(line)
    assert contents() == {}


def test_without_the_extra_it_says_how_to_install_it(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorboard", None)
    assert 'pip install ".[train]"' in refusal(f"train {GAME.name} --minutes 1 --out run")
