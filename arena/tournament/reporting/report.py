"""`report.html`: one page that needs no script and no network."""

from collections.abc import Mapping
from typing import Any

from touchline.arena.pages.axis import Axis
from touchline.arena.pages.templates import template
from touchline.arena.replay import Replay
from touchline.arena.statistics.ratings import RESAMPLES
from touchline.arena.tournament.schedule import Schedule


def report_page(
    schedule: Schedule, standings: Mapping[str, Any], samples: Mapping[str, Replay]
) -> str:
    agents, seats = standings["agents"], standings["seats"]
    return template("tournament/reporting/report.html").render(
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
