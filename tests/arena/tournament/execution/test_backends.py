"""The same tournament in one process, in killed local workers and on a cluster that loses one."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.arena.contestants import is_running, until, worker_stuck_at
from tests.arena.tournament.test_run import POLICY, outputs
from touchline.cli.main import main

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[4]
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT)}
ISOLATED = [
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "-",
]


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """The command's arguments, the file that makes its agent hang, and what it must write."""
    folder = tmp_path_factory.mktemp("reference")
    gate = folder / "gate"
    agents = [f"tests.arena.contestants:gated,gate={gate}", "policy.npz", "random"]
    arguments = ["tournament", "card_battler", *agents, "--games", "95", "--out", "cup", "--json"]
    arguments += ["--seed", "0"]
    shutil.copy(POLICY, folder / "policy.npz")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert main(arguments) == 0
    return arguments, gate, outputs(folder / "cup")


@pytest.fixture(autouse=True)
def in_a_folder_with_the_policy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(POLICY, "policy.npz")


def test_kill_9_leaves_no_orphan_and_loses_no_game(reference, capfd):
    arguments, gate, expected = reference
    command = [sys.executable, "-m", "touchline", *arguments, "--workers", "2"]
    gate.touch()
    with subprocess.Popen(command, env=ENVIRONMENT) as parent:
        try:
            results = Path("cup/results.sqlite")
            until(lambda: results.exists() and results.stat().st_size > 20_000)
            worker_stuck_at(gate)
            family = psutil.Process(parent.pid).children(recursive=True)
        finally:
            parent.send_signal(signal.SIGKILL)
    assert len(family) >= 3
    until(lambda: not any(map(is_running, family)), seconds=20)
    assert main([*arguments, "--resume"]) == 0
    assert outputs(Path("cup")) == expected
    assert capfd.readouterr().out.encode() == expected[0]  # the agent's prints are not in it


@pytest.mark.parametrize(
    ("workers", "number", "status"),
    [
        (1, signal.SIGTERM, 143),
        (1, signal.SIGINT, 130),
        (1, signal.SIGKILL, -9),
        (2, signal.SIGTERM, 143),
        (2, signal.SIGINT, 130),
        (2, signal.SIGKILL, -9),
    ],
)
def test_no_signal_leaves_an_agents_own_processes_running(workers, number, status):
    agent, note = "tests.arena.contestants:with_helpers,note=pids", Path("pids")
    line = f"tournament card_battler {agent} random --games 4 --out cup --workers {workers}"
    with subprocess.Popen(
        [sys.executable, "-m", "touchline", *line.split()],
        env=ENVIRONMENT,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # ignored under `&`
    ) as parent:
        try:
            until(note.exists)
            family = psutil.Process(parent.pid).children(recursive=True)
            family += [psutil.Process(int(pid)) for pid in note.read_text().split()]
        finally:
            parent.send_signal(number)
    assert parent.returncode == status
    until(lambda: not any(map(is_running, family)), seconds=20)


def test_a_dask_cluster_survives_the_loss_of_a_worker(reference):
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"]).returncode:
        pytest.skip("Dask is only started in a network namespace, and none can be made here")
    arguments, gate, expected = reference
    script = [sys.executable, "-m", "tests.arena.tournament.execution.cluster_run", gate]
    gate.touch()
    printed = subprocess.check_output(
        [*ISOLATED, *script, *arguments], env=ENVIRONMENT, text=True, timeout=300
    )
    assert printed.splitlines()[-1] == "0 [-9, 0]"
    assert outputs(Path("cup")) == expected
