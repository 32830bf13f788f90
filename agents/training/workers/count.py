"""How many workers a plan can have, and how many suit it. It needs no torch."""

from touchline.agents.training.plan import Plan
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.support.validation import whole_number

MAX_WORKERS = 256
MOST_BY_DEFAULT, FEWEST_GAMES = 8, 128
"""Every worker repeats a round's fixed costs, so ever smaller shares of the games gain little."""


def fitting_workers(plan: Plan, cores: int) -> int:
    run, algorithm, _ = plan.recipe
    most = min(cores, MOST_BY_DEFAULT, run.num_envs // FEWEST_GAMES)
    return max(most, 1) if algorithm.shares_work else 1


def checked_workers(plan: Plan, workers: int) -> int:
    (run, algorithm, _), count = plan.recipe, whole_number("workers", workers, 1, MAX_WORKERS)
    if count > 1 and not algorithm.shares_work:
        raise OptionError(f"the algorithm {quoted(run.algorithm)} takes 1 worker, not {count}")
    if count > run.num_envs:
        raise OptionError(
            f"{count} workers cannot share num_envs={run.num_envs}: each needs a game"
        )
    return count
