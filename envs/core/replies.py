"""Reading a move in words: its bare name, or a reply with other words and markup round it."""

import functools
import re
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled.bits import members
from touchline.envs.core.errors import ActionError, quoted, suggestion
from touchline.envs.core.game import AnyGame
from touchline.envs.core.moves import Freehand, checked_components
from touchline.envs.core.validation import composed, folded

MAX_REPLY = 100_000
"""The most characters in which a move is looked for."""
Parsed = int | NDArray[np.float32] | Freehand

_DASHES = dict.fromkeys(map(ord, "\N{HYPHEN}\N{FIGURE DASH}\N{EN DASH}\N{MINUS SIGN}"), "-")
# A word; a whole number such as -77.5, 2-1-2 or 85a; or a break that no name runs across.
_TOKEN = re.compile(r"(?:-(?=\d))?[^\W_]+(?:(?<=\d)[-.]\d[^\W_]*)*|\.(?=\s)|\n")
_ARTICLE = re.compile(r"a +[^\W\d_]")
_INDEX = re.compile(r"[(\[] ?([0-9]{1,6}) ?[)\]]")
_MARKUP = re.compile(r"""[*`"'$]|(?<![^\W_])_|_(?![^\W_])""")
_NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_PAIR = re.compile(rf"\b(\w+) ?([=:]) ?(?:({_NUMBER})(?![\w/%]|[.,][0-9]))?")
_LIST = re.compile(rf"[(\[] ?({_NUMBER}(?:(?: ?, ?| ){_NUMBER})*) ?[)\]]")


def parse_action(game: AnyGame, text: str, states: NDArray[Any] | None = None) -> Parsed:
    """A bare name or number gives its action, legal or not.

    Any other reply must name exactly one of the moves that are legal in `states`, one record.
    """
    if not isinstance(text, str):
        raise ActionError(f"parse_action reads text, not {quoted(text)}")
    if len(text := text.strip()) > MAX_REPLY:
        raise ActionError(f"a reply has at most {MAX_REPLY:,} characters, not {len(text):,}")
    if game.vector:
        return _vector(game.vector, text)
    if game.components and re.search(rf"(?i)(?:{'|'.join(game.components)})[ *`]?[*]?=", text):
        return Freehand(_vector(game.components, text))
    names = _names(game.action_names)
    if (action := names.bare.get(_bare(text))) is not None:
        return action
    legal = range(game.actions.total) if states is None else members(states["legal"][0])
    named = set(names.within(_plain(text)))
    if len(found := sorted(named.intersection(legal))) == 1:
        return found[0]
    if not named:
        hint = suggestion(text, [game.action_names[action] for action in legal])
        raise ActionError(f"no action is named {quoted(text)}; {hint}")
    listed = ", ".join(game.action_names[action] for action in (found or sorted(named))[:8])
    cause = f"{len(found)} moves, not one" if found else "no move that is legal now, only"
    raise ActionError(f"{quoted(text)} names {cause}: {listed}")


def _bare(text: str) -> str:
    return " ".join(composed(text).casefold().split())


def _plain(text: str) -> str:
    return " ".join(map(composed, text.split(" "))).translate(_DASHES)


def _words(tokens: list[re.Match[str]]) -> tuple[str, ...]:
    return tuple(token[0].casefold() for token in tokens)


class _Names:
    """One game's action names, ready to be looked for."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.bare: dict[str, int] = {}
        self.by_words: dict[tuple[str, ...], list[int]] = {}
        for action, name in enumerate(names):
            bare = _bare(name)
            for form in (bare, str(action), f"{bare} ({action})"):
                self.bare.setdefault(form, action)
            if words := _words([*_TOKEN.finditer(_plain(name))]):
                self.by_words.setdefault(words, []).append(action)
        self.starts = {words[0] for words in self.by_words}
        self.lengths = sorted({*map(len, self.by_words)}, reverse=True)

    def within(self, text: str) -> Iterator[int]:
        """The actions that `text` names. A name inside a longer one does not count."""
        tokens = [*_TOKEN.finditer(text)]
        words, covered = _words(tokens), 0
        for start in (place for place, word in enumerate(words) if word in self.starts):
            for end in (min(start + length, len(words)) for length in self.lengths):
                actions = self.by_words.get(words[start:end])
                # "I draw a card" does not name `draw A`.
                if actions and end > covered and not _ARTICLE.match(text, tokens[end - 1].start()):
                    covered = end
                    yield from actions
        alone = [word for word in words if word not in ".\n"]
        numbers = _INDEX.findall(text) + (alone if len(alone) == 1 and not covered else [])
        yield from (self.bare[number] for number in numbers if number in self.bare)


_names = functools.lru_cache(32)(_Names)


def _vector(components: Collection[str], text: str) -> NDArray[np.float32]:
    """A component that is left out is 0."""
    try:
        given = _bare_pairs(components, text)
    except ActionError:
        words = " ".join(_MARKUP.sub("", _plain(text)).casefold().split())
        if not (given := _pairs_within(components, words) or _list_within(components, words)):
            raise
    values = [given.get(name, 0.0) for name in components]
    return checked_components(components, values).astype(np.float32)


def _require_component(components: Collection[str], name: str) -> None:
    if folded(name) not in components:
        raise ActionError(f"no component is named {quoted(name)}; {suggestion(name, components)}")


def _bare_pairs(components: Collection[str], text: str) -> dict[str, float]:
    """Nothing but `name=value` pairs."""
    given = {}
    for pair in text.replace(",", " ").split() or [""]:
        name, _, value = pair.partition("=")
        _require_component(components, name)
        try:
            given[folded(name)] = float(value)
        except ValueError:
            raise ActionError(f"component {name} must be a number, not {quoted(value)}") from None
    return given


def _pairs_within(components: Collection[str], text: str) -> dict[str, float]:
    """A misspelt or doubtful pair is refused, as it would otherwise pass for a 0."""
    given: dict[str, float] = {}
    for pair in _PAIR.finditer(text):
        name, sign, value = pair.groups()
        if sign == ":" and not value and name not in components:
            continue
        _require_component(components, name)
        if not value:
            rest = text[pair.end() :].partition(" ")[0]
            raise ActionError(f"component {name} must be a number, not {quoted(rest)}")
        if given.setdefault(name, float(value)) != float(value):
            raise ActionError(f"component {name} is given as {given[name]:g} and as {value[:20]}")
    return given


def _list_within(components: Collection[str], text: str) -> dict[str, float]:
    """The one list in brackets that has a number for each component."""
    lists = {tuple(map(float, one.replace(",", " ").split())) for one in _LIST.findall(text)}
    whole = [numbers for numbers in lists if len(numbers) == len(components)]
    return dict(zip(components, whole[0], strict=True)) if len(whole) == 1 else {}
