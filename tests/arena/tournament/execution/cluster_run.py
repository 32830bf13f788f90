"""Runs the command on a scheduler with two workers, and kills one in the middle of a chunk.

Start it only in a network namespace with nothing but loopback: Dask looks for an outward address.
"""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import dask
from distributed import LocalCluster

from tests.arena.contestants import worker_stuck_at
from touchline.cli.main import main

WORKER = ["-m", "distributed.cli.dask_worker", "--host", "127.0.0.1", "--nthreads", "1"]


def kill_a_worker(gate):
    os.kill(worker_stuck_at(gate), signal.SIGKILL)


if __name__ == "__main__":
    gate, *arguments = sys.argv[1:]
    settings = {"host": "127.0.0.1", "dashboard_address": None, "processes": False}
    dask.config.set({"distributed.scheduler.allowed-failures": 0})  # so it gives the chunk up
    Path("elsewhere").mkdir()  # where the policy's relative path leads nowhere
    with LocalCluster(n_workers=0, protocol="tcp://", **settings) as cluster:
        command = [sys.executable, *WORKER, "--no-dashboard", "--no-nanny"]
        address = cluster.scheduler_address
        workers = [subprocess.Popen([*command, address], cwd="elsewhere") for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=200)
            threading.Thread(target=kill_a_worker, args=[Path(gate)], daemon=True).start()
            status = main([*arguments, "--scheduler", address])
            print(status, sorted(worker.poll() or 0 for worker in workers))
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
