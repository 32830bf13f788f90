"""The agents that come with Touchline. A bare name, such as `pretrained`, means the newest."""

from dataclasses import replace
from functools import partial

from touchline.agents.policy.pretrained import newest_version, pretrained_file, searched_version
from touchline.agents.registry.files import policy_agent
from touchline.agents.registry.kind import AgentKind, Factory
from touchline.agents.running.builtin import heuristic_agent, random_agent
from touchline.agents.search.agent import search_agent
from touchline.agents.search.policies import expert_agent
from touchline.agents.views import Agent
from touchline.envs.core.game import AnyGame


def _pretrained(
    version: int,
    game: AnyGame,
    temperature: float = 1.0,
    any_options: bool = False,
    simulations: int | None = None,
) -> Agent:
    path = pretrained_file(version, game, any_options)
    return policy_agent(path, game, temperature, any_options, None, simulations)


VERSIONED: dict[str, Factory] = {
    "random_v0": random_agent,
    "heuristic_v0": heuristic_agent,
    "search_v0": search_agent,
    "pretrained_v0": partial(_pretrained, 0),
    "pretrained_v1": partial(_pretrained, 1),
    "pretrained_v2": partial(_pretrained, 2),
    "expert_v0": partial(expert_agent, 0),
    "expert_v1": partial(expert_agent, 1),
}
BARE_NAMES = tuple(dict.fromkeys(name.rpartition("_v")[0] for name in VERSIONED))


def _newest(name: str, game: AnyGame) -> str:
    """A game from another package, or one form of a game, may lack the latest network."""
    if name == "pretrained":
        return f"{name}_v{newest_version(game, bool(game.vector))}"
    if name == "expert":
        return f"{name}_v{searched_version(game) - 1}"
    return f"{name}_v0" if name in BARE_NAMES else name


def as_stored(text: str, stored: str | None) -> str:
    """A baseline's bare name takes the version of `stored`, if that is of the same baseline."""
    name, comma, settings = text.partition(",")
    name, held = name.strip().casefold(), (stored or "").partition(",")[0]
    if not Baseline.claims(name):
        return text
    is_held = held in VERSIONED and held.rpartition("_v")[0] == name
    return (held if is_held else name) + comma + settings


def versioned(text: str, game: AnyGame, stored: str | None = None) -> str:
    """`pretrained,temperature=0` gives `pretrained_v2,temperature=0`. Only baselines change.

    If `stored`, the name in a folder that is resumed, is of the same baseline, its version holds.
    """
    name, comma, settings = as_stored(text, stored).partition(",")
    return _newest(name, game) + comma + settings


class Baseline(AgentKind):
    forms = BARE_NAMES

    @staticmethod
    def claims(name: str) -> bool:
        return name.casefold() in (*BARE_NAMES, *VERSIONED)

    def factory(self) -> Factory:
        return VERSIONED[self.name]

    def load(self, game: AnyGame) -> Agent:
        name = versioned(self.name, game)
        return super().load(game) if name == self.name else replace(self, name=name).load(game)

    def is_trusted(self) -> bool:
        return True
