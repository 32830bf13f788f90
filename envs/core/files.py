"""What stored files share: format numbers, migrations, size limits, whole writes and a lock."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Generic, TypeVar

from touchline.envs.core.errors import OptionError, TouchlineError, quoted
from touchline.envs.core.parsing import excess
from touchline.envs.core.validation import folded, path_of

KILOBYTE, MEGABYTE = 1024, 1_000_000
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
    return rest, first if all(_spelling(other) == _spelling(first) for other in others) else [
        first,
        *others,
    ]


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


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended well.

    It is opened at once, so that a bad path is refused before any long work.
    """
    target = path_of("a file to write", path)
    if target.is_dir():
        raise OptionError(f"cannot write {str(target)!r}: it is a folder")
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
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
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def locked(lock_file: Path, busy: str, outputs: Sequence[str]) -> Iterator[None]:
    """Keep other runs out of the lock's folder until the block or the process ends, however.

    The drafts of `outputs`, which are glob patterns, are what a killed run left, and are removed.
    """
    import filelock  # it loads asyncio, which an env need not wait for

    folder = lock_file.parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(lock_file).acquire(timeout=0)
    except filelock.Timeout:
        raise OptionError(f"{busy} in {str(folder)!r} now") from None
    except OSError as failure:
        raise OptionError(f"cannot write to {str(folder)!r}: {failure.strerror}") from None
    with lock:
        for output in map(Path, outputs):
            for draft in (folder / output.parent).glob(f".{output.name}.*.part"):
                draft.unlink()
        yield
