"""What a run is asked to do, and how far it has come."""

import contextlib
from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from touchline.agents.fingerprints import (
    Fingerprint,
    code_fingerprint,
    game_fingerprint,
)
from touchline.agents.policy.policy_file import Origin, difference
from touchline.agents.registry import named_agent, versioned
from touchline.agents.training.recipes import Recipe, renamed
from touchline.agents.training.settings import Roles, recipe_for
from touchline.envs.catalog import find_version
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.seeding import checked_seed
from touchline.envs.core.support.validation import Model

EVALUATION_GAMES = 400


class Plan(Model):
    """The budget is `minutes` on the clock or `steps`, which are the learner's decisions."""

    origin: Origin
    recipe: Recipe
    minutes: Annotated[float, Field(gt=0, le=10**6)] | None
    steps: Annotated[int, Field(ge=1, le=10**13)] | None
    opponent: str | None
    evaluation_games: Annotated[int, Field(ge=1, le=100_000)]
    init: str | None = None
    teacher: str | None = None
    network: str | None = None
    chosen: tuple[str, ...] = ()
    """The settings that were given. The others keep their stored values in a resumed run."""

    @model_validator(mode="after")
    def _has_one_budget(self) -> Self:
        if (self.minutes is None) == (self.steps is None):
            raise ValueError("give either minutes or steps")
        return self

    def seeds(self, count: int, *purpose: int) -> list[int]:
        """Drawn from the run's seed, and unrelated to those of any other `purpose`."""
        sequence = np.random.SeedSequence(self.origin.seed, spawn_key=purpose)
        return [int(word) >> 1 for word in sequence.generate_state(count, np.uint64)]

    def fingerprint(self, game: AnyGame) -> Fingerprint:
        """Of the files and the user's own code that the plan names, as they are now."""
        parts = game_fingerprint(game) | (code_fingerprint(self.network) if self.network else {})
        for agent in filter(None, (self.opponent, self.init, self.teacher)):
            parts |= named_agent(agent).fingerprint()
        return parts

    def require_game(self, game: AnyGame) -> None:
        planned = self.origin.model_dump(include={"game", "version", "options"})
        given = Origin.of(training_game(game), "", 0).model_dump(include=set(planned))
        if cause := difference(planned, given):
            raise OptionError(f"the plan was made for {cause.removeprefix('options.')}")

    def mismatch(self, wanted: "Plan") -> str | None:
        """Why `wanted` is another run, and not this one with a new budget."""
        settings = {*self.chosen, *wanted.chosen}
        if cause := difference(self._identity(settings), wanted._identity(settings)):
            return cause.removeprefix("origin.").removeprefix("options.").removeprefix("recipe.")
        return None

    def _identity(self, settings: set[str]) -> dict[str, Any]:
        origin = {"game", "version", "options", "seed"}
        identity = self.model_dump(include={"origin": origin, "recipe": settings, "network": True})
        with contextlib.suppress(OptionError):  # a game need not be registered to be trained on
            game = find_version(self.origin.game, self.origin.version)
            identity["origin"]["options"] = self.origin.options_for(game)
        agents = "opponent", "init", "teacher"
        return identity | {name: (one := getattr(self, name)) and versioned(one) for name in agents}


class Score(Model):
    """Against one opponent, with the 95% interval."""

    opponent: str
    games: int
    score: float
    low: float
    high: float


class Evaluation(Model):
    steps: int
    seconds: float
    scores: tuple[Score, ...]


class Progress(Model):
    """How far a run has come: what `train` returns, and what `watch` is given."""

    plan: Plan
    """What `make_plan` gave."""
    steps: Annotated[int, Field(ge=0)] = 0
    """The decisions that the learner has made."""
    seconds: Annotated[float, Field(ge=0)] = 0
    """The time spent, over all starts."""
    cpu_seconds: Annotated[float, Field(ge=0)] = 0
    """The processor time in those seconds, of all threads together."""
    snapshots: Annotated[int, Field(ge=0)] = 0
    """How many snapshots of the policy have been saved."""
    evaluations: tuple[Evaluation, ...] = ()
    """Each has `steps`, `seconds` and `scores` (`opponent`, `games`, `score`, `low`, `high`)."""
    fingerprint: Fingerprint = Field(default_factory=dict)
    """The SHA-256 of each file and module of yours that the run rests on."""

    @property
    def done(self) -> float:
        """The share of the budget that is used, from 0 to 1."""
        return self.share(self.steps, self.seconds)

    def share(self, steps: int, seconds: float) -> float:
        """How much of the budget these would use."""
        plan = self.plan
        return min(
            1.0, seconds / (60 * plan.minutes) if plan.minutes else steps / (plan.steps or 1)
        )


def training_game(game: AnyGame) -> AnyGame:
    """The game as the learner meets it: paid by the score, unless the options say otherwise."""
    if "reward" in game.config.model_fields_set:
        return game
    return type(game)(game.config.model_copy(update={"reward": "score"}))


def make_plan(
    game: AnyGame,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    opponent: str | None = None,
    evaluation_games: int = EVALUATION_GAMES,
    settings: Mapping[str, Any] | None = None,
    command: str = "",
    init: str | None = None,
    teacher: str | None = None,
    network: str | None = None,
) -> Plan:
    """A checked plan, with `settings` over the game's recipe."""
    chosen = renamed(settings or {})
    plan = {
        "origin": Origin.of(training_game(game), command, checked_seed(seed)),
        "recipe": Recipe(),
        "minutes": minutes,
        "steps": steps,
        "opponent": opponent,
        "evaluation_games": evaluation_games,
        "init": init,
        "teacher": teacher,
        "network": network,
        "chosen": tuple(chosen),
    }
    checked = Plan.checked(plan, OptionError, "training")
    recipe = recipe_for(game, chosen, Roles(opponent, init, teacher, network))
    return checked.model_copy(update={"recipe": recipe})
