"""What a run is asked to do, and how far it has come."""

import contextlib
from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from touchline.agents.game_agents import agents_of, has_heuristic
from touchline.agents.loading import AgentSpec, load_agent, settings_of, without_v0
from touchline.agents.network.features import feature_set_names
from touchline.agents.network.policy_file import Origin, difference
from touchline.agents.policy import PolicyAgent
from touchline.agents.search.agent import Search
from touchline.agents.training.recipes import Recipe, renamed
from touchline.envs.catalog import find_version
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.extras import require_extra
from touchline.envs.core.game import AnyGame
from touchline.envs.core.seeding import checked_seed
from touchline.envs.core.validation import Model

EVALUATION_GAMES = 400
_IMITATION = ("warm_start", "guidance", "final_guidance")
_SHAPE = ("features", "layers", "move_layers", "central_critic")
_RECURRENT = {"num_envs": 128, "n_steps": 32, "batch_size": 4096, "warm_batch": 4096}
"""A minibatch is then a whole round, so that gradients flow back through all of its steps."""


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
        return identity | {name: without_v0(getattr(self, name)) for name in agents}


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


def _shape_of(init: str, game: AnyGame, network: str | None) -> dict[str, Any]:
    """The settings that the policy to start from decides."""
    if (own := settings_of(AgentSpec.parse(init)).get("network")) != network:
        raise OptionError(f"init has network={quoted(own)}, but the run has {quoted(network)}")
    if isinstance(agent := load_agent(init, game), Search) and agent.parts.prior is not None:
        raise OptionError(f"init must be a policy without search; {quoted(init)} can be a teacher")
    if network is not None:
        return {}
    if not isinstance(agent, PolicyAgent) or len(agent.policy.view_layers) < 2:
        raise OptionError(f"init must be a trained policy; imitate {quoted(init)} as the teacher")
    sides = agent.policy.view_layers, agent.policy.move_layers
    view, moves = (tuple(len(biases) for _, biases in layers[:-1]) for layers in sides)
    return {"features": agent.policy.read.name, "layers": view, "move_layers": moves}


def _defaults(game: AnyGame, chosen: dict[str, Any], network: str | None) -> dict[str, Any]:
    """The game's own, less those that would undo what the user chose."""
    defaults, options = renamed(agents_of(game).training), game.config.model_fields_set
    unsuited = {
        "features": bool(game.vector),
        "episode_steps": "max_steps" in options,
        "outcome_share": "reward" in options,
    }
    defaults = {name: value for name, value in defaults.items() if not unsuited.get(name)}
    if chosen.keys() >= {"heuristics", "randoms", "snapshots"}:  # the first release's whole pool
        defaults["self_play"] = 0
    if network is not None and _has_memory(game, network):
        defaults |= _RECURRENT
    recipe = Recipe.checked(defaults | chosen, OptionError, "training settings")
    sizes = [getattr(recipe, name) for name in ("batch_size", "warm_batch") if name in chosen]
    return defaults | {"num_envs": min([recipe.num_envs, *sizes])}


def _has_memory(game: AnyGame, network: str) -> bool:
    require_extra("train", "a network of your own", "torch")
    from touchline.agents.torch_policy import OwnModule

    return OwnModule.unseeded(game, network).memory_size > 0


def _recipe(
    game: AnyGame,
    chosen: dict[str, Any],
    init: str | None,
    teacher: str | None,
    network: str | None,
) -> Recipe:
    """The defaults with the `chosen` settings on top, if those suit the run."""
    fixed: dict[str, tuple[Any, str]] = {}
    if not has_heuristic(game):
        cause = f"{game.versioned_name()} has no heuristic"
        fixed = dict.fromkeys(("heuristics", *(() if teacher else _IMITATION)), (0, cause))
    defaults = _defaults(game, chosen, network)
    if init is not None:
        shape = _shape_of(init, game, network)
        fixed |= {name: (value, "the run starts from init") for name, value in shape.items()}
        defaults |= {} if teacher else dict.fromkeys(_IMITATION, 0)
    if network is not None and (unused := [name for name in _SHAPE if name in chosen]):
        raise OptionError(f"training settings: {unused[0]} is not for a network of your own")
    settings = defaults | {name: value for name, (value, _) in fixed.items()} | chosen
    recipe = Recipe.checked(settings, OptionError, "training settings")
    for name, (value, cause) in fixed.items():
        if getattr(recipe, name) != value:
            raise OptionError(f"training settings: {name} must be {value}, because {cause}")
    if recipe.features not in (None, *(known := feature_set_names(game))):
        wanted = f"{' or '.join(known)}, not {quoted(recipe.features)}"
        raise OptionError(f"training settings: features must be {wanted}")
    if teacher is not None and not any(getattr(recipe, name) for name in _IMITATION):
        raise OptionError("training settings: a teacher needs warm_start or guidance above 0")
    return recipe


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
    return checked.model_copy(update={"recipe": _recipe(game, chosen, init, teacher, network)})
