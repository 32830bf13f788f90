"""Agents' names in the earlier formats, where a bare baseline meant its version 0."""

import re

_BARE = re.compile(r"\s*(random|heuristic|search|pretrained|expert)\s*(?=$|,)", re.IGNORECASE)


def as_v0(text: str) -> str:
    """`search,depth=2` gives `search_v0,depth=2`. Anything but a bare baseline is unchanged."""
    bare = _BARE.match(text)
    return f"{bare[1].lower()}_v0{text[bare.end() :]}" if bare else text
