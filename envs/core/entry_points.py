"""The `env` and `batch` functions of a game's entry module."""

from typing import Any

from touchline.envs.core.aec import GameEnv
from touchline.envs.core.batch import Batch
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.seeding import Seeds
from touchline.envs.core.support.validation import whole_number


class EntryPoints:
    """Its `env` and `batch` are the functions of those names for a subclass of `Game`."""

    def __init__(self, game: type[AnyGame]) -> None:
        self.game = game

    def env(
        self,
        render_mode: str | None = None,
        viewer: str | None = None,
        *,
        max_cycles: int | None = None,
        **options: Any,
    ) -> GameEnv:
        """A PettingZoo AEC env. `options` are the game's; `config=` names a TOML file of them.

        `max_cycles` sets `max_steps` to that many decisions for each seat.
        """
        game = self.game.with_options(**options)
        if max_cycles is not None:
            if "max_steps" in options:
                raise OptionError("give max_cycles or max_steps, not both")
            cycles = whole_number("max_cycles", max_cycles, 1, (2**31 - 1) // game.seats)
            game = self.game.with_options(**options, max_steps=cycles * game.seats)
        return GameEnv(game, render_mode, viewer)

    def batch(
        self,
        num_envs: int = 1,
        seed: Seeds = None,
        threads: int = 1,
        *,
        autoreset: bool = True,
        history: bool = False,
        **options: Any,
    ) -> Batch:
        """A batch of games. `options` are the game's; `config=` names a TOML file of them."""
        return Batch(self.game.with_options(**options), num_envs, seed, threads, autoreset, history)
