"""Writing to a path that a user gave, without losing a file that is already there."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

from touchline.envs.core.errors import OptionError, TouchlineError
from touchline.envs.core.support.files import MEGABYTE, remove_dead_drafts, replacing
from touchline.envs.core.support.validation import flag, path_of

AnyPath = str | os.PathLike[str]
_OWNED = {
    "tournament": (
        "tournament.json",
        *("results.sqlite", "results.sqlite-*", "games.csv", "standings.json", "report.html"),
        *("replays", "replays/game-*.json", "logs/*-??????.txt", ".tournament.lock*"),
    ),
    "training run": (
        "checkpoint.npz",
        "files.json",
        *("policy.npz", "curve.png", "plan.toml", "metrics.csv", "tensorboard", "tensorboard/*"),
        *("snapshots", "snapshots/*.npz", ".lock*"),
    ),
}
"""What each kind of folder keeps for itself. The first name is the one that it is known by."""
_MARK_WITHIN = 4 * MEGABYTE


def _refusal(target: AnyPath, cause: str) -> OptionError:
    return OptionError(f"cannot write {os.fspath(target)!r}: {cause}")


def _is_among(target: AnyPath, paths: Iterable[AnyPath]) -> bool:
    place = os.path.realpath(target)
    for path in paths:
        with contextlib.suppress(OSError, ValueError):
            if os.path.realpath(path) == place or os.path.samefile(path, target):
                return True
    return False


def check_apart(target: AnyPath, inputs: Iterable[AnyPath]) -> None:
    if _is_among(path_of("a file to write", target), inputs):
        raise _refusal(target, "it is an input of this run")


def _imported_files() -> list[str]:
    files = (getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()])
    return [file for file in files if isinstance(file, str)]


def _check_unowned(target: Path) -> None:
    # A link is the folder's if it lies there, and also if it leads there.
    for place in {
        Path(os.path.realpath(target.parent), target.name),
        Path(os.path.realpath(target)),
    }:
        for folder in place.parents[:2]:
            inner = Path(place.relative_to(folder).as_posix().lower())
            for owner, names in _OWNED.items():
                as_deep = [name for name in names if name.count("/") == len(inner.parts) - 1]
                if os.path.exists(folder / names[0]) and any(map(inner.match, as_deep)):
                    raise _refusal(target, f"it is part of the {owner} in {str(folder)!r}")


@dataclass(frozen=True)
class Output:
    """A kind of file that users ask for. One replaces another of its kind, or an empty file.

    Anything else needs `overwrite`, and even that spares the run's `inputs` and the files of a
    tournament or a training run.
    """

    kind: str
    recognises: Callable[[Path], object]
    """Judges by the content. For a file of another kind it is false, or raises our error."""

    @classmethod
    def marked(cls, kind: str, starts: tuple[bytes, ...], mark: str) -> Self:
        """A common format, which begins with one of `starts`, with `mark` in its metadata."""

        def recognises(path: Path) -> bool:
            with path.open("rb") as file:
                head = file.read(_MARK_WITHIN)
            return head.startswith(starts) and mark.encode() in head

        return cls(kind, recognises)

    def check(self, path: AnyPath, overwrite: bool, inputs: Sequence[AnyPath] = ()) -> None:
        target, overwrite = path_of("a file to write", path), flag("overwrite", overwrite)
        if os.path.isdir(target):
            raise _refusal(target, "it is a folder")
        _check_unowned(target)
        check_apart(target, inputs)
        if not os.path.exists(target):
            return
        if not target.is_file():
            raise _refusal(target, "it is not a regular file")
        if self._is_own(target):
            return
        check_apart(target, _imported_files())
        if target.stat().st_size and not overwrite:
            raise _refusal(
                target,
                f"it exists, and is not a Touchline {self.kind}; choose another name, "
                "or replace it with --overwrite (in Python, overwrite=True)",
            )

    def _is_own(self, target: Path) -> bool:
        with contextlib.suppress(OSError, TouchlineError):
            return bool(self.recognises(target))
        return False

    def write(self, path: AnyPath, content: bytes, overwrite: bool) -> None:
        """For small files, of which one folder may get too many to be searched for drafts."""
        self.check(path, overwrite)
        with replacing(path, lambda: self.check(path, overwrite)) as file:
            file.write(content)

    @contextlib.contextmanager
    def writing(
        self, path: AnyPath, overwrite: bool, inputs: Sequence[AnyPath] = ()
    ) -> Iterator[BinaryIO]:
        """`replacing`, checked before the block and again after it."""
        self.check(path, overwrite, inputs)
        remove_dead_drafts(Path(path))
        with replacing(path, lambda: self.check(path, overwrite, inputs)) as file:
            yield file
