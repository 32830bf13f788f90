"""Putting an agent on a ladder: its matches against the rungs, and its time for a decision."""

import itertools
import time
from collections.abc import Callable

from touchline.agents.registry import VERSIONED, load_agent
from touchline.agents.running.answers import answer_of
from touchline.agents.running.rotation import play_deals
from touchline.agents.search.likelihood import self_play_states
from touchline.agents.views import Agent, Views
from touchline.arena.ladder.results import DEAL_POINTS, Ladder, Pairing
from touchline.envs.core.batch import Batch
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.records import exported
from touchline.envs.core.seeding import checked_seed, game_seeds
from touchline.envs.core.support.validation import whole_number

GAMES, MAX_GAMES = 100, 1_000_000
_DEALS_AT_ONCE = 64
_MOST_AT_ONCE, _TIMED_DECISIONS, _MOST_SECONDS = 256, 4096, 10.0


def checked_games(games: int) -> int:
    if whole_number("games", games, 2, MAX_GAMES) % 2:
        raise OptionError(f"games must be even, as a deal is played from both seats, not {games}")
    return games


def play_pairing(
    game: AnyGame,
    names: tuple[str, str],
    agent: str | Agent,
    games: int,
    seed: int,
    progress: Callable[[int], object] | None = None,
) -> Pairing:
    """`agent` goes by the first name, and the second is its opponent."""
    if names[0] == names[1]:
        raise OptionError(f"a pairing needs two rungs, and both are {quoted(names[0])}")
    agents = [load_agent(agent, game), load_agent(names[1], game)]
    games, seed = checked_games(games), checked_seed(seed)
    count = play_deals(game, agents, (0, 1), games, seed, _DEALS_AT_ONCE, progress)
    points, repeats = count.outcomes()
    deals = repeats @ (points[:, :1] == DEAL_POINTS)
    return Pairing(agent=names[0], opponent=names[1], seed=seed, deals=tuple(deals.tolist()))


def milliseconds_of(game: AnyGame, agent: Agent, player: str) -> float:
    """Processor time for a decision, in positions from the games of `player` with itself.

    The calls double in size up to 256 decisions, so that a slow agent is soon done with.
    """
    positions = self_play_states(game, load_agent(player, game), _MOST_AT_ONCE, seed=0)
    seconds, decisions, began = 0.0, 0, time.monotonic()
    for call in itertools.count():
        batch = Batch(game, min(2**call, _MOST_AT_ONCE), seed=call, history=True)
        batch.resume(exported(game, next(positions)[: batch.num_envs]))
        views, before = Views.of(batch, call), time.process_time()
        answer_of(agent, views)
        if call == 0:  # it may have compiled
            began = time.monotonic()
            continue
        seconds, decisions = seconds + time.process_time() - before, decisions + len(views)
        if decisions >= _TIMED_DECISIONS or time.monotonic() - began > _MOST_SECONDS:
            break
    return float(f"{1000 * seconds / decisions:.3g}")


def opponents_on(ladder: Ladder) -> list[str]:
    """The rungs that a new agent meets: the baselines at their default budgets."""
    return [name for name in ladder.rungs if name in VERSIONED]


def place(
    ladder: Ladder,
    game: AnyGame,
    name: str,
    agent: str | Agent,
    games: int = GAMES,
    seed: int = 0,
    progress: Callable[[int], object] | None = None,
) -> Ladder:
    """The ladder with one more rung, which has played `games` games against each baseline."""
    if name in ladder.rungs:
        raise OptionError(f"{quoted(name)} is on the ladder already")
    opponents, loaded, games = opponents_on(ladder), load_agent(agent, game), checked_games(games)
    if not opponents:
        raise OptionError("the ladder has no baseline to play against")
    # The ratings take the pairings as independent, so no two share a deal.
    seeds = game_seeds(seed, len(ladder.pairings) + len(opponents))[len(ladder.pairings) :]
    for opponent, own in zip(opponents, seeds.tolist(), strict=True):
        pairing = play_pairing(game, (name, opponent), loaded, games, own, progress)
        ladder = ladder.with_pairing(pairing)
    anchor = opponents[0]  # a baseline, since a stored name must start nothing else
    return ladder.with_rung(name, milliseconds=milliseconds_of(game, loaded, anchor))
