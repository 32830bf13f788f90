"""All that a run needs to go on, in one file so that its parts are never out of step."""

from pathlib import Path

from touchline.agents.fingerprints import changed
from touchline.agents.policy.archive import Archive, Arrays
from touchline.agents.registry import versioned
from touchline.agents.training.folder import CHECKPOINT
from touchline.agents.training.plan import Plan, Progress
from touchline.envs.core.errors import OptionError
from touchline.envs.core.migrations.checkpoints import from_format_1, from_format_2
from touchline.envs.core.support.files import MEGABYTE

CHECKPOINT_FILE = Archive("checkpoint", 1000 * MEGABYTE, from_format_1, from_format_2)


def stored_plan(folder: Path, resume: bool) -> Plan | None:
    """That of the run which is to go on, if there is one."""
    if not (resume and (folder / CHECKPOINT).is_file()):
        return None
    return CHECKPOINT_FILE.read(folder / CHECKPOINT, Progress)[0].plan


def resumed_plan(folder: Path, stored: Plan, wanted: Plan) -> Plan:
    """The budget that is `wanted`, with the baselines and settings that the run began with."""
    held = {role: versioned(name, getattr(stored, role)) for role, name in wanted.as_given.items()}
    if cause := stored.mismatch(wanted.model_copy(update=held)):
        raise OptionError(f"cannot resume: the run in {str(folder)!r} has {cause}")
    return wanted.model_copy(update=held | {"settings": stored.recipe.values()})


def read_checkpoint(folder: Path, wanted: Progress) -> tuple[Progress, Arrays]:
    """The stored progress under the `wanted` plan, unless something that it rests on differs."""
    progress, arrays = CHECKPOINT_FILE.read(folder / CHECKPOINT, Progress)
    plan = resumed_plan(folder, progress.plan, wanted.plan)  # again, now that it cannot change
    if part := changed(progress.fingerprint, wanted.fingerprint):
        raise OptionError(
            f"cannot resume: {part} has changed since the run in {str(folder)!r} began; "
            "put it back, or start a new run from this one's policy with --init"
        )
    fingerprint = progress.fingerprint | wanted.fingerprint
    return progress.model_copy(update={"plan": plan, "fingerprint": fingerprint}), arrays
