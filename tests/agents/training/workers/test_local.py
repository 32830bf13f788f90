"""Workers on one machine: what they learn, and how a run ends when one of them does not go on."""

import ipaddress
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from tests.agents.policy.test_policy import GAME
from tests.agents.training.workers import troubles
from tests.arena.contestants import is_running, until
from tests.test_samples_6234acf import FOLDER, game_of
from touchline.agents.policy import read_origin
from touchline.agents.training import Progress, WorkerError, make_plan, run, train
from touchline.agents.training.checkpoint import CHECKPOINT_FILE
from touchline.agents.training.workers import watchdog
from touchline.agents.training.workers.count import fitting_workers
from touchline.envs.core.errors import DivergenceError, OptionError

ROOT = Path(__file__).parents[4]
ENVIRONMENT = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path])}
SIZES, ROUND = {"num_envs": 7, "n_steps": 4}, 28
SCRIPT = """
import os
from pathlib import Path
from tests.agents.training.networks import Flat
from touchline.agents.training import make_plan, run, train
from touchline.envs import card_battler_v0

class Mine(Flat):
    pass

with open("starts", "a") as starts:
    starts.write("x")
run.EVALUATIONS, game = 1, card_battler_v0.GAME.with_options()
plan = make_plan(game, minutes=10, network="__main__:Mine", settings={"num_envs": 4})
train(game, plan, "run", workers=2, watch=lambda progress: Path("going").touch())
"""


@pytest.fixture(autouse=True)
def _in_a_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(run, "EVALUATIONS", 1)
    monkeypatch.setenv("FIRST", str(os.getpid()))
    for name in "HANG_SECONDS", "BEAT_SECONDS":  # to undo what `Impatient` does
        monkeypatch.setattr(watchdog, name, getattr(watchdog, name))


def plan_of(rounds, **more):
    return make_plan(GAME, steps=rounds * ROUND, evaluation_games=2, settings=SIZES, **more)


def further_workers():
    return [one for one in psutil.Process().children() if "touchline-workers" in str(one.cmdline())]


@pytest.mark.parametrize(
    ("num_envs", "cores", "workers"),
    [(2048, 1, 1), (2048, 6, 6), (2048, 64, 8), (300, 6, 2), (16, 6, 1)],
)
def test_the_default_fits_the_cores_and_the_settings(num_envs, cores, workers):
    plan = make_plan(GAME, steps=1, settings={"num_envs": num_envs})
    assert fitting_workers(plan, cores) == workers


@pytest.mark.parametrize(("workers", "cause"), [(0, "workers must"), (8, "share num_envs=7")])
def test_workers_that_cannot_share_the_games_are_refused(workers, cause):
    with pytest.raises(OptionError, match=cause):
        train(GAME, plan_of(1), "run", workers=workers)
    assert not Path("run").exists()


def test_a_stored_run_goes_on_with_any_workers_and_the_same_workers_give_the_same_policy():
    game, settings = game_of("champion"), {"num_envs": 16, "n_steps": 8, "snapshots": 1}
    settings |= {"layers": [8], "move_layers": [8]}

    def resumed(out, steps, workers):
        plan = make_plan(game, steps=steps, evaluation_games=2, settings=settings)
        return train(game, plan, out, resume=True, workers=workers).steps

    for out, workers in ("a", 1), ("b", 2), ("c", 2):
        Path(out).mkdir()
        shutil.copy(FOLDER / "champion_checkpoint.npz", Path(out, "checkpoint.npz"))
        assert resumed(out, 640, workers) == 640
    a, b, c = (CHECKPOINT_FILE.read(Path(out, "checkpoint.npz"), Progress)[1] for out in "abc")
    assert all(np.array_equal(b[name], c[name]) for name in b)
    assert not all(np.array_equal(a[name], b[name]) for name in b)
    counts = [name for name in a if name.endswith("/step")]
    assert [a[name] for name in counts] == [b[name] for name in counts] != []
    assert resumed("b", 768, 1) == 768
    assert further_workers() == []


def test_a_slow_first_worker_is_no_hang_and_another_workers_signal_saves_the_run(monkeypatch):
    monkeypatch.setenv("TROUBLE", "further SIGTERM")
    plan = plan_of(100, network=f"{troubles.__name__}:Impatient")

    def watch(progress):
        time.sleep(2 * troubles.PATIENCE * (progress.steps == ROUND))

    progress = train(GAME, plan, "run", workers=2, watch=watch)
    assert ROUND < progress.steps == read_origin("run/policy.npz").steps < 10 * ROUND


@pytest.mark.parametrize(
    ("trouble", "error", "cause"),
    [
        ("further SIGKILL", WorkerError, "worker 1 died with signal 9"),
        ("further SIGSTOP", WorkerError, "worker 1 has given no sign of life"),
        ("first hangs", WorkerError, "worker 0 hangs"),
        ("further diverges", DivergenceError, "diverged after .* became nan. The last good policy"),
    ],
)
def test_a_worker_in_trouble_stops_the_run_with_the_cause(trouble, error, cause, monkeypatch, long):
    if trouble in ("further SIGSTOP", "first hangs") and not long:
        pytest.skip("it waits for the watchdog, so it runs with --long")
    monkeypatch.setenv("TROUBLE", trouble)
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 0)
    plan, seen = plan_of(100, network=f"{troubles.__name__}:Impatient"), []
    with pytest.raises(error, match=cause):
        train(GAME, plan, "run", workers=2, watch=seen.append)
    assert further_workers() == []
    assert train(GAME, plan, "run", resume=True, stop=lambda: True).steps == seen[-1].steps > 0


def test_a_scripts_workers_know_its_network_listen_on_loopback_and_end_with_it(tmp_path):
    Path("script.py").write_text(SCRIPT)
    environment = ENVIRONMENT | {"TMPDIR": str(tmp_path), "GLOO_SOCKET_IFNAME": "elsewhere"}
    with subprocess.Popen([sys.executable, "script.py"], env=environment) as script:
        try:
            until(lambda: Path("going").exists() or script.poll() is not None, seconds=300)
            first = psutil.Process(script.pid)
            (further,) = first.children(recursive=True)
            sockets = [*first.net_connections(), *further.net_connections()]
        finally:
            script.send_signal(signal.SIGKILL)
    until(lambda: not is_running(further), seconds=20)
    assert {ipaddress.ip_address(one.laddr.ip).is_loopback for one in sockets} == {True}
    assert Path("starts").read_text() == "x"
