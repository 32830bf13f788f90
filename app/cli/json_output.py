"""Standard output for `--json` alone: whatever else is printed goes to standard error."""

import contextlib
import ctypes
import json
import os
import sys
from collections.abc import Iterator
from typing import Any, TextIO

_reserved: list[TextIO] = []


def print_json(report: Any) -> None:
    print(json.dumps(report, indent=2, allow_nan=False), file=_reserved[-1], flush=True)


def _flush(stdout: TextIO) -> None:
    """Python's buffers and those of C, so that their text goes where it was meant to."""
    for stream in (stdout, sys.__stdout__):
        if stream is not None:
            stream.flush()
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)


def _is_descriptor_1(stream: TextIO) -> bool:
    try:
        return stream.fileno() == 1
    except (OSError, ValueError):  # a caller is collecting the text
        return False


@contextlib.contextmanager
def stdout_reserved(until_exit: bool) -> Iterator[None]:
    """The descriptor itself is redirected, since C libraries and subprocesses write to that.

    With `until_exit` it is never put back: threads and exit handlers may print after the block.
    """
    stdout = sys.stdout
    _flush(stdout)
    with os.fdopen(os.dup(1), "w", encoding="utf-8") as original:
        _reserved.append(original if _is_descriptor_1(stdout) else stdout)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        try:
            yield
        finally:
            _reserved.pop()
            if not until_exit:
                _flush(stdout)
                os.dup2(original.fileno(), 1)
                sys.stdout = stdout
