"""Agents' names in the earlier formats, where a bare baseline meant its version 0."""

import re

_BASELINE = re.compile(r"(?i)\s*(random|heuristic|search|pretrained|expert)(_v\d+)?\s*(?=$|,)")


def as_v0(text: str) -> str:
    """`search,depth=2` gives `search_v0,depth=2`. A name that is no baseline's is unchanged."""
    found = _BASELINE.match(text)
    return f"{found[1]}{found[2] or '_v0'}".lower() + text[found.end() :] if found else text
