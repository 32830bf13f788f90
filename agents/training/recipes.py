"""The settings of training. Each game's own are in its `GameAgents`."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from touchline.agents.game_agents import agents_of
from touchline.envs.core.config_file import overridden
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.validation import Model

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=100)]
Rate = Annotated[float, Field(gt=0, le=0.1)]
Places = Annotated[int, Field(ge=0, le=32)]
Batch = Annotated[int, Field(ge=2, le=65_536)]
Widths = Annotated[
    tuple[Annotated[int, Field(ge=1, le=1024)], ...], Field(min_length=1, max_length=8)
]
MAX_ROUND = 2**18


class Recipe(Model):
    """docs/training.md explains each setting."""

    layers: Widths = (128, 64)
    move_layers: Widths = (64, 32)
    sharpness: Annotated[float, Field(ge=1, le=100)] = 4

    tables: Annotated[int, Field(ge=1, le=8192)] = 1024
    horizon: Annotated[int, Field(ge=2, le=4096)] = 16
    epochs: Annotated[int, Field(ge=1, le=32)] = 1
    batch: Batch = 2048
    learning_rate: Rate = 2e-3
    gamma: Share = 0.995
    gae_lambda: Share = 0.9
    clip: Annotated[float, Field(gt=0, le=1)] = 0.2
    entropy: Weight = 0.01
    value: Weight = 1.0

    warm_start: Share = 0.25
    warm_batch: Batch = 1024
    warm_rate: Rate = 3e-3
    guidance: Weight = 0.1
    final_guidance: Weight = 0.0

    heuristics: Places = 13
    randoms: Places = 1
    snapshots: Places = 2

    @model_validator(mode="after")
    def _is_workable(self) -> Self:
        if not self.heuristics + self.randoms + self.snapshots:
            raise ValueError("the pool needs heuristics, randoms or snapshots")
        if self.tables * self.horizon > MAX_ROUND:
            raise ValueError(f"tables times horizon is over the limit of {MAX_ROUND:,}")
        return self


def recipe_for(game: AnyGame, changes: Mapping[str, Any]) -> Recipe:
    """The defaults for a game, with `changes` on top."""
    table = overridden(agents_of(game).training, changes)
    return Recipe.checked(table, OptionError, "training settings")
