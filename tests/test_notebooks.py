"""The notebooks run, at a small size, and come with their pictures."""

import io
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image

from touchline.agents.training import run
from touchline.envs import champion_v0

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
SMALL = {"GAMES": 4, "STEPS": 1, "SEARCH": "search,simulations=4", "SECONDS": 0, "FLICKS": 100}
SMALL["GENERATIONS"] = 1
every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


@every_notebook
def test_it_runs(path, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(run, "EVALUATIONS", 1)
    plt.switch_backend("agg")
    parameters, *cells = code_cells(path)
    names = {}
    exec(parameters.source, {}, names)
    names = {name: SMALL[name] for name in names}
    for cell in cells:
        exec(compile(cell.source, path.name, "exec"), names)
    plt.close("all")


@every_notebook
def test_it_is_stored_with_pictures_and_no_errors(path):
    outputs = [output for cell in code_cells(path) for output in cell.outputs]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"] == []


@pytest.mark.parametrize("viewer", [None, "player_1"])
def test_an_env_shows_itself_as_its_viewers_picture(viewer):
    env = champion_v0.env(viewer=viewer)
    assert "image/png" not in DisplayFormatter().format(env)[0]
    env.reset(seed=0)
    shown = Image.open(io.BytesIO(DisplayFormatter().format(env)[0]["image/png"]))
    assert np.array_equal(shown, env.picture(viewer))
