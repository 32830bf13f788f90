"""Search at the moment of decision, in games whose unseen cards are dealt again."""

from touchline.agents.game_agents import SearchSettings
from touchline.agents.search.agent import Search, make_search
from touchline.agents.search.belief_file import Belief, load_belief
from touchline.agents.search.likelihood import Likelihood, log_likelihood
from touchline.agents.search.policies import shipped_belief

__all__ = [
    "Belief",
    "Likelihood",
    "Search",
    "SearchSettings",
    "load_belief",
    "log_likelihood",
    "make_search",
    "shipped_belief",
]
