"""Where a text mentions a game's named moves."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from touchline.envs.core.support.validation import composed
from touchline.envs.core.text.replies.choice import Mention
from touchline.envs.core.text.replies.markup import undecorated

# A word; a whole number such as -77.5, 2-1-2 or 85a; or a break that no name runs across.
_TOKEN = re.compile(r"(?:-(?=\d))?[^\W_]+(?:(?<=\d)[-.]\d[^\W_]*)*|\.(?=\s)|[?\n]")
_BREAKS = (".", "?", "\n", "because", "since", "over", "not", "instead", "rather")
# In brackets, or with nothing after it that it could be counting.
_INDEX = re.compile(
    r"[(\[] ?([0-9]{1,6}) ?[)\]]"
    r"|(?:^|(?<=:)|(?<=: )|(?<=action )|(?<=option ))([0-9]{1,6})(?=[.!]?$| - |: | \(| because)",
    re.IGNORECASE | re.MULTILINE,
)
_WORDS_AFTER = 8
"""How far after a name the rest of a longer one is looked for, unless a break comes first."""


def _bare(text: str) -> str:
    return " ".join(composed(text).casefold().split())


def _tokens(text: str) -> tuple[list[re.Match[str]], tuple[str, ...]]:
    """Without "the", so that "draw from the deck" names `draw from deck`."""
    tokens = [token for token in _TOKEN.finditer(text) if token[0].casefold() != "the"]
    return tokens, tuple(token[0].casefold() for token in tokens)


class Names:
    """One game's action names, ready to be looked for."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._bare: dict[str, int] = {}
        self._by_words = defaultdict[tuple[str, ...], list[int]](list)
        self._endings = defaultdict[tuple[str, ...], set[str]](set)
        for action, name in enumerate(names):
            bare = _bare(name)
            for form in (bare, str(action), f"{bare} ({action})"):
                self._bare.setdefault(form, action)
            if words := _tokens(undecorated(name))[1]:
                self._by_words[words].append(action)
            for length in range(1, len(words)):
                self._endings[words[:length]].add(words[-1])
        self._starts = {words[0] for words in self._by_words}
        self._lengths = sorted({*map(len, self._by_words)}, reverse=True)

    def bare(self, text: str) -> int | None:
        """The action, if `text` is only its name or its number."""
        return self._bare.get(_bare(text))

    def mentions(self, text: str) -> list[Mention]:
        numbers = ((found, self.bare(found[1] or found[2])) for found in _INDEX.finditer(text))
        by_number = [Mention(*found.span(), move) for found, move in numbers if move is not None]
        return [*self._by_name(text), *by_number]

    def _by_name(self, text: str) -> Iterator[Mention]:
        """The longest name at each place."""
        tokens, words = _tokens(text)
        for start in (place for place, word in enumerate(words) if word in self._starts):
            runs = (words[start : start + length] for length in self._lengths)
            if name := next((run for run in runs if run in self._by_words), None):
                end, (action, *alike) = start + len(name), self._by_words[name]
                after = takewhile(lambda word: word not in _BREAKS, words[end : end + _WORDS_AFTER])
                # "power 30 (left spin)" is not `power 30`.
                is_whole = not alike and self._endings.get(name, set()).isdisjoint(after)
                yield Mention(tokens[start].start(), tokens[end - 1].end(), action, is_whole)


names_of = functools.lru_cache(32)(Names)
