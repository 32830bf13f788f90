"""A run's folder: what it holds, and who may write to it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from touchline.agents.policy import read_origin
from touchline.envs.core.errors import OptionError
from touchline.envs.core.folder_lock import Check, locked

POLICY, MODEL, CURVE = "policy.npz", "model.zip", "curve.png"
CHECKPOINT, LOGS, SNAPSHOTS = "checkpoint.npz", "tensorboard", "snapshots"
_OUTPUTS = (CHECKPOINT, POLICY, MODEL, CURVE, LOGS, SNAPSHOTS)


def _untrained(policy: Path) -> bool:
    with contextlib.suppress(OptionError):
        return read_origin(policy).steps == 0
    return False


@contextlib.contextmanager
def claimed(folder: Path, resume: bool) -> Iterator[Check]:
    """Keep other runs out of the folder. It must hold no run, or with `resume` a checkpoint.

    A run that ended before its first checkpoint has learned nothing, and starts again either way.
    """
    lock, nothing_to_resume = folder / ".lock", f"{str(folder)!r} holds no {CHECKPOINT}"
    if resume and not ((folder / CHECKPOINT).exists() or lock.exists()):
        raise OptionError(f"{nothing_to_resume} to resume from")
    with locked(lock, "another run is training", (*_OUTPUTS, f"{SNAPSHOTS}/*.npz")) as check:
        taken = [name for name in _OUTPUTS if (folder / name).exists()]
        if CHECKPOINT in taken and not resume:
            raise OptionError(
                f"{str(folder)!r} already holds a run's {CHECKPOINT}; "
                "choose another folder, or go on with --resume"
            )
        if (
            taken
            and CHECKPOINT not in taken
            and not (taken == [POLICY] and _untrained(folder / POLICY))
        ):
            raise OptionError(
                f"{nothing_to_resume}, but already holds a run's {taken[0]}; choose another folder"
            )
        yield check
