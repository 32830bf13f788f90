"""A run's folder: who may write to it, and its checkpoint."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import torch

from touchline.agents.network.archive import Archive, Arrays
from touchline.agents.policy import Policy, read_origin
from touchline.agents.training.plan import Plan, Progress
from touchline.agents.training.ppo import GuidedPPO
from touchline.agents.training.soap import blank_state
from touchline.agents.versions import StoredGames
from touchline.envs.core.errors import OptionError
from touchline.envs.core.files import MEGABYTE
from touchline.envs.core.folder_lock import Check, locked

POLICY, MODEL, CURVE = "policy.npz", "model.zip", "curve.png"
CHECKPOINT, LOGS, SNAPSHOTS = "checkpoint.npz", "tensorboard", "snapshots"
CHECKPOINT_FILE = Archive("checkpoint", 200 * MEGABYTE)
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


def stored_game(folder: Path, resume: bool) -> StoredGames:
    """The game of the run that is to go on, if there is one."""
    if not (resume and (folder / CHECKPOINT).is_file()):
        return {}
    origin = CHECKPOINT_FILE.read(folder / CHECKPOINT, Progress)[0].plan.origin
    return {str(folder): (origin.game, origin.version)}


def write_checkpoint(folder: Path, progress: Progress, model: GuidedPPO) -> None:
    """The weights, the optimizer and the pool in one file, so that they are never out of step."""
    arrays = {f"network/{name}": part.numpy() for name, part in model.policy.state_dict().items()}
    for name, parameter in model.policy.named_parameters():
        for key, part in model.policy.optimizer.state.get(parameter, {}).items():
            arrays[f"optimizer/{name}/{key}"] = part.numpy()
    for place, snapshot in model.league.snapshots.items():
        arrays |= {f"pool/{place}/{name}": part for name, part in snapshot.arrays().items()}
    CHECKPOINT_FILE.write(folder / CHECKPOINT, progress, arrays)


def _under(prefix: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}


def _forms(state: dict[str, torch.Tensor]) -> dict[str, object]:
    return {name: (part.shape, part.dtype) for name, part in state.items()}


def read_checkpoint(folder: Path, plan: Plan, model: GuidedPPO) -> Progress:
    """Put the model back as it was. The progress that is returned has the budget of `plan`."""
    progress, arrays = CHECKPOINT_FILE.read(folder / CHECKPOINT, Progress)
    subject, league = CHECKPOINT_FILE.subject(folder / CHECKPOINT), model.league
    if cause := progress.plan.mismatch(plan):
        raise OptionError(f"cannot resume: the run in {str(folder)!r} has {cause}")
    damaged = OptionError(f"{subject} is damaged: its arrays do not fit the network")

    def tensors(prefix: str) -> dict[str, torch.Tensor]:
        return {name: torch.tensor(a) for name, a in _under(prefix, arrays).items()}

    try:
        model.policy.load_state_dict(tensors("network/"))
    except RuntimeError:
        raise damaged from None
    for name, parameter in model.policy.named_parameters():
        state = tensors(f"optimizer/{name}/")
        if state and _forms(state) != _forms(blank_state(parameter)):
            raise damaged
        model.policy.optimizer.state[parameter] = state
    for place in range(min(league.places, progress.snapshots)):
        stored = _under(f"pool/{place}/", arrays)
        league.admit(place, Policy.from_arrays(stored, model.policy.read, subject))
    return progress.model_copy(update={"plan": plan})
