"""Options from a TOML file."""

import os
import re
from collections.abc import Mapping
from typing import Any

from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.support.commands import disarmed
from touchline.envs.core.support.files import KILOBYTE, FileKind, split_format
from touchline.envs.core.support.parsing import LimitError, excess, parse_toml
from touchline.envs.core.support.validation import folded

CONFIG_FILE = FileKind[dict[str, Any]]("config", 256 * KILOBYTE)
_LIST_TABLE_OR_NUMBER = re.compile(r"\s*(?:[\[{]|[+-]?\d[\w.+-]*\s*$)")


def read_config(
    path: str | os.PathLike[str], kind: FileKind[dict[str, Any]] = CONFIG_FILE
) -> dict[str, Any]:
    """The options in a file, whose key `format` (1 when left out) is its version."""
    content, subject = kind.read_bytes(path), kind.subject(path)
    try:
        options = parse_toml(content.decode("utf-8-sig"), subject)
    except UnicodeError as failure:
        raise OptionError(f"{subject} is not UTF-8 text; save it as UTF-8 ({failure})") from None
    if not options:
        raise OptionError(f"{subject} is empty")
    return kind.format.migrated(*split_format(disarmed(options), default=1), subject)


def overridden(options: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """`options` with `overrides` on top; inner mappings merge key by key."""
    if cause := excess(overrides):
        raise LimitError(f"the set of options {cause}")
    merged = dict(options)
    spellings = {folded(str(key)): key for key in options}
    for key, value in overrides.items():
        name = folded(str(key))
        old: Any = merged.pop(spellings.pop(name)) if name in spellings else None
        both_nested = isinstance(old, Mapping) and isinstance(value, Mapping)
        merged[key] = overridden(old, value) if both_nested else value
    return merged


def nested(path: str, value: Any) -> dict[str, Any]:
    """A dotted key and its value, as options."""
    first, *inner = path.split(".")
    for key in reversed(inner):
        value = {key: value}
    return {first: value}


def value_of(text: str) -> Any:
    """A value as TOML reads it; anything else is a word."""
    try:
        value, *more = parse_toml(f"value = {text}", f"the value {quoted(text)}").values()
    except OptionError as refusal:
        if isinstance(refusal, LimitError) and _LIST_TABLE_OR_NUMBER.match(text):
            raise
        return text.strip()
    return text.strip() if more else value
