"""Writing a file whole or not at all."""

import contextlib
import os
from collections.abc import Iterator
from typing import BinaryIO

from touchline.envs.core.errors import OptionError
from touchline.envs.core.model import path_of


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
