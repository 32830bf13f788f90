"""A move as a person thinks of it, such as a batch or a flick, which takes several actions."""

from collections.abc import Callable, Iterable

from touchline.agents.running.answers import actions_of
from touchline.agents.views import Agent, Views
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.seat_view import seat_view_of
from touchline.play.presenters.base import Presenter
from touchline.play.presenters.single_moves import Action, Part, Records, after_one, legal_in

Decide = Callable[[Records], Action | None]
"""The next action of a move, or `None` to leave it unfinished."""


def whole_move(presenter: Presenter, records: Records, decide: Decide) -> list[Part]:
    """The move of the seat to act. `decide` is asked wherever there is a choice."""
    game, seat, parts = presenter.game, int(records[0]["seat"]), list[Part]()
    action, forced = decide(records), False
    while action is not None:
        parts.append(Part(records, action, forced, records := after_one(game, records, action)))
        seat_view = seat_view_of(game, records, seat)
        own = records[0]["seat"] == seat and seat_view.result is None
        if not (own and presenter.goes_on(seat_view, action)):
            break
        forced = len(legal := legal_in(records)) == 1
        action = legal[0] if forced else decide(records)
    return parts


def chosen_in(move: list[Part]) -> list[Action]:
    """The actions that an env is given for it."""
    return [part.action for part in move if not part.forced]


def following(actions: Iterable[Action], then: Decide = lambda _: None) -> Decide:
    left = iter(actions)
    return lambda records: then(records) if (action := next(left, None)) is None else action


def asking(agent: Agent, world: GameEnv, seed: int) -> Decide:
    """The agent plays its move in `world`, which gives it a history to read."""

    def decide(_: Records) -> Action:
        world.step(action := actions_of(agent, Views.of(world, seed))[0])
        return tuple(action.tolist()) if world.game.vector else int(action)

    return decide
