"""What a game may give the agents. Generic agents learn of a game through this alone."""

import functools
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from touchline.agents import heuristic
from touchline.envs.core.compiled import transition
from touchline.envs.core.compiled.jit import Function
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame


class SearchSettings(NamedTuple):
    """The budget of `search`. A heuristic's `estimate` is exploited if playouts stop too soon."""

    simulations: int = 200
    """The most playouts for one decision."""
    depth: int = 1000
    """A playout stops once the decision has changed sides this often for each side."""
    min_lead: float = 1.0
    """The standard errors by which a move must lead the heuristic's to be played in its place."""
    discount: float = 0.0
    """The weight of the estimate at each decision of a playout, so that sooner counts for more."""


@dataclass(frozen=True)
class GameAgents:
    """All that the agents know of one version of one game. Every part may be left out."""

    heuristic: ModuleType | None = None
    """A module with the kernel `choose`, and perhaps `estimate`."""
    search: SearchSettings = field(default_factory=SearchSettings)
    """The budget of `search`."""
    planner: Callable[..., int] | None = None
    """A driver that `search` uses in place of trying each legal action."""
    features: Mapping[str, ModuleType] = field(default_factory=dict)
    """The feature sets that a policy file may name. `training` says which one is learned from."""
    training: Mapping[str, Any] = field(default_factory=dict)
    """Where the settings of `touchline train` depart from the defaults."""
    weights: Path | None = None
    """The folder that holds `pretrained_v0.npz`, and `pretrained_v1_2_seats.npz` and so on."""
    strongest: str = "search_v0"
    """The baseline that `touchline list` names as the strongest."""
    compatible_options: tuple[str, ...] = ()
    """Options under any value of which a policy plays, without `any_options`."""


@functools.cache
def _load(place: str) -> GameAgents:
    try:
        agents = pkgutil.resolve_name(place)
    except Exception as failure:  # importing runs another package's code
        raise OptionError(f"cannot load a game's agents from {place!r}: {failure!r}") from failure
    if not isinstance(agents, GameAgents):
        raise OptionError(f"{place!r} must be a GameAgents, not {quoted(agents)}")
    return agents


def agents_of(game: AnyGame | type[AnyGame]) -> GameAgents:
    return GameAgents() if game.agents is None else _load(game.agents)


def has_heuristic(game: AnyGame | type[AnyGame]) -> bool:
    return agents_of(game).heuristic is not None


def with_heuristic(game: AnyGame | type[AnyGame], driver: Function) -> Function:
    """`driver` as an entry point, with the game's heuristic or, for playouts, random moves."""
    own = agents_of(game).heuristic
    bindings: dict[Any, Any] = {
        heuristic.choose: transition.random_decision if own is None else own.choose,
        heuristic.estimate: getattr(own, "estimate", heuristic.even_share),
    }
    return game.rules.compiled(driver, bindings)
