"""One seat's game, from what it could see: its chances, and its costliest moves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.scores import seat_scores
from touchline.arena.chances import Chances, is_clear
from touchline.envs.core.compiled.record import Status
from touchline.play.presenters.base import Json, Presenter
from touchline.play.presenters.single_moves import Action, Part, Records
from touchline.play.presenters.whole_moves import chosen_in, following, whole_move

POINTS, POINT_DEALS = 24, 120
# The moves that the network likes least are played out briefly, and the worst of them again in
# new deals. Without that second look, the costliest would mostly be the unluckiest.
SUSPECTS, VALUE_DEALS, FIRST_DEALS = 16, 16, 48
CONFIRMED, SECOND_DEALS = 5, 400
MARKED, LEAST_COST = 3, 0.03


class Choice(NamedTuple):
    """A whole move that was played, beside the network's."""

    step: int
    """The number of decisions before it."""
    played: list[Part]
    better: list[Part]

    @property
    def pair(self) -> list[list[Action]]:
        return [chosen_in(self.better), chosen_in(self.played)]


def _choices(
    presenter: Presenter,
    chances: Chances,
    states: Sequence[Records],
    actions: Sequence[Action],
    seat: int,
) -> list[Choice]:
    choices, end = [], 0
    for step in range(len(actions)):
        if step >= end and states[step][0]["seat"] == seat:
            played = whole_move(presenter, states[step], following(actions[step:]))
            better = whole_move(presenter, chances.worlds(states[step]), chances.favourite)
            choices.append(Choice(step, played, better))
            end = step + len(chosen_in(played))
    return choices


def _chance_line(chances: Chances, choices: list[Choice]) -> list[list[float]]:
    """Pairs of a step and a chance, before some of the moves."""
    places = np.linspace(0, len(choices) - 1, min(POINTS, len(choices))).round().astype(int)
    return [
        [step, chances.scores(played[0].before, [[]], POINT_DEALS, step).mean()]
        for step, played, _ in (choices[place] for place in np.unique(places))
    ]


def _doubt(chances: Chances, choice: Choice) -> float:
    """How much less the network likes the played move. A vector has no logit, so it is valued."""
    doubt = 0.0
    for part in choice.played:
        if not isinstance(part.action, int):
            better, played = chances.values(choice.played[0].before, choice.pair, VALUE_DEALS, 0)
            return float((better - played).mean())
        liking = chances.liking(chances.worlds(part.before))
        doubt += max(liking.values()) - liking.get(part.action, -np.inf)
    return doubt


def _costs(chances: Chances, suspects: list[Choice]) -> list[tuple[float, Choice]]:
    """Where the network's own move would have won more often, beyond doubt. The worst first."""

    def losses(choice: Choice, deals: int, seed: int) -> NDArray[np.float64]:
        scores = chances.scores(choice.played[0].before, choice.pair, deals, seed)
        return np.asarray(scores[0] - scores[1])

    worst = sorted(suspects, key=lambda one: -losses(one, FIRST_DEALS, seed=0).mean())
    looks = [(losses(one, SECOND_DEALS, seed=FIRST_DEALS), one) for one in worst[:CONFIRMED]]
    found = [(float(lost.mean()), one) for lost, one in looks if is_clear(lost, LEAST_COST)]
    return sorted(found, key=lambda pair: -pair[0])[:MARKED]


def review_of(
    presenter: Presenter,
    chances: Chances,
    states: Sequence[Records],
    actions: Sequence[Action],
    seat: int,
) -> Json:
    """The `line` of chances, the `mistakes`, and how many of the `moves` were `compared`."""
    choices = _choices(presenter, chances, states, actions, seat)
    line = _chance_line(chances, choices)
    if states[-1][0]["status"] != Status.LIVE:
        line.append([len(states) - 1, seat_scores(chances.game, states[-1])[0, seat]])
    doubts = sorted(((_doubt(chances, one), one) for one in choices), key=lambda pair: -pair[0])
    suspects = [one for doubt, one in doubts[:SUSPECTS] if doubt > 0]
    mistakes = [
        {"step": step, "cost": cost}
        | {"played": presenter.explain(played), "better": presenter.explain(better)}
        for cost, (step, played, better) in _costs(chances, suspects)
    ]
    counts = {"moves": len(choices), "compared": len(suspects)}
    return {"seat": seat, "line": line, "mistakes": mistakes, **counts}
