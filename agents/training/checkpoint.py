"""All that a run needs to go on, in one file so that its parts are never out of step."""

from pathlib import Path

from touchline.agents.fingerprints import changed
from touchline.agents.policy.archive import Archive, Arrays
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
    plan = wanted.plan.model_copy(update={"settings": progress.plan.recipe.values()})
    fingerprint = progress.fingerprint | wanted.fingerprint
    return progress.model_copy(update={"plan": plan, "fingerprint": fingerprint}), arrays
