"""A policy file's header: what the policy was trained for, and how it is to be computed."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field

from touchline.agents.game_agents import agents_of
from touchline.agents.policy.archive import Archive, Arrays
from touchline.envs.core.config import GameConfig
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.migrations.policy import MIGRATIONS
from touchline.envs.core.support.files import MEGABYTE
from touchline.envs.core.support.validation import Model, composed


class Origin(Model):
    """What a policy or a belief was trained for, and how. Its file's header holds this."""

    game: str
    version: int
    options: dict[str, Any]
    command: str
    seed: int
    steps: int = 0
    cpu_seconds: float | None = None
    """The processor time of its training, which format 1 did not keep."""

    @classmethod
    def of(cls, game: AnyGame, command: str, seed: int) -> Self:
        """The origin of something that `command` trained on `game`, from `seed`."""
        options = game.config.model_dump(mode="json")
        return cls(
            game=game.name, version=game.version, options=options, command=command, seed=seed
        )

    def mismatch(self, game: AnyGame, any_options: bool = False) -> str | None:
        """Why it does not suit the game. The options that all games share make no difference."""
        if (self.game, self.version) != (game.name, game.version):
            return f"{quoted(f'{self.game}_v{self.version}')}, not {game.versioned_name()}"
        ignored = {*GameConfig.model_fields, *agents_of(game).compatible_options}
        options = game.config.model_dump(mode="json", exclude=ignored)
        return None if any_options else difference(self.options_for(game), options)

    def options_for(self, game: AnyGame | type[AnyGame]) -> dict[str, Any]:
        """Its options, with the default of any that the game has gained since."""
        try:
            return dict(game.from_dict(self.options).config.model_dump(mode="json"))
        except OptionError:  # such as a later release's, which can still be compared
            return self.options


class Header(Origin):
    features: str | None
    """`None` stands for the only set that format 1 knew."""
    network: str
    objective: dict[Literal["outcome_share", "gamma"], Annotated[float, Field(ge=0, le=1)]]


class Stored(NamedTuple):
    """All that a policy is rebuilt from."""

    game: AnyGame
    features: str | None
    arrays: Arrays
    subject: str
    """What to call it in a refusal."""
    network_class: str | None = None
    """As the user named it. A name that a file holds is never imported."""


POLICY_FILE = Archive("policy", 64 * MEGABYTE, *MIGRATIONS)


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


def read_origin(path: str | os.PathLike[str]) -> Origin:
    """Read how a policy file was made, without building its network or running any code.

    Args:
        path: The `.npz` file.

    Returns:
        Its `game`, `version`, `options`, `command`, `seed`, `steps` and `cpu_seconds`.
    """
    return Origin(**POLICY_FILE.read(path, Header)[0].model_dump(include=set(Origin.model_fields)))
