"""A match: the same agents over many deals, each replayed with the seats rotated."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from touchline.agents.abilities import abilities
from touchline.agents.registry import load_agent, versioned
from touchline.agents.registry.versions import game_for
from touchline.agents.running.compiling import prepare_match
from touchline.agents.running.rotation import Attempts, Rotation, play_deals
from touchline.agents.running.runner import Runner
from touchline.agents.running.scores import ScoreCount, Tally
from touchline.agents.views import Agent
from touchline.arena.decisions import Decisions, decisions_of
from touchline.arena.replay import play_through
from touchline.arena.script import Script
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.compiled.record import SharedEnding
from touchline.envs.core.config import seat_name
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame, Game
from touchline.envs.core.seeding import checked_seed, first_seed
from touchline.envs.core.support.validation import whole_number

MAX_GAMES = 10**9
_DEALS_AT_ONCE, _COMPILED_DEALS_AT_ONCE = 128, 512
"""Each turn of a chunk's games costs some Python calls, which show only beside compiled agents."""


def seats_of(game: AnyGame, side: int) -> list[str]:
    return [seat_name(seat) for seat in range(side, game.seats, game.config.sides)]


def _name_of(agent: str | Agent, game: AnyGame) -> str:
    if isinstance(agent, str):
        return versioned(agent, game)
    return getattr(agent, "__qualname__", str(agent))


def _scored(tally: Tally) -> dict[str, float]:
    low, high = tally.interval()
    return {"score": tally.score, "low": low, "high": high}


@dataclass(frozen=True)
class MatchResult:
    """The scores of a match, as `Match.play` returns them."""

    game: AnyGame
    seed: int
    names: tuple[str, ...]
    tallies: tuple[Tally, ...]
    endings: Counter[str]
    decisions: int
    side_tallies: tuple[Tally, ...] = ()
    attempts: Mapping[int, Tally] = field(default_factory=dict)
    """In a drill that is one seat's task: by agent, its score in that seat alone."""

    def as_json(self) -> dict[str, Any]:
        """Each agent's and seat's score and 95% interval, as `touchline match --json` prints."""
        games = self.endings.total()
        drilled = {place: {"drill": _scored(tally)} for place, tally in self.attempts.items()}
        return {
            "game": self.game.versioned_name(),
            "seed": self.seed,
            "first_seed": first_seed(self.seed),
            "games": games,
            "agents": [
                {"name": name, **_scored(tally), **drilled.get(place, {})}
                for place, (name, tally) in enumerate(zip(self.names, self.tallies, strict=True))
            ],
            "seats": [
                {"seats": seats_of(self.game, side), **_scored(tally)}
                for side, tally in enumerate(self.side_tallies)
            ],
            "decisions_per_game": self.decisions / games,
            "endings": dict(self.endings.most_common()),
        }


class Match:
    """Measures agents against one another. Each deal is played again with the seats rotated.

    Args:
        game: A game's name, or a game with options.
        agents: One for each seat or for each side: names that `load_agent` takes, or agents.
        seed: Fixes the deals and the agents' luck. Different seeds give unrelated deals, and
            `None` draws one.
    """

    def __init__(
        self, game: str | AnyGame, agents: Sequence[str | Agent], seed: int | None = 0
    ) -> None:
        game = game if isinstance(game, Game) else game_for(game, agents).with_options()
        sizes = sorted({game.config.sides, game.seats})
        if len(agents) not in sizes:
            needed = " or ".join(map(str, sizes))
            raise OptionError(f"this {game.name} table needs {needed} agents, not {len(agents)}")
        self.game, self.seed = game, checked_seed(seed)
        self.names = tuple(_name_of(agent, game) for agent in agents)
        self.agents = [load_agent(name, game) for name in agents]
        self._first_game: tuple[NDArray[Any], bool] | None = None
        """Its actions, and whether it was then given up, as after a reply that was misread."""

    @property
    def first_seed(self) -> int:
        """Deal `d` is the game of `reset(seed=first_seed + d)`."""
        return first_seed(self.seed)

    def play(self, games: int, progress: Callable[[int], object] | None = None) -> MatchResult:
        """Play the match. Each call starts again from the first deal.

        Args:
            games: How many games to play. A multiple of the number of agents completes every deal.
            progress: Is called with the number of games in each chunk that ends.

        Returns:
            The scores of the agents and of the seats.
        """
        return self.play_in_detail(games, None, progress)

    def play_in_detail(
        self,
        games: int,
        take: Callable[[Decisions], object] | None,
        progress: Callable[[int], object] | None = None,
        paying: AnyGame | None = None,
    ) -> MatchResult:
        """`play`, and hand every decision to `take` in order, a few games at a time.

        `paying` is the same game with another `reward`, for the decisions' rewards.
        """
        games, game = whole_number("games", games, 1, MAX_GAMES), self.game
        prepare_match(game, self.agents)
        lineup, by_seat = range(len(self.agents)), ScoreCount(game)
        endings, steps, attempts = Counter[str](), 0, Attempts(game)

        def note(chunk: Rotation, runner: Runner) -> None:
            nonlocal steps
            if chunk.first_game == 0 and runner.log:
                self._first_game = _first_game_of(runner)
            by_seat.add(runner.states["winners"], len(lineup))
            attempts.add(chunk, runner)
            for ending, count in Counter(runner.states["ending"].tolist()).items():
                endings[game.ending_name(ending)] += count
            steps += int(runner.states["steps"].sum())
            if take is not None:
                for decisions in decisions_of(runner, chunk.first_game, paying or game):
                    take(decisions)

        networks = take is None and all(abilities(one).compiled_turn(game) for one in self.agents)
        at_once = _COMPILED_DEALS_AT_ONCE if networks else _DEALS_AT_ONCE
        count = play_deals(
            game, self.agents, lineup, games, self.seed, at_once, progress, note, bool(take)
        )
        tallies, sides = map(count.tally, lineup), map(by_seat.tally, range(game.config.sides))
        scores = (*tallies,), endings, steps, (*sides,), dict(attempts.tallies)
        return MatchResult(game, self.seed, self.names, *scores)

    def watch(self, env: GameEnv) -> Iterator[GameEnv]:
        """Step through the match's first game, exactly as `play` scored it.

        Args:
            env: An env of the same game, made with the `render_mode` and `viewer` that you want.

        Yields:
            That env, at the start and after each decision.
        """
        if self._first_game is None:
            first = Rotation(tuple(range(len(self.agents))), 1, self.seed)
            runner = first.dealt(self.game, dict(enumerate(self.agents)))
            runner.keep_moves()
            runner.run()
            self._first_game = _first_game_of(runner)
        return play_through(env, self.first_seed, *self._first_game)


def _first_game_of(runner: Runner) -> tuple[NDArray[Any], bool]:
    actions, end = Script.of(runner, slice(1)).actions, runner.states[0]
    return actions, end["ending"] == SharedEnding.FORFEIT and len(actions) == end["steps"]
