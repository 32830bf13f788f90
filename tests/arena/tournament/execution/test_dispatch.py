"""Dask is not started here: an executor fails in the way that Dask's does."""

from collections import Counter
from concurrent.futures import Future

import pytest
from distributed import KilledWorker

from tests.arena.contestants import first_legal
from tests.arena.tournament.test_run import outputs
from touchline.arena import run_tournament
from touchline.arena.tournament.execution.workers import InProcess


class GivingUp(InProcess):
    def __init__(self, times):
        self.times, self.attempts = times, Counter()

    def submit(self, job):
        self.attempts[job] += 1
        if self.attempts[job] > self.times:
            return super().submit(job)
        future = Future()
        future.set_exception(KilledWorker("job", None, 3))
        return future


def test_trials_and_chunks_that_dask_gives_up_are_submitted_again(tmp_path):
    for times in (0, 2):
        with GivingUp(times) as executor:
            agents, folder = [first_legal, "random"], tmp_path / str(times)
            run_tournament("card_battler", agents, folder, games=2, seed=0, executor=executor)
    assert list(executor.attempts.values()) == [3, 3]
    assert outputs(tmp_path / "2") == outputs(tmp_path / "0")


def test_the_third_time_stops_the_run_with_advice(tmp_path):
    with pytest.raises(OSError, match=r"Dask gave up the same games 3 times.*--resume"):
        run_tournament("card_battler", ["random"] * 2, tmp_path, games=2, executor=GivingUp(3))
