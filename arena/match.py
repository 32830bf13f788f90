"""A match: the same agents over many deals, each replayed with the seats rotated."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.registry import load_agent
from touchline.agents.registry.versions import game_for
from touchline.agents.running.compiling import prepare_match
from touchline.agents.running.rotation import Rotation
from touchline.agents.running.runner import Runner
from touchline.agents.running.scores import Tally, seat_scores
from touchline.agents.views import Agent
from touchline.arena.decisions import Decisions, decisions_of
from touchline.arena.replay import play_through
from touchline.arena.script import Script, all_actions
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.config import seat_name
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame, Game
from touchline.envs.core.seeding import checked_seed, first_seed
from touchline.envs.core.support.validation import whole_number

MAX_GAMES = 10**9
_DEALS_AT_ONCE = 128


def seats_of(game: AnyGame, side: int) -> list[str]:
    return [seat_name(seat) for seat in range(side, game.seats, game.config.sides)]


def _scored(tally: Tally) -> dict[str, float]:
    low, high = tally.interval()
    return {"score": tally.score, "low": low, "high": high}


@dataclass(frozen=True)
class MatchResult:
    """What `Match.play` returns."""

    game: AnyGame
    seed: int
    names: tuple[str, ...]
    tallies: tuple[Tally, ...]
    endings: Counter[str]
    decisions: int
    side_tallies: tuple[Tally, ...] = ()

    def as_json(self) -> dict[str, Any]:
        """What `touchline match --json` prints."""
        games = self.endings.total()
        return {
            "game": self.game.versioned_name(),
            "seed": self.seed,
            "first_seed": first_seed(self.seed),
            "games": games,
            "agents": [
                {"name": name, **_scored(tally)}
                for name, tally in zip(self.names, self.tallies, strict=True)
            ],
            "seats": [
                {"seats": seats_of(self.game, side), **_scored(tally)}
                for side, tally in enumerate(self.side_tallies)
            ],
            "decisions_per_game": self.decisions / games,
            "endings": dict(self.endings.most_common()),
        }


class Match:
    """One agent for each seat, or for each side. Different seeds give unrelated deals."""

    def __init__(
        self, game: str | AnyGame, agents: Sequence[str | Agent], seed: int | None = 0
    ) -> None:
        game = game if isinstance(game, Game) else game_for(game, agents).with_options()
        sizes = sorted({game.config.sides, game.seats})
        if len(agents) not in sizes:
            needed = " or ".join(map(str, sizes))
            raise OptionError(f"this {game.name} table needs {needed} agents, not {len(agents)}")
        self.game, self.seed = game, checked_seed(seed)
        self.names = tuple(getattr(agent, "__qualname__", str(agent)) for agent in agents)
        self.agents = [load_agent(name, game) for name in agents]
        self._first_script: NDArray[Any] | None = None

    @property
    def first_seed(self) -> int:
        """Deal `d` is the game of `reset(seed=first_seed + d)`."""
        return first_seed(self.seed)

    def _rotation(self) -> Rotation:
        return Rotation(self.game, self.agents, range(len(self.agents)), self.seed)

    def play(self, games: int, progress: Callable[[int], object] | None = None) -> MatchResult:
        """Play `games` games; `progress` gets the number of games in each chunk that ends."""
        return self._play(games, progress, None)

    def play_in_detail(
        self,
        games: int,
        take: Callable[[Decisions], object],
        progress: Callable[[int], object] | None = None,
        paying: AnyGame | None = None,
    ) -> MatchResult:
        """`play`, and hand every decision to `take` in order, a few games at a time.

        `paying` is the same game with another `reward`, for the decisions' rewards.
        """
        done = 0

        def hand_over(runner: Runner) -> None:
            nonlocal done
            for decisions in decisions_of(runner, done, paying or self.game):
                take(decisions)
            done += len(runner.arrays.states)

        return self._play(games, progress, hand_over)

    def _play(
        self,
        games: int,
        progress: Callable[[int], object] | None,
        hand_over: Callable[[Runner], None] | None,
    ) -> MatchResult:
        games = whole_number("games", games, 1, MAX_GAMES)
        prepare_match(self.game, self.agents)
        game, rotation, endings, decisions = self.game, self._rotation(), Counter[str](), 0
        sides = tuple(Tally() for _ in range(game.config.sides))
        for runner in rotation.play(games, _DEALS_AT_ONCE, keep_moves=hand_over is not None):
            if runner.log is not None:
                self._first_script = Script.of(runner).of_game(0)
            states = runner.arrays.states
            for ending, count in Counter(states["ending"].tolist()).items():
                endings[game.ending_name(ending)] += count
            decisions += int(states["steps"].sum())
            deals = np.arange(len(states)) // len(self.names)
            for tally, scores in zip(sides, seat_scores(game, states).T, strict=False):
                tally.add(np.bincount(deals, scores).astype(np.float64), np.bincount(deals))
            if hand_over is not None:
                hand_over(runner)
            if progress is not None:
                progress(len(states))
        tallies = tuple(rotation.tallies)
        return MatchResult(game, self.seed, self.names, tallies, endings, decisions, sides)

    def watch(self, env: GameEnv) -> Iterator[GameEnv]:
        """The first game in `env`, at the start and after each decision, as `play` scored it."""
        if self._first_script is None:
            self.play(1)
        assert self._first_script is not None
        actions = all_actions(self._rotation().dealt(0, 1), self.first_seed, self._first_script)
        given_up = self._first_was_given_up(actions)
        return play_through(env, self.first_seed, actions, forfeit=given_up)

    def _first_was_given_up(self, actions: list[Any]) -> bool:
        """A reply that was misread loses the game, and leaves no action to play again."""
        *_, last = play_through(GameEnv(self.game), self.first_seed, actions)
        return not last.over
