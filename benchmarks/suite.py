"""One run of the benchmark, from the scope to a report for JSON."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from touchline.benchmarks import agents, flick_scene, ours, ratios
from touchline.benchmarks.learning import workers
from touchline.benchmarks.machine import describe_machine
from touchline.benchmarks.peers import PEERS
from touchline.benchmarks.startup import start_seconds
from touchline.benchmarks.timing import Workload, measure, spread
from touchline.envs.catalog import distinct_name
from touchline.envs.core.batch.buffers import bytes_a_game
from touchline.envs.core.compiled.side_by_side import usable_cores
from touchline.envs.core.game import AnyGame

REPORT_FORMAT = 1
SIZES = (1, 16, 256, 1024, ratios.THREADED_SIZE, ratios.SMALL_SIZE, 16384, ratios.LARGE_SIZE)


def thread_counts() -> tuple[int, ...]:
    """The powers of two below the number of cores, and that number."""
    cores = usable_cores()
    return tuple(sorted({cores, *(2**power for power in range(cores.bit_length()))}))


@dataclass(frozen=True)
class Scope:
    sizes: tuple[int, ...] = (ours.STANDARD_SIZE,)
    threads: tuple[int, ...] = (1,)
    rounds: int = 5
    seconds: float = 0.06
    starts: bool = False
    peers: bool = False
    seed: int = 0
    agents: bool = False
    workers: tuple[int, ...] = ()
    """The numbers of workers to train with, which begin with 1."""


def _sizes(game: AnyGame) -> dict[str, Any]:
    return {
        "name": distinct_name(game),
        "version": game.version,
        "seats": game.seats,
        "observation": game.layout.size(game.seats),
        "observation_bytes": game.layout.size(game.seats) * game.layout.dtype.itemsize,
        "actions": len(game.vector) or game.actions.total,
        "state_bytes": game.rules.record.itemsize,
        "batch_bytes": bytes_a_game(game),
    }


def run_benchmark(
    games: Sequence[AnyGame], scope: Scope, progress: Callable[..., object] = lambda *_: None
) -> dict[str, Any]:
    """`progress` takes how many more parts are done and, once it is known, their total."""
    flicks = any(map(ratios.has_flicks, games))
    peers = [peer for peer in PEERS if scope.peers and (flicks or peer.unit != "flicks")]
    workloads: list[Workload] = []
    for game in games:
        workloads += ours.workloads(game, scope.sizes, scope.threads, scope.seed)
        workloads += agents.workloads(game, scope.seed, scope.agents)
    if flicks:
        workloads.append(Workload(ratios.KERNEL, flick_scene.kernel_workload(scope.seed), "flicks"))
    workloads += [Workload(p.key, p.prepare(scope.seed), p.unit) for p in peers if p.installed]
    trained = games if scope.workers and agents.can_train() else ()
    runs, seconds = min(scope.rounds, workers.RUNS), scope.seconds * workers.LONGER
    trainings = len(trained) * len(scope.workers) * runs
    progress(0, len(workloads) * scope.rounds + len(games) * scope.starts + trainings)

    measured = measure(workloads, scope.rounds, scope.seconds, progress)
    sizes = [_sizes(game) for game in games]
    for game, about in zip(games, sizes, strict=True):
        about["start_seconds"] = start_seconds(game) if scope.starts else None
        progress(int(scope.starts))
    by_workers = [
        row
        for game in trained
        for row in workers.by_workers(game, scope.workers, runs, seconds, scope.seed, progress)
    ]
    return {
        "format": REPORT_FORMAT,
        "machine": describe_machine(scope.peers),
        "plan": asdict(scope),
        "games": sizes,
        "measurements": [
            {**key._asdict(), "per_second": {unit: spread(each) for unit, each in rates.items()}}
            for key, rates in measured.items()
        ],
        "ratios": list(ratios.ratios(games, measured)),
        "training": {"runs": runs, "seconds": seconds, "by_workers": by_workers},
        "skipped": [
            {"peer": f"{peer.key.subject} {peer.key}", "missing": peer.module}
            for peer in peers
            if not peer.installed
        ],
    }
