"""What every policy has, whatever its network."""

import copy
import io
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from touchline.agents.abilities import Abilities
from touchline.agents.policy.archive import Arrays
from touchline.agents.policy.features import OBSERVATION, Floats, feature_set_names
from touchline.agents.policy.move_scorer.inference import draw
from touchline.agents.policy.policy_file import POLICY_FILE, Header, Origin, Stored
from touchline.agents.views import Views, checked_seeds
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame

if TYPE_CHECKING:
    from touchline.agents.policy.move_scorer.seated import CompiledForm

_MOST_TEMPERATURE, MAX_SHARPNESS = 1000, 1000


def checked_temperature(temperature: float) -> float:
    if not isinstance(temperature, int | float) or not 0 <= temperature <= _MOST_TEMPERATURE:
        raise OptionError(
            f"temperature must be from 0 to {_MOST_TEMPERATURE}, not {quoted(temperature)}"
        )
    return temperature


def require_table(loaded_for: AnyGame, views: Views) -> None:
    own, met = (f"{g.versioned_name()} at {g.seats} seats" for g in (loaded_for, views.game))
    if own != met:
        raise OptionError(f"this policy was loaded for {own}, not for {met}")


class Policy(Abilities, ABC):
    """A trained network, which gives each legal move a logit and each view a value.

    A policy is also an agent. Called with `Views`, it draws a legal action for each row from its
    logits, with the row's seed. With continuous actions it plays its mean.
    """

    game: AnyGame
    """The game and the table size that it was loaded for."""
    network: str
    """The name of its network, as a policy file has it."""
    features: str = OBSERVATION
    """The name of the feature set that it reads."""
    has_values = True
    """Whether it has a value head. A policy file of format 1 has none."""
    objective: Mapping[Any, float] = MappingProxyType({})
    """The `outcome_share` and `gamma` by which its values count rewards, where they are known."""
    needs_class: ClassVar[bool] = False
    """Whether its file holds only weights, for a class that the user must name."""
    reads_history = False
    _temperature = 1.0

    @abstractmethod
    def all_logits(self, views: Views) -> Floats:
        """Score every action in each decision.

        Args:
            views: The decisions.

        Returns:
            An array of (rows, actions), with minus infinity for the illegal actions, and before
            any temperature. With continuous actions, the first columns are the vector's means.
        """

    @abstractmethod
    def values(self, views: Views) -> Floats:
        """Estimate what each deciding seat will still be paid.

        Args:
            views: The decisions.

        Returns:
            For each row, the discounted sum of the rewards that the policy was trained on. It is
            not a chance of winning.
        """

    @abstractmethod
    def arrays(self) -> Arrays:
        """Its weights by name, as `float32` or `int64`."""

    @classmethod
    @abstractmethod
    def from_stored(cls, stored: Stored) -> Self:
        """The inverse of `arrays`. It raises `OptionError` if they do not fit."""

    @classmethod
    def feature_sets(cls, game: AnyGame) -> list[str]:
        """The names of those that it can read."""
        return feature_set_names(game)

    @property
    def temperature(self) -> float:
        """What the logits are divided by before a draw. At 0 it takes the likeliest action."""
        return self._temperature

    def with_temperature(self, temperature: float) -> Self:
        """The same network as another agent, which draws at `temperature`."""
        twin = copy.copy(self.without_memories())
        vars(twin)["_temperature"] = checked_temperature(temperature)
        return twin

    def without_memories(self) -> Self:
        """The same network, for episodes that must not push out this one's memories."""
        return self

    def compiled_form(self) -> "CompiledForm | None":
        """The network for a search's kernel. Without one, a search calls the policy in batches."""
        return None

    def __call__(self, views: Views) -> NDArray[Any]:
        logits = self.all_logits(views)
        return self._drawn(views, logits, np.broadcast_to(np.arange(logits.shape[1]), logits.shape))

    def _drawn(self, views: Views, logits: Floats, actions: NDArray[np.int64]) -> NDArray[Any]:
        if views.game.vector:
            return np.clip(logits[:, : len(views.game.vector)], -1, 1)
        picks = draw(logits, self.temperature, checked_seeds(views))
        return np.asarray(actions[np.arange(len(picks)), picks])

    def with_objective(self, objective: Mapping[Any, float]) -> Self:
        vars(policy := copy.copy(self))["objective"] = dict(objective)
        return policy

    def save(self, path: str | os.PathLike[str], origin: Origin, overwrite: bool = False) -> None:
        """Write a policy file, which is an agent wherever its path is named.

        Args:
            path: The `.npz` file. It may replace another policy.
            origin: What the policy was trained for, and how.
            overwrite: Whether it may also replace a file of another kind.
        """
        with POLICY_FILE.output.writing(path, overwrite) as file:
            file.write(self.packed(origin, path))

    def packed(self, origin: Origin, path: str | os.PathLike[str]) -> bytes:
        """The content of its file, which a refusal calls by `path`."""
        own = {"features": self.features, "network": self.network, "objective": {**self.objective}}
        header = Header(**dict(origin) | own)
        POLICY_FILE.pack(content := io.BytesIO(), header, self.arrays(), POLICY_FILE.subject(path))
        return content.getvalue()
