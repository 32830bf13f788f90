"""Templates in which users' text stays text."""

import functools
import json
from collections.abc import Callable
from pathlib import Path

import jinja2

from touchline.envs.core.support.words import counted

_LOSING, _EVEN, _WINNING = (190, 74, 38), (244, 241, 234), (23, 98, 160)


def _cell_style(score: float) -> str:
    """Blue for a winning score and orange for a losing one, which most eyes tell apart."""
    depth, end = abs(2 * score - 1) ** 0.8, _WINNING if score > 0.5 else _LOSING
    colour = bytes(round(a + depth * (b - a)) for a, b in zip(_EVEN, end, strict=True))
    return f"background:#{colour.hex()};color:{'#fff' if depth > 0.72 else '#14201a'}"


def _elo(rating: float) -> str:
    return f"{round(rating):+,}".replace("-", "−") if round(rating) else "0"


@functools.cache
def template(path: str, **filters: Callable[..., str]) -> jinja2.Template:
    """The template at `path` under `arena/`, with its own `filters` beside the shared ones."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parents[1]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"counted": counted, "json": json.dumps, "cell_style": _cell_style}
    pages.filters |= {"elo": _elo, **filters}
    return pages.get_template(path)
