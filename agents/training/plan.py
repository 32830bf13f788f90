"""What a run is asked to do, and how far it has come."""

import contextlib
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from touchline.agents.game_agents import has_heuristic
from touchline.agents.loading import without_v0
from touchline.agents.policy import Origin, difference
from touchline.agents.training.recipes import Recipe, recipe_for
from touchline.envs.catalog import find_version
from touchline.envs.core.config_file import overridden
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.seeding import checked_seed
from touchline.envs.core.validation import Model

EVALUATION_GAMES = 400
_HEURISTIC_SETTINGS = ("warm_start", "guidance", "final_guidance", "heuristics")


class Plan(Model):
    """The budget is `minutes` on the clock or `steps`, which are the learner's decisions."""

    origin: Origin
    recipe: Recipe
    minutes: Annotated[float, Field(gt=0, le=10**6)] | None
    steps: Annotated[int, Field(ge=1, le=10**13)] | None
    opponent: str | None
    evaluation_games: Annotated[int, Field(ge=1, le=100_000)]

    @model_validator(mode="after")
    def _has_one_budget(self) -> Self:
        if (self.minutes is None) == (self.steps is None):
            raise ValueError("give either minutes or steps")
        return self

    def mismatch(self, wanted: "Plan") -> str | None:
        """Why `wanted` is another run, and not this one with a new budget."""
        if cause := difference(self._identity(), wanted._identity()):
            return cause.removeprefix("origin.").removeprefix("options.").removeprefix("recipe.")
        return None

    def _identity(self) -> dict[str, Any]:
        origin = {"game", "version", "options", "seed"}
        identity = self.model_dump(include={"origin": origin, "recipe": True})
        with contextlib.suppress(OptionError):  # a game need not be registered to be trained on
            game = find_version(self.origin.game, self.origin.version)
            identity["origin"]["options"] = self.origin.options_for(game)
        return identity | {"opponent": without_v0(self.opponent)}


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
    """The decisions learned from."""
    seconds: Annotated[float, Field(ge=0)] = 0
    """The time spent, over all starts."""
    snapshots: Annotated[int, Field(ge=0)] = 0
    """How many snapshots of the policy have been saved."""
    evaluations: tuple[Evaluation, ...] = ()
    """Each has `steps`, `seconds` and `scores` (`opponent`, `games`, `score`, `low`, `high`)."""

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
) -> Plan:
    """A checked plan, with `settings` over the game's recipe."""
    if game.vector:
        raise OptionError("MaskablePPO needs discrete actions; train PPO or SAC on make_vec_env")
    needs_heuristic = () if has_heuristic(game) else _HEURISTIC_SETTINGS
    recipe = recipe_for(game, overridden(dict.fromkeys(needs_heuristic, 0), settings or {}))
    if chosen := [name for name in needs_heuristic if getattr(recipe, name)]:
        cause = f"{game.versioned_name()} has no heuristic"
        raise OptionError(f"training settings: {', '.join(chosen)} must be 0, because {cause}")
    plan = {
        "origin": Origin.of(training_game(game), command, checked_seed(seed)),
        "recipe": recipe,
        "minutes": minutes,
        "steps": steps,
        "opponent": opponent,
        "evaluation_games": evaluation_games,
    }
    return Plan.checked(plan, OptionError, "training")
