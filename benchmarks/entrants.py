"""The memory of a tournament of 128 users' agents, and the speed of a program in a match.

python -m touchline.benchmarks.entrants memory [MEGABYTES]
python -m touchline.benchmarks.entrants speed AGENT
"""

import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from touchline.arena import Match
from touchline.arena.tournament.plan import MAX_AGENTS
from touchline.envs.catalog import BUILT_IN

GAME = next(iter(BUILT_IN))
ROUNDS, GAMES = 5, 1000
_AGENT = """
weights = b"1" * {size}
def factory(game):
    return lambda views: views.action_mask.argmax(axis=1)
"""


def _family(pid: int) -> list[psutil.Process]:
    return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]


def memory(megabytes: int) -> str:
    """The peaks of a gauntlet's processes together, on Linux. Each agent holds `megabytes`."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(MAX_AGENTS):
            Path(folder, f"a{number}.py").write_text(_AGENT.format(size=megabytes * 10**6))
        command = [sys.executable, "-m", "touchline", "tournament", GAME, "--gauntlet"]
        command += [f"a{number}.py:factory" for number in range(MAX_AGENTS)]
        command += ["--games", "2", "--out", "cup"]
        shared = resident = 0
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as tournament:
            while tournament.poll() is None:
                sizes = []
                with contextlib.suppress(psutil.Error):
                    for process in _family(tournament.pid):
                        with contextlib.suppress(psutil.Error):
                            sizes.append(process.memory_full_info())
                shared = max(shared, sum(size.pss for size in sizes))
                resident = max(resident, sum(size.rss for size in sizes))
                time.sleep(0.25)
    if tournament.returncode:
        sys.exit("the tournament failed")
    return f"peak {shared / 1e9:.2f} GB (PSS), or {resident / 1e9:.2f} GB as a sum of RSS"


def _processor_seconds() -> float:
    return float(sum(sum(one.cpu_times()[:2]) for one in _family(psutil.Process().pid)))


def speed(agent: str) -> str:
    """Its decisions against itself, by the processor time of Touchline and the programs."""
    match, rates = Match(GAME, [agent, agent]), []
    match.play(2)
    for _ in range(ROUNDS):
        start = _processor_seconds()
        rates.append(match.play(GAMES).decisions / (_processor_seconds() - start))
    return f"{statistics.median(rates):,.0f} ({min(rates):,.0f} to {max(rates):,.0f}) a second"


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["memory", *size]:
            print(memory(int(size[0]) if size else 0))
        case ["speed", name]:
            print(speed(name))
        case _:
            sys.exit(__doc__)
