"""A league's `report.html`: one page that needs no script and no network."""

from touchline.arena.league.draws import Standings, head_to_head
from touchline.arena.league.findings import cycles_of
from touchline.arena.league.record import League, exploiter_name, main_name
from touchline.arena.pages.axis import Axis
from touchline.arena.pages.templates import template
from touchline.envs.core.game import AnyGame


def report_page(game: AnyGame, league: League, standings: Standings) -> str:
    rated = {agent["name"]: agent for agent in standings["agents"]}
    met, count = head_to_head(standings), len(league.generations)
    generations = [
        dict(generation)
        | {
            "number": number,
            "main": rated[main_name(number)],
            "exploiter": rated.get(exploiter_name(number)),
            "answer": met.get((main_name(count), exploiter_name(number))),
        }
        for number, generation in enumerate(league.generations, 1)
    ]
    lows, highs = zip(*((agent["low"], agent["high"]) for agent in rated.values()), strict=True)
    return template("league/report.html").render(
        game=game,
        league=league,
        standings=standings,
        generations=generations,
        cycles=cycles_of(standings),
        depth=Axis(-max(highs), -min(lows), 1, 7),
    )
