"""A run's folder: what it holds, who may write to it, and which of its files the run made."""

import contextlib
import hashlib
import itertools
import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from touchline.agents.policy import read_origin
from touchline.agents.training.export import is_export
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.support.files import MEGABYTE, FileKind, replacing, split_format
from touchline.envs.core.support.folder_lock import Check, locked
from touchline.envs.core.support.parsing import parse_json
from touchline.envs.core.support.validation import Model

POLICY, MODEL, CURVE = "policy.npz", "model.zip", "curve.png"
CHECKPOINT, LOGS, SNAPSHOTS, MANIFEST = "checkpoint.npz", "tensorboard", "snapshots", "files.json"
PLAN, METRICS = "plan.toml", "metrics.csv"
_REPLACED = (POLICY, CURVE)
_OUTPUTS = (CHECKPOINT, *_REPLACED, LOGS, SNAPSHOTS)
_MANIFEST_FILE = FileKind[dict[str, Any]]("run's manifest", MEGABYTE)


class _Manifest(Model):
    sha256: dict[str, tuple[str, ...]]
    """Of each file that the run wrote. The one before it counts too, as a kill may leave either."""


def _read_manifest(path: Path) -> dict[str, tuple[str, ...]]:
    subject = _MANIFEST_FILE.subject(path)
    document = parse_json(_MANIFEST_FILE.read_bytes(path), subject)
    if not isinstance(document, dict):
        raise OptionError(f"{subject} must be a JSON object, not {quoted(document)}")
    fields = _MANIFEST_FILE.format.migrated(*split_format(document, None), subject)
    return dict(_Manifest.checked(fields, OptionError, subject).sha256)


def snapshot_name(steps: int) -> str:
    return f"{SNAPSHOTS}/{steps:012}.npz"


class RunFolder:
    """It replaces or removes a file only if its manifest says that the run wrote it."""

    def __init__(self, path: Path, still_ours: Check) -> None:
        self.path, self._still_ours = path, still_ours
        self._warned: set[str] = set()
        self.has_checkpoint = (path / CHECKPOINT).exists()
        if (path / MANIFEST).exists():
            self._made = _read_manifest(path / MANIFEST)
        else:  # a run from before there were manifests is known by the names of its files
            names = [*_REPLACED, MODEL, *self._snapshots().values()] if self.has_checkpoint else []
            self._made = {name: self._digest(name) for name in names}

    def _snapshots(self) -> dict[int, str]:
        paths = self.path.glob(f"{SNAPSHOTS}/{'[0-9]' * 12}.npz")
        return {int(path.stem): snapshot_name(int(path.stem)) for path in paths}

    def _digest(self, name: str) -> tuple[str, ...]:
        """Empty if there is no such file."""
        path = self.path / name
        return (hashlib.sha256(path.read_bytes()).hexdigest(),) if path.is_file() else ()

    def made(self, name: str) -> bool:
        return any(digest in self._made.get(name, ()) for digest in self._digest(name))

    def require_own(self, *names: str) -> None:
        for name in names:
            if (self.path / name).exists() and not self.made(name):
                raise OptionError(
                    f"this run did not make {str(self.path / name)!r}, and will not replace it; "
                    "move it away, and go on with --resume"
                )

    def write(self, name: str, content: bytes) -> None:
        self._still_ours()
        self.require_own(name)
        self._made[name] = (*self._digest(name), hashlib.sha256(content).hexdigest())
        manifest = {"format": _MANIFEST_FILE.format.version, "sha256": self._made}
        for target, stored in (MANIFEST, json.dumps(manifest, indent=1).encode()), (name, content):
            with replacing(self.path / target) as file:
                file.write(stored)

    def write_record(self, name: str, text: str) -> None:
        """For a file that people open and edit, which is no reason to stop the training."""
        if (self.path / name).exists() and not self.made(name):
            cause = "this run did not write what it holds; move it away to get a new one"
        else:
            try:
                return self.write(name, text.encode(errors="backslashreplace"))
            except PermissionError:
                cause = "it is protected, or open in another program"
        if name not in self._warned:
            self._warned.add(name)
            warnings.warn(f"{str(self.path / name)!r} is left as it is: {cause}", stacklevel=1)
        return None

    def remove(self, name: str) -> None:
        """Any other file of that name stays."""
        if self.made(name):
            (self.path / name).unlink()

    def set_model_aside(self) -> None:
        """A model of the run's policy, from an earlier release or an export, is to fall behind."""
        if self.made(MODEL) or is_export(self.path / MODEL):
            paths = (self.path / f"model_before_resume_{n}.zip" for n in itertools.count(1))
            aside = (self.path / MODEL).rename(next(path for path in paths if not path.exists()))
            warnings.warn(
                f"training does not update {MODEL}, so that is now {str(aside)!r}; "
                "'touchline export' writes a new one",
                stacklevel=1,
            )

    def remove_snapshots_after(self, steps: int) -> None:
        for taken_at, name in self._snapshots().items():
            if taken_at > steps:
                self.remove(name)


@contextlib.contextmanager
def claimed(path: Path, resume: bool) -> Iterator[RunFolder]:
    """Keep other runs out of the folder. It must hold no run, unless that is to `resume`.

    A run that ended before its first checkpoint has learned nothing, and starts again either way.
    """
    outputs = (*_OUTPUTS, MANIFEST, PLAN, METRICS, f"{SNAPSHOTS}/*.npz")
    with locked(path / ".lock", "another run is training", outputs) as still_ours:
        folder = RunFolder(path, still_ours)
        taken = [name for name in _OUTPUTS if (path / name).exists()]
        if taken == [POLICY] and folder.made(POLICY) and read_origin(path / POLICY).steps == 0:
            taken = []
        if folder.has_checkpoint and not resume:
            raise OptionError(
                f"{str(path)!r} already holds a run's {CHECKPOINT}; "
                "choose another folder, or go on with --resume"
            )
        if taken and not folder.has_checkpoint:
            raise OptionError(
                f"{str(path)!r} holds no {CHECKPOINT}, but already holds a run's {taken[0]}; "
                "choose another folder"
            )
        folder.require_own(*_REPLACED)
        yield folder
