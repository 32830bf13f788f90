"""What a game may give the agents. Generic agents learn of a game through this alone."""

import functools
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from touchline.agents.running import heuristic
from touchline.envs.core.compiled import transition
from touchline.envs.core.compiled.jit import Function
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame

MAX_MOVES = 512
_Share = Annotated[float, Field(ge=0, le=1)]
_Size = Annotated[float, Field(ge=0, le=1e6)]


class SearchSettings(NamedTuple):
    """How much a search tries, and when it prefers its own move to its prior's."""

    simulations: int = 200
    """The most playouts for one decision."""
    depth: Annotated[int, Field(ge=0, le=1_000_000)] = 1000
    """A playout stops once the decision has changed sides this often for each side. If it stops
    too soon, the search exploits the errors of the estimate or the value."""
    min_lead: _Size = 1.0
    """The standard errors by which a move must lead the prior's to be played in its place."""
    discount: _Share = 0.0
    """The weight of the estimate at each decision of a playout, so that sooner counts for more."""
    candidates: Annotated[int, Field(ge=1, le=MAX_MOVES)] = MAX_MOVES
    """The most moves that are tried."""
    max_gap: _Size = 40.0
    """A move is not tried if the prior's logit for it is this far below the highest."""
    prior_weight: _Size = 0.0
    """The sum of results by which a move starts behind, for each unit of its gap."""
    outcome_share: _Share = 0.0
    """The part of a value that stands for the game's result, and not for the score on the way."""
    own_view: bool = True
    """Whether a playout stops only at the searching seat's decisions, as hidden hands need."""
    particles: Annotated[int, Field(ge=1, le=64)] = 8
    """The uniform deals from which a belief draws each deal."""


_WITH_A_NETWORK = SearchSettings(
    simulations=100, depth=2, min_lead=0.0, candidates=4, prior_weight=0.03
)


class Picks(NamedTuple):
    """The rough moves among which the network `steering_v0` picks, with continuous actions."""

    mask: Callable[[Any], Any]
    """From decoded observations to a mask of the discrete actions that stand for the picks."""
    ranges: Any
    """(actions, 2, components): the anchor and the scale of each of those actions."""
    features: Mapping[str, ModuleType]
    """Sets that propose picks of their own, the default first. Each has the record types
    `VIEW_FEATURES` and `PICK_FEATURES`, `MOST_PICKS`, and the kernel `steering.picks.write`."""


@dataclass(frozen=True)
class GameAgents:
    """All that the agents know of one version of one game. Every part may be left out."""

    heuristic: ModuleType | None = None
    """A module with the kernel `choose`, and perhaps `choose_ahead` and `estimate`."""
    search: SearchSettings = field(default_factory=SearchSettings)
    """The budget of `search`."""
    expert: SearchSettings = _WITH_A_NETWORK
    """The budget of a search with a network, at two seats. More seats get fewer simulations."""
    expert_v0: SearchSettings | None = None
    """What that baseline has in its place, which suits the sharpened logits of `pretrained_v1`."""
    planner: Callable[..., None] | None = None
    """A kernel that proposes whole moves to a search, in place of single actions."""
    policy_options: Mapping[str, Any] = field(default_factory=dict)
    """The options under which the planner's policy reads a game, such as discrete actions."""
    picks: Picks | None = None
    """Without them, a continuous policy is one Gaussian over the whole vector."""
    belief_features: ModuleType | None = None
    """A module with the record type `FEATURES` and the kernel `write`, which describe a hand."""
    features: Mapping[str, ModuleType] = field(default_factory=dict)
    """The feature sets that a policy file may name. `training` says which one is learned from."""
    retired_features: tuple[str, ...] = ()
    """Those of them that only stored networks read, and no new one."""
    training: Mapping[str, Any] = field(default_factory=dict)
    """Where the settings of `touchline train` depart from the defaults."""
    training_by_features: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Where they depart from `training` for a network on one of the feature sets."""
    training_in_drills: Mapping[str, Any] = field(default_factory=dict)
    """Where they depart from both in a drill."""
    needs_mixing: bool = True
    """Whether a player who always chooses alike can be exploited, as hidden cards allow."""
    weights: Path | None = None
    """The folder of the networks, such as `pretrained_v0.npz` and `pretrained_v1_2_seats.npz`."""
    ladder: Path | None = None
    """The file of the matches between its baselines, which `touchline ladder` reads."""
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


def policy_game(game: AnyGame) -> AnyGame:
    """The game as the policy of its planner reads it."""
    return type(game)(game.config.model_copy(update=agents_of(game).policy_options))


def with_heuristic(
    game: AnyGame | type[AnyGame], driver: Function, more: Mapping[Any, Any] | None = None
) -> Function:
    """`driver` as an entry point, with the game's heuristic or, for playouts, random moves."""
    own = agents_of(game).heuristic
    bindings: dict[Any, Any] = {
        heuristic.choose: transition.random_decision if own is None else own.choose,
        heuristic.choose_ahead: getattr(own, "choose_ahead", heuristic.choose_one),
        heuristic.estimate: getattr(own, "estimate", heuristic.even_share),
    }
    return game.rules.compiled(driver, {**bindings, **(more or {})})
