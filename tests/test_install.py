"""A wheel holds every file, and plays far from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDERS = {"app": "", **{name: name for name in ("envs", "agents", "arena", "benchmarks")}}


def files_in(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder) for path in paths if "__pycache__" not in path.parts}


def test_a_wheel_is_whole_and_runs_elsewhere(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, source], check=True)
    install = ["install", "--no-deps", "--no-compile", "-t", site]
    subprocess.run([*pip, *install, *tmp_path.glob("*.whl")], check=True)
    shutil.rmtree(source)

    expected = {
        place / path for folder, place in FOLDERS.items() for path in files_in(ROOT / folder)
    }
    assert files_in(site / "touchline") == expected
    script = "import touchline.cli.main as cli; print(cli.__file__); cli.main(['list'])"
    environment = {**os.environ, "PYTHONPATH": str(site)}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=site, env=environment, text=True
    )
    assert printed.startswith(str(site))
    assert "fito_football" in printed
