"""`touchline train` under `torchrun`, on two machines that share nothing but a wire."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agents.training.workers import troubles
from tests.agents.training.workers.test_local import ENVIRONMENT
from touchline.agents.policy import read_origin
from touchline.agents.training import run
from touchline.cli.main import main

ISOLATED = ["unshare", "--map-root-user", "--net"]
LINE = (
    "train card_battler --eval-games 2 --set num_envs=8 --set n_steps=4 --out run --resume --json"
)


def test_a_run_resumes_on_two_machines_of_which_the_first_has_the_folder(tmp_path, monkeypatch):
    wire = ["ip", "link", "add", "wire", "type", "veth"]
    if not all(map(shutil.which, ["unshare", "nsenter", "ip"])) or subprocess.call(ISOLATED + wire):
        pytest.skip("torchrun is only started in network namespaces, and none can be made here")
    for machine in "01":
        (tmp_path / machine).mkdir()
    monkeypatch.chdir(tmp_path / "0")
    monkeypatch.setattr(run, "EVALUATIONS", 1)
    assert main([*LINE.split(), "--steps", "32"]) == 0
    script = Path(__file__).with_name("two_machines.sh")
    command = [
        "sh",
        script,
        sys.executable,
        "-m",
        troubles.__name__,
        *LINE.split(),
        "--steps",
        "128",
    ]
    subprocess.run([*ISOLATED, *command], cwd=tmp_path, env=ENVIRONMENT, timeout=240, check=True)
    report = json.loads((tmp_path / "printed0").read_text())
    assert [evaluation["steps"] for evaluation in report["evaluations"]] == [32, 128]
    assert read_origin("run/policy.npz").command.endswith("--workers 2")
    assert ((tmp_path / "printed1").read_text(), list((tmp_path / "1").iterdir())) == ("", [])
