"""A match: the same agents over many deals, each replayed with the seats rotated."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.loading import load_agent
from touchline.agents.runner import Runner
from touchline.agents.scores import Tally, seat_scores
from touchline.agents.views import Agent
from touchline.arena.replay import play_through
from touchline.arena.script import Script, all_actions
from touchline.envs.catalog import as_game
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.seeding import checked_seed
from touchline.envs.core.validation import whole_number

MAX_GAMES = 10**9
_DEALS_AT_ONCE = 128


@dataclass(frozen=True)
class MatchResult:
    """What `Match.play` returns."""

    game: AnyGame
    seed: int
    names: tuple[str, ...]
    tallies: tuple[Tally, ...]
    endings: Counter[str]
    decisions: int

    def as_json(self) -> dict[str, Any]:
        """What `touchline match --json` prints."""
        games = self.endings.total()
        return {
            "game": self.game.versioned_name(),
            "seed": self.seed,
            "games": games,
            "agents": [
                dict(
                    zip(
                        ("name", "score", "low", "high"),
                        (name, t.score, *t.interval()),
                        strict=True,
                    )
                )
                for name, t in zip(self.names, self.tallies, strict=True)
            ],
            "decisions_per_game": self.decisions / games,
            "endings": dict(self.endings.most_common()),
        }


class Match:
    """One agent for each seat, or for each side. Deal `d` is the game of `reset(seed=seed + d)`."""

    def __init__(
        self, game: str | AnyGame, agents: Sequence[str | Agent], seed: int | None = 0
    ) -> None:
        game = as_game(game)
        sizes = sorted({game.config.sides, game.seats})
        if len(agents) not in sizes:
            needed = " or ".join(map(str, sizes))
            raise OptionError(f"this {game.name} table needs {needed} agents, not {len(agents)}")
        self.game, self.seed = game, checked_seed(seed)
        self.names = tuple(getattr(agent, "__qualname__", str(agent)) for agent in agents)
        self.agents = [load_agent(name, game) for name in agents]
        self._first_script: NDArray[Any] | None = None

    def _dealt(self, numbers: NDArray[np.int64]) -> Runner:
        """The match's games with these numbers, ready to run."""
        rotations, seed = len(self.agents), np.uint64(self.seed)
        seating = (np.arange(self.game.seats) - numbers[:, None]) % rotations
        deals = (numbers // rotations).astype(np.uint64)
        runner = Runner(self.game, self.agents, len(numbers))
        runner.seed(seed + deals, luck=seed + numbers.astype(np.uint64))
        runner.deal(slice(None), seating)
        return runner

    def play(self, games: int, progress: Callable[[int], object] | None = None) -> MatchResult:
        """Play `games` games; `progress` gets the number of games in each chunk that ends."""
        games = whole_number("games", games, 1, MAX_GAMES)
        game, rotations = self.game, len(self.agents)
        tallies, endings, decisions = [Tally() for _ in self.agents], Counter[str](), 0
        for first in range(0, games, _DEALS_AT_ONCE * rotations):
            numbers = np.arange(first, min(games, first + _DEALS_AT_ONCE * rotations))
            runner = self._dealt(numbers)
            runner.log = None if first else []
            runner.run()
            if not first:
                self._first_script = Script.of(runner).of_game(0)
            records, deals = runner.arrays.states, (numbers - first) // rotations
            scores = seat_scores(game, records)
            for number, tally in enumerate(tallies):
                own = scores[
                    np.arange(len(numbers)), (runner.arrays.seating == number).argmax(axis=1)
                ]
                tally.add(np.bincount(deals, own).astype(np.float64), np.bincount(deals))
            for ending, count in Counter(records["ending"].tolist()).items():
                endings[game.ending_name(ending)] += count
            decisions += int(records["steps"].sum())
            if progress is not None:
                progress(len(numbers))
        return MatchResult(game, self.seed, self.names, tuple(tallies), endings, decisions)

    def watch(self, env: GameEnv) -> Iterator[GameEnv]:
        """The first game in `env`, at the start and after each decision, as `play` scored it."""
        if self._first_script is None:
            self.play(1)
        assert self._first_script is not None
        actions = all_actions(self._dealt(np.array([0])), self.seed, self._first_script)
        return play_through(env, self.seed, actions)
