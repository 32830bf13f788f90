"""A features extractor on a game's entities. A `model.zip` pickles its class by this name."""

import numpy as np
import torch
from gymnasium.spaces import Box, Space
from numpy.typing import NDArray
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from touchline.agents.policy.torch_inputs import fixed_inputs
from touchline.envs.core.entities import SEATS, EntitySet
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame


def _group_means(rows: EntitySet) -> NDArray[np.float32]:
    """For each label, and for the whole set, the weights that give a row the mean of its group."""
    groups = [np.ones((1, len(rows)), np.float32), *map(rows.groups, rows.labels)]
    return np.stack([each.T @ (each / each.sum(axis=1, keepdims=True)) for each in groups])


class _SetEncoder(nn.Module):
    """Embeds each row of one set, with weights that all the rows share."""

    columns: Tensor
    seat_columns: Tensor
    fixed: Tensor
    means: Tensor

    def __init__(self, rows: EntitySet, width: int) -> None:
        super().__init__()
        tables = {
            "columns": np.concatenate([rows.columns, rows.partial.columns], axis=1),
            "seat_columns": rows.by_seat.columns,
            "fixed": fixed_inputs(rows),
            "means": _group_means(rows),
        }
        for name, table in tables.items():  # not saved, so the weights fit every table size
            self.register_buffer(name, torch.tensor(table), persistent=False)
        self.own = nn.Linear(self.columns.shape[1] + self.fixed.shape[1], width)
        per_seat = len(rows.by_seat.names)
        self.with_seat = nn.Linear(per_seat, width, bias=False) if per_seat else None
        self.mix = nn.Linear((1 + len(self.means)) * width, width)

    def embed(self, padded: Tensor) -> Tensor:
        fixed = self.fixed.expand(len(padded), -1, -1)
        embedded: Tensor = self.own(torch.cat([padded[:, self.columns], fixed], dim=2))
        return embedded

    def forward(self, padded: Tensor, seats: Tensor) -> Tensor:
        rows = self.embed(padded)
        if self.with_seat is not None:
            pairs = self.with_seat(padded[:, self.seat_columns]) * seats[:, None]
            rows = rows + pairs.sum(dim=2)
        rows = rows.relu()
        mixed: Tensor = self.mix(torch.cat([rows, *(mean @ rows for mean in self.means)], dim=2))
        return mixed.relu()


class EntityExtractor(BaseFeaturesExtractor):
    """A stable-baselines3 features extractor that shares its weights across a game's entities.

    It embeds each card, seat or disk, and mixes it with the means of the groups that share its
    labels. The features are a few numbers for each entity, the mean embedding of each set, and
    the columns that belong to no entity.

    Args:
        observation_space: Given by the model.
        game: The game of the model's env, with its options.
        width: The size of an entity's embedding.
        row_features: How many features each entity gives.
    """

    scale: Tensor
    other_columns: Tensor
    encoders: nn.ModuleList
    outputs: nn.ModuleList
    _seats: int

    def __init__(
        self,
        observation_space: Space[Tensor],
        game: AnyGame,
        width: int = 32,
        row_features: int = 4,
    ) -> None:
        shape, entities = (game.layout.size(game.seats),), game.entities
        if not isinstance(observation_space, Box) or observation_space.shape != shape:
            raise OptionError(
                f"{game.versioned_name()} with these options has observations of {shape}, but the "
                f"env has {observation_space.shape}. Give EntityExtractor the env's own game"
            )
        if min(width, row_features) < 1:
            raise OptionError(f"width and row_features start at 1, not {width} and {row_features}")
        size = sum(width + row_features * len(rows) for rows in entities.values())
        super().__init__(observation_space, size + len(entities.other_columns))
        bounds = np.array([observation_space.low, observation_space.high], np.float32)
        scale = np.nan_to_num(np.abs(bounds).max(axis=0), posinf=1)
        self.register_buffer("scale", torch.tensor(scale), persistent=False)
        self.register_buffer(
            "other_columns", torch.tensor(entities.other_columns), persistent=False
        )
        self.encoders = nn.ModuleList(_SetEncoder(rows, width) for rows in entities.values())
        self.outputs = nn.ModuleList(nn.Linear(width, row_features) for _ in entities)
        self._seats = list(entities).index(SEATS)

    def forward(self, observation: Tensor) -> Tensor:
        padded = nn.functional.pad(observation / self.scale, (0, 1))  # a lacking channel reads 0
        seats = self.encoders[self._seats].embed(padded)  # type: ignore[operator]
        features = [padded[:, self.other_columns]]
        for encoder, output in zip(self.encoders, self.outputs, strict=True):
            rows = encoder(padded, seats)
            features += [rows.mean(dim=1), output(rows).flatten(1)]
        return torch.cat(features, dim=1)
