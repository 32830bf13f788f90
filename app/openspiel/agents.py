"""OpenSpiel's bots and policies as Touchline agents."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.algorithms import ismcts as spiel_ismcts
from open_spiel.python.algorithms import mcts

from touchline.agents.memory import Memories
from touchline.agents.views import Agent, Views, checked_seeds
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.validation import flag, whole_number
from touchline.openspiel.game import as_openspiel
from touchline.openspiel.node import Node
from touchline.openspiel.state import SpielState

MakeBot = Callable[[pyspiel.Game, int, int], Any]
MAX_SIMULATIONS = 1_000_000


class _BotAgent:
    def __init__(self, game: str | AnyGame, make_bot: MakeBot, memory: bool) -> None:
        self._game, self._make_bot, self._memory = as_openspiel(game), make_bot, memory
        self._bots = Memories[list[Any]](list)
        self.__name__ = self.__qualname__ = getattr(make_bot, "__name__", "bot")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_bots": Memories(list)}

    def __call__(self, views: Views) -> list[int]:
        if views.game.options_hash != self._game.touchline_game.options_hash:
            raise OptionError(f"this agent was made for {self._game}, and is asked about another")
        kept = self._bots.of(views) if self._memory else [[] for _ in range(len(views))]
        seeds = checked_seeds(views).tolist()
        return [self._act(views, row, seeds[row], bots) for row, bots in enumerate(kept)]

    def _act(self, views: Views, row: int, seed: int, kept: list[Any]) -> int:
        node = Node.of(views.determinize(row, seed))
        node.information_state(node.seat)  # which lets go of the true history
        state, rng = SpielState(self._game, node), np.random.default_rng(seed)
        if not kept:
            kept.append(self._make_bot(self._game, node.seat, int(rng.integers(2**31))))
        bot = kept[0] if self._memory else kept.pop()
        if hasattr(bot, "step"):
            return int(bot.step(state))
        if not hasattr(bot, "action_probabilities"):
            raise OptionError(f"make_bot must return a bot or a policy, not {quoted(bot)}")
        actions, weights = zip(*bot.action_probabilities(state).items(), strict=True)
        return int(rng.choice(actions, p=np.array(weights, dtype=float) / sum(map(float, weights))))


def bot_agent(game: str | AnyGame, make_bot: MakeBot, memory: bool = True) -> Agent:
    """Make an agent of an OpenSpiel bot or policy, so that it can enter matches and tournaments.

    Args:
        game: A game's name, or a game with options.
        make_bot: Is called as `make_bot(spiel_game, player, seed)`, and gives a bot or a policy.
        memory: Whether one bot serves a seat for a whole game, or each decision gets a new one.
    """
    if not callable(make_bot):
        raise OptionError(f"make_bot must be a function that makes a bot, not {quoted(make_bot)}")
    return _BotAgent(game, make_bot, flag("memory", memory))


def ismcts(game: str | AnyGame, simulations: int = 100, uct_c: float = 2.0) -> Agent:
    """Make an agent of OpenSpiel's information set MCTS, with random rollouts.

    Args:
        game: A game's name, or a game with options.
        simulations: How many rollouts to make for each decision.
        uct_c: The exploration constant of UCT.
    """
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
