"""A lower bound on how far an agent can be exploited, from responses to it alone.

One response is a policy that is trained against it, and the other a search with that policy.
"""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from touchline.agents.abilities import abilities
from touchline.agents.policy import Policy, load_policy
from touchline.agents.registry import AgentSpec, load_agent, named_agent, versioned
from touchline.agents.search.policies import searching
from touchline.agents.training.evaluation import evaluate
from touchline.agents.training.folder import POLICY
from touchline.agents.training.opponents import opponents_of
from touchline.agents.training.plan import Plan, Score, make_plan
from touchline.agents.training.settings import SELF
from touchline.agents.views import Agent, NoHistoryError
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.validation import whole_number

GAMES, SEARCH_GAMES, MAX_GAMES = 2000, 400, 1_000_000
CURVE_GAMES = 200
_FRESH_DEALS = (0, 0)
"""A run's own seeds have a purpose of one number, so it has met none of these deals."""


class Exploitability(Score):
    """A best response's score against `opponent`, and what that proves."""

    seed: int
    """Of the deals: a match with this seed plays the same games."""
    lower_bound: float
    """How far the low end of the interval is above an even score, or 0."""


def _without_temperature(agent: str) -> str:
    """A response takes the weights of its target, and not how boldly that plays them."""
    name, settings = AgentSpec.parse(agent)
    kept = tuple(one for one in settings if one.partition("=")[0].strip() != "temperature")
    return agent if kept == settings else str(AgentSpec(name, kept))


def starting_policy(game: AnyGame, agent: str) -> str | None:
    """The agent's own network, or else the newest pretrained one, if either suits the game."""
    for name in (_without_temperature(agent), "pretrained"):
        if (named := named_agent(name)).is_trusted() or named.policy_files():
            with contextlib.suppress(OptionError):  # the baseline may not know these options
                if isinstance(load_agent(name, game), Policy):
                    return versioned(name, game)
    return None


def response_plan(
    game: AnyGame,
    agent: str,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    init: str | Literal[False] | None = None,
    evaluation_games: int = CURVE_GAMES,
    settings: Mapping[str, Any] | None = None,
    command: str = "",
    network: str | None = None,
) -> Plan:
    """A plan to beat `agent`. It starts from its network if it can, or with `init=False` anew."""
    if len(pool := opponents_of(agent)) != 1 or pool[0].name == SELF:
        raise OptionError(f"a best response is to one agent, which {quoted(agent)} is not")
    start = starting_policy(game, agent) if init is None else init or None
    return make_plan(
        game,
        minutes=minutes,
        steps=steps,
        seed=seed,
        opponent=agent,
        evaluation_games=evaluation_games,
        settings=settings,
        command=command,
        init=start,
        network=network,
    )


def _target(game: AnyGame, plan: Plan) -> Agent:
    if len(plan.opponents) != 1 or SELF in plan.opponents:
        raise OptionError("a best response needs a plan with one opponent")
    (name,) = plan.opponents
    return load_agent(plan.functions.get(name, name), game)


def _scored(
    game: AnyGame, plan: Plan, response: Agent, target: Agent, games: int
) -> Exploitability:
    (seed,), (name,) = plan.seeds(1, *_FRESH_DEALS), plan.opponents
    games = whole_number("games", games, 1, MAX_GAMES)
    score = evaluate(game, response, name, target, games, seed)
    bound = max(score.low - 1 / game.config.sides, 0)
    return Exploitability(**dict(score), seed=seed, lower_bound=bound)


def exploitability(
    game: AnyGame, plan: Plan, out: str | os.PathLike[str], games: int = GAMES
) -> Exploitability:
    """Score the policy that `train` left in `out` against its opponent, on fresh deals."""
    target = _target(game, plan)
    response = load_policy(Path(out, POLICY), game, network=plan.network_class)
    return _scored(game, plan, response, target, games)


def responses(
    game: AnyGame,
    plan: Plan,
    out: str | os.PathLike[str],
    games: int = GAMES,
    search_games: int = SEARCH_GAMES,
    simulations: int | None = None,
) -> dict[str, Exploitability]:
    """The scores of that policy, and of a search with it in whose playouts the opponent plays.

    The policy stands in for an opponent that is too slow for that, or that asks for a history.
    """
    found = {"policy": exploitability(game, plan, out, games)}
    if not search_games:
        return found
    target = _target(game, plan)
    policy = load_policy(Path(out, POLICY), game, network=plan.network_class)

    def scored(opponents: Agent | None) -> Exploitability:
        search = searching(policy, game, simulations, opponents)
        return _scored(game, plan, search, target, search_games)

    if abilities(target).fits_playouts:
        with contextlib.suppress(NoHistoryError):
            return found | {"search": scored(_target(game, plan))}  # with memories of its own
    return found | {"search with a stand-in": scored(None)}


def best_of(found: Mapping[str, Exploitability]) -> str:
    """The response that proves the most."""
    return max(found, key=lambda name: found[name].low)
