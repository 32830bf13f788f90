"""A policy whose one pass gives logits, values and, if it has one, its next memory."""

import copy
import functools
import weakref
from abc import abstractmethod
from typing import Any, Self

import numpy as np

from touchline.agents.memory import Memories
from touchline.agents.policy.features import Floats
from touchline.agents.policy.protocol import Policy, require_table
from touchline.agents.views import Views
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame


class RecurrentPolicy(Policy):
    """Each episode's memory moves on once for each `Views`, however often they are asked about."""

    def __init__(self, game: AnyGame, memory_shape: tuple[int, ...]) -> None:
        self.game, self._blank = game, functools.partial(np.zeros, memory_shape, np.float32)
        self._forget()

    @abstractmethod
    def forward(self, views: Views, memory: Floats) -> tuple[Floats, Floats, Floats]:
        """The logits before any mask, the values, and the memory after these decisions."""

    def _forget(self) -> None:
        self._memories = Memories[Any](self._blank)
        self._answered = weakref.WeakKeyDictionary[Views, tuple[Floats, Floats]]()

    def __getstate__(self) -> dict[str, Any]:
        return {name: part for name, part in vars(self).items() if name != "_answered"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _answered=weakref.WeakKeyDictionary())

    def without_memories(self) -> Self:
        (twin := copy.copy(self))._forget()
        return twin

    def _outputs(self, views: Views) -> tuple[Floats, Floats]:
        require_table(self.game, views)
        if not self._blank().size:
            return self.forward(views, np.zeros((len(views), 0), np.float32))[:2]
        if views not in self._answered:
            kept = self._memories.of(views)
            logits, values, after = self.forward(views, np.stack(kept))
            for memory, new in zip(kept, after, strict=True):
                memory[:] = new
            self._answered[views] = logits, values
        return self._answered[views]

    def all_logits(self, views: Views) -> Floats:
        logits = self._outputs(views)[0]
        return logits.copy() if self.game.vector else np.where(views.action_mask, logits, -np.inf)

    def values(self, views: Views) -> Floats:
        if not self.has_values:
            raise OptionError("this policy's network gives no values")
        return self._outputs(views)[1].copy()
