"""An agent's advice to a person; from `expert`, with the chances of winning."""

from typing import NamedTuple

from touchline.agents.views import Agent
from touchline.arena.chances import Chances, margin
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.game import SeatView
from touchline.play.presenters.base import Json, Presenter

_DEALS, _OTHER_MOVES = 250, 2


class Adviser(NamedTuple):
    agent: Agent
    chances: Chances | None


def hint_of(
    presenter: Presenter, env: GameEnv, seat_view: SeatView, adviser: Adviser, seed: int
) -> Json:
    agent, chances = adviser
    hint = presenter.hint(env, seat_view, agent, seed)
    move = hint.pop("actions", [])
    if chances is None:
        return hint
    others = [one for one in chances.liking(env.records) if [one] != move[:1]][:_OTHER_MOVES]
    own, *rest = chances.scores(env.records, [move, *([one] for one in others)], _DEALS, seed)
    next_best = [
        {"text": presenter.label(seat_view, action), "chance": scores.mean()}
        for action, scores in zip(others, rest, strict=True)
    ]
    next_best.sort(key=lambda other: -other["chance"])
    return hint | {"chance": own.mean(), "margin": margin(own), "others": next_best}
