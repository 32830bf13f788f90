"""What a user's torch network can ask for beside the observation."""

import contextlib
import inspect
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from touchline.agents.policy.entity_features.channels import roles
from touchline.envs.core.entities import NONE, EntitySet
from touchline.envs.core.game import AnyGame

INPUTS = ("action_mask", "entities", "features")


class MoveFeatures(NamedTuple):
    """A feature set's numbers for a batch of decisions."""

    views: Tensor
    """A row for each decision."""
    moves: Tensor
    """A row for each legal move, decision by decision and in the order of the actions."""
    rows: Tensor
    """The decision that each move belongs to."""
    legal: Tensor
    """The action mask. With continuous actions, each of the network's outputs is a move."""

    def logits(self, scores: Tensor) -> Tensor:
        """From a number for each of the `moves` to a row for each decision, with every action."""
        if scores.numel() != len(self.moves):
            raise ValueError(f"give a score for each of {len(self.moves)} moves: {scores.shape}")
        return scores.new_zeros(self.legal.shape).masked_scatter(self.legal, scores)


def asked_by(network: nn.Module, given: int) -> list[str]:
    """The parameters of `forward` that have no default, after the first few that are `given`."""
    parameters: list[inspect.Parameter] = []
    with contextlib.suppress(ValueError):  # TorchScript tells none
        parameters += inspect.signature(network.forward).parameters.values()
    kinds = inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY
    asked = [p.name for p in parameters[given:] if p.default is p.empty and p.kind in kinds]
    if unknown := [name for name in asked if name not in INPUTS]:
        raise TypeError(
            f"forward asks for {unknown[0]}; after the observation, and the memory if it has a "
            f"memory_size, it can ask for {', '.join(INPUTS)}"
        )
    return asked


def fixed_inputs(rows: EntitySet) -> NDArray[np.float32]:
    """A label is one-hot. A quantity is scaled, and flagged at 0, as the viewer's place is."""
    parts: list[NDArray[Any]] = [np.ones((len(rows), 1))]
    for name, values in rows.attributes.items():
        if name in rows.labels:
            parts.append(rows.groups(name).T)
        else:
            scaled = values.clip(0) / max(values.max(), 1)
            parts.append(np.column_stack([scaled, values == 0, values == NONE]))
    return np.concatenate(parts, axis=1, dtype=np.float32)


class _Rows(nn.Module):
    columns: Tensor
    seat_columns: Tensor
    roles: Tensor
    fixed: Tensor

    def __init__(self, game: AnyGame, rows: EntitySet) -> None:
        super().__init__()
        tables = {
            "columns": np.hstack([rows.columns, rows.partial.columns]),
            "seat_columns": rows.by_seat.columns.transpose(0, 2, 1),
            "roles": np.array(roles(game.seats, game.config.sides), np.float32).T,
            "fixed": fixed_inputs(rows),
        }
        for name, table in tables.items():
            self.register_buffer(name, torch.tensor(table), persistent=False)

    def forward(self, padded: Tensor) -> Tensor:
        by_role = (padded[:, self.seat_columns] @ self.roles).flatten(2)
        fixed = self.fixed.expand(len(padded), -1, -1)
        return torch.cat([padded[:, self.columns], by_role, fixed], dim=2)


class EntityRows(nn.Module):
    """Each set as (decisions, rows, numbers). A row has as many numbers at every table size."""

    def __init__(self, game: AnyGame) -> None:
        super().__init__()
        self.names = list(game.entities)
        self.sets = nn.ModuleList(_Rows(game, rows) for rows in game.entities.values())

    def forward(self, observation: Tensor) -> dict[str, Tensor]:
        padded = nn.functional.pad(observation, (0, 1))  # a lacking channel reads 0
        return {name: rows(padded) for name, rows in zip(self.names, self.sets, strict=True)}
