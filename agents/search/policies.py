"""Policies that search: `expert`, and any policy file that is given `simulations`."""

from typing import Any

from touchline.agents.game_agents import agents_of, policy_game
from touchline.agents.policy import Policy, load_policy
from touchline.agents.policy.pretrained import pretrained_path
from touchline.agents.search.agent import Search, make_search
from touchline.agents.search.belief_file import Belief, load_belief
from touchline.agents.search.settings import simulations_at
from touchline.agents.views import Agent
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.validation import flag


def shipped_belief(game: AnyGame) -> Belief:
    """Load the belief that comes with a game, by which `expert_v0` deals the hidden cards."""
    folder = agents_of(game).weights
    if folder is None or not (path := folder / "belief_v0.npz").is_file():
        raise OptionError(f"{game.versioned_name()} comes with no belief")
    return load_belief(path, game)


def expert_agent(
    version: int, game: AnyGame, simulations: int | None = None, belief: bool | None = None
) -> Search:
    """The next version of `pretrained` is its prior, playouts and value."""
    agents, form = agents_of(game), policy_game(game)
    try:
        policy = load_policy(pretrained_path(game, version + 1), form, any_options=True)
    except OptionError as lack:
        raise OptionError(f"expert has no network to search with: {lack}") from None
    believes = flag("belief", version == 0 if belief is None else belief) and agents.belief_features
    settings: dict[str, Any] = {"simulations": simulations}
    if version == 0 and (kept := agents.expert_v0):
        usual = simulations_at(game, kept.simulations)
        settings = kept._asdict() | {"simulations": usual if simulations is None else simulations}
    weigh = shipped_belief(game) if believes else None
    return make_search(game, policy, policy, policy, weigh, **settings)


def searching(
    policy: Policy, game: AnyGame, simulations: int | None, opponents: Agent | None = None
) -> Search:
    """A file's policy as the prior and the playouts, and as the value if it has one."""
    value = policy if policy.has_values else None
    return make_search(game, policy, policy, value, opponents=opponents, simulations=simulations)
