"""Workers that `torchrun` has started, on one machine or several."""

import contextlib
import itertools
import json
import os
from collections.abc import Iterator
from datetime import timedelta

from torch.distributed import PrefixStore, rendezvous  # type: ignore[attr-defined]

from touchline.agents.fingerprints import Fingerprint
from touchline.agents.policy.policy_file import difference
from touchline.agents.training.plan import Plan
from touchline.agents.training.workers import watchdog
from touchline.agents.training.workers.gloo import joined
from touchline.agents.training.workers.protocol import WorkerError, Workers
from touchline.envs.core.errors import OptionError
from touchline.envs.core.support.release import RELEASE

_runs = itertools.count()


def launched() -> int | None:
    """How many workers `torchrun` has started, if this process is one."""
    return int(os.environ["WORLD_SIZE"]) if "TORCHELASTIC_RUN_ID" in os.environ else None


def is_first() -> bool:
    """False only in the further workers of `torchrun`, which have no folder and report nothing."""
    return launched() is None or os.environ["RANK"] == "0"


@contextlib.contextmanager
def torchrun_workers() -> Iterator[Workers]:
    limit = timedelta(seconds=watchdog.START_SECONDS)
    try:
        store, rank, count = next(rendezvous("env://", timeout=limit))
    except RuntimeError as failure:
        raise WorkerError(f"cannot meet the other workers: {failure}") from None
    # The store outlives a run, and a restart of the workers too.
    run = f"touchline/{os.environ.get('TORCHELASTIC_RESTART_COUNT')}/{next(_runs)}"
    own = PrefixStore(run, store)
    with joined(own, rank, count, linger=3 * watchdog.BEAT_SECONDS) as workers:
        yield workers


def require_same_plan(workers: Workers, plan: Plan) -> None:
    """Each machine has made its own plan, with its own installation."""
    release = workers.from_first(RELEASE.encode()).decode()
    if release != RELEASE:
        raise OptionError(f"the first worker has Touchline {release}, not {RELEASE}")
    own = plan.model_dump(mode="json", exclude={"origin": {"command"}, "chosen": True})
    if cause := difference(json.loads(workers.from_first(json.dumps(own).encode())), own):
        raise OptionError(f"the first worker's plan has {cause}")


def require_same_files(workers: Workers, own: Fingerprint) -> None:
    """Only their contents count, as machines may keep them in different places."""
    first = json.loads(workers.from_first(json.dumps(own).encode()))
    for part, digest in own.items():
        if digest not in first.values():
            raise OptionError(f"{part} is not the same as the first worker's")
