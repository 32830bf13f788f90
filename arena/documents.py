"""Versioned JSON files: reading them within a size limit, and writing them whole."""

import json
import os
from collections.abc import Mapping
from typing import Any

from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.support.files import FileKind, split_format
from touchline.envs.core.support.parsing import parse_json


def same_in_order(one: Any, other: Any) -> bool:
    """Unlike `==`, it minds the order of keys, which numbers the teams of a deck."""
    first, second = json.loads(json.dumps([one, other]), object_pairs_hook=tuple)
    return bool(first == second)


class Document(FileKind[dict[str, Any]]):
    """A kind of JSON file."""

    def read(self, path: str | os.PathLike[str]) -> dict[str, Any]:
        return self.parse(self.read_bytes(path), self.subject(path))

    def parse(self, text: str | bytes, subject: str) -> dict[str, Any]:
        """The object in `text`, without its `format`, as the migrations leave it."""
        if not isinstance(text, str | bytes):
            raise OptionError(f"{subject} must be JSON text, not {quoted(text)}")
        self.check_size(len(text), subject)
        text = text.removeprefix("\ufeff") if isinstance(text, str) else text
        if not text.strip():
            raise OptionError(f"{subject} is empty")
        document = parse_json(text, subject)
        content, version = split_format(
            document if isinstance(document, dict) else {}, default=None
        )
        if version is None:
            raise OptionError(f"{subject} is not a Touchline {self.kind}: it has no format number")
        return self.format.migrated(content, version, subject)

    def dumps(self, document: Mapping[str, Any]) -> str:
        """JSON with a line for each key, so that a long list does not take a line an item."""
        lines = (
            f'  "{key}": {json.dumps(value, allow_nan=False)}'
            for key, value in {"format": self.format.version, **document}.items()
        )
        text = "{\n" + ",\n".join(lines) + "\n}\n"
        self.check_size(len(text), f"the {self.kind}")
        return text
