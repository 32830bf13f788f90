"""Where a text mentions continuous actions, and the numbers of the one that it chooses."""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.errors import ActionError, quoted, suggestion
from touchline.envs.core.moves import checked_components
from touchline.envs.core.support.validation import folded
from touchline.envs.core.text.replies.choice import Choice, Mention

_NUMBER = r"[-+]?(?:[0-9]++(?:\.[0-9]++)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
# A value runs on through 0,5 or 1/2 or 50%, so that it is refused and not cut short.
_VALUE = r"(?:[^\s,;.!?()\[\]{}]|[.,](?=[0-9]))++"
_PAIR = re.compile(rf"\b(\w++) ?(?:= ?|: ?(?={_NUMBER}))({_VALUE})")
_BETWEEN_PAIRS = re.compile(r"[,;]?\s*+(?:- |and |with )?")
_LIST = re.compile(rf"[(\[]\s?({_NUMBER}(?:(?: ?,\s?|\s){_NUMBER})*+)\s?[)\]]")


def mentions(components: Collection[str], text: str) -> list[Mention]:
    """Each run of `name=number` pairs, and each list that has a number for every component."""
    found = _runs_of_pairs(text)
    for one in _LIST.finditer(text):
        if len(numbers := one[1].replace(",", " ").split()) == len(components):
            pairs = map("=".join, zip(components, numbers, strict=True))
            found.append(Mention(*one.span(), " ".join(pairs)))
    return found


def freehand_mentions(components: Collection[str], text: str) -> list[Mention]:
    """Among named moves, only a component's name with an equals sign makes a vector."""
    if not components:
        return []
    sign = re.compile(rf"\b(?:{'|'.join(map(re.escape, components))}) ?=", re.IGNORECASE)
    return [run for run in _runs_of_pairs(text) if sign.search(text, run.start, run.end)]


def _runs_of_pairs(text: str) -> list[Mention]:
    runs: list[list[re.Match[str]]] = []
    for pair in _PAIR.finditer(text):
        if runs and _BETWEEN_PAIRS.fullmatch(text, runs[-1][-1].end(), pair.start()):
            runs[-1].append(pair)
        else:
            runs.append([pair])
    return [
        Mention(run[0].start(), run[-1].end(), " ".join(f"{folded(p[1])}={p[2]}" for p in run))
        for run in runs
    ]


def vector(components: Collection[str], text: str, choice: Choice) -> NDArray[np.float32]:
    """A component that is left out is 0, so anything that might have been one is refused."""
    given: dict[str, float] = {}
    for name, _, value in (pair.partition("=") for pair in str(choice.mention.move).split()):
        if name not in components:
            hint = suggestion(name, components)
            raise ActionError(f"no component is named {quoted(name)}; {hint}")
        if not re.fullmatch(_NUMBER, value):
            raise ActionError(f"component {name} must be a number, not {quoted(value)}")
        if given.setdefault(name, float(value)) != float(value):
            raise ActionError(f"component {name} is given as {given[name]:g} and as {value[:20]}")
    if _is_part(components, given, text, choice):
        raise ActionError(f"give all of the move together, not only {', '.join(given)}")
    values = [given.get(name, 0.0) for name in components]
    return checked_components(components, values).astype(np.float32)


def _is_part(
    components: Collection[str], given: Collection[str], text: str, choice: Choice
) -> bool:
    """Whether the words round the choice seem to set a component that it leaves out."""
    if not (left_out := "|".join(re.escape(name) for name in components if name not in given)):
        return False
    before = "" if choice.is_marked else text[: choice.mention.start]
    after = text[choice.mention.end :]
    same_line = after.partition("\n")[0]
    return bool(
        re.search(rf"(?i)\b(?:{left_out})\b", same_line)
        or any(folded(pair[1]) not in given for pair in _PAIR.finditer(same_line))
        or re.search(rf"(?i)\b(?:{left_out})\b(?: ?[:=]|.{{0,8}}\d)", before + after)
    )
