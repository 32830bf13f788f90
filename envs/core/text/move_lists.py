"""A list of moves in few words: what their names share is written once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

KEY = (
    "In the legal moves, braces hold alternatives: `take {A, B}` offers `take A` and `take B`, and "
    "`take {0..10 by 5}` offers `take 0`, `take 5` and `take 10`. Answer with one whole name."
)
_NUMBERED = re.compile(r"(.+ )(-?\d+(?:\.5)?)( .+|)")  # halves add up exactly
_SHORTEST_RANGE = 3


def folded(names: Sequence[str]) -> str:
    """The names, with ranges and alternatives in braces as `KEY` explains them."""
    ranges, verbs_of = [], defaultdict[str, list[str]](list)
    plain: list[str] = []
    for run in _runs(names):
        if len(run) >= _SHORTEST_RANGE:
            ranges.append(_range(run))
            continue
        for name in run:
            verb, _, rest = name.partition(" ")
            (verbs_of[rest] if rest else plain).append(verb)
    objects_of = defaultdict[str, list[str]](list)
    for rest, verbs in verbs_of.items():
        objects_of[_any_of(verbs)].append(rest)
    shared = [f"{verbs} {_any_of(objects)}" for verbs, objects in objects_of.items()]
    return ", ".join([*ranges, *shared, *plain])


def _any_of(words: list[str]) -> str:
    return words[0] if len(words) == 1 else f"{{{', '.join(words)}}}"


def _around_number(name: str) -> str | tuple[str, str]:
    found = _NUMBERED.fullmatch(name)
    return (found[1], found[3]) if found and f"{float(found[2]):g}" == found[2] else name


def _number(name: str) -> float:
    return float(_NUMBERED.sub(r"\2", name))


def _runs(names: Sequence[str]) -> Iterator[list[str]]:
    """Neighbours that differ only in a number, and by equal steps."""
    for _, alike in groupby(names, _around_number):
        run: list[str] = []
        for name in alike:
            if run[1:] and _number(name) - _number(run[-1]) != _number(run[1]) - _number(run[0]):
                yield run
                run = []
            run.append(name)
        yield run


def _range(run: list[str]) -> str:
    first, second, *_, last = sorted(map(_number, run))
    step = "" if second - first == 1 else f" by {second - first:g}"
    return _NUMBERED.sub(rf"\1{{{first:g}..{last:g}{step}}}\3", run[0])
