"""What stored files share: format numbers, migrations, size limits and whole writes."""

import contextlib
import itertools
import os
import platform
import re
import sys
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Generic, TypeVar

from touchline.envs.core.errors import OptionError, TouchlineError, quoted
from touchline.envs.core.support.parsing import excess
from touchline.envs.core.support.validation import folded, path_of

KILOBYTE, MEGABYTE = 1024, 1_000_000
_WINDOWS_WAITS = (0.05, 0.1, 0.25, 0.5, 1, 3)
_draft_numbers = itertools.count()
Content = TypeVar("Content")


def _spelling(version: object) -> str:
    """The same for `1`, `1.0` and `"1"`."""
    text = version if isinstance(version, str) else "" if excess(version) else str(version)
    return text.strip().removesuffix(".0")


@dataclass(frozen=True)
class Format(Generic[Content]):
    """A stored format. Its first migration turns version 1 into 2, the next 2 into 3, and so on."""

    migrations: Sequence[Callable[[Content], Content]] = ()
    error: type[TouchlineError] = OptionError

    @property
    def version(self) -> int:
        """The one that is written."""
        return len(self.migrations) + 1

    def migrated(self, content: Content, version: object, subject: str) -> Content:
        """What was stored in format `version`, as the current format has it."""
        known = [str(number + 1) for number in range(self.version)]
        if (stored := _spelling(version)) not in known:
            readable = "1" if self.version == 1 else f"1 to {self.version}"
            raise self.error(
                f"{subject} has format {quoted(version)}; this release reads {readable}"
            )
        for migrate in self.migrations[known.index(stored) :]:
            content = migrate(content)
        return content


def split_format(document: Mapping[str, Any], default: int | None) -> tuple[dict[str, Any], object]:
    """The document without its key `format`, which may be in any letter case, and that number."""
    rest = {key: value for key, value in document.items() if folded(str(key)) != "format"}
    first, *others = [value for key, value in document.items() if key not in rest] or [default]
    agree = all(_spelling(other) == _spelling(first) for other in others)
    return rest, first if agree else [first, *others]


class FileKind(Generic[Content]):
    """One kind of file, of at most `limit` bytes."""

    def __init__(self, kind: str, limit: int, *migrations: Callable[[Content], Content]) -> None:
        self.kind, self.limit, self.format = kind, limit, Format(migrations)

    def subject(self, path: str | os.PathLike[str]) -> str:
        return f"{self.kind} file {os.fspath(self.checked_path(path))!r}"

    def checked_path(self, path: object) -> Path:
        return path_of(f"a {self.kind} file", path)

    def check_size(self, size: int, subject: str) -> None:
        if size > self.limit:
            unit, name = (KILOBYTE, "KB") if self.limit < MEGABYTE else (MEGABYTE, "MB")
            raise OptionError(f"{subject} is over the limit of {self.limit // unit} {name}")

    def read_bytes(self, path: str | os.PathLike[str]) -> bytes:
        try:
            with self.checked_path(path).open("rb") as file:
                content = file.read(self.limit + 1)
        except OSError as failure:
            raise OptionError(f"cannot read {self.subject(path)}: {failure.strerror}") from None
        self.check_size(len(content), self.subject(path))
        return content


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses while either file is open, which a virus scanner or a reader soon ends."""
    for seconds in _WINDOWS_WAITS if sys.platform == "win32" else ():
        with contextlib.suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(seconds)
    try:
        draft.replace(target)
    except PermissionError:
        raise PermissionError(
            f"cannot replace {str(target)!r}: it is protected, or open in another program"
        ) from None


def _draft_prefix(target: Path) -> str:
    """It names the machine, since those that share a folder do not share process numbers."""
    return f".{target.name}.{zlib.crc32(os.fsencode(platform.node())):08x}-"


def remove_dead_drafts(target: Path) -> None:
    """Remove the drafts of `target` that killed processes of this machine have left."""
    import psutil  # slow to import

    draft = re.compile(rf"{re.escape(_draft_prefix(target))}(\d{{1,9}})-\d+\.part")
    with contextlib.suppress(OSError):
        for path in target.parent.iterdir():
            if (found := draft.fullmatch(path.name)) and not psutil.pid_exists(int(found[1])):
                path.unlink(missing_ok=True)


@contextlib.contextmanager
def replacing(
    path: str | os.PathLike[str], last_check: Callable[[], None] = lambda: None
) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block and `last_check` have ended well.

    It is opened at once, so that a bad path is refused before any long work. It replaces
    anything, so a path that a user gave goes through `outputs.Output` instead.
    """
    target = path_of("a file to write", path)
    if target.is_dir():
        raise OptionError(f"cannot write {str(target)!r}: it is a folder")
    draft = target.with_name(f"{_draft_prefix(target)}{os.getpid()}-{next(_draft_numbers)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        file = draft.open("wb")
    except OSError as failure:
        raise OptionError(f"cannot write {str(target)!r}: {failure.strerror}") from None
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
        last_check()
        _replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)
