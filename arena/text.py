"""Users' words, made safe to show."""

import unicodedata

_UNSHOWABLE = ("Cc", "Cs", "Zl", "Zp")
_REORDERING = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")


def _shown(letter: str) -> str:
    hidden = unicodedata.category(letter) in _UNSHOWABLE
    if hidden or unicodedata.bidirectional(letter) in _REORDERING:
        return letter.encode("unicode_escape").decode()
    return letter


def printable(text: str, limit: int = 200) -> str:
    """`text` on one line, with control characters escaped and the middle cut to fit `limit`."""
    if len(text) > 2 * limit:
        text = text[:limit] + text[-limit:]
    if not text.isprintable():
        text = "".join(map(_shown, text))
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}…{text[1 - limit // 2 :]}"
