"""The `env` and `batch` functions of a game's entry module."""

from typing import Any

from touchline.envs.core.aec import GameEnv
from touchline.envs.core.batch import Batch
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.seeding import Seeds
from touchline.envs.core.support.validation import whole_number


class EntryPoints:
    """Gives a subclass of `Game` the `env` and `batch` functions that its module exports."""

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
        """Makes a `GameEnv`, the PettingZoo AEC env, which explains `render_mode` and `viewer`.

        Args:
            max_cycles: Sets the option `max_steps` to that many decisions for each seat.
            **options: The game's options; `config=` names a TOML file of them.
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
        """Makes a `Batch`, which explains the arguments. `options` are as for `env`."""
        return Batch(self.game.with_options(**options), num_envs, seed, threads, autoreset, history)
