"""Options from a TOML file, however an editor saved it."""

import codecs
import os
import re
import tomllib
from collections.abc import Mapping
from typing import Any

from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.validation import folded, path_of

CONFIG_FORMAT = 1
MAX_CONFIG_BYTES = 256 * 1024
_BOOLEAN = re.compile(r"(?im)^([ \t]*[\w.-]+[ \t]*=[ \t]*)(true|false)(?=[ \t]*(?:#|$))")


def read_config(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The options in a file, whose key `format` (1 when left out) is its version."""
    path = path_of("a config file", path)
    subject = f"config file {os.fspath(path)!r}"
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_CONFIG_BYTES + 1)
    except OSError as failure:
        raise OptionError(f"cannot read {subject}: {failure.strerror}") from None
    if len(content) > MAX_CONFIG_BYTES:
        raise OptionError(f"{subject} is over the limit of {MAX_CONFIG_BYTES // 1024} KB")
    try:
        table = tomllib.loads(_text_of(content))
    except UnicodeError as failure:
        raise OptionError(f"{subject} is not UTF-8 or UTF-16 text: {failure}") from None
    except (ValueError, RecursionError) as failure:
        raise OptionError(f"{subject} is not valid TOML: {failure}") from None
    if not table:
        raise OptionError(f"{subject} is empty")
    for key in [key for key in table if folded(key) == "format"]:
        version = table.pop(key)
        if str(version) != str(CONFIG_FORMAT):
            raise OptionError(
                f"{subject} has format {quoted(version)}; this release reads {CONFIG_FORMAT}"
            )
    return table


def _text_of(content: bytes) -> str:
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = re.sub(r"\r\n?", "\n", content.decode("utf-16" if wide else "utf-8-sig"))
    return _BOOLEAN.sub(lambda match: match[1] + match[2].lower(), text)


def overridden(table: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """`table` with `overrides` on top; inner tables merge key by key."""
    merged = dict(table)
    spellings = {folded(str(key)): key for key in table}
    for key, value in overrides.items():
        name = folded(str(key))
        old: Any = merged.pop(spellings.pop(name)) if name in spellings else None
        both_tables = isinstance(old, Mapping) and isinstance(value, Mapping)
        merged[key] = overridden(old, value) if both_tables else value
    return merged


def value_of(text: str) -> Any:
    """A value as TOML reads it; anything else is a word."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text.strip()
