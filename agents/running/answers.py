"""What an agent returns, read as actions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.agents.views import Agent, Views
from touchline.envs.core import moves
from touchline.envs.core.errors import ActionError
from touchline.envs.core.game import AnyGame


class Answer(NamedTuple):
    """What an agent said to some `Views`."""

    actions: NDArray[Any]
    """Inside the action space, though they may ignore the mask."""
    misread: dict[int, str]
    """By row, why its words are no move. Such a row's action only fills its place."""


def answer_of(agent: Agent, views: Views) -> Answer:
    """Under `on_illegal="random"`, words that are no move become a random one, from the seeds."""
    game, seeds, misread = views.game, np.array(views.seeds), {}
    answer = agent(views)
    if isinstance(answer, Sequence) and not isinstance(answer, str):
        if len(answer) != len(views) and any(isinstance(one, str) for one in answer):
            raise ActionError(f"actions must be {len(views):,}, one a row, not {len(answer):,}")
        answer = list(answer)
        for row in [row for row, one in enumerate(answer) if isinstance(one, str)]:
            try:
                answer[row] = views.parse_action(row, answer[row])
            except ActionError as refusal:
                answer[row], misread[row] = views._random_action(row, int(seeds[row])), str(refusal)
    actions = checked_actions(game, answer, len(views))
    return Answer(actions, {} if game.config.on_illegal == "random" else misread)


def actions_of(agent: Agent, views: Views) -> NDArray[Any]:
    """The agent's actions, where no game can be forfeited: misread words raise instead."""
    actions, misread = answer_of(agent, views)
    if misread:
        raise ActionError(next(iter(misread.values())))
    return actions


def checked_actions(game: AnyGame, answer: Any, games: int) -> NDArray[Any]:
    if game.vector:
        return moves.checked_vectors(game, answer, games)
    actions = moves.as_array(answer, (games,), whole=True)
    if actions.min() < 0 or actions.max() >= game.actions.total:
        for action in actions.tolist():
            moves.checked_index(game, action)
    return actions
