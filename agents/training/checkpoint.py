"""All that a run needs to go on, in one file so that its parts are never out of step."""

from pathlib import Path

import torch

from touchline.agents.fingerprints import changed
from touchline.agents.policy.archive import Archive, Arrays, Contents
from touchline.agents.policy.torch_module import as_arrays, as_tensors
from touchline.agents.registry.versions import StoredGames
from touchline.agents.training.export import SB3_NAMES
from touchline.agents.training.folder import CHECKPOINT
from touchline.agents.training.learner import Learner
from touchline.agents.training.plan import Progress
from touchline.agents.training.ppo.soap import blank_state
from touchline.agents.training.settings import without_temperature
from touchline.envs.core.errors import OptionError
from touchline.envs.core.support.files import MEGABYTE


def _from_format_1(contents: Contents) -> Contents:
    """Its run goes on against the pool that it had, and publishes its newest weights."""
    (header, stored), arrays = contents, {}
    for name, array in stored.items():
        group, _, rest = name.partition("/")
        if group == "pool":
            arrays[name] = array
        for ours, theirs in SB3_NAMES.items():
            if rest.startswith(theirs):
                for part in [group, "average"] if group == "network" else [group]:
                    arrays[f"{part}/{ours}{rest.removeprefix(theirs)}"] = array
    plan = header.get("plan")
    if isinstance(plan, dict) and isinstance(plan.get("recipe"), dict):
        plan["recipe"] |= {"self_play": 0, "averaging": 0, "outcome_share": 0, "ent_decay": 0}
    return header, arrays


def _from_format_2(contents: Contents) -> Contents:
    """Its run could be given what had no effect, and is now refused. It resumes without that."""
    header, arrays = contents
    if isinstance(plan := header.get("plan"), dict):
        plan["chosen"] = []
        if isinstance(plan.get("init"), str):
            plan["init"] = without_temperature(plan["init"])
    return header | {"fingerprint": {}}, arrays


CHECKPOINT_FILE = Archive("checkpoint", 1000 * MEGABYTE, _from_format_1, _from_format_2)


def stored_game(folder: Path, resume: bool) -> StoredGames:
    """The game of the run that is to go on, if there is one."""
    if not (resume and (folder / CHECKPOINT).is_file()):
        return {}
    origin = CHECKPOINT_FILE.read(folder / CHECKPOINT, Progress)[0].plan.origin
    return {str(folder): (origin.game, origin.version)}


def write_checkpoint(folder: Path, progress: Progress, learner: Learner) -> None:
    network, optimizer = learner.ppo.network, learner.ppo.optimizer
    arrays = as_arrays(network.state_dict(), "network/")
    arrays |= as_arrays(learner.average.state_dict(), "average/")
    for name, parameter in network.named_parameters():
        arrays |= as_arrays(optimizer.state.get(parameter, {}), f"optimizer/{name}/")
    for place, snapshot in learner.snapshots.items():
        arrays |= {f"pool/{place}/{name}": part for name, part in snapshot.arrays().items()}
    CHECKPOINT_FILE.write(folder / CHECKPOINT, progress, arrays)


def read_checkpoint(folder: Path, wanted: Progress) -> tuple[Progress, Arrays]:
    """The progress has the budget that is `wanted`, and the settings that the run began with."""
    progress, arrays = CHECKPOINT_FILE.read(folder / CHECKPOINT, Progress)
    if cause := progress.plan.mismatch(wanted.plan):
        raise OptionError(f"cannot resume: the run in {str(folder)!r} has {cause}")
    if part := changed(progress.fingerprint, wanted.fingerprint):
        raise OptionError(
            f"cannot resume: {part} has changed since the run in {str(folder)!r} began; "
            "put it back, or start a new run from this one's policy with --init"
        )
    plan = wanted.plan.model_copy(update={"recipe": progress.plan.recipe})
    fingerprint = progress.fingerprint | wanted.fingerprint
    return progress.model_copy(update={"plan": plan, "fingerprint": fingerprint}), arrays


def _shapes(state: dict[str, torch.Tensor]) -> dict[str, torch.Size]:
    return {name: part.shape for name, part in state.items()}


def restore(folder: Path, progress: Progress, arrays: Arrays, learner: Learner) -> None:
    """Put the learner back as it was."""
    subject, network = CHECKPOINT_FILE.subject(folder / CHECKPOINT), learner.ppo.network
    damaged = OptionError(f"{subject} is damaged: its arrays do not fit the network")
    try:
        network.load_state_dict(as_tensors(arrays, "network/"))
        learner.average.load_state_dict(as_tensors(arrays, "average/"))
    except RuntimeError:
        raise damaged from None
    for name, parameter in network.named_parameters():
        state, blank = as_tensors(arrays, f"optimizer/{name}/"), blank_state(parameter)
        if state and _shapes(state) != _shapes(blank):
            raise damaged
        learner.ppo.optimizer.state[parameter] = {k: v.to(blank[k]) for k, v in state.items()}
    for place in range(min(learner.places, progress.snapshots)):
        stored = {k: v.numpy() for k, v in as_tensors(arrays, f"pool/{place}/").items()}
        learner.admit(place, network.restored(stored, subject))
