"""One point in a game's tree. It never changes, so a state's clones can share it."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core import moves
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.compiled import rng, single_step
from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.errors import ActionError
from touchline.envs.core.game import AnyGame, copy_of
from touchline.envs.core.history import History, Recall
from touchline.envs.core.seeding import Purpose, streams

_NO_VECTOR = np.zeros(0, dtype=np.float32)


class Node:
    """A record and its `history`.

    With `keeps_tree` each child is made once, for algorithms that walk a small game many times.
    """

    def __init__(
        self,
        states: NDArray[Any],
        history: History,
        earlier_returns: list[float],
        keeps_tree: bool = False,
    ) -> None:
        self.game: AnyGame = history.game
        self.states, self._history = states, history
        self._keeps_tree = keeps_tree
        self._children: dict[tuple[int, int | None], Node | None] = {}
        self._keys: dict[int, str] = {}
        record = states[0]
        self.seat, self.over = int(record["seat"]), bool(record["status"] != Status.LIVE)
        self.rewards, self.returns = [0.0] * self.game.seats, earlier_returns
        if record["paid"]:
            self.rewards = record["rewards"][: self.game.seats].tolist()
            self.returns = [a + b for a, b in zip(earlier_returns, self.rewards, strict=True)]

    @classmethod
    def of(cls, env: GameEnv, keeps_tree: bool = False) -> "Node":
        """Where `env` stands. Nobody may play on in it."""
        history, _, states = env._recall()
        return cls(states, history, [0.0] * env.game.seats, keeps_tree)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_children": {}, "states": self.states.tobytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.states = np.frombuffer(bytearray(state["states"]), self.game.rules.record)

    @cached_property
    def legal_actions(self) -> list[int]:
        return members(self.states["legal"][0])

    def child(self, action: int, outcome: int | None = None) -> "Node | None":
        """After `action`; or `None` if chance has a part in it and no `outcome` is given."""
        if not self._keeps_tree:
            return self._play(action, outcome)
        if (action, outcome) not in self._children:
            self._children[action, outcome] = self._play(action, outcome)
        return self._children[action, outcome]

    def _play(self, action: int, outcome: int | None) -> "Node | None":
        game, states, stream = self.game, copy_of(self.states), None
        if outcome:  # 0 keeps the stream, and so plays the game of an env
            states["rng"] = rng.streams_of(states["rng"], outcome)
            stream = states["rng"].item()
        act = game.rules.compiled(single_step.act)
        if act(states, action, _NO_VECTOR) == single_step.REFUSED:
            raise ActionError(moves.illegal_in_words(game, states[0], action))
        if outcome is None and states["rng"].item() != self.states["rng"].item():
            return None
        return Node(states, self._history.then(action, stream), self.returns, self._keeps_tree)

    def recall(self) -> Recall:
        return Recall(self._history, len(self._history.moves), self.states)

    def information_state(self, seat: int) -> str:
        if seat not in self._keys:
            self._keys[seat] = self.recall().key(seat)
        return self._keys[seat]

    def determinized(self, seat: int, seed: int) -> "Node":
        states = copy_of(self.states)
        states["rng"] = streams(seed, 1, Purpose.DETERMINIZE)
        self.game.rules.compiled(single_step.redeal)(states, seat)
        twin = Node(states, self.recall().determinized(seat, states), self.returns)
        twin.returns = self.returns  # the last rewards are already in them
        return twin
