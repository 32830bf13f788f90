"""The settings of training. Each game's own are in its `GameAgents`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self

from pydantic import Field, model_validator

from touchline.envs.core.errors import OptionError, quoted, suggestion
from touchline.envs.core.support.validation import Model, folded

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=100)]
Rate = Annotated[float, Field(gt=0, le=0.1)]
Places = Annotated[int, Field(ge=0, le=32)]
Batch = Annotated[int, Field(ge=2, le=2**20)]
Widths = Annotated[
    tuple[Annotated[int, Field(ge=1, le=1024)], ...], Field(min_length=1, max_length=8)
]
MAX_ROUND = 2**20
OTHER_NAMES = {
    "tables": "num_envs",
    "n_envs": "num_envs",
    "horizon": "n_steps",
    "num_steps": "n_steps",
    "epochs": "n_epochs",
    "update_epochs": "n_epochs",
    "batch": "batch_size",
    "minibatch_size": "batch_size",
    "clip": "clip_range",
    "clip_coef": "clip_range",
    "entropy": "ent_coef",
    "value": "vf_coef",
}
"""Those of our first release, and CleanRL's."""
_LAST_RATE = 0.05
"""The share of its learning rate that a stage ends with."""


class Stage(NamedTuple):
    """How one round is learned from."""

    reinforce: bool
    imitation: float
    ent_coef: float
    learning_rate: float
    batch_size: int


class Recipe(Model):
    """docs/training.md explains each setting."""

    features: str | None = None
    layers: Widths = (128, 64)
    move_layers: Widths = (64, 32)
    central_critic: bool = False
    sharpness: Annotated[float, Field(ge=1, le=100)] = 4
    averaging: Share = 0.05

    num_envs: Annotated[int, Field(ge=1, le=65_536)] = 2048
    n_steps: Annotated[int, Field(ge=2, le=4096)] = 32
    n_epochs: Annotated[int, Field(ge=1, le=32)] = 1
    batch_size: Batch = 4096
    learning_rate: Rate = 4e-3
    gamma: Share = 0.995
    gae_lambda: Share = 0.9
    clip_range: Annotated[float, Field(gt=0, le=1)] = 0.2
    ent_coef: Weight = 0.02
    ent_decay: Share = 0.0
    vf_coef: Weight = 1.0
    max_grad_norm: Annotated[float, Field(gt=0, le=1000)] = 0.5

    outcome_share: Share = 0.0
    truncation_penalty: Weight = 1.0
    episode_steps: Annotated[int, Field(ge=1, lt=2**31)] | None = None

    warm_start: Share = 0.03
    warm_batch: Batch = 2048
    warm_rate: Rate = 3e-3
    guidance: Weight = 0.0
    final_guidance: Weight = 0.0

    self_play: Places = 14
    heuristics: Places = 1
    randoms: Places = 0
    snapshots: Places = 1

    @model_validator(mode="before")
    @classmethod
    def _by_any_name(cls, settings: Any) -> Any:
        return renamed(settings) if isinstance(settings, Mapping) else settings

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name in OTHER_NAMES:
                return getattr(self, OTHER_NAMES[name])
            return super().__getattr__(name)

    @model_validator(mode="after")
    def _is_workable(self) -> Self:
        if not self.self_play + self.heuristics + self.randoms + self.snapshots:
            raise ValueError("the pool needs self_play, heuristics, randoms or snapshots")
        if self.num_envs * self.n_steps > MAX_ROUND:
            raise ValueError(f"num_envs times n_steps is over the limit of {MAX_ROUND:,}")
        return self

    def stage_at(self, share: float) -> Stage:
        """The warm start only imitates. Then PPO takes over, and the teacher's weight fades."""
        if share < self.warm_start or self.warm_start == 1:
            left = 1 - share / self.warm_start
            return Stage(False, 1.0, 0.0, self.warm_rate * max(left, _LAST_RATE), self.warm_batch)
        left = (1 - share) / (1 - self.warm_start)
        return Stage(
            reinforce=True,
            imitation=left * self.guidance + (1 - left) * self.final_guidance,
            ent_coef=self.ent_coef * (1 - self.ent_decay * (1 - left)),
            learning_rate=self.learning_rate * max(left, _LAST_RATE),
            batch_size=self.batch_size,
        )


def renamed(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings under the names of `Recipe`'s fields."""
    if not isinstance(settings, Mapping):
        raise OptionError(f"training settings must be a dict, not {quoted(settings)}")
    named = {}
    for key, value in settings.items():
        name = OTHER_NAMES.get(word := folded(str(key)), word)
        if name not in Recipe.model_fields:
            hint = suggestion(word, [*Recipe.model_fields, *OTHER_NAMES])
            raise OptionError(f"training settings: unknown key {quoted(key)}; {hint}")
        if name in named:
            raise OptionError(f"training settings: {name} is given twice")
        named[name] = value
    return named
