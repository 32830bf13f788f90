"""Compile all that the tests need, or each of their processes would."""

import importlib
from functools import partial

from docs.parts.games import random_games
from tests.games import NAMES
from touchline.agents.running.compiling import all_jobs
from touchline.cli.main import main
from touchline.envs.core.batch import Batch
from touchline.envs.core.compiled.side_by_side import Job, compile_side_by_side, usable_cores


def for_tests(contract):
    game = contract.game.with_options()
    batch = Batch(game, 2, seed=0)
    batch.reset()
    contract.check_invariants(game, batch.records)
    if game.name in NAMES:
        random_games(game, 1)


if __name__ == "__main__":
    if main(["compile", *NAMES]):
        raise SystemExit(1)
    packages = [*(f"tests.games.{name}" for name in NAMES), "tests.toy"]
    contracts = [importlib.import_module(f"{one}.test_contract").CONTRACT for one in packages]
    jobs = [Job("tests", partial(for_tests, contract)) for contract in contracts]
    list(compile_side_by_side(jobs + all_jobs(contracts[-1].game.with_options()), usable_cores()))
