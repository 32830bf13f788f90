"""A trained policy as a small file that plays without torch."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from touchline.agents.policy.archive import Arrays
from touchline.agents.policy.features import (
    Floats,
    LegalFeatures,
    Reader,
    feature_set_names,
    num_outputs,
)
from touchline.agents.policy.move_scorer.inference import Layers, MoveScorer, draw
from touchline.agents.policy.policy_file import (
    MOVE_SCORER,
    POLICY_FILE,
    TORCH_MODULE,
    Header,
    Origin,
    read_for,
    read_origin,
)
from touchline.agents.views import Agent, Views, checked_seeds
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.extras import require_extra

__all__ = ["Origin", "Policy", "PolicyAgent", "load_policy", "policy_agent", "read_origin"]

MAX_WIDTH, MAX_LAYERS = 8192, 32
_MOST_TEMPERATURE = 1000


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


def actions_from(
    views: Views, logits: Floats, legal: NDArray[np.int64], temperature: float
) -> NDArray[Any]:
    """A draw among the `legal` actions of each row; with continuous actions, the means."""
    if views.game.vector:
        return np.clip(logits[:, : len(views.game.vector)], -1, 1)
    picks = draw(logits, temperature, checked_seeds(views))
    return np.asarray(legal[np.arange(len(picks)), picks])


@dataclass(frozen=True, eq=False)
class Policy:
    """A trained network, which gives each legal move a logit and each view a value.

    What the view's layers make of the view is added to the first layer over each move. The value's
    layers, which format 1 lacks, take the input of the view's last layer.
    """

    read: Reader
    view_layers: Layers
    move_layers: Layers
    value_layers: Layers = ()

    @cached_property
    def network(self) -> MoveScorer:
        layers = self.view_layers, self.move_layers, self.value_layers
        return MoveScorer.of(*layers, num_outputs(self.read.game))

    def logits(self, legal_features: LegalFeatures) -> Floats:
        """Of `legal_features.actions`, with minus infinity for the padding."""
        return self.network.evaluate(legal_features, with_values=False)[0]

    def all_logits(self, views: Views) -> Floats:
        """A column for every action, with minus infinity for the illegal ones."""
        legal_features = self.read(views.observation, views.action_mask)
        actions, places = legal_features.actions.ravel(), legal_features.places
        logits = np.full((len(views), self.network.most_moves), -np.inf, np.float32)
        logits[legal_features.rows, actions[places]] = self.logits(legal_features).ravel()[places]
        return logits

    def values(self, views: Views) -> Floats:
        """What each row's seat can expect of the rewards that the policy was trained on."""
        if not self.value_layers:
            raise OptionError("this policy has no value head, as format 1 kept none")
        legal_features = self.read(views.observation, views.action_mask)
        return self.network.evaluate(legal_features, with_values=True)[1]

    def __call__(self, views: Views, temperature: float = 1.0) -> NDArray[Any]:
        """Draw a legal action for each view; at temperature 0, take the likeliest."""
        legal_features = self.read(views.observation, views.action_mask)
        return actions_from(views, self.logits(legal_features), legal_features.actions, temperature)

    def arrays(self) -> Arrays:
        arrays: Arrays = {}
        sides = {"view": self.view_layers, "move": self.move_layers, "value": self.value_layers}
        for side, layers in sides.items():
            for number, (weights, biases) in enumerate(layers):
                arrays |= {f"{side}_weights_{number}": weights, f"{side}_biases_{number}": biases}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, read: Reader, subject: str) -> Self:
        """The inverse of `arrays`, if they make a network from the features to a logit."""
        views, moves = (_layers(arrays, side, subject) for side in ("view", "move"))
        if len(views[-1][1]) != len(moves[0][1]) or len(moves[-1][1]) != 1:
            raise OptionError(f"{subject} is damaged: its layers do not lead to one logit")
        if (len(views[0][0]), len(moves[0][0])) != (read.view_size, read.move_size):
            raise OptionError(f"{subject} does not fit this table's observation and actions")
        has_value = any(name.startswith("value_") for name in arrays)
        value = _layers(arrays, "value", subject) if has_value else ()
        if value and (len(value[0][0]) != len(views[-1][0]) or len(value[-1][1]) != 1):
            raise OptionError(f"{subject} is damaged: its layers do not lead to one value")
        return cls(read, views, moves, value)

    def save(self, path: str | os.PathLike[str], origin: Origin) -> None:
        header = Header(**dict(origin), features=self.read.name, network=MOVE_SCORER)
        POLICY_FILE.write(path, header, self.arrays())


def _layers(arrays: Arrays, side: str, subject: str) -> Layers:
    def part(name: str, *shape: int | None) -> Floats:
        if name not in arrays:
            raise OptionError(f"{subject} is damaged: it has no {name}")
        array = arrays[name]
        fits = array.ndim == len(shape) and all(
            wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
        )
        if not fits or not array.size or array.dtype != np.float32:
            raise OptionError(f"{subject} is damaged: {name} has the wrong shape or type")
        return array

    width, layers = None, list[tuple[Floats, Floats]]()
    while not layers or f"{side}_weights_{len(layers)}" in arrays:
        weights = part(f"{side}_weights_{len(layers)}", width, None)
        width = weights.shape[1]
        if width > MAX_WIDTH or len(layers) == MAX_LAYERS:
            limit = f"{MAX_LAYERS} layers of {MAX_WIDTH:,}"
            raise OptionError(f"{subject} has {side} layers over the limit of {limit}")
        layers.append((weights, part(f"{side}_biases_{len(layers)}", width)))
    return tuple(layers)


def load_policy(path: str | os.PathLike[str], game: AnyGame, any_options: bool = False) -> Policy:
    """A policy file's network, for its value head. It is an agent too."""
    header, arrays, subject = read_for(path, game, any_options)
    if header.network.startswith(TORCH_MODULE):
        raise OptionError(
            f"{subject} needs the class {quoted(header.network.removeprefix(TORCH_MODULE))} that "
            "it was trained with; name it after the path, as in ,network=package.module:Class"
        )
    for part, name, known in (
        ("feature set", header.features, feature_set_names(game)),
        ("network", header.network, [MOVE_SCORER]),
    ):
        if name is not None and name not in known:
            raise OptionError(
                f"{subject} needs the {part} {quoted(name)}; this release has {', '.join(known)}"
            )
    return Policy.from_arrays(arrays, Reader(game, header.features), subject)


@dataclass(frozen=True)
class PolicyAgent:
    """A policy at a temperature, for the game and the table size that it was loaded for."""

    policy: Policy = field(repr=False)
    temperature: float

    def __call__(self, views: Views) -> NDArray[Any]:
        require_table(self.policy.read.game, views)
        return self.policy(views, self.temperature)


def policy_agent(
    path: str | os.PathLike[str],
    game: AnyGame,
    temperature: float = 1.0,
    any_options: bool = False,
    network: str | None = None,
) -> Agent:
    """A saved policy. With `any_options`, it also plays under options that it has not met."""
    checked_temperature(temperature)
    if not isinstance(any_options, bool):
        raise OptionError(f"any_options must be true or false, not {quoted(any_options)}")
    if network is None:
        return PolicyAgent(load_policy(path, game, any_options), temperature)
    require_extra("train", "a network of your own", "torch")
    from touchline.agents.policy.torch_module import TorchPolicy

    header, arrays, subject = read_for(path, game, any_options)
    if not header.network.startswith(TORCH_MODULE):
        raise OptionError(f"{subject} holds the network {quoted(header.network)}; drop network=")
    return TorchPolicy.from_arrays(arrays, game, network, subject, temperature)
