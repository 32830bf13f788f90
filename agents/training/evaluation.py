"""A policy's score against a fixed opponent."""

from touchline.agents.running.rotation import Attempts, play_deals
from touchline.agents.training.plan import Score
from touchline.agents.views import Agent
from touchline.envs.core.game import AnyGame

_DEALS_AT_ONCE = 512


def evaluate(
    game: AnyGame, policy: Agent, name: str, opponent: Agent, games: int, seed: int
) -> Score:
    """The policy plays each side of every deal in turn, and the opponent all the other sides.

    In a drill that is one seat's task, only its games in that seat count.
    """
    lineup, attempts = [0] + [1] * (game.config.sides - 1), Attempts(game)
    played = games if attempts.seat is None else games * len(lineup)
    count = play_deals(
        game, [policy, opponent], lineup, played, seed, _DEALS_AT_ONCE, watch=attempts.add
    )
    tally = attempts.tallies.get(0) or count.tally(0)
    low, high = tally.interval()
    return Score(opponent=name, games=games, score=tally.score, low=low, high=high)
