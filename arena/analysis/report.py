"""`analysis.html`: one page that needs no script and no network."""

import functools
import operator
from collections.abc import Iterable, Mapping
from statistics import NormalDist
from typing import Any, NamedTuple

from touchline.agents.running.scores import Z_95
from touchline.arena.analysis.leads import STAGES
from touchline.arena.analysis.moves import MIN_DEALS
from touchline.arena.pages.axis import Axis
from touchline.arena.pages.templates import template
from touchline.arena.text import printable
from touchline.envs.core.game import AnyGame

Analysis = Mapping[str, Any]
Figure = Mapping[str, Any] | None
_MEASURES = {"score": "score", "estimate": "heuristic's estimate"}


class Row(NamedTuple):
    """One figure in each part of an analysis."""

    label: str
    unit: str  # score, share or count
    base: Figure
    variant: Figure
    change: Figure
    among: int = 1
    """How many figures are searched together for one that stands out."""


def excludes(figure: Figure, value: float, among: int) -> bool:
    """Whether it differs from `value`, with the 5% shared `among` so many figures (Bonferroni)."""
    if not figure or figure["low"] is None:
        return False
    wider, found = NormalDist().inv_cdf(1 - 0.025 / among) / Z_95, figure["value"]
    return not wider * (figure["low"] - found) <= value - found <= wider * (figure["high"] - found)


def _row(analysis: Analysis, label: str, unit: str, *path: str | int) -> Row:
    parts = (analysis[part] for part in ("base", "variant", "change"))
    base, variant, change = (p and functools.reduce(operator.getitem, path, p) for p in parts)
    return Row(printable(label), unit, base, variant, change)


def _named_rows(analysis: Analysis, topic: str, key: str, unit: str) -> list[Row]:
    names = (row.get("name") or ", ".join(row["seats"]) for row in analysis["base"][topic])
    return [_row(analysis, name, unit, topic, n, key) for n, name in enumerate(names)]


def _move_rows(analysis: Analysis, key: str, unit: str) -> list[Row]:
    rows = _named_rows(analysis, "moves", key, unit)
    among = sum(bool(row.base or row.variant) for row in rows)
    return [row._replace(among=among) for row in rows]


def _comebacks(analysis: Analysis) -> dict[str, list[Row]]:
    rows = {
        words: [
            _row(analysis, f"after {stage:.0%}", "share", "comebacks", measure, n, "share")
            for n, stage in enumerate(STAGES)
        ]
        for measure, words in _MEASURES.items()
    }
    return {words: own for words, own in rows.items() if any(r.base or r.variant for r in own)}


def _length(analysis: Analysis) -> Row:
    return _row(analysis, "Decisions a game", "count", "length")


def _endings(analysis: Analysis) -> list[Row]:
    return _named_rows(analysis, "endings", "share", "share")


def headline_figures(analysis: Analysis) -> list[Row]:
    seats, halfway = _named_rows(analysis, "seats", "score", "score"), STAGES.index(0.5)
    return [
        *(row._replace(label=f"Score of {row.label}") for row in seats),
        _length(analysis),
        *(row._replace(label=f"Ending: {row.label}") for row in _endings(analysis)),
        _row(analysis, "No winner", "share", "no_winner"),
        *(
            rows[halfway]._replace(label=f"Halfway leader loses, by {words}")
            for words, rows in _comebacks(analysis).items()
        ),
    ]


def _number(value: float, unit: str, signed: bool = False) -> str:
    """A change in a share is in points, and so has no per cent sign."""
    sign = "+" if signed else ""
    if unit == "share":
        text = f"{100 * value:{sign}z.1f}{'' if signed else '%'}"
    else:
        digits = 3 if unit == "score" or abs(value) < 0.1 else 2 if abs(value) < 10 else 1
        text = f"{value:{sign}z,.{digits}f}"
    return text.replace("-", "−")


def _value(figure: Figure, unit: str, signed: bool = False) -> str:
    points = " pts" if signed and unit == "share" else ""
    return "–" if figure is None else _number(figure["value"], unit, signed) + points


def _interval(figure: Figure, unit: str, signed: bool = False) -> str:
    if figure is None or figure["low"] is None:
        return ""
    return " to ".join(_number(figure[end], unit, signed) for end in ("low", "high"))


def in_words(figure: Figure, unit: str, signed: bool) -> str:
    interval = _interval(figure, unit, signed)
    return _value(figure, unit, signed) + (interval and f" ({interval})")


def _axis(rows: Iterable[Row], parts: Iterable[str], mark: float) -> Axis:
    figures = [getattr(row, part) for part in parts for row in rows]
    values = [mark, *(x for figure in figures if figure for x in figure.values() if x is not None)]
    return Axis(min(values), max(values), 0.001, 5)


def _size(figure: Figure) -> float:
    return abs(figure["value"]) if figure else 0


def _clearest_first(rows: Iterable[Row], part: str) -> list[Row]:
    """The rows that differ from 0, by how far their intervals stay from it."""
    clear = [row for row in rows if excludes(getattr(row, part), 0, row.among)]
    return sorted(clear, key=lambda row: -min(abs(getattr(row, part)[e]) for e in ("low", "high")))


def _uneven(scores: list[dict[str, float]]) -> bool:
    """Whether a side's score is off the fair one, with the 5% shared between the sides."""
    fair, tests = 1 / len(scores), len(scores) if len(scores) > 2 else 1
    return any(excludes(one, fair, tests) for one in scores)


def report_page(game: AnyGame, analysis: Analysis) -> str:
    per_game = _move_rows(analysis, "per_game", "count")
    when_legal = _move_rows(analysis, "when_legal", "share")
    links = _move_rows(analysis, "link", "score")
    moves = sorted(
        zip(per_game, when_legal, links, strict=True),
        key=lambda move: -max(_size(move[0].base), _size(move[0].variant)),
    )
    seats, fair = _named_rows(analysis, "seats", "score", "score"), 1 / game.config.sides
    page = template("analysis/report.html", value=_value, interval=_interval, printable=printable)
    return page.render(
        game=game,
        analysis=analysis,
        parts=["base", "variant"] if analysis["variant"] else ["base"],
        axis=_axis,
        excludes=excludes,
        headline=headline_figures(analysis),
        fair=fair,
        seats=seats,
        uneven=_uneven([side["score"] for side in analysis["base"]["seats"]]),
        length=_length(analysis),
        endings=_endings(analysis),
        no_winner=_row(analysis, "", "share", "no_winner"),
        comebacks=_comebacks(analysis),
        moves=moves,
        moved_moves=_clearest_first(per_game, "change"),
        moved_links=_clearest_first(links, "change"),
        min_deals=MIN_DEALS,
    )
