"""Networks that go wrong in one worker, and a command that loses its patience sooner."""

import os
import signal
import sys
import time

import torch

from tests.agents.training.networks import Flat
from touchline.agents.training import run
from touchline.agents.training.workers import watchdog

PATIENCE = 2.0


class Troubled(Flat):
    """Its 20th call does what the variable TROUBLE says, in the worker that it names."""

    calls = 0

    def forward(self, observation):
        logits, values = super().forward(observation)
        self.calls += 1
        where, trouble = os.environ["TROUBLE"].split()
        if self.calls == 20 and (os.environ["FIRST"] == str(os.getpid())) == (where == "first"):
            if trouble == "diverges":
                return logits, values * torch.nan
            if trouble == "hangs":
                time.sleep(600)
            os.kill(os.getpid(), getattr(signal, trouble))
        return logits, values


class Impatient(Troubled):
    """The further workers learn of the shorter patience by building it."""

    def __init__(self, game):
        super().__init__(game)
        watchdog.HANG_SECONDS, watchdog.BEAT_SECONDS = PATIENCE, 0.1


if __name__ == "__main__":
    from touchline.cli.main import main

    run.EVALUATIONS = 1
    sys.exit(main(sys.argv[1:]))
