"""`report.html`: one page that needs no script and no network."""

import functools
import itertools
import json
import math
from collections.abc import Mapping
from importlib import resources
from typing import Any

import jinja2

from touchline.arena.replay import Replay
from touchline.arena.statistics.ratings import RESAMPLES
from touchline.arena.tournament.schedule import Schedule
from touchline.envs.core.words import counted

_LOSING, _EVEN, _WINNING = (190, 74, 38), (244, 241, 234), (23, 98, 160)


class Axis:
    """A scale with round ticks; called with a value, it gives its place in per cent."""

    def __init__(self, low: float, high: float, least_step: float, most_ticks: int) -> None:
        for step in (least_step * 10**power * k for power in itertools.count() for k in (1, 2, 5)):
            first = math.floor(low / step)
            last = max(first + 1, math.ceil(high / step))
            if last - first < most_ticks:
                self.ticks = [step * k for k in range(first, last + 1)]
                return

    def __call__(self, value: float) -> str:
        return f"{100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2f}%"


def _cell_style(score: float) -> str:
    """Blue for a winning score and orange for a losing one, which most eyes tell apart."""
    depth, end = abs(2 * score - 1) ** 0.8, _WINNING if score > 0.5 else _LOSING
    colour = bytes(round(a + depth * (b - a)) for a, b in zip(_EVEN, end, strict=True))
    return f"background:#{colour.hex()};color:{'#fff' if depth > 0.72 else '#14201a'}"


def _signed(rating: float) -> str:
    return f"{round(rating):+,}".replace("-", "−") if round(rating) else "0"


@functools.cache
def _template() -> jinja2.Template:
    pages = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    pages.filters |= {
        "signed": _signed,
        "cell_style": _cell_style,
        "counted": counted,
        "json": json.dumps,
    }
    template = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    return pages.from_string(template)


def report_page(
    schedule: Schedule, standings: Mapping[str, Any], samples: Mapping[str, Replay]
) -> str:
    agents, seats = standings["agents"], standings["seats"]
    return _template().render(
        standings=standings,
        agents=agents,
        plan=schedule.plan,
        game=schedule.game,
        rotations=schedule.rotations,
        samples=samples,
        resamples=RESAMPLES,
        elo=Axis(min(a["low"] for a in agents), max(a["high"] for a in agents), 1, 6),
        share=Axis(min(s["low"] for s in seats), max(s["high"] for s in seats), 0.001, 4),
    )
