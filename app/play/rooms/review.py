"""One seat's game, from what it could see: its chances, and its costliest decisions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from touchline.agents.running.scores import seat_scores
from touchline.arena.chances import Chances, margin
from touchline.envs.core.compiled.record import Status
from touchline.play.presenters.single_moves import Records

POINTS, POINT_DEALS = 24, 120
# The decisions that the network likes least are played out briefly, and the worst of them again in
# new deals. Without that second look, the costliest would mostly be the unluckiest.
SUSPECTS, FIRST_DEALS = 16, 48
CONFIRMED, SECOND_DEALS = 5, 400
MARKED, LEAST_COST = 3, 0.03


class Mistake(NamedTuple):
    step: int
    """The number of decisions before it."""
    better: int
    cost: float


def _chance_line(chances: Chances, states: Sequence[Records], own: list[int]) -> list[list[float]]:
    """Pairs of a step and a chance, at some of the seat's `own` decisions."""
    picked = np.unique(np.linspace(0, len(own) - 1, min(POINTS, len(own))).round().astype(int))
    steps = [own[index] for index in picked]
    return [[step, chances.scores(states[step], [[]], POINT_DEALS, step).mean()] for step in steps]


def _mistakes(
    chances: Chances, states: Sequence[Records], actions: Sequence[Any], own: list[int]
) -> list[Mistake]:
    """Where the network's own choice would have won more often, beyond doubt. The worst first."""
    doubts = []
    for step in own:
        if liking := chances.liking(states[step]):
            best, played = next(iter(liking)), actions[step]
            gap = liking[best] - liking.get(played, -np.inf) if isinstance(played, int) else np.inf
            doubts += [(gap, step, best)] if gap > 0 else []

    def losses(step: int, best: int, deals: int, seed: int) -> Any:
        better, played = chances.scores(states[step], [[best], [actions[step]]], deals, seed)
        return better - played

    suspects = [(step, best) for _, step, best in sorted(doubts, reverse=True)[:SUSPECTS]]
    suspects.sort(key=lambda one: -losses(one[0], one[1], FIRST_DEALS, seed=0).mean())
    found = []
    for step, best in suspects[:CONFIRMED]:
        lost = losses(step, best, SECOND_DEALS, seed=FIRST_DEALS)
        if lost.mean() > max(margin(lost), LEAST_COST):
            found.append(Mistake(step, best, float(lost.mean())))
    return sorted(found, key=lambda mistake: -mistake.cost)[:MARKED]


def review_of(
    chances: Chances, states: Sequence[Records], actions: Sequence[Any], seat: int
) -> tuple[list[list[float]], list[Mistake]]:
    own = [step for step in range(len(actions)) if states[step][0]["seat"] == seat]
    line = _chance_line(chances, states, own)
    if states[-1][0]["status"] != Status.LIVE:
        line.append([len(states) - 1, seat_scores(chances.game, states[-1])[0, seat]])
    return line, _mistakes(chances, states, actions, own)
