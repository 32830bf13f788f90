"""Touchline's agents as OpenSpiel's bots and policies."""

from typing import Any

import numpy as np
import pyspiel
from numpy.typing import NDArray
from open_spiel.python import policy

from touchline.agents.registry import load_agent
from touchline.agents.running.answers import actions_of
from touchline.agents.views import Agent, Views
from touchline.envs.core import moves
from touchline.envs.core.errors import ActionError, OptionError, OrderError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.seeding import checked_seed, episode_keys
from touchline.envs.core.support.validation import whole_number
from touchline.openspiel.game import SpielGame
from touchline.openspiel.node import Node
from touchline.openspiel.state import SpielState

MAX_SAMPLES = 100_000


def _touchline_game(game: pyspiel.Game) -> AnyGame:
    if not isinstance(game, SpielGame):
        raise OptionError(f"expected a Touchline game from pyspiel.load_game, not {quoted(game)}")
    return game.touchline_game


def _decision(game: AnyGame, state: pyspiel.State) -> Node:
    if (
        not isinstance(state, SpielState)
        or state.get_game().touchline_game.options_hash != game.options_hash
    ):
        raise OptionError("this state is not of the game that the agent was loaded for")
    if state.current_player() < 0:
        raise OrderError("nobody has a decision to make in this state")
    return state.dealt()


def _ask(agent: Agent, node: Node, rng: np.random.Generator, keys: NDArray[np.uint64]) -> Any:
    """The agent's action, once for each episode key."""
    rows, seeds = np.arange(len(keys)), rng.integers(2**64, size=len(keys), dtype=np.uint64)
    views = Views(
        node.game, node.states.repeat(len(keys)), rows, seeds, keys, lambda _: node.recall()
    )
    return actions_of(agent, views)


class AgentBot(pyspiel.Bot):  # type: ignore[misc]
    """A Touchline agent as an OpenSpiel bot, for any seats of one game at a time.

    Args:
        game: A Touchline game from `pyspiel.load_game`.
        agent: A name that `load_agent` takes, or an agent.
        seed: Fixes the agent's luck. `None` draws one.
    """

    def __init__(self, game: pyspiel.Game, agent: str | Agent, seed: int | None = None) -> None:
        super().__init__()
        self._game = _touchline_game(game)
        self._agent = load_agent(agent, self._game)
        self._rng = np.random.default_rng(checked_seed(seed))
        self._keys: dict[int, NDArray[np.uint64]] = {}

    def restart(self) -> None:
        self._keys.clear()

    def restart_at(self, state: pyspiel.State) -> None:
        self.restart()

    def step(self, state: pyspiel.State) -> int:
        node = _decision(self._game, state)
        if node.seat not in self._keys or not node.states["acted"][0] >> node.seat & 1:
            self._keys[node.seat] = episode_keys(1)
        return int(_ask(self._agent, node, self._rng, self._keys[node.seat])[0])


class AgentPolicy(policy.Policy):  # type: ignore[misc]
    """A Touchline agent as an OpenSpiel policy, for algorithms such as exploitability.

    Args:
        game: A Touchline game from `pyspiel.load_game`.
        agent: A name that `load_agent` takes, or an agent.
        samples: How often it is asked in each information state, to estimate the probabilities.
        seed: Fixes the agent's luck. `None` draws one.
    """

    def __init__(
        self, game: pyspiel.Game, agent: str | Agent, samples: int = 200, seed: int | None = 0
    ) -> None:
        self._game = _touchline_game(game)
        super().__init__(game, list(range(self._game.seats)))
        self._samples = whole_number("samples", samples, 1, MAX_SAMPLES)
        self._agent, self._seed = load_agent(agent, self._game), checked_seed(seed)
        self._estimates: dict[str, dict[int, float]] = {}

    def action_probabilities(
        self, state: pyspiel.State, player_id: int | None = None
    ) -> dict[int, float]:
        node = _decision(self._game, state)
        if player_id not in (None, node.seat):
            return {}
        key = node.information_state(node.seat)
        if key not in self._estimates:
            rng = np.random.default_rng([self._seed, int(key, 16)])
            actions = _ask(self._agent, node, rng, episode_keys(self._samples)).tolist()
            if illegal := set(actions) - set(node.legal_actions):
                raise ActionError(moves.illegal_in_words(self._game, node.states[0], min(illegal)))
            self._estimates[key] = {a: actions.count(a) / len(actions) for a in node.legal_actions}
        return dict(self._estimates[key])
