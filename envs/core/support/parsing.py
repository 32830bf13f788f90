"""Users' JSON and TOML, within limits that keep every refusal quick and small."""

import json
import re
import tomllib
from collections.abc import Mapping
from typing import Any

from touchline.envs.core.errors import OptionError, quoted, shortened

MAX_DEPTH = 32
MAX_DIGITS = 100
MAX_KEYS = 1000
"""In one mapping."""
MAX_VALUES = 2_000_000
MAX_JSON_CONTAINERS = 250_000
MAX_TOML_VALUES = 10_000
MAX_TOML_WORD = 500
"""Characters in a number, in any base, or in a key without quotes."""

_TOO_LARGE = 10**MAX_DIGITS
_TOO_DEEP = f"is nested over the limit of {MAX_DEPTH} levels"
TOO_MANY_DIGITS = f"has a number over the limit of {MAX_DIGITS} digits"
_STRING_OR_COMMENT = re.compile(  # an end is optional, so that nothing is scanned twice
    r'"""(?:[^\\"]+|\\.|"(?!""))*(?:"{3,5})?'
    r"|'''(?:[^']+|'(?!''))*(?:'{3,5})?"
    r'|"(?:[^\\"\n]+|\\.)*"?'
    r"|'[^'\n]*'?"
    r"|#[^\n]*",
    re.DOTALL,
)


class LimitError(OptionError):
    """Input that is over one of these limits."""


def excess(value: object) -> str | None:
    """Which limit `value` is over, as the end of a sentence. It never recurses."""
    level, count = [value], 0
    for _ in range(MAX_DEPTH + 1):
        inner: list[Any] = []
        for item in level:
            if isinstance(item, int):
                if abs(item) >= _TOO_LARGE:
                    return TOO_MANY_DIGITS
                continue
            if item is None or isinstance(item, (str, float)):
                continue
            if isinstance(item, (list, tuple, set, frozenset)):
                inner += item
            elif isinstance(item, Mapping):
                if len(item) > MAX_KEYS:
                    return f"has a table over the limit of {MAX_KEYS:,} keys"
                inner += [*item, *item.values()]
            if count + len(inner) > MAX_VALUES:
                return f"is over the limit of {MAX_VALUES:,} values"
        if not inner:
            return None
        level, count = inner, count + len(inner)
    return _TOO_DEEP


def _refuse(cause: str | None, subject: str) -> None:
    if cause:
        raise LimitError(f"{subject} {cause}")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    document: dict[str, Any] = {}
    for key, value in pairs:
        if key in document:
            raise ValueError(f"the key {quoted(key)} is given twice")
        document[key] = value
    return document


def parse_json(text: str | bytes, subject: str) -> Any:
    opened = sum(map(text.count, "[{")) if isinstance(text, str) else sum(map(text.count, b"[{"))
    if opened > MAX_JSON_CONTAINERS:
        _refuse(f"is over the limit of {MAX_JSON_CONTAINERS:,} lists and tables", subject)
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise LimitError(f"{subject} is not valid JSON: it {_TOO_DEEP}") from None
    except ValueError as failure:
        _refuse(TOO_MANY_DIGITS if "int_max_str_digits" in str(failure) else None, subject)
        raise OptionError(f"{subject} is not valid JSON: {failure}") from None
    _refuse(excess(document), subject)
    return document


def _toml_excess(text: str) -> str | None:
    """Looks before tomllib does, which takes the square of a dotted key's length in memory."""
    bare = _STRING_OR_COMMENT.sub('""', text)
    if any(part.count(".") >= MAX_DEPTH for part in re.findall(r"[^=,\n]+", bare)):
        return _TOO_DEEP
    if sum(map(bare.count, ".,=[")) > MAX_TOML_VALUES:
        return f"is over the limit of {MAX_TOML_VALUES:,} keys and values"
    if any(len(word) > MAX_TOML_WORD for word in re.findall(r"\w+", bare)):
        return f"has a number or key over the limit of {MAX_TOML_WORD} characters"
    return None


def _with_line(cause: str, text: str) -> str:
    """Quoting the line shows what cannot be seen in an editor, such as a no-break space."""
    if place := re.search(r"\(at line (\d+), column \d+\)$", cause):
        line = text.split("\n")[int(place[1]) - 1]
        return f"{shortened(cause)}: {quoted(line)}"
    return shortened(cause)


def parse_toml(text: str, subject: str) -> dict[str, Any]:
    _refuse(_toml_excess(text), subject)
    try:
        document = tomllib.loads(text)
    except RecursionError:
        raise LimitError(f"{subject} is not valid TOML: it {_TOO_DEEP}") from None
    except ValueError as failure:
        raise OptionError(
            f"{subject} is not valid TOML: {_with_line(str(failure), text)}"
        ) from None
    _refuse(excess(document), subject)
    return document
