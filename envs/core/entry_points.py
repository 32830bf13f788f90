"""The `env` and `batch` functions of a game's entry module."""

from typing import Any

from touchline.envs.core.aec import GameEnv
from touchline.envs.core.batch import Batch
from touchline.envs.core.game import AnyGame


class EntryPoints:
    """Its `env` and `batch` are the functions of those names for a subclass of `Game`."""

    def __init__(self, game: type[AnyGame]) -> None:
        self.game = game

    def env(
        self, render_mode: str | None = None, viewer: str | None = None, **options: Any
    ) -> GameEnv:
        """A PettingZoo AEC env. `options` are the game's; `config=` names a TOML file of them."""
        return GameEnv(self.game.with_options(**options), render_mode, viewer)

    def batch(
        self,
        num_envs: int = 1,
        seed: int | None = None,
        threads: int = 1,
        *,
        autoreset: bool = True,
        history: bool = False,
        **options: Any,
    ) -> Batch:
        """A batch of games. `options` are the game's; `config=` names a TOML file of them."""
        return Batch(self.game.with_options(**options), num_envs, seed, threads, autoreset, history)
