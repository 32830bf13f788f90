"""One run of the benchmark, from the plan to a report for JSON."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from touchline.benchmarks import flick_scene, ours
from touchline.benchmarks.machine import describe_machine, usable_cores
from touchline.benchmarks.peers import PEERS, Peer
from touchline.benchmarks.ratios import (
    KERNEL,
    LARGE_SIZE,
    SMALL_SIZE,
    THREADED_SIZE,
    has_flicks,
    ratios,
)
from touchline.benchmarks.startup import start_seconds
from touchline.benchmarks.timing import Workload, measure
from touchline.envs.core.buffers import bytes_a_game
from touchline.envs.core.game import AnyGame

REPORT_FORMAT = 1
SIZES = (1, 16, 256, ours.STANDARD_SIZE, THREADED_SIZE, SMALL_SIZE, 16384, LARGE_SIZE)


def thread_counts() -> tuple[int, ...]:
    """The powers of two below the number of cores, and that number."""
    cores = usable_cores()
    return tuple(sorted({cores, *(2**power for power in range(cores.bit_length()))}))


@dataclass(frozen=True)
class Plan:
    sizes: tuple[int, ...] = (ours.STANDARD_SIZE,)
    threads: tuple[int, ...] = (1,)
    rounds: int = 5
    seconds: float = 0.06
    starts: bool = False
    peers: bool = False
    seed: int = 0


def _peers_of(games: Sequence[AnyGame], plan: Plan) -> list[Peer]:
    flicks = any(map(has_flicks, games))
    return [peer for peer in PEERS if plan.peers and (flicks or peer.unit != "flicks")]


def _sizes(game: AnyGame) -> dict[str, Any]:
    return {
        "name": game.name,
        "seats": game.seats,
        "observation": game.layout.size(game.seats),
        "observation_bytes": game.layout.size(game.seats) * game.layout.dtype.itemsize,
        "actions": len(game.vector) or game.actions.total,
        "state_bytes": game.rules.record.itemsize,
        "batch_bytes": bytes_a_game(game),
    }


def run_benchmark(
    games: Sequence[AnyGame], plan: Plan, progress: Callable[..., object] = lambda *_: None
) -> dict[str, Any]:
    """`progress` takes how many more parts are done and, once it is known, their total."""
    peers = _peers_of(games, plan)
    workloads: list[Workload] = []
    for game in games:
        workloads += ours.workloads(game, plan.sizes, plan.threads, plan.seed)
    if any(map(has_flicks, games)):
        workloads.append(Workload(KERNEL, flick_scene.kernel_workload(plan.seed), "flicks"))
    workloads += [Workload(p.key, p.prepare(plan.seed), p.unit) for p in peers if p.installed]
    progress(0, len(workloads) * plan.rounds + len(games) * plan.starts)

    measured = measure(workloads, plan.rounds, plan.seconds, progress)
    facts = [_sizes(game) for game in games]
    for game, about in zip(games, facts, strict=True):
        about["start_seconds"] = start_seconds(game, progress) if plan.starts else None
    return {
        "format": REPORT_FORMAT,
        "machine": describe_machine(plan.peers),
        "plan": asdict(plan),
        "games": facts,
        "measurements": [measurement.as_json() for measurement in measured.values()],
        "ratios": ratios(games, measured),
        "skipped": [
            {"peer": f"{peer.key.subject} {peer.key}", "missing": peer.module}
            for peer in peers
            if not peer.installed
        ],
    }
