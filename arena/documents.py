"""Versioned JSON files: reading them within a size limit, and writing them whole."""

import json
import os
from collections.abc import Mapping
from typing import Any

from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.files import MEGABYTE, FileKind
from touchline.envs.core.validation import folded


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {quoted(key)} is given twice")
        table[key] = value
    return table


def same_in_order(one: Any, other: Any) -> bool:
    """Unlike `==`, it minds the order of keys, which numbers the teams of a deck."""
    first, second = json.loads(json.dumps([one, other]), object_pairs_hook=tuple)
    return bool(first == second)


class Document(FileKind):
    """A kind of JSON file."""

    def read(self, path: str | os.PathLike[str]) -> dict[str, Any]:
        path = self.checked_path(path)
        subject = self.subject(path)
        try:
            with path.open("rb") as file:
                content = file.read(self.megabytes * MEGABYTE + 1)
        except OSError as failure:
            raise OptionError(f"cannot read {subject}: {failure.strerror}") from None
        return self.parse(content, subject)

    def parse(self, text: str | bytes, subject: str) -> dict[str, Any]:
        """The table in `text`, without its `format`."""
        if not isinstance(text, str | bytes):
            raise OptionError(f"{subject} must be JSON text, not {quoted(text)}")
        self._check_size(text, subject)
        text = text.removeprefix("\ufeff") if isinstance(text, str) else text
        if not text.strip():
            raise OptionError(f"{subject} is empty")
        try:
            table = json.loads(text, object_pairs_hook=_without_repeats)
        except (ValueError, RecursionError) as failure:
            raise OptionError(f"{subject} is not valid JSON: {failure}") from None
        keys = [key for key in table if folded(key) == "format"] if isinstance(table, dict) else []
        if not keys:
            raise OptionError(f"{subject} is not a Touchline {self.kind}: it has no format number")
        for version in map(table.pop, keys):
            if str(version) != str(self.version):
                raise self.wrong_format(subject, version)
        return dict(table)

    def dumps(self, table: Mapping[str, Any]) -> str:
        """JSON with a line for each key, so that a long list does not take a line an item."""
        lines = (
            f'  "{key}": {json.dumps(value, allow_nan=False)}'
            for key, value in {"format": self.version, **table}.items()
        )
        text = "{\n" + ",\n".join(lines) + "\n}\n"
        self._check_size(text, f"the {self.kind}")
        return text

    def _check_size(self, text: str | bytes, subject: str) -> None:
        if len(text) > self.megabytes * MEGABYTE:
            raise OptionError(f"{subject} is over the limit of {self.megabytes} MB")
