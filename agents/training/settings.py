"""Groups of training settings, and the run's own group. It needs no torch."""

from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, NamedTuple, Self

from pydantic import ConfigDict, Field, model_validator

from touchline.agents.game_agents import has_heuristic
from touchline.agents.policy import Policy
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.validation import Model

Values = dict[str, Any]
"""Settings by name, with those of all groups side by side, as users give them."""
Fixed = dict[str, tuple[Any, str]]
Share = Annotated[float, Field(ge=0, le=1)]
Places = Annotated[int, Field(ge=0, le=32)]
MAX_GAMES = 65_536
SELF = "self"
"""The learner, as one of its own opponents."""


def refusal(cause: str) -> OptionError:
    return OptionError(f"training settings: {cause}")


class Request(NamedTuple):
    """What `make_plan` was asked for. `start` is the policy that its `init` names."""

    game: AnyGame
    chosen: Values
    opponents: Collection[str]
    teacher: str | None
    network: str | None
    start: Policy | None

    @property
    def plays_itself(self) -> bool:
        return not self.opponents or SELF in self.opponents

    def inherited(self, name: str) -> Values:
        """A run goes on with the objective of its start, whose values are right for no other."""
        objective = {} if self.start is None else self.start.objective
        return {name: objective[name]} if name in objective else {}

    def refuse_unused(self, names: Iterable[str], cause: str) -> None:
        """Refuse any of these settings that was chosen. A 0 passes, as it asks for nothing."""
        for name in names:
            if self.chosen.get(name):
                raise refusal(f"{name} has no effect, because {cause}")


class Settings(Model):
    """A group of settings: the run's, an algorithm's or a network's. No two share a name."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        own = {name: value for name, value in values.items() if name in cls.model_fields}
        return cls.checked(own, OptionError, "training settings")

    @classmethod
    def defaults(cls, request: Request, usual: Values) -> Values:
        """The defaults, of any group, that suit this run better than the `usual` ones."""
        return {}

    @classmethod
    def fixed(cls, request: Request) -> Fixed:
        """The settings that can have only one value in this run, with that value and the cause."""
        return {}

    def check(self, request: Request, run: "RunSettings") -> None:
        """Raise `OptionError` for what was chosen but cannot take effect."""

    def check_new(self, game: AnyGame) -> None:
        """Raise `OptionError` for what only a run that resumes, or has an `init`, may have."""


class RunSettings(Settings):
    """The games that the learner plays, whatever its algorithm."""

    algorithm: str = "ppo"
    """The name of the learning algorithm."""
    num_envs: Annotated[int, Field(ge=1, le=MAX_GAMES)] = 4096
    """The number of games that are played side by side."""
    outcome_share: Share = 0.0
    """The share of the reward that is for the game's result, and not for the score on the way."""
    episode_steps: Annotated[int, Field(ge=1, lt=2**31)] | None = None
    """The number of decisions after which the learner's games are cut short."""
    self_play: Places = 14
    """The learner's own places in the pool from which each game draws its opponent."""
    heuristics: Places = 1
    """The heuristic's places in the pool."""
    randoms: Places = 0
    """The random agent's places in the pool."""
    snapshots: Places = 1
    """The places in the pool for the latest snapshots of the policy."""
    pfsp: Annotated[float, Field(ge=0, le=10)] = 0.0
    """Among several opponents, each one's weight is multiplied by its win rate to this power."""

    @model_validator(mode="after")
    def _has_a_pool(self) -> Self:
        if not self.self_play + self.heuristics + self.randoms + self.snapshots:
            raise ValueError("the pool needs self_play, heuristics, randoms or snapshots")
        return self

    @classmethod
    def defaults(cls, request: Request, usual: Values) -> Values:
        """No default of the game's, or of the start's, undoes an option that the user gave."""
        undone = {"max_steps": ("episode_steps", None), "reward": ("outcome_share", 0)}
        given = undone.keys() & request.game.config.model_fields_set
        return request.inherited("outcome_share") | dict(undone[name] for name in given)

    @classmethod
    def fixed(cls, request: Request) -> Fixed:
        cause = f"{request.game.versioned_name()} has no heuristic"
        return {} if has_heuristic(request.game) else {"heuristics": (0, cause)}

    def check(self, request: Request, run: "RunSettings") -> None:
        if len({*request.opponents} - {SELF}) < 2:
            request.refuse_unused(["pfsp"], "the run has no two opponents to choose between")
        if request.opponents:
            pool = "self_play", "heuristics", "randoms", "snapshots"
            request.refuse_unused(pool, "the run meets only the opponents that it was given")
        if (self.episode_steps or 0) > (most := request.game.config.max_steps):
            request.refuse_unused(["episode_steps"], f"max_steps ends a game at {most:,}")
