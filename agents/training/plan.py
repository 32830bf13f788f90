"""What a run is asked to do, and how far it has come."""

import contextlib
import pickle
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from touchline.agents.fingerprints import Fingerprint, code_fingerprint, game_fingerprint
from touchline.agents.fingerprints.objects import function_fingerprint
from touchline.agents.policy import Policy
from touchline.agents.policy.move_scorer.policy import MoveScorerPolicy
from touchline.agents.policy.policy_file import Origin, difference
from touchline.agents.registry import AgentSpec, load_agent, named_agent, settings_of, versioned
from touchline.agents.training.opponents import Opponents, as_typed, opponents_of
from touchline.agents.training.recipes import Recipe, recipe_for, tidied
from touchline.agents.training.settings import SELF, Request, Values
from touchline.envs.catalog import find_version
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.seeding import checked_seed
from touchline.envs.core.support.validation import Model

EVALUATION_GAMES = 400
_AGENTS = ("init", "teacher")


class Plan(Model):
    """What a run is to do: what `make_plan` was given, with every setting decided."""

    origin: Origin
    settings: Values
    """Every setting's value by its name, defaults included."""
    minutes: Annotated[float, Field(gt=0, le=10**6)] | None
    steps: Annotated[int, Field(ge=1, le=10**13)] | None
    opponents: dict[str, float]
    """Each one's weight by its name. Without any, the settings say whom the learner meets."""
    evaluation_games: Annotated[int, Field(ge=1, le=100_000)]
    init: str | None = None
    teacher: str | None = None
    network: str | None = None
    chosen: tuple[str, ...] = ()
    """The settings that were given. The others keep their stored values in a resumed run."""
    as_given: dict[str, str] = Field(default_factory=dict, exclude=True)
    """The agents' names before they were given a version, which a resumed run may change."""
    opponents_as_given: tuple[str, ...] = Field((), exclude=True)
    functions: dict[str, Callable[..., Any]] = Field(default_factory=dict, exclude=True)
    """The opponents that were given as functions, by their names."""
    changes_agents: bool = Field(False, exclude=True)
    """Whether it may resume a run that named other agents, as a league's runs do."""

    @model_validator(mode="after")
    def _has_one_budget(self) -> Self:
        if (self.minutes is None) == (self.steps is None):
            raise ValueError("give either minutes or steps")
        return self

    @property
    def recipe(self) -> Recipe:
        """The settings in their groups: the run's, its algorithm's and its network's."""
        return Recipe.of(self.settings, self.network)

    @property
    def network_class(self) -> str | None:
        """The user's own class, which must be named again to play the policy."""
        return self.network if ":" in (self.network or "") else None

    @property
    def objective(self) -> dict[str, float]:
        """How its values count rewards, which its policy files record."""
        own = {key: one for key, one in self.settings.items() if key in ("outcome_share", "gamma")}
        return own | {"outcome_share": 1.0} if self.origin.options["reward"] == "outcome" else own

    def seeds(self, count: int, *purpose: int) -> list[int]:
        """Drawn from the run's seed, and unrelated to those of any other `purpose`."""
        sequence = np.random.SeedSequence(self.origin.seed, spawn_key=purpose)
        return [int(word) >> 1 for word in sequence.generate_state(count, np.uint64)]

    def fingerprint(self, game: AnyGame) -> Fingerprint:
        """Of the files and the user's own code that the plan names, as they are now."""
        parts = game_fingerprint(game) | code_fingerprint(self.network_class)
        for name in filter(None, (*self.opponents, self.init, self.teacher)):
            if name in self.functions:
                with contextlib.suppress(pickle.PicklingError, TypeError):  # it may hold a socket
                    own = function_fingerprint(self.functions[name])
                    parts |= {f"{part} of {name}": digest for part, digest in own.items()}
            elif name != SELF:
                parts |= named_agent(name).fingerprint()
        return parts

    def require_game(self, game: AnyGame) -> None:
        planned = self.origin.model_dump(include={"game", "version", "options"})
        given = Origin.of(training_game(game), "", 0).model_dump(include=set(planned))
        if cause := difference(planned, given):
            raise OptionError(f"the plan was made for {cause.removeprefix('options.')}")

    def mismatch(self, wanted: "Plan") -> str | None:
        """Why `wanted` is another run, and not this one with a new budget."""
        settings = ["algorithm", *self.chosen, *wanted.chosen]
        agents = {role: getattr(wanted, role) for role in (*_AGENTS, "opponents")}
        stored = self.model_copy(update=agents) if wanted.changes_agents else self
        cause = difference(stored._identity(settings), wanted._identity(settings))
        return cause and cause.removeprefix("origin.").removeprefix("options.")

    def _identity(self, settings: list[str]) -> dict[str, Any]:
        origin = {"game", "version", "options", "seed"}
        identity = self.model_dump(include={"origin": origin, "network": True})
        values = self.recipe.values()
        identity |= {name: values.get(name) for name in settings}
        with contextlib.suppress(OptionError):  # a game need not be registered to be trained on
            game = find_version(self.origin.game, self.origin.version)
            identity["origin"]["options"] = self.origin.options_for(game)
        agents = {role: getattr(self, role) for role in _AGENTS}
        return identity | agents | {"opponent": " and ".join(as_typed(self.opponents)) or None}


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
    """The processor time in those seconds, of all workers and threads together."""
    snapshots: Annotated[int, Field(ge=0)] = 0
    """How many snapshots of the policy have been taken for the pool of opponents."""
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


def start_of(plan: Plan, game: AnyGame) -> Policy | None:
    """The policy that the plan's `init` names."""
    if (init := plan.init) is None:
        return None
    if (own := settings_of(AgentSpec.parse(init)).get("network")) != plan.network_class:
        raise OptionError(f"init has network={quoted(own)}, but the run has {quoted(plan.network)}")
    if not isinstance(start := load_agent(init, game), Policy):
        raise OptionError(
            f"init must be a policy without search, such as a policy.npz; imitate {quoted(init)} "
            "as the teacher"
        )
    if start.temperature == 1:
        return start
    if not isinstance(start, MoveScorerPolicy) or game.vector or start.temperature == 0:
        raise OptionError(
            "init's temperature must be above 0, with the built-in network and discrete actions"
        )
    return start.tempered()


def make_plan(
    game: AnyGame,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    opponent: Opponents | None = None,
    evaluation_games: int = EVALUATION_GAMES,
    settings: Mapping[str, Any] | None = None,
    command: str = "",
    init: str | None = None,
    teacher: str | None = None,
    network: str | None = None,
) -> Plan:
    """Decide and check all that a training run is to do, before any of it starts.

    Args:
        game: The game, with its options.
        minutes: The budget as time on the clock. Give either this or `steps`.
        steps: The budget as the learner's decisions, which makes a run repeatable.
        seed: Fixes the first weights, the deals and every draw.
        opponent: An agent to train against in place of self-play, or a list of them. Each is a
            name, a folder of policies, a function or `"self"`; or a pair of that and its weight.
        evaluation_games: The games against each opponent for one point of the learning curve.
        settings: Training settings by name, over the game's defaults.
        command: A note of how the run was started, which the policy file keeps.
        init: A policy to start from, such as `pretrained` or the path of a `policy.npz`.
        teacher: The agent to imitate at the start, in place of the heuristic.
        network: The network to train. A torch module of your own is `package.module:Class`.

    Returns:
        The plan to give to `train`.
    """
    chosen, pool = tidied(settings or {}), opponents_of(opponent, game)
    fields = {
        "origin": Origin.of(training_game(game), command, checked_seed(seed)),
        "settings": {},
        "minutes": minutes,
        "steps": steps,
        "opponents": {one.name: one.weight for one in pool},
        "evaluation_games": evaluation_games,
        "init": init,
        "teacher": teacher,
        "network": network,
        "chosen": tuple(chosen),
    }
    plan = Plan.checked(fields, OptionError, "training")
    given = {role: name for role in _AGENTS if (name := getattr(plan, role)) is not None}
    named = {role: versioned(name, game) for role, name in given.items()}
    unstored = {
        "as_given": given,
        "opponents_as_given": tuple(one.as_given for one in pool),
        "functions": {one.name: one.function for one in pool if one.function is not None},
    }
    plan = plan.model_copy(update=named | unstored)
    request = Request(game, chosen, plan.opponents, plan.teacher, network, start_of(plan, game))
    return plan.model_copy(update={"settings": recipe_for(request).values()})
