"""A search with parts in Python, such as a torch network, which get a round's leaves at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.game_agents import SearchSettings, has_heuristic, with_heuristic
from touchline.agents.policy import Policy
from touchline.agents.running import drivers
from touchline.agents.running.answers import actions_of
from touchline.agents.running.builtin import BuiltIn
from touchline.agents.running.drivers import Player
from touchline.agents.search.halving import batched_steps as steps
from touchline.agents.search.halving.batched_steps import Leaves
from touchline.agents.search.halving.candidates import CANDIDATES, MAX_COMPONENTS
from touchline.agents.search.halving.evaluators import PLAYOUT, Playout
from touchline.agents.search.parts import Parts, numbers_from
from touchline.agents.views import Agent, Views, determinized_states
from touchline.envs.core.batch import Batch
from touchline.envs.core.compiled.transition import Command
from touchline.envs.core.errors import ActionError, OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.records import exported, take
from touchline.envs.core.seeding import episode_keys

MAX_SIMULATIONS = 4096
"""Also about the most leaves that a part gets at once."""
_MOST_ROOTS = 256


class BatchedSearch:
    """With the same parts it chooses as the kernel does, unless the game has a planner."""

    def __init__(self, game: AnyGame, settings: SearchSettings, parts: Parts) -> None:
        if len(game.vector) > MAX_COMPONENTS:
            raise OptionError(f"search takes vectors of at most {MAX_COMPONENTS} components")
        self._game, self._settings, self._parts = game, settings, parts
        self._compiled = game.rules.compiled

    def __call__(self, views: Views, actions: NDArray[Any], vectors: NDArray[Any]) -> None:
        """Fill in the `actions`, and for continuous ones the `vectors`."""
        (roots, seeds), priors = determinized_states(views), self._priors(views)
        size = min(-(-MAX_SIMULATIONS // self._settings.simulations), _MOST_ROOTS)
        for rows in (slice(first, first + size) for first in range(0, len(roots), size)):
            searches = self._begin(roots[rows], seeds[rows], priors[rows])
            while self._play_round(searches, roots[rows]):
                pass
            self._compiled(steps.choose)(searches, self._settings, actions[rows], vectors[rows])

    def _priors(self, views: Views) -> NDArray[np.float32]:
        game, prior = self._game, self._parts.prior
        if game.vector:
            vectors = (prior or self._default_agent())(views)
            return numbers_from("prior", vectors, (len(views), len(game.vector))).astype("f4")
        if prior is None:
            return np.empty((len(views), 0), np.float32)
        logits = prior.all_logits(views) if isinstance(prior, Policy) else prior(views)
        return numbers_from("prior", logits, (len(views), game.actions.total), True).astype("f4")

    def _default_agent(self) -> BuiltIn:
        return BuiltIn(Player.HEURISTIC if has_heuristic(self._game) else Player.RANDOM)

    def _begin(self, roots: NDArray[Any], seeds: NDArray[Any], priors: NDArray[Any]) -> Any:
        game, searches = self._game, np.zeros(len(roots), CANDIDATES)
        searches["rng"], room = seeds, (np.empty(game.actions.total, np.int64), take(roots, [0]))
        draw = float(self._parts.temperature), bool(game.vector)
        with_heuristic(game, steps.begin)(searches, roots, self._settings, priors, *draw, *room)
        return searches

    def _play_round(self, searches: NDArray[Any], roots: NDArray[Any]) -> bool:
        counts = np.empty(len(roots), np.int64)
        self._compiled(steps.begin_rounds)(searches, counts)
        if not counts.any():
            return False
        owners, size = np.arange(len(roots)).repeat(counts), int(counts @ searches["count"])
        leaves = Leaves(
            np.empty(size, roots.dtype),
            np.empty(size, PLAYOUT),
            np.empty(size, np.int64),
            np.empty((size, len(self._game.vector)), np.float32),
            np.empty(size, np.uint64),
        )
        deals = self._deal(searches, roots, owners)
        self._compiled(steps.expand)(searches, owners, deals, self._settings, leaves)
        self._compiled(steps.end_rounds)(searches, counts, self._play_out(leaves))
        return True

    def _deal(self, searches: NDArray[Any], roots: NDArray[Any], owners: Any) -> NDArray[Any]:
        game, belief = self._game, self._parts.belief
        each = 1 if belief is None else self._settings.particles
        particles = np.empty(len(owners) * each, roots.dtype)
        noise = np.empty(0 if belief is None else len(particles))
        self._compiled(steps.deal)(searches, roots, owners.repeat(each), particles, noise)
        if belief is None:
            return particles
        with Batch(game, len(particles), seed=0, autoreset=False) as batch:
            batch.resume(exported(game, particles))
            keys = numbers_from("belief", belief(batch), noise.shape, True) + noise
        return take(
            particles, keys.reshape(-1, each).argmax(axis=1) + each * np.arange(len(owners))
        )

    def _play_out(self, leaves: Leaves) -> NDArray[np.float64]:
        """The result of each playout. To an agent with a memory, each is a new episode."""
        game, value, playouts = self._game, self._parts.value, leaves.playouts
        rows, keys = np.arange(len(playouts)), episode_keys(len(playouts))
        while len(rows):
            with_heuristic(game, steps.advance)(leaves, rows, self._settings, value is not None)
            rows = rows[playouts["stage"][rows] == Playout.PLAYING]
            for agent, own in self._players(leaves, rows):
                views = Views(game, leaves.states, own, leaves.seeds[own], keys)
                self._ask(agent, views, leaves, own)
        results = np.array(playouts["banked"], np.float64)
        if value is not None and len(rows := np.flatnonzero(playouts["stage"] != Playout.OVER)):
            views = Views(game, leaves.states, rows, leaves.seeds[rows], keys)
            values = value.values(views) if isinstance(value, Policy) else value(views)
            results[rows] += playouts["at_stake"][rows] * numbers_from("value", values, rows.shape)
        return results

    def _players(self, leaves: Leaves, rows: NDArray[np.int64]) -> list[tuple[Agent, Any]]:
        """Each agent that is to move in some of these playouts, with its rows."""
        own, opponents = self._parts.playouts or self._default_agent(), self._parts.opponents
        apart = leaves.states["seat"][rows] - leaves.playouts["seat"][rows]
        theirs = (apart % self._game.config.sides != 0) & (opponents is not None)
        shares = (own, rows[~theirs]), (opponents or own, rows[theirs])
        return [(agent, share) for agent, share in shares if len(share)]

    def _ask(self, agent: Agent, views: Views, leaves: Leaves, rows: NDArray[np.int64]) -> None:
        actions = actions_of(agent, views)
        if self._game.vector:
            leaves.actions[rows], leaves.vectors[rows] = Command.VECTOR, actions
            return
        leaves.actions[rows] = actions
        if not self._compiled(drivers.all_legal)(leaves.states, rows, leaves.actions[rows]):
            raise ActionError("the agent of the playouts chose an action outside its mask")
