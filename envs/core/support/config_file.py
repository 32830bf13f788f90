"""Options from a TOML file."""

import codecs
import os
import re
from collections.abc import Mapping
from typing import Any

from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.support.files import KILOBYTE, FileKind, split_format
from touchline.envs.core.support.parsing import LimitError, excess, parse_toml
from touchline.envs.core.support.validation import folded

CONFIG_FILE = FileKind[dict[str, Any]]("config", 256 * KILOBYTE)
_BOOLEAN = re.compile(r"(?im)^([ \t]*[\w.-]+[ \t]*=[ \t]*)(true|false)(?=[ \t]*(?:#|$))")
_LIST_TABLE_OR_NUMBER = re.compile(r"\s*(?:[\[{]|[+-]?\d[\w.+-]*\s*$)")


def read_config(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The options in a file, whose key `format` (1 when left out) is its version."""
    content, subject = CONFIG_FILE.read_bytes(path), CONFIG_FILE.subject(path)
    # Windows PowerShell writes UTF-16. Such files opened in 0.1.0, as did lone CRs and `True`.
    encoding = "utf-16" if content[:2] in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8-sig"
    try:
        text = re.sub(r"\r\n?", "\n", content.decode(encoding))
    except UnicodeError as failure:
        raise OptionError(f"{subject} is not UTF-8 or UTF-16 text: {failure}") from None
    options = parse_toml(_BOOLEAN.sub(lambda match: match[1] + match[2].lower(), text), subject)
    if not options:
        raise OptionError(f"{subject} is empty")
    return CONFIG_FILE.format.migrated(*split_format(options, default=1), subject)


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
