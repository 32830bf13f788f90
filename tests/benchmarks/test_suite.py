"""What the benchmark counts and reports. No test here depends on how fast anything is."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image

from tests.benchmarks.test_chart import REPORT
from tests.toy import high_card
from touchline.agents.training import Progress, run
from touchline.benchmarks import agents, machine, ours, suite
from touchline.benchmarks.peers import BOX2D, PEERS, PGX_LEDUC, RLCARD
from touchline.benchmarks.ratios import ratios
from touchline.benchmarks.startup import start_seconds
from touchline.benchmarks.tables import notes_of
from touchline.benchmarks.timing import Key
from touchline.envs import champion_v0, fito_football_v0

BRIEF = "--quick --rounds 2 --seconds 0.001"


def rates_of(report, work, size=1):
    rows = [row for row in report["measurements"] if (row["work"], row["size"]) == (work, size)]
    return {unit: figure["median"] for unit, figure in rows[0]["per_second"].items()}


def test_decisions_flicks_and_matches_are_reported_apart(touchline):
    report = touchline(
        f"bench fito_football {BRIEF} --sizes 8 1024 --threads 1 2 --json --chart a.png"
    )
    rates = rates_of(report, "batch", 1024)
    assert rates["decisions"] > 2 * rates["flicks"] > 100 * rates["games"] > 0
    assert rates_of(report, "flick scene").keys() == {"flicks"}
    assert rates_of(report, "network self-play")["decisions"] > 0
    assert report["games"][0]["state_bytes"] == fito_football_v0.GAME.rules.record.itemsize
    with Image.open("a.png") as chart:
        assert np.array(chart).std() > 0


def test_two_versions_of_a_game_are_measured_apart_under_the_released_keys(toy_versions):
    games = [kind.with_options() for kind in toy_versions]
    report = suite.run_benchmark(games, suite.Scope(threads=(1, 2), rounds=1, seconds=0.001))
    names = ["high_card_v0", "high_card_v1"]
    assert [game["name"] for game in report["games"]] == names
    assert [row["subject"] for row in report["measurements"] if row["work"] == "AEC loop"] == names
    assert [row["subject"] for row in report["ratios"]] == names
    released = json.loads(REPORT.read_text(encoding="utf-8"))
    assert report.keys() >= released.keys()
    for part in ("games", "measurements", "ratios"):
        assert report[part][0].keys() >= released[part][0].keys()


def test_the_network_the_expert_and_training_are_measured(touchline):
    report = touchline(f"bench card_battler {BRIEF} --agents --json")
    assert rates_of(report, "network self-play").keys() == rates_of(report, "training").keys()
    expert = rates_of(report, "expert")
    assert 20 < expert["simulations"] / expert["decisions"] <= 200


def test_a_game_without_a_network_or_a_machine_without_torch_has_fewer_rows(monkeypatch):
    monkeypatch.setattr(agents, "can_train", lambda: False)
    scope = suite.Scope(rounds=1, seconds=0.001, agents=True, workers=(1, 2))
    report = suite.run_benchmark([high_card.GAME.with_options()], scope)
    assert {row["work"] for row in report["measurements"]} == {
        "AEC loop",
        "batch",
        "playouts",
        "floor",
    }
    assert "Skipped training, which needs the extra 'train'." in notes_of(report)


def test_training_by_workers_leaves_out_the_start_up(touchline, monkeypatch):
    def train(game, plan, out, *, workers, watch, stop, clock):
        progress = Progress(plan=plan, seconds=60)
        assert plan.settings["warm_start"] == 0
        while not stop():
            more = {"steps": progress.steps + 600, "seconds": progress.seconds + 1 + 2 / workers}
            watch(progress := progress.model_copy(update=more))

    monkeypatch.setattr(run, "train", train)
    assert touchline(f"bench booked {BRIEF} --json")["training"]["by_workers"] == []
    rows = touchline(f"bench booked {BRIEF} --workers 2 --json")["training"]["by_workers"]
    found = [(r["workers"], r["steps_per_second"]["median"], r["gain"]["median"]) for r in rows]
    assert found == [(1, 200, 1), (2, 300, 1.5)]
    assert "300 (300–300)   1.50× (1.50–1.50)" in touchline(f"bench booked {BRIEF} --workers 2")


def test_a_missing_peer_is_named_and_the_others_get_their_ratios(touchline, monkeypatch):
    absent = PEERS[0]._replace(module="not_installed")
    monkeypatch.setattr(suite, "PEERS", [absent, *(p for p in PEERS if p.key == RLCARD)])
    printed = touchline(f"bench booked {BRIEF} --peers")
    assert "Skipped OpenSpiel crazy_eights from Python: not_installed is missing" in printed
    assert "The peers play other games" in printed
    assert [line for line in printed.splitlines() if "booked AEC loop" in line and "uno" in line]


def test_the_flicks_are_measured_and_drawn_without_box2d(touchline, monkeypatch):
    monkeypatch.setitem(sys.modules, "Box2D", None)
    monkeypatch.setattr(suite, "PEERS", [peer for peer in PEERS if peer.unit == "flicks"])
    report = touchline(f"bench fito_football {BRIEF} --peers --json --chart a.png")
    assert [peer["missing"] for peer in report["skipped"]] == ["Box2D"]
    assert [row["against"]["subject"] for row in report["ratios"]] == ["pymunk"]


def test_peak_memory_is_in_bytes():
    resident = psutil.Process().memory_info().rss
    assert resident / 2 < machine.peak_memory() < 200 * resident


def test_the_peers_run(long):
    """Pgx's games share one loop, and each takes long to compile."""
    chosen = [n for n, p in enumerate(PEERS) if long or p.module != "pgx" or p.key == PGX_LEDUC]
    chosen = [n for n in chosen if PEERS[n].installed or PEERS[n].key != BOX2D]  # it lacks wheels
    # In a process of its own, because a process that has started JAX cannot safely fork.
    script = (
        "from touchline.benchmarks.peers import PEERS\n"
        f"print(*(PEERS[n].prepare(0)() > 0 for n in {chosen}))"
    )
    environment = {**os.environ, "JAX_DISABLE_MOST_OPTIMIZATIONS": "1"}  # nothing is timed here
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.splitlines()[-1].split() == ["True"] * len(chosen)


def test_workloads_count_what_the_engine_did():
    # Two seats choose twice each; their last cards are forced, and are no decisions.
    for workload in ours.workloads(high_card.GAME.with_options(), [100], [1], seed=0):
        before = workload.totals()
        decisions = sum(
            workload.run() for _ in range(300 if workload.key.work == "AEC loop" else 3)
        )
        if workload.key.work != "floor":
            games = workload.totals()["games"] - before["games"]
            assert decisions / games == pytest.approx(4, rel=0.01)


def test_a_ratio_is_the_median_of_the_rounds_ratios():
    rates = {Key("champion", "AEC loop"): [60, 20, 90], RLCARD: [20, 10, 10]}
    measured = {key: {"decisions": rounds} for key, rounds in rates.items()}
    (row,) = ratios([champion_v0.GAME.with_options()], measured)
    assert row["ratio"] == {"median": 3, "low": 2, "high": 9}


def test_a_cold_start_gets_an_empty_cache_that_the_warm_ones_share(monkeypatch):
    caches = []

    def start(command, env, check):
        cache = Path(env["NUMBA_CACHE_DIR"])
        caches.append(len(list(cache.iterdir())))
        (cache / "compiled").touch()

    monkeypatch.setattr("subprocess.run", start)
    assert start_seconds(champion_v0.GAME.with_options()).keys() == {"cold", "warm"}
    assert caches == [0, 1, 1, 1, 1, 1]
