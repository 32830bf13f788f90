"""The settings of a search: where they start from, and their limits."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from touchline.agents.game_agents import SearchSettings, agents_of
from touchline.agents.search.halving import batched
from touchline.agents.search.halving.candidates import MAX_MOVES
from touchline.agents.search.parts import Parts
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.validation import Model, whole_number

MAX_SIMULATIONS = 100_000
_Share = Annotated[float, Field(ge=0, le=1)]
_Size = Annotated[float, Field(ge=0, le=1e6)]
_OF_THE_PRIOR = ("min_lead", "candidates", "max_gap", "prior_weight")


class _Limits(Model):
    simulations: int
    depth: Annotated[int, Field(ge=0, le=1_000_000)]
    min_lead: _Size
    discount: _Share
    candidates: Annotated[int, Field(ge=1, le=MAX_MOVES)]
    max_gap: _Size
    prior_weight: _Size
    outcome_share: _Share
    own_view: bool
    particles: Annotated[int, Field(ge=1, le=64)]


def settings_for(game: AnyGame, parts: Parts, changes: Mapping[str, Any]) -> SearchSettings:
    """A part that is a network brings the settings of `expert`, and any other those of `search`."""
    plain, expert = agents_of(game).search._asdict(), agents_of(game).expert._asdict()
    expert["simulations"] = max(2 * expert["simulations"] // game.seats, 1)  # playouts are longer
    of_prior = plain if parts.prior is None else expert
    fields = (plain if parts.value is None else expert) | {k: of_prior[k] for k in _OF_THE_PRIOR}
    fields |= {name: value for name, value in changes.items() if value is not None}
    most = MAX_SIMULATIONS if parts.are_compiled(game) else batched.MAX_SIMULATIONS
    whole_number("simulations", fields["simulations"], 1, most)
    return SearchSettings(**dict(_Limits.checked(fields, OptionError, "search settings")))
