"""`standings.json`: all that the counts say, and nothing that differs from run to run."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from threadpoolctl import threadpool_limits

from touchline.agents.running.scores import Tally
from touchline.arena.match import seats_of
from touchline.arena.statistics.pairwise import head_to_head, mixture_of
from touchline.arena.statistics.ratings import rate
from touchline.arena.statistics.results import PairingResults
from touchline.arena.tournament.blas import one_accelerate_thread
from touchline.arena.tournament.storage.tally import ChunkTally

STANDINGS_FORMAT = 1


def _rounded(value: Any, digits: int = 6) -> float:
    return round(float(value), digits) + 0.0  # no minus zero


def _scored(tally: Tally) -> dict[str, float]:
    low, high = tally.interval()
    return {"score": _rounded(tally.score), "low": _rounded(low), "high": _rounded(high)}


def _tallies(pairings: Sequence[PairingResults]) -> dict[int, Tally]:
    tallies = defaultdict[int, Tally](Tally)
    for pairing in pairings:
        for agent in pairing.agents():
            tallies[agent].add(pairing.points_of(agent), pairing.games, pairing.repeats)
    return tallies


def _verdicts(tally: ChunkTally) -> list[dict[str, Any]]:
    plan, names = tally.schedule.plan, tally.schedule.plan.names
    return [
        {"table": pairing, "name": names[agent], "rival": names[rival], "verdict": verdict}
        for pairing in range(len(plan.pairings))
        for (agent, rival), verdict in tally.verdicts(pairing).items()
    ]


def _standings(tally: ChunkTally, anchor: int | None) -> dict[str, Any]:
    plan, game, counts = tally.schedule.plan, tally.schedule.game, tally.counts
    pairings, names = [counts.at(pairing) for pairing in range(len(plan.pairings))], plan.names
    tallies, pairs = _tallies(pairings), head_to_head(pairings)
    ratings = rate(pairings, len(names), plan.seed, anchor)
    mixture = mixture_of(pairs, ratings.rating)
    order = sorted(range(len(names)), key=lambda agent: -_rounded(ratings.rating[agent], 2))
    agents = [
        {
            "name": names[agent],
            "rating": _rounded(ratings.rating[agent], 2),
            "low": _rounded(ratings.low[agent], 2),
            "high": _rounded(ratings.high[agent], 2),
            "score": _rounded(tallies[agent].score),
            "games": tallies[agent].games,
            "first": _rounded(ratings.first[agent]),
            "nash": _rounded(mixture[agent], 4),
            "forfeits": sum(n for (who, _), n in counts.forfeits.items() if who == agent),
        }
        for agent in order
    ]
    return {
        "format": STANDINGS_FORMAT,
        "game": game.versioned_name(),
        "options": plan.options,
        "seed": plan.seed,
        "games": tally.games,
        "tables": len(pairings),
        "stopped_early": len(tally.stopped),
        "margin": plan.margin,
        "verdicts": _verdicts(tally) if plan.stop_early else [],
        "anchor": None if anchor is None else names[anchor],
        "agents": agents,
        "pairwise": [
            [_scored(pairs[a, b]) if (a, b) in pairs else None for b in order] for a in order
        ],
        "seats": [
            {"seats": seats_of(game, side), **_scored(one)}
            for side, one in _tallies([counts.by_seat()]).items()
        ],
        "endings": {
            game.ending_name(ending): count
            for ending, count in sorted(
                counts.endings.items(), key=lambda item: (-item[1], item[0])
            )
        },
        "decisions_per_game": _rounded(counts.decisions / tally.games),
        "forfeits": [
            {
                "name": names[agent],
                "fault": fault.name.lower(),
                "games": counts.forfeits[agent, fault],
                "game": number,
                "reason": reason,
            }
            for (agent, fault), (number, reason) in sorted(counts.first_forfeits.items())
        ],
        "left_out": [{"name": name, "reason": why} for name, why in plan.left_out.items()],
    }


def standings_of(tally: ChunkTally, anchor: int | None) -> dict[str, Any]:
    with threadpool_limits(limits=1), one_accelerate_thread():  # SciPy has a BLAS of its own
        return _standings(tally, anchor)
