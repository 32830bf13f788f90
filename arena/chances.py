"""A seat's chance of winning: the cards that it cannot see are dealt again, and played out.

Every seat goes on as `pretrained` would, so a chance is that of players of its strength.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.game_agents import policy_game
from touchline.agents.policy import load_policy
from touchline.agents.policy.pretrained import pretrained_path, searched_version
from touchline.agents.running import drivers
from touchline.agents.running.runner import Runner
from touchline.agents.running.scores import Z_95, seat_scores
from touchline.agents.views import Views
from touchline.envs.core.compiled import single_step
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.compiled.transition import Command
from touchline.envs.core.game import AnyGame
from touchline.envs.core.records import take
from touchline.envs.core.seeding import Purpose, first_seed, streams

HORIZON = 3000
"""A playout that is not over after so many decisions counts as a draw."""
Move = Sequence[int | Sequence[float]]
"""Some actions of the seat to act, one after another. Each is an index or a vector."""


def margin(scores: NDArray[np.float64]) -> float:
    """Half the 95% interval of their mean."""
    return float(Z_95 * scores.std() / math.sqrt(len(scores)))


def is_clear(lead: NDArray[np.float64], least: float) -> bool:
    """Whether one move's `lead` over another, deal by deal, is over both its margin and `least`."""
    return bool(lead.mean() > max(margin(lead), least))


class Chances:
    """Raises `OptionError` for a game that has no `pretrained` of version 1 or later.

    Playouts use the network's form of the game, so it also judges games with continuous actions.
    """

    def __init__(self, game: AnyGame) -> None:
        config = policy_game(game).config.model_copy(update={"reward": "score"})
        self.game = type(game)(config)
        path = pretrained_path(game, searched_version(game))
        self._policy = load_policy(path, self.game, any_options=True)
        given, wanted = game.new_records(1), self.game.new_records(1)
        self._options = {
            field: wanted[field]
            for field in wanted.dtype.fields or ()
            if wanted[field].tobytes() != given[field].tobytes()
        }

    def worlds(self, records: NDArray[Any], deals: int = 1, seed: int = 0) -> NDArray[Any]:
        """The decision in the network's form of the game, with the unseen cards dealt again."""
        copies = take(records, np.zeros(deals, np.int64))
        for field, value in self._options.items():
            copies[field] = value
        worlds, seeds = np.empty_like(copies), streams(first_seed(seed), deals, Purpose.DETERMINIZE)
        self.game.rules.compiled(drivers.determinize)(copies, seeds, worlds)
        worlds["max_steps"] = np.minimum(worlds["max_steps"], HORIZON)  # `steps` start again at 0
        return worlds

    def _views(self, worlds: NDArray[Any], rows: NDArray[np.int64]) -> Views:
        return Views(self.game, worlds, rows, np.zeros(len(rows), np.uint64))

    def liking(self, world: NDArray[Any]) -> dict[int, float]:
        """The network's logit for each legal action in one of the `worlds`, the highest first."""
        views = self._views(world, np.zeros(1, np.int64))
        logits, legal = self._policy.all_logits(views)[0], np.flatnonzero(views.action_mask[0])
        return {int(one): float(logits[one]) for one in legal[np.argsort(-logits[legal])]}

    def favourite(self, world: NDArray[Any]) -> int:
        return next(iter(self.liking(world)))

    def scores(
        self, records: NDArray[Any], moves: Sequence[Move], deals: int, seed: int
    ) -> NDArray[np.float64]:
        """(moves, deals): what the seat to act scores after each move, in the same deals."""
        starts = self._after(records, moves, deals, seed)
        runner = Runner(self.game, [self._policy], len(starts))
        luck = np.tile(streams(first_seed(seed), deals, Purpose.SEAT), len(moves))
        runner.seed(luck, luck)
        for row in range(len(starts)):
            runner.start_at(row, starts[row : row + 1])
        runner.run()
        return seat_scores(self.game, runner.states)[:, records[0]["seat"]].reshape(-1, deals)

    def values(
        self, records: NDArray[Any], moves: Sequence[Move], deals: int, seed: int
    ) -> NDArray[np.float64]:
        """(moves, deals): the points that the network expects of each move, with no playout."""
        after, sides = self._after(records, moves, deals, seed), self.game.config.sides
        seat, live = records[0]["seat"], np.flatnonzero(after["status"] == Status.LIVE)
        values = after["rewards"][:, seat].astype(np.float64)
        if len(live):
            share = np.where(after["seat"][live] % sides == seat % sides, 1, -1 / (sides - 1))
            values[live] += share * self._policy.values(self._views(after, live))
        return values.reshape(-1, deals)

    def _after(
        self, records: NDArray[Any], moves: Sequence[Move], deals: int, seed: int
    ) -> NDArray[Any]:
        after = take(self.worlds(records, deals, seed), np.tile(np.arange(deals), len(moves)))
        act = self.game.rules.compiled(single_step.act)
        for row in range(len(after)):
            for action in moves[row // deals]:
                if isinstance(action, int):
                    act(after[row:], action, np.empty(0, np.float32))
                else:
                    act(after[row:], int(Command.VECTOR), np.array(action, np.float32))
        return after
