"""A seat's chance of winning: the cards that it cannot see are dealt again, and played out.

Every seat goes on as `pretrained_v1` would, so a chance is that of players of its strength.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.game_agents import policy_game
from touchline.agents.policy import load_policy
from touchline.agents.policy.pretrained import pretrained_path
from touchline.agents.running import drivers
from touchline.agents.running.builtin import heuristic_agent
from touchline.agents.running.runner import Runner
from touchline.agents.running.scores import Z_95, seat_scores
from touchline.agents.views import Views
from touchline.envs.core.compiled import single_step
from touchline.envs.core.compiled.transition import Command
from touchline.envs.core.game import AnyGame, copy_of
from touchline.envs.core.moves import Freehand
from touchline.envs.core.records import take
from touchline.envs.core.seeding import Purpose, first_seed, streams

HORIZON = 3000
"""A playout that is not over after so many decisions counts as a draw."""
Move = Sequence[Any]
"""Some actions of the seat to act, one after another."""


def margin(scores: NDArray[np.float64]) -> float:
    """Half the 95% interval of their mean."""
    return float(Z_95 * scores.std() / math.sqrt(len(scores)))


class Chances:
    """Raises `OptionError` for a game that has no `pretrained_v1`."""

    def __init__(self, game: AnyGame) -> None:
        self.game = game
        self._policy = load_policy(pretrained_path(game, 1), policy_game(game), any_options=True)
        # The network has only discrete actions.
        self._player = heuristic_agent(game) if game.vector else self._policy

    def liking(self, records: NDArray[Any]) -> dict[int, float]:
        """The network's logit for each legal action, the highest first."""
        if self.game.vector:
            return {}
        views = Views(self.game, records, np.zeros(1, np.int64), np.zeros(1, np.uint64))
        logits, legal = self._policy.all_logits(views)[0], np.flatnonzero(views.action_mask[0])
        return {int(one): float(logits[one]) for one in legal[np.argsort(-logits[legal])]}

    def scores(
        self, records: NDArray[Any], moves: Sequence[Move], deals: int, seed: int
    ) -> NDArray[np.float64]:
        """(moves, deals): what the seat to act scores after each move, in the same deals."""
        game, seat, seed = self.game, int(records[0]["seat"]), first_seed(seed)
        copies = take(records, np.zeros(deals, np.int64))
        worlds, seeds = np.empty_like(copies), streams(seed, deals, Purpose.DETERMINIZE)
        game.rules.compiled(drivers.determinize)(copies, seeds, worlds)
        worlds["max_steps"] = np.minimum(worlds["max_steps"], HORIZON)  # `steps` start again at 0
        runner = Runner(game, [self._player], len(moves) * deals)
        luck = np.tile(streams(seed, deals, Purpose.SEAT), len(moves))
        runner.seed(luck, luck)
        for row in range(len(moves) * deals):
            number, deal = divmod(row, deals)
            runner.start_at(row, self._after(worlds[deal : deal + 1], moves[number]))
        runner.run()
        return seat_scores(game, runner.states)[:, seat].reshape(len(moves), deals)

    def _after(self, world: NDArray[Any], move: Move) -> NDArray[Any]:
        after, act = copy_of(world), self.game.rules.compiled(single_step.act)
        for action in move:
            if isinstance(action, int):
                act(after, action, np.empty(0, np.float32))
            else:
                vector = action.vector if isinstance(action, Freehand) else action
                act(after, int(Command.VECTOR), np.array(vector, np.float32))
        return after
