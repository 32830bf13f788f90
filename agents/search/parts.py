"""The parts that plug into a search, as Python sees them."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from touchline.agents.abilities import abilities
from touchline.agents.game_agents import agents_of
from touchline.agents.policy import Policy
from touchline.agents.policy.move_scorer.seated import CompiledForm, Seated
from touchline.agents.running.drivers import Player
from touchline.agents.search import beliefs
from touchline.agents.search.belief_file import Belief, feature_module
from touchline.agents.search.halving import priors
from touchline.agents.search.halving.in_kernel import CompiledParts
from touchline.agents.search.halving.trials import Opponents
from touchline.agents.views import Agent, Views
from touchline.envs.core.batch import Batch
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame

Prior: TypeAlias = Policy | Callable[[Views], Any]
"""From views to a logit for every action, or with continuous actions to a vector."""
Value: TypeAlias = Policy | Callable[[Views], Any]
"""From views to the rewards that each row's seat can expect."""
Weigher: TypeAlias = Callable[[Batch], Any]
"""From deals to a log-weight for each."""
_LARGEST = 1e30


def _form(part: object) -> CompiledForm | None:
    return part.compiled_form() if isinstance(part, Policy) else None


def _seated(part: object, temperature: float) -> Seated | None:
    return None if (form := _form(part)) is None else form.seated(temperature)


def _player(agent: Agent | None, game: AnyGame) -> tuple[Seated | None, bool]:
    """An agent as a playout takes it: its policy, or else whether it moves at random."""
    at_random = abilities(agent).player_in(game) == Player.RANDOM
    return _seated(agent, getattr(agent, "temperature", 1.0)), at_random


class Parts(NamedTuple):
    """`None` stands for the heuristic, its estimate, and uniform deals."""

    prior: Prior | None = None
    playouts: Agent | None = None
    value: Value | None = None
    belief: Weigher | None = None
    opponents: Agent | None = None
    """`None` leaves the other sides to `playouts`."""
    temperature: float = 1.0
    """Of the draw from the prior."""

    @property
    def policies(self) -> list[Policy]:
        return [one for one in self if isinstance(one, Policy)]

    def are_compiled(self, game: AnyGame) -> bool:
        """One kernel computes one feature set, and only a planner can turn moves into vectors."""
        players = self.playouts, self.opponents
        others = (one for one in players if abilities(one).player_in(game) == Player.PYTHON)
        return (
            all(one is None or _form(one) for one in (self.prior, self.value, *others))
            and (self.opponents is None or _form(self.playouts) is not None)  # so all are discrete
            and (self.belief is None or type(self.belief) is Belief)
            and len({policy.features for policy in self.policies}) <= 1
            and not (game.vector and agents_of(game).planner is None)
        )

    def bindings(self, game: AnyGame) -> dict[Any, Any]:
        """The kernels that `compiled` parts call for."""
        planner = agents_of(game).planner or priors.add_legal_actions
        bindings: dict[Any, Any] = {priors.add_moves: planner}
        for form in filter(None, map(_form, self.policies)):
            bindings |= form.read.bindings
        if self.belief is not None:
            bindings[beliefs.write] = feature_module(game).write
        return bindings

    def compiled(self, game: AnyGame) -> CompiledParts:
        """With room of their own to work in, so that threads can share a search."""
        prior, playouts, value, belief, opponents, temperature = self
        return CompiledParts(
            _seated(prior, temperature),
            *_player(playouts, game),
            None if opponents is None else Opponents(*_player(opponents, game)),
            _seated(value, 0),
            belief.network() if isinstance(belief, Belief) else None,
        )


def numbers_from(
    part: str, answer: Any, shape: tuple[int, ...], logarithms: bool = False
) -> NDArray[np.float64]:
    """What a part returned, if it has the right shape. Only `logarithms` may be minus infinity."""
    try:
        numbers = np.array(answer, dtype=np.float64)
    except (TypeError, ValueError, RuntimeError) as failure:
        raise OptionError(f"the {part} must return numbers, not {quoted(answer)}") from failure
    if numbers.shape != shape:
        raise OptionError(f"the {part} must return the shape {shape}, not {numbers.shape}")
    if not (np.isfinite(numbers) | (logarithms & np.isneginf(numbers))).all():
        raise OptionError(f"the {part} returned numbers that are not finite")
    return numbers.clip(-_LARGEST, _LARGEST)
