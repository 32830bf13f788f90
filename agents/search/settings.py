"""The settings of a search: where they start from, and the check of their limits."""

from collections.abc import Mapping
from typing import Any

from pydantic import create_model

from touchline.agents.game_agents import SearchSettings, agents_of
from touchline.agents.policy import Policy
from touchline.agents.search.halving import batched
from touchline.agents.search.parts import Parts
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.validation import Model, whole_number

MAX_SIMULATIONS = 100_000
_OF_THE_PRIOR = ("min_lead", "candidates", "max_gap", "prior_weight")
_FIELDS: dict[str, Any] = {
    name: (hint, ...) for name, hint in SearchSettings.__annotations__.items()
}
_CHECK = create_model("SearchSettings", __base__=Model, **_FIELDS)


def simulations_at(game: AnyGame, at_two_seats: int) -> int:
    """A larger table gets fewer, as its playouts are longer."""
    return max(2 * at_two_seats // game.seats, 1)


def settings_for(game: AnyGame, parts: Parts, changes: Mapping[str, Any]) -> SearchSettings:
    """A part that is a network brings the settings of `expert`, and any other those of `search`."""
    plain, expert = agents_of(game).search._asdict(), agents_of(game).expert._asdict()
    expert["simulations"] = simulations_at(game, expert["simulations"])
    of_prior = plain if parts.prior is None else expert
    fields = (plain if parts.value is None else expert) | {k: of_prior[k] for k in _OF_THE_PRIOR}
    if isinstance(parts.value, Policy) and "outcome_share" in parts.value.objective:
        fields["outcome_share"] = parts.value.objective["outcome_share"]
    fields |= {name: value for name, value in changes.items() if value is not None}
    most = MAX_SIMULATIONS if parts.are_compiled(game) else batched.MAX_SIMULATIONS
    whole_number("simulations", fields["simulations"], 1, most)
    return SearchSettings(**dict(_CHECK.checked(fields, OptionError, "search settings")))
