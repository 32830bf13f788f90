"""A game in progress as an OpenSpiel state.

Chance deals at the root. A later move that draws on the game's random stream waits at a chance node
for a new stream, so that a clone does not know how the move will turn out.
"""

import json
from collections.abc import Callable
from typing import Any

import pyspiel

from touchline.envs.core import moves, seat_view
from touchline.envs.core.aec import GameEnv, env_at
from touchline.envs.core.errors import ActionError, OrderError
from touchline.envs.core.position import dump_position
from touchline.envs.core.support.validation import whole_number
from touchline.openspiel.node import Node

STREAMS = 64
"""The outcomes of a chance node after a move."""
_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
_NEW_STREAM = [(outcome, 1 / STREAMS) for outcome in range(STREAMS)]


class SpielState(pyspiel.State):  # type: ignore[misc]
    """OpenSpiel clones and serialises the attributes, so they are few and cheap to copy."""

    def __init__(self, game: pyspiel.Game, node: Node | None = None) -> None:
        super().__init__(game)
        self.node = node
        """`None` until the deal."""
        self._waiting: int | None = None
        """The move that waits for chance."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _deserialized, (self.get_game(), self.serialize())

    def current_player(self) -> int:
        if self.node is None or self._waiting is not None:
            return _CHANCE
        return _TERMINAL if self.node.over else self.node.seat

    def is_terminal(self) -> bool:
        return self.node is not None and self.node.over

    def _legal_actions(self, player: int) -> list[int]:
        return self.dealt().legal_actions

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if self.node is None:
            return list(self.get_game().deal_outcomes)
        if self._waiting is None:
            raise OrderError("this state is not a chance node")
        return list(_NEW_STREAM)

    def _apply_action(self, action: int) -> None:
        node = self.node
        if node is None:
            self.node = self.get_game().deal([*self.history(), self._outcome(action)])
        elif self._waiting is not None:
            self.node, self._waiting = node.child(self._waiting, self._outcome(action)), None
        elif node.over:
            raise OrderError("the game is over")
        elif not 0 <= action < node.game.actions.total:
            moves.checked_index(node.game, action)  # raises, in the words of an env
        elif (child := node.child(action)) is None:
            self._waiting = action
        else:
            self.node = child

    def _outcome(self, action: int) -> int:
        if not 0 <= action < (outcomes := len(self.chance_outcomes())):
            raise ActionError(f"this chance node has outcomes 0 to {outcomes - 1}, not {action}")
        return action

    def _action_to_string(self, player: int, action: int) -> str:
        if player == _CHANCE:
            return f"{'deal' if self.node is None else 'stream'} {action}"
        return moves.action_name(self.get_game().touchline_game, action)

    def rewards(self) -> list[float]:
        if self.node is None or self._waiting is not None:
            return [0.0] * int(self.num_players())
        return list(self.node.rewards)

    def returns(self) -> list[float]:
        return [0.0] * int(self.num_players()) if self.node is None else list(self.node.returns)

    def __str__(self) -> str:
        """The whole position, hidden cards included."""
        if self.node is None:
            return f"Dealing: {self.history()}"
        game, states = self.node.game, self.node.states
        lines = [json.dumps(dump_position(game, states))]
        if self._waiting is not None:
            lines.append(f"Waiting for chance: {moves.action_name(game, self._waiting)}")
        return "\n".join([*lines, *filter(None, [seat_view.result_of(game, states[0])])])

    def dealt(self) -> Node:
        if self.node is None:
            raise OrderError("there is no game yet; apply the deal's chance outcomes first")
        return self.node

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        """A state with all that `player` cannot see dealt again, and an empty `history()`."""
        node = self.dealt()
        if self._waiting is not None:
            raise OrderError("a chance node cannot be resampled; apply one of its outcomes first")
        seat = whole_number("player", player, 0, node.game.seats - 1)
        return SpielState(self.get_game(), node.determinized(seat, int(sampler() * 2**53)))

    def env(self) -> GameEnv:
        """A copy as an AEC env, to describe or draw, or to read a seat's history in words."""
        node = self.dealt()
        return env_at(node.game, node.states, history=node.recall().history.copy())


def _deserialized(game: pyspiel.Game, text: str) -> pyspiel.State:
    return game.deserialize_state(text)
