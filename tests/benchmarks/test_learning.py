"""The benchmarks of learning run, at a size that says nothing of speed."""

import io
import json
import re

import pytest

from touchline.agents.training import make_plan, run
from touchline.benchmarks.learning import chart, curves, speed, stock


@pytest.fixture(autouse=True)
def _few_games(monkeypatch):
    monkeypatch.setattr(stock, "NUM_ENVS", 16)
    monkeypatch.setattr(run, "EVALUATIONS", 1)


def test_both_learners_give_points_that_make_a_chart(monkeypatch):
    for name, value in {"POINTS": 1, "GAMES": (2,)}.items():
        monkeypatch.setattr(curves, name, value)
    monkeypatch.setattr(
        curves,
        "make_plan",
        lambda game, settings, **more: make_plan(game, settings=settings | {"num_envs": 8}, **more),
    )
    points = [
        json.loads(line)
        for learner in (curves.STOCK, "observation")
        for seed in (1, 2)
        for line in curves.points("card_battler", 0.002, learner, 1, seed)
    ]
    assert [point["seed"] for point in points] == [1, 2, 1, 2]
    found = chart.curves_of(points)
    assert {name: runs.shape for name, runs in found["card_battler"].items()} == {
        curves.STOCK: (2, 1, 3),
        "observation": (2, 1, 3),
    }
    chart.draw_curves(found, picture := io.BytesIO())
    assert picture.getvalue().startswith(b"\x89PNG")


def test_the_stock_network_has_as_many_weights_as_ours(monkeypatch):
    models = []

    def noting(*arguments, **settings):
        models.append(stock.stock_model(*arguments, **settings))
        return models[-1]

    small = {"warm_start": 0, "num_envs": 64}
    monkeypatch.setattr(
        speed,
        "endless_plan",
        lambda game, seed, **more: make_plan(game, steps=10**9, settings=small | more),
    )
    for name, value in {"ROUNDS": 1, "SECONDS": 0.01, "stock_model": noting}.items():
        monkeypatch.setattr(speed, name, value)
    ours = re.search(r"([\d,]+) weights", speed.compared("card_battler"))[1].replace(",", "")
    theirs = sum(part.numel() for part in models[0].policy.parameters())
    assert theirs == pytest.approx(int(ours), rel=0.02)
