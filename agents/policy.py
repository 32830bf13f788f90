"""A trained policy as a small file that plays in NumPy, without torch."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from touchline.agents.archive import Archive, Arrays
from touchline.agents.views import Agent, Views
from touchline.envs.core.config import GameConfig
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.model import Model

POLICY_FILE = Archive("policy", version=1, megabytes=2)
Floats = NDArray[np.float32]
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
        return None if any_options else difference(self.options, options)


def difference(stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> str | None:
    """The first of the `wanted` settings that is stored otherwise, as `key=stored, not wanted`."""
    for key, value in wanted.items():
        old = stored.get(key)
        if isinstance(old, Mapping) and isinstance(value, Mapping):
            if inner := difference(old, value):
                return f"{key}.{inner}"
        elif old != value:
            return f"{key}={quoted(old)}, not {quoted(value)}"
    return None


@dataclass(frozen=True, eq=False)
class Policy:
    """Some `columns` of the view, centred and scaled, then dense layers with ReLU between them."""

    columns: NDArray[np.int64]
    centre: Floats
    scale: Floats
    layers: tuple[tuple[Floats, Floats], ...]
    """The weights, as (inputs, outputs), and the biases."""

    def logits(self, observation: NDArray[Any]) -> Floats:
        signal: Floats = (observation.take(self.columns, axis=1) - self.centre) * self.scale
        for weights, biases in self.layers[:-1]:
            signal = np.maximum(signal @ weights + biases, 0)
        weights, biases = self.layers[-1]
        return signal @ weights + biases

    def __call__(self, views: Views, temperature: float = 1.0) -> NDArray[np.int64]:
        """Draw a legal action for each view; at temperature 0, take the likeliest."""
        logits = np.where(views.action_mask, self.logits(views.observation), -np.inf)
        if temperature == 0:
            return np.asarray(logits.argmax(axis=1))
        gaps = logits - logits.max(axis=1, keepdims=True)
        odds = np.exp(gaps / np.float32(max(temperature, 1e-9))).cumsum(axis=1)
        luck = (views.seeds >> np.uint64(11)) * 2.0**-53
        return np.asarray((odds > luck[:, None] * odds[:, -1:]).argmax(axis=1))

    def arrays(self) -> Arrays:
        arrays: Arrays = {"columns": self.columns, "centre": self.centre, "scale": self.scale}
        for number, (weights, biases) in enumerate(self.layers):
            arrays |= {f"weights_{number}": weights, f"biases_{number}": biases}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, game: AnyGame, subject: str) -> Self:
        """The inverse of `arrays`, if they make a network from the game's views to its actions."""

        def part(name: str, dtype: type, *shape: int | None) -> NDArray[Any]:
            if name not in arrays:
                raise OptionError(f"{subject} is damaged: it has no {name}")
            array = arrays[name]
            fits = array.ndim == len(shape) and all(
                wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
            )
            if not fits or not array.size or array.dtype != dtype:
                raise OptionError(f"{subject} is damaged: {name} has the wrong shape or type")
            return array

        columns = part("columns", np.int64, None)
        width, layers = len(columns), list[tuple[Floats, Floats]]()
        centre, scale = part("centre", np.float32, width), part("scale", np.float32, width)
        while not layers or f"weights_{len(layers)}" in arrays:
            weights = part(f"weights_{len(layers)}", np.float32, width, None)
            width = weights.shape[1]
            layers.append((weights, part(f"biases_{len(layers)}", np.float32, width)))
        inside = columns.min() >= 0 and columns.max() < game.layout.size(game.seats)
        if not inside or width != game.actions.total or game.vector:
            raise OptionError(f"{subject} does not fit this table's observation and actions")
        return cls(columns, centre, scale, tuple(layers))

    def save(self, path: str | os.PathLike[str], origin: Origin) -> None:
        POLICY_FILE.write(Path(path), origin, self.arrays())


def read_origin(path: str | os.PathLike[str]) -> Origin:
    return POLICY_FILE.read(Path(path), Origin)[0]


def load_policy(path: str | os.PathLike[str], game: AnyGame, any_options: bool = False) -> Policy:
    origin, arrays = POLICY_FILE.read(Path(path), Origin)
    subject = POLICY_FILE.subject(Path(path))
    if cause := origin.mismatch(game, any_options):
        raise OptionError(f"{subject} was trained for {cause}")
    return Policy.from_arrays(arrays, game, subject)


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
    policy = load_policy(path, game, any_options)
    return lambda views: policy(views, temperature)
