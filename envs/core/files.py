"""What stored files share: a kind with a format and a size limit, and being written whole."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.validation import path_of

MEGABYTE = 1_000_000


class FileKind:
    """One kind of file, in one version of its format, of at most `megabytes`."""

    def __init__(self, kind: str, version: int, megabytes: int) -> None:
        self.kind, self.version, self.megabytes = kind, version, megabytes

    def subject(self, path: str | os.PathLike[str]) -> str:
        return f"{self.kind} file {os.fspath(path)!r}"

    def checked_path(self, path: object) -> Path:
        return path_of(f"a {self.kind} file", path)

    def wrong_format(self, subject: str, version: object) -> OptionError:
        return OptionError(
            f"{subject} has format {quoted(version)}; this release reads {self.version}"
        )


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
