"""Search as an agent: it plays moves out in games whose unseen cards are dealt again."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.abilities import Abilities, abilities
from touchline.agents.game_agents import SearchSettings, agents_of, with_heuristic
from touchline.agents.policy.protocol import Policy, checked_temperature, require_table
from touchline.agents.search.belief_file import Belief
from touchline.agents.search.halving import in_kernel
from touchline.agents.search.halving.batched import BatchedSearch
from touchline.agents.search.parts import Parts, Prior, Value, Weigher
from touchline.agents.search.settings import settings_for
from touchline.agents.views import Agent, Views, determinized_states
from touchline.envs.core.compiled.cache import bound
from touchline.envs.core.compiled.side_by_side import Job
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame


@dataclass(frozen=True)
class Search(Abilities):
    """An agent that plays its moves out before it chooses one. `make_search` builds it."""

    game: AnyGame = field(repr=False)
    settings: SearchSettings
    parts: Parts = field(repr=False)
    chunk_size, is_slow, fits_playouts = 16, True, False

    def __call__(self, views: Views) -> NDArray[Any]:
        game, own = views.game, self.game.versioned_name()
        if game.versioned_name() != own:
            raise OptionError(f"this search was loaded for {own}, not for {game.versioned_name()}")
        if self.parts.policies:
            require_table(self.game, views)
        actions = np.empty(len(views), dtype=np.int64)
        vectors = np.empty((len(views), len(game.vector)), dtype=np.float32)
        if self.parts.are_compiled(game):
            self._decide_in_kernel(views, actions, vectors)
        else:
            BatchedSearch(game, self.settings, self.parts)(views, actions, vectors)
        return vectors if game.vector else actions

    def _decide_in_kernel(self, views: Views, actions: NDArray[Any], vectors: NDArray[Any]) -> None:
        roots, seeds = determinized_states(views)
        # Each thread keeps its room to work in, as making it takes longer than a small search.
        if (key := (views.game.rules, threading.get_ident())) not in self._entries:
            parts = self.parts.compiled(views.game)
            spares = np.empty(in_kernel.spares_for(parts, self.settings), roots.dtype)
            fixed = self.settings, parts, spares, self._made
            driver = with_heuristic(views.game, in_kernel.decide, self.parts.bindings(views.game))
            self._entries[key] = bound(driver, roots, seeds, *fixed, vectors.ravel()), fixed
        decide, fixed = self._entries[key]
        for row in range(len(roots)):  # one a call, so that Ctrl-C is heard between them
            actions[row] = decide(roots[row:], seeds[row:], *fixed, vectors[row])

    def compile_jobs(self, game: AnyGame) -> dict[Hashable, Job]:
        if not self.parts.are_compiled(game):
            return {}
        key = *map(type, self.parts), *self.parts.bindings(game).values()
        nothing = np.empty(0, np.int64), np.empty(0, np.uint64)
        job = Job(f"{game.name} search", lambda: self(Views(game, game.new_records(0), *nothing)))
        return {key: job}

    @property
    def simulations_made(self) -> int:
        """By its compiled part so far. A decision that leaves no doubt needs none."""
        return int(self._made[0])

    @cached_property
    def _made(self) -> NDArray[np.int64]:
        return np.zeros(1, np.int64)

    @cached_property
    def _entries(self) -> dict[Any, Any]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_entries": {}}


def _require_fit(game: AnyGame, parts: Parts) -> None:
    for name, part in zip(Parts._fields[:-1], parts, strict=False):
        if part is not None and not callable(part):
            hint = "; load_agent makes an agent of a name" * isinstance(part, str)
            raise OptionError(f"{name} must be a function or None, not {quoted(part)}{hint}")
    for agent in parts.playouts, parts.opponents:
        abilities(agent).player_in(game)  # which refuses a heuristic that the game lacks
    if isinstance(parts.value, Policy) and not parts.value.has_values:
        raise OptionError("value must be a policy with a value head, and format 1 kept none")
    for other in (policy.game for policy in parts.policies):
        if (other.versioned_name(), other.seats) != (game.versioned_name(), game.seats):
            raise OptionError(f"a policy for {other.seats} seats of {other.name} does not fit")
        if other.vector != game.vector and not parts.are_compiled(game):
            raise OptionError("a policy for the other form of actions does not fit these parts")
    if isinstance(parts.belief, Belief):
        parts.belief.require_game(game)


def make_search(
    game: AnyGame,
    prior: Prior | None = None,
    playouts: Agent | None = None,
    value: Value | None = None,
    belief: Weigher | None = None,
    temperature: float | None = None,
    opponents: Agent | None = None,
    **settings: Any,
) -> Search:
    """Build a search from your own parts. A part that is left out is the game's own.

    Args:
        game: The game, with its options.
        prior: A policy, or a function from `Views` to logits, which proposes the moves to try.
        playouts: The agent that plays on after each of them. By default it is the heuristic.
        value: A policy, or a function from `Views` to expected rewards, for where playouts stop.
        belief: A function from a batch of deals to their log-weights. By default the hidden
            cards are dealt uniformly.
        temperature: Of the draw from the prior. By default it is that policy's own, or 1.
        opponents: The agent that plays the other sides in the playouts, where you know who
            holds them. By default it is that of `playouts`.
        **settings: Fields of `SearchSettings`, such as `simulations`.
    """
    if temperature is None:
        temperature = prior.temperature if isinstance(prior, Policy) else 1.0
    # The leaves are episodes of their own, which must not push out the memories of real games.
    at_leaves: list[Any] = [playouts, value, opponents]
    fresh = {id(one): one.without_memories() for one in at_leaves if isinstance(one, Policy)}
    playouts, value, opponents = (fresh.get(id(one), one) for one in at_leaves)
    parts = Parts(prior, playouts, value, belief, opponents, checked_temperature(temperature))
    _require_fit(game, parts)
    return Search(game, settings_for(game, parts, settings), parts)


def search_agent(game: AnyGame, simulations: int | None = None) -> Search:
    """At most `simulations` playouts a decision, by the game's own planner if it has one."""
    if game.vector and agents_of(game).planner is None:
        raise OptionError(f"search needs discrete actions in {game.name}, which has no planner")
    return make_search(game, simulations=simulations)
