"""The agents that come with Touchline. A bare name, such as `pretrained`, means the newest."""

from functools import partial

from touchline.agents.policy.pretrained import pretrained_file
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
    "expert_v0": expert_agent,
}
NEWEST = {name.rpartition("_v")[0]: name for name in VERSIONED}
"""The versioned name that each bare one stands for."""


def versioned(text: str, stored: str | None = None) -> str:
    """`pretrained,temperature=0` gives `pretrained_v1,temperature=0`. Only baselines change.

    If `stored`, the name in a folder that is resumed, is of the same baseline, its version holds.
    """
    name, comma, settings = text.partition(",")
    name, held = name.strip().casefold(), (stored or "").partition(",")[0]
    if not Baseline.claims(name):
        return text
    is_held = held in VERSIONED and held.rpartition("_v")[0] == name
    return (held if is_held else NEWEST.get(name, name)) + comma + settings


class Baseline(AgentKind):
    forms = tuple(NEWEST)

    @staticmethod
    def claims(name: str) -> bool:
        return name.casefold() in (*NEWEST, *VERSIONED)

    def factory(self) -> Factory:
        return VERSIONED[versioned(self.name)]

    def is_trusted(self) -> bool:
        return True
