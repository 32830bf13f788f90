"""All that a run needs to go on, in one file so that its parts are never out of step."""

from pathlib import Path
from typing import Any

from touchline.agents.fingerprints import changed
from touchline.agents.policy.archive import Archive, Arrays
from touchline.agents.registry import as_stored
from touchline.agents.training.folder import CHECKPOINT
from touchline.agents.training.plan import Plan, Progress
from touchline.envs.core.errors import OptionError
from touchline.envs.core.migrations.checkpoints import from_format_1, from_format_2
from touchline.envs.core.support.files import MEGABYTE

CHECKPOINT_FILE = Archive("checkpoint", 1000 * MEGABYTE, from_format_1, from_format_2)


def stored_progress(folder: Path) -> Progress | None:
    path = folder / CHECKPOINT
    return CHECKPOINT_FILE.read(path, Progress)[0] if path.is_file() else None


def stored_plan(folder: Path, resume: bool) -> Plan | None:
    """That of the run which is to go on, if there is one."""
    return progress.plan if resume and (progress := stored_progress(folder)) else None


def held_to(stored: Plan, wanted: Plan) -> Plan:
    """`wanted`, in which a baseline's bare name means the version that was `stored`."""

    def kept(given: str, old: str | None, new: str) -> str:
        return old if old is not None and old == as_stored(given, old) else new

    held: dict[str, Any] = {
        role: kept(name, getattr(stored, role), getattr(wanted, role))
        for role, name in wanted.as_given.items()
    }
    if stored.opponents and len(wanted.opponents_as_given) == len(stored.opponents):
        names = map(kept, wanted.opponents_as_given, stored.opponents, wanted.opponents)
        held["opponents"] = dict(zip(names, wanted.opponents.values(), strict=True))
    return wanted.model_copy(update=held)


def resumed_plan(folder: Path, stored: Plan, wanted: Plan) -> Plan:
    """The budget that is `wanted`, with the baselines and settings that the run began with."""
    if cause := stored.mismatch(plan := held_to(stored, wanted)):
        raise OptionError(f"cannot resume: the run in {str(folder)!r} has {cause}")
    return plan.model_copy(update={"settings": stored.recipe.values()})


def read_checkpoint(folder: Path, wanted: Progress) -> tuple[Progress, Arrays]:
    """The stored progress under the `wanted` plan, unless something that it rests on differs."""
    progress, arrays = CHECKPOINT_FILE.read(folder / CHECKPOINT, Progress)
    plan = resumed_plan(folder, progress.plan, wanted.plan)  # again, now that it cannot change
    known = progress.fingerprint
    if plan.changes_agents:  # one that has left need not lie where it did
        known = {part: digest for part, digest in known.items() if part in wanted.fingerprint}
    if part := changed(known, wanted.fingerprint):
        raise OptionError(
            f"cannot resume: {part} has changed since the run in {str(folder)!r} began; "
            "put it back, or start a new run from this one's policy with --init"
        )
    fingerprint = known | wanted.fingerprint
    return progress.model_copy(update={"plan": plan, "fingerprint": fingerprint}), arrays
