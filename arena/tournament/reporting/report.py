"""`report.html`: one page that needs no script and no network."""

from collections.abc import Mapping
from typing import Any

from touchline.arena.pages.axis import Axis
from touchline.arena.pages.templates import template
from touchline.arena.replay import Replay
from touchline.arena.statistics.ratings import RESAMPLES
from touchline.arena.tournament.schedule import Schedule

_LOSING, _EVEN, _WINNING = (190, 74, 38), (244, 241, 234), (23, 98, 160)


def _cell_style(score: float) -> str:
    """Blue for a winning score and orange for a losing one, which most eyes tell apart."""
    depth, end = abs(2 * score - 1) ** 0.8, _WINNING if score > 0.5 else _LOSING
    colour = bytes(round(a + depth * (b - a)) for a, b in zip(_EVEN, end, strict=True))
    return f"background:#{colour.hex()};color:{'#fff' if depth > 0.72 else '#14201a'}"


def _signed(rating: float) -> str:
    return f"{round(rating):+,}".replace("-", "−") if round(rating) else "0"


def report_page(
    schedule: Schedule, standings: Mapping[str, Any], samples: Mapping[str, Replay]
) -> str:
    agents, seats = standings["agents"], standings["seats"]
    return template(
        "tournament/reporting/report.html", signed=_signed, cell_style=_cell_style
    ).render(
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
