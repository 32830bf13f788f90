"""What an agent can do besides answering views. Generic code asks this, and never for its type."""

from collections.abc import Callable, Hashable
from typing import TypeAlias

from touchline.agents.ends import Ends
from touchline.agents.running.drivers import Player, RunnerArrays
from touchline.envs.core.compiled.side_by_side import Job
from touchline.envs.core.game import AnyGame

CompiledTurn: TypeAlias = Callable[[int, RunnerArrays], Callable[[], int]]
"""Binds an agent's number and a runner's arrays. The result moves, and says in how many games."""


class Abilities:
    """A base class for agents that can do more than a plain function, which has these defaults."""

    chunk_size = 512
    """The most games that a tournament asks it about at once."""
    is_slow = False
    """Whether a tournament's `move_timeout` holds for it, even if it is one of ours."""
    reads_history = True
    """Whether it may ask for `views.history`, for which every move must be logged."""
    fits_playouts = True
    """Whether a search may ask it about thousands of made-up games for one real decision."""

    def player_in(self, game: AnyGame) -> Player:
        """Which of the drivers' own players makes its moves, if one does."""
        return Player.PYTHON

    def compiled_turn(self, game: AnyGame) -> CompiledTurn | None:
        """A way to make the same moves as a call would, without `Views` or Python."""
        return None

    def compile_jobs(self, game: AnyGame) -> dict[Hashable, Job]:
        """What it needs compiled. Agents that share a key share that code."""
        return {}

    def game_over(self, ends: Ends) -> None:
        """Override this to be told of each game's end, once for each seat that the agent held."""

    @property
    def hears_ends(self) -> bool:
        return type(self).game_over is not Abilities.game_over

    def close(self) -> None:
        """Give up what it holds outside this process. It may still be called again."""

    def counts(self) -> dict[str, int]:
        """Figures of its own for a match's report."""
        return {}


_PLAIN = Abilities()


def abilities(agent: object) -> Abilities:
    return agent if isinstance(agent, Abilities) else _PLAIN
