"""A trained policy as a small file that plays without torch."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from touchline.agents.game_agents import agents_of
from touchline.agents.network.archive import Archive, Arrays, Contents
from touchline.agents.network.features import OBSERVATION, Floats, LegalFeatures, Reader
from touchline.agents.network.inference import Layers, Perceptron, draw
from touchline.agents.views import Agent, Views
from touchline.envs.core.config import GameConfig
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.files import MEGABYTE
from touchline.envs.core.game import AnyGame
from touchline.envs.core.validation import Model, composed

NETWORK = "move_scorer_v0"
"""The name of the network that `Policy` computes."""
_MOST_TEMPERATURE = 1000


class Origin(Model):
    """What a policy was trained for, and how."""

    game: str
    version: int
    options: dict[str, Any]
    command: str
    seed: int
    steps: int = 0

    @classmethod
    def of(cls, game: AnyGame, command: str, seed: int) -> Self:
        options = game.config.model_dump(mode="json")
        return cls(
            game=game.name, version=game.version, options=options, command=command, seed=seed
        )

    def mismatch(self, game: AnyGame, any_options: bool = False) -> str | None:
        """Why it does not suit the game. The options that all games share make no difference."""
        if (self.game, self.version) != (game.name, game.version):
            return f"{quoted(f'{self.game}_v{self.version}')}, not {game.versioned_name()}"
        options = game.config.model_dump(mode="json", exclude=set(GameConfig.model_fields))
        return None if any_options else difference(self.options_for(game), options)

    def options_for(self, game: AnyGame | type[AnyGame]) -> dict[str, Any]:
        """Its options, with the default of any that the game has gained since."""
        try:
            return dict(game.from_dict(self.options).config.model_dump(mode="json"))
        except OptionError:  # such as a later release's, which can still be compared
            return self.options


class _Header(Origin):
    features: str | None
    """`None` stands for the only set that format 1 knew."""
    network: str


def _from_format_1(contents: Contents) -> Contents:
    header, arrays = contents
    return header | {"features": None, "network": "move_scorer_v0"}, arrays


POLICY_FILE = Archive("policy", 2 * MEGABYTE, _from_format_1)


def difference(stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> str | None:
    """The first of the `wanted` settings that is stored otherwise, as `key=stored, not wanted`."""
    stored, wanted = composed(stored), composed(wanted)  # 0.1.0 stored names as they were typed
    for key, value in wanted.items():
        old = stored.get(key)
        if isinstance(old, Mapping) and isinstance(value, Mapping):
            if inner := difference(old, value):
                return f"{key}.{inner}"
            if list(old) != list(value):  # the order of a deck's teams numbers its cards
                return f"{key} in another order, or more of them"
        elif old != value:
            return f"{key}={quoted(old)}, not {quoted(value)}"
    return None


@dataclass(frozen=True, eq=False)
class Policy:
    """Two networks. What the first makes of the view is added to the second's first layer."""

    read: Reader
    view_layers: Layers
    move_layers: Layers

    @cached_property
    def _networks(self) -> tuple[Perceptron, Perceptron]:
        return Perceptron(self.view_layers), Perceptron(self.move_layers)

    def logits(self, legal_features: LegalFeatures) -> Floats:
        """Of `legal_features.actions`, with minus infinity for the padding."""
        of_views, of_moves = self._networks
        signal = of_moves(legal_features.moves, of_views(legal_features.views), legal_features.rows)
        logits = np.full(legal_features.actions.shape, -np.inf, dtype=np.float32)
        logits.ravel()[legal_features.places] = signal[:, 0]
        return logits

    def __call__(self, views: Views, temperature: float = 1.0) -> NDArray[np.int64]:
        """Draw a legal action for each view; at temperature 0, take the likeliest."""
        legal_features = self.read(views.observation, views.action_mask)
        logits = self.logits(legal_features)
        if temperature == 0:
            picks = logits.argmax(axis=1)
        else:
            picks = draw(logits, temperature, views.seeds)
        return np.asarray(legal_features.actions[np.arange(len(picks)), picks])

    def arrays(self) -> Arrays:
        arrays: Arrays = {}
        for side, layers in (("view", self.view_layers), ("move", self.move_layers)):
            for number, (weights, biases) in enumerate(layers):
                arrays |= {f"{side}_weights_{number}": weights, f"{side}_biases_{number}": biases}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, read: Reader, subject: str) -> Self:
        """The inverse of `arrays`, if they make a network from the features to a logit."""
        views, moves = (_layers(arrays, side, subject) for side in ("view", "move"))
        if len(views[-1][1]) != len(moves[0][1]) or len(moves[-1][1]) != 1:
            raise OptionError(f"{subject} is damaged: its layers do not lead to one logit")
        inputs = len(views[0][0]), len(moves[0][0])
        if inputs != (read.view_size, read.move_size) or read.game.vector:
            raise OptionError(f"{subject} does not fit this table's observation and actions")
        return cls(read, views, moves)

    def save(self, path: str | os.PathLike[str], origin: Origin) -> None:
        header = _Header(**dict(origin), features=self.read.name, network=NETWORK)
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
        layers.append((weights, part(f"{side}_biases_{len(layers)}", width)))
    return tuple(layers)


def read_origin(path: str | os.PathLike[str]) -> Origin:
    """A policy file's `game`, `version`, `options`, `command`, `seed` and `steps`."""
    return Origin(**POLICY_FILE.read(path, _Header)[0].model_dump(exclude={"features", "network"}))


def load_policy(path: str | os.PathLike[str], game: AnyGame, any_options: bool = False) -> Policy:
    (header, arrays), subject = POLICY_FILE.read(path, _Header), POLICY_FILE.subject(path)
    if cause := header.mismatch(game, any_options):
        raise OptionError(f"{subject} was trained for {cause}")
    for part, name, known in (
        ("feature set", header.features, [OBSERVATION, *agents_of(game).features]),
        ("network", header.network, [NETWORK]),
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

    def __call__(self, views: Views) -> NDArray[np.int64]:
        games = self.policy.read.game, views.game
        own, met = (f"{game.versioned_name()} at {game.seats} seats" for game in games)
        if own != met:
            raise OptionError(f"this policy was loaded for {own}, not for {met}")
        return self.policy(views, self.temperature)


def policy_agent(
    path: str | os.PathLike[str], game: AnyGame, temperature: float = 1.0, any_options: bool = False
) -> Agent:
    """A saved policy. With `any_options`, it also plays under options that it has not met."""
    if not isinstance(temperature, int | float) or not 0 <= temperature <= _MOST_TEMPERATURE:
        raise OptionError(
            f"temperature must be from 0 to {_MOST_TEMPERATURE}, not {quoted(temperature)}"
        )
    if not isinstance(any_options, bool):
        raise OptionError(f"any_options must be true or false, not {quoted(any_options)}")
    return PolicyAgent(load_policy(path, game, any_options), temperature)
