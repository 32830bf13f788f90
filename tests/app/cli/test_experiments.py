"""Plan files, what a run records of itself, and `touchline compare`."""

import csv
import shutil
import tomllib
from pathlib import Path

import pytest
from PIL import Image
from scipy import stats

from tests.app.cli.test_train import refusal
from tests.games import NAMES
from tests.samples import SAMPLES
from touchline.agents.training import Progress, make_plan, run
from touchline.agents.training.checkpoint import CHECKPOINT_FILE
from touchline.agents.training.comparison import grouped, read_runs
from touchline.agents.training.metrics import Metrics
from touchline.agents.training.plan import Evaluation, Score, training_game
from touchline.agents.training.plan_file import plan_text, read_plan
from touchline.envs.catalog import find_game

__all__ = ["refusal"]
ROUND = 16 * 16
PLAN = """
game = "card_battler"
steps = 512
seed = 3
eval_games = 2
threads = 1
out = "run"

[settings]
layers = [8]
n_steps = 16
num_envs = 16
ent_coef = 0.5

[options]
max_steps = 300
"""


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def _plan(monkeypatch, touchline):
    monkeypatch.setattr(run, "EVALUATIONS", 1)
    monkeypatch.setattr(run._Run, "_save_curve", lambda _: None)  # slow to draw
    Path("run.toml").write_text(PLAN)


def rows():
    return list(csv.DictReader(Path("run/metrics.csv").read_text().splitlines()))


def weights(folder):
    arrays = CHECKPOINT_FILE.read(Path(folder, "checkpoint.npz"), Progress)[1]
    return {name: array.tobytes() for name, array in arrays.items()}


def test_flags_override_a_plan_and_the_runs_own_plan_repeats_it(touchline):
    flags = "--seed 0 --set Ent-Coef=0.1 --option max_steps=200 --opponent random"
    touchline(f"train --plan run.toml {flags} card_battler")
    own = read_plan("run/plan.toml")
    assert (own.game, *own.opponent) == ("card_battler_v0", "random_v0")
    assert (own.seed, own.steps, own.workers, own.options["max_steps"]) == (0, 512, 1, 200)
    assert (own.settings["ent_coef"], own.settings["layers"]) == (0.1, [8])
    assert "gamma" in own.settings
    touchline("train --plan run/plan.toml --out again")
    assert weights("again") == weights("run")
    assert Path("again/plan.toml").read_text() == Path("run/plan.toml").read_text()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("given", [{}, {"opponent": "random", "settings": {"warm_start": 1}}])
def test_a_written_plan_holds_every_setting_and_option(name, given):
    kind = find_game(name)
    game = training_game(kind.with_options(config=SAMPLES / f"{name}_config_format_1.toml"))
    plan = make_plan(game, minutes=1.5, seed=2**64 - 1, **given)
    read = tomllib.loads(plan_text(game, plan, 1, 1, "cpu"))
    keywords = {key: read.get(key) for key in ("minutes", "seed", "opponent", "settings")}
    again = make_plan(kind.from_dict(read["options"]), **keywords)
    assert (again.origin, again.settings, again.minutes) == (plan.origin, plan.settings, 1.5)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("seed", "sead", "plan file 'run.toml': unknown key 'sead'"),
        ("ent_coef", "entropy", "ent_coef"),
        ("ent_coef = 0.5", "gamma = 2", "gamma"),
        ("ent_coef = 0.5", "warm_start = 0\nwarm_rate = 0.01", "warm_rate has no effect"),
        ("max_steps", "max_step", "unknown key 'max_step'"),
        ("seed = 3", "minutes = 1", "either minutes or steps"),
        ("seed = 3", "workers = 17", "17 workers cannot share"),
        ("seed = 3", "format = 2", "has format 2"),
        ('game = "card_battler"', "", "GAME is required"),
        ('out = "run"', "", "--out is required"),
    ],
)
def test_a_bad_plan_is_refused_by_name_before_anything_is_written(old, new, cause, refusal):
    Path("run.toml").write_text(PLAN.replace(old, new))
    assert cause in refusal("train --plan run.toml")
    assert not Path("run").exists()


def test_a_kill_between_the_metrics_and_the_checkpoint_leaves_no_row_twice(touchline, monkeypatch):
    write = CHECKPOINT_FILE.write

    def killed_in_round_3(path, progress, arrays):
        if progress.steps == 3 * ROUND:
            raise Killed
        write(path, progress, arrays)

    with monkeypatch.context() as patch:
        patch.setattr(run, "CHECKPOINT_SECONDS", 0)
        patch.setattr(CHECKPOINT_FILE, "write", killed_in_round_3)
        with pytest.raises(Killed):
            touchline(f"train --plan run.toml --steps {4 * ROUND}")
    first, second, _ = ({name: cell for name, cell in row.items() if cell} for row in rows())
    report = touchline("train --plan run.toml --resume --json")
    assert [int(row["steps"]) for row in rows()] == [ROUND, 2 * ROUND]
    assert rows()[0].items() >= first.items()
    assert rows()[1].items() >= second.items()
    (score, _) = report["evaluations"][0]["scores"]
    assert float(rows()[1]["score_low/random_v0"]) == pytest.approx(score["low"])
    assert read_plan("run/plan.toml").steps == 2 * ROUND


def test_edited_records_are_kept_and_stop_no_run(touchline):
    touchline(f"train --plan run.toml --steps {ROUND}")
    Path("run/metrics.csv").write_text("mine")
    Path("run/plan.toml").write_text(PLAN)
    with pytest.warns(UserWarning, match="is left as it is") as warned:
        assert touchline("train --plan run/plan.toml --resume --json")["steps"] == 2 * ROUND
    assert len(warned) == 2
    assert (Path("run/metrics.csv").read_text(), Path("run/plan.toml").read_text()) == (
        "mine",
        PLAN,
    )
    Path("run/metrics.csv").unlink()
    Path("run/plan.toml").unlink()
    touchline("train --plan run.toml --resume")
    assert [bool(row["score/random_v0"]) for row in rows()] == [True, True]


def test_a_long_runs_metrics_are_thinned():
    metrics, start = (
        Metrics(),
        Progress(plan=make_plan(find_game(NAMES[0]).with_options(), steps=1)),
    )
    for steps in range(1, 10_001):
        metrics.add(start.model_copy(update={"steps": steps}), {}, always=steps == 9_999)
    assert {*range(1, 1000), 9_999} < set(metrics.rows)
    assert len(metrics.rows) < 3400


def test_the_samples_of_format_1_open():
    assert read_plan(SAMPLES / "plan_format_1.toml").settings["ent_coef"] == 0.5
    assert list(Metrics.read(SAMPLES / "metrics_format_1.csv", ROUND).rows) == [ROUND]


def stored(folder, seed, scores, game="card_battler", fingerprint=None, **settings):
    """A run of 200 steps, which was evaluated at the steps that `scores` has."""
    plan = make_plan(find_game(game).with_options(), steps=200, seed=seed, settings=settings)
    evaluations = [
        Evaluation(
            steps=steps,
            seconds=steps,
            scores=[Score(opponent="$a_$", games=9, score=score, low=0, high=1)],
        )
        for steps, score in scores.items()
    ]
    progress = Progress(
        plan=plan, steps=max(scores), evaluations=evaluations, fingerprint=fingerprint or {}
    )
    CHECKPOINT_FILE.write(Path(folder, "checkpoint.npz"), progress, {})


def test_runs_are_grouped_by_their_settings_with_an_interval_over_seeds(touchline):
    stored("a1", 1, {100: 0.2, 200: 0.5})
    stored("b1", 1, {200: 0.9}, gamma=0.5)
    stored("a2", 2, {50: 0.1, 200: 0.55})
    stored("a3", 3, {100: 0.3, 200: 0.63}, algorithm="ppo")
    stored("a4", 4, {100: 0.0})
    report = touchline("compare a1 b1 a2 a3 a4 --json --chart runs.png")
    usual, other = report["groups"]
    assert (usual["runs"], other["differences"]) == (["a1", "a2", "a3"], {"gamma": 0.5})
    low, high = stats.ttest_1samp([0.5, 0.55, 0.63], 0).confidence_interval()
    assert usual["scores"]["$a_$"] == pytest.approx({"mean": 0.56, "low": low, "high": high})
    assert other["scores"]["$a_$"] == {"mean": 0.9, "low": None, "high": None}
    assert report["unfinished"] == [{"run": "a4", "done": 0.5}]
    with Image.open("runs.png") as chart:
        assert chart.format == "PNG"
    printed = touchline("compare a1 b1 a2 a3 a4")
    assert f"0.560 ({low:.3f} to {high:.3f})" in printed
    assert "Left out 'a4'" in printed
    curve = grouped(read_runs(["a1", "a2", "a3"]))[0].curve("$a_$", "steps")
    assert [(steps, round(one.mean, 6)) for steps, one in curve] == [(100, 0.25), (200, 0.56)]


def test_runs_of_other_code_are_not_pooled(touchline):
    for seed in (1, 2):
        stored(f"r{seed}", seed, {200: 0.5}, fingerprint={"mine": str(seed) * 64})
    groups = touchline("compare r1 r2 --json")["groups"]
    assert [group["label"] for group in groups] == [f"hash of mine={n * 8}" for n in "12"]


def test_runs_that_cannot_be_compared_are_refused(refusal):
    stored("a", 1, {200: 0.5})
    stored("half", 2, {100: 0.5})
    stored("other", 1, {200: 0.5}, game="booked")
    shutil.copytree("a", "copy")
    assert "'a' and 'copy' have the same settings and the same seed" in refusal("compare a copy")
    assert "one game at a time" in refusal("compare a other")
    assert "none of these runs has finished" in refusal("compare half")
    assert "'run.toml' is no training run's folder" in refusal("compare a run.toml")
    assert "part of the training run" in refusal("compare a --chart a/curve.png")


def test_a_released_run_is_compared(touchline):
    Path("old").mkdir()
    shutil.copy(SAMPLES / "6234acf" / "champion_checkpoint.npz", "old/checkpoint.npz")
    (group,) = touchline("compare old --json")["groups"]
    assert "heuristic_v0" in group["scores"]
