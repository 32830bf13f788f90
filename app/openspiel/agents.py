"""OpenSpiel's bots and policies as Touchline agents."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.algorithms import ismcts as spiel_ismcts
from open_spiel.python.algorithms import mcts

from touchline.agents.views import Agent, Views, checked_seeds
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.validation import flag, whole_number
from touchline.openspiel.game import as_openspiel
from touchline.openspiel.node import Node
from touchline.openspiel.state import SpielState

MakeBot = Callable[[pyspiel.Game, int, int], Any]
MAX_EPISODES = 8192
"""No agent is told that a game has ended, so the bot that has waited longest makes room."""
MAX_SIMULATIONS = 1_000_000


class _BotAgent:
    def __init__(self, game: str | AnyGame, make_bot: MakeBot, memory: bool) -> None:
        self._game, self._make_bot, self._memory = as_openspiel(game), make_bot, memory
        self._bots: OrderedDict[int, Any] = OrderedDict()
        self.__name__ = self.__qualname__ = getattr(make_bot, "__name__", "bot")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_bots": OrderedDict()}

    def __call__(self, views: Views) -> list[int]:
        if views.game.options_hash != self._game.touchline_game.options_hash:
            raise OptionError(f"this agent was made for {self._game}, and is asked about another")
        actions = [self._act(views, *row) for row in enumerate(checked_seeds(views).tolist())]
        while len(self._bots) > max(MAX_EPISODES, len(views) * views.game.seats):
            self._bots.popitem(last=False)
        return actions

    def _act(self, views: Views, row: int, seed: int) -> int:
        node = Node.of(views.determinize(row, seed))
        node.information_state(node.seat)  # which lets go of the true history
        state, rng = SpielState(self._game, node), np.random.default_rng(seed)
        episode = int(views.episode[row])
        bot = self._bots.pop(episode, None)
        if bot is None:
            bot = self._make_bot(self._game, node.seat, int(rng.integers(2**31)))
        if self._memory:
            self._bots[episode] = bot
        if hasattr(bot, "step"):
            return int(bot.step(state))
        if not hasattr(bot, "action_probabilities"):
            raise OptionError(f"make_bot must return a bot or a policy, not {quoted(bot)}")
        actions, weights = zip(*bot.action_probabilities(state).items(), strict=True)
        return int(rng.choice(actions, p=np.array(weights, dtype=float) / sum(map(float, weights))))


def bot_agent(game: str | AnyGame, make_bot: MakeBot, memory: bool = True) -> Agent:
    """An agent that asks the bot or policy of `make_bot(spiel_game, player, seed)`.

    One is made for each seat in each game or, without `memory`, for each decision.
    """
    if not callable(make_bot):
        raise OptionError(f"make_bot must be a function that makes a bot, not {quoted(make_bot)}")
    return _BotAgent(game, make_bot, flag("memory", memory))


def ismcts(game: str | AnyGame, simulations: int = 100, uct_c: float = 2.0) -> Agent:
    """OpenSpiel's ISMCTS with random rollouts, as an agent that its seeds make repeatable."""
    simulations = whole_number("simulations", simulations, 2, MAX_SIMULATIONS)
    if isinstance(uct_c, bool) or not isinstance(uct_c, int | float) or not 0 <= uct_c < np.inf:
        raise OptionError(f"uct_c must be a number from 0 up, not {quoted(uct_c)}")

    def ismcts(spiel_game: pyspiel.Game, player: int, seed: int) -> pyspiel.Bot:
        rng = np.random.RandomState(seed)
        rollouts = mcts.RandomRolloutEvaluator(random_state=rng)
        bot = spiel_ismcts.ISMCTSBot(spiel_game, rollouts, uct_c, simulations, random_state=rng)
        bot.set_resampler(lambda state, seat: state.resample_from_infostate(seat, rng.uniform))
        return bot

    return bot_agent(game, ismcts, memory=False)
