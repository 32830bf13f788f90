"""Any game as an OpenSpiel game, and its place in OpenSpiel's registry."""

import math
import warnings
from collections.abc import Sequence
from typing import Any, ClassVar

import pyspiel

from touchline.envs import catalog
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.openspiel.node import Node
from touchline.openspiel.observer import Observer, PrivateObserver, observer_of
from touchline.openspiel.parameters import Parameters, game_from, parameters_of, specification
from touchline.openspiel.state import STREAMS, SpielState

PREFIX = "touchline_"
SEED_BYTES = 4
_Type = pyspiel.GameType


def game_type(name: str, game: AnyGame, parameters: Parameters) -> pyspiel.GameType:
    pays_score = game.config.reward == "score"
    return _Type(
        short_name=name,
        long_name=f"Touchline: {game.title}",
        dynamics=_Type.Dynamics.SEQUENTIAL,
        chance_mode=_Type.ChanceMode.EXPLICIT_STOCHASTIC,
        information=_Type.Information.IMPERFECT_INFORMATION,  # no seat sees a chance outcome
        utility=_Type.Utility.ZERO_SUM,
        reward_model=_Type.RewardModel.REWARDS if pays_score else _Type.RewardModel.TERMINAL,
        max_num_players=max(game.table_sizes) if parameters else game.seats,
        min_num_players=min(game.table_sizes) if parameters else game.seats,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=parameters,
    )


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    """Its first chance nodes each give one byte of the seed that deals the game."""

    deal_outcomes: Sequence[tuple[int, float]] = [(byte, 1 / 256) for byte in range(256)]

    def __init__(self, name: str, game: AnyGame, has_parameters: bool = True) -> None:
        if game.vector:
            raise OptionError(f"OpenSpiel has no continuous actions; use the discrete {game.name}")
        config = game.config
        pays_score = config.reward == "score"
        info = pyspiel.GameInfo(
            num_distinct_actions=game.actions.total,
            max_chance_outcomes=max(len(self.deal_outcomes), STREAMS),
            num_players=game.seats,
            # Where all other sides share a win, one side pays for them all.
            min_utility=-math.inf if pays_score else 1.0 - config.sides,
            max_utility=math.inf if pays_score else 1.0,
            utility_sum=0.0,
            max_game_length=config.max_steps,
        )
        known = specification(type(game)) if has_parameters else {}
        chosen = parameters_of(game) if has_parameters else {}
        super().__init__(game_type(name, game, known), info, chosen)
        self.touchline_game = game

    def __reduce__(self) -> tuple[Any, ...]:
        return SpielGame, (self.get_type().short_name, self.touchline_game)

    def new_initial_state(self) -> SpielState:
        return SpielState(self)

    def max_chance_nodes_in_history(self) -> int:
        # OpenSpiel adds the game's length to this, in 32 bits.
        length = int(self.max_game_length())
        return min(SEED_BYTES + length, 2**31 - 1 - length)

    def deal(self, outcomes: list[int]) -> Node | None:
        """The game that the root's chance outcomes deal, or `None` if they are too few."""
        if len(outcomes) < SEED_BYTES:
            return None
        env = GameEnv(self.touchline_game)
        env.reset(seed=int.from_bytes(bytes(outcomes), "big"))
        return Node.of(env)

    def make_py_observer(
        self, kind: Any = None, params: Parameters | None = None
    ) -> Observer | PrivateObserver | None:
        if isinstance(kind, dict):  # so OpenSpiel asks for the default kind
            kind, params = None, kind
        if params:
            raise OptionError(f"an observer takes no parameters, not {quoted(params)}")
        kind = kind or pyspiel.IIGObservationType(perfect_recall=False)
        return observer_of(self.touchline_game, kind)


class _Registered(SpielGame):
    """OpenSpiel frees its factories after Python has ended, which only a class survives."""

    short_name: ClassVar[str]
    game_class: ClassVar[type[AnyGame]]

    def __init__(self, parameters: Parameters) -> None:
        super().__init__(self.short_name, game_from(self.game_class, parameters))


def _register(name: str, game: type[AnyGame]) -> None:
    factory = type(game.__name__, (_Registered,), {"short_name": PREFIX + name, "game_class": game})
    kind = game_type(PREFIX + name, game.with_options(), specification(game))
    pyspiel.register_game(kind, factory)


def register_games() -> None:
    """Register every version of every game. Call it again after `touchline.register`."""
    for game in catalog.loadable_games():
        try:
            _register(game.versioned_name(), game)
            _register(game.name, game)  # the newest comes last
        except OptionError as failure:  # one package's game must not stop the others
            warnings.warn(
                f"OpenSpiel does not get {game.versioned_name()}: {failure}", stacklevel=1
            )


def as_openspiel(game: str | AnyGame) -> SpielGame:
    """The `pyspiel.Game` for a game's name, or for a game with the same version and options."""
    game = catalog.as_game(game)
    if PREFIX + game.versioned_name() not in pyspiel.registered_names():
        _register(game.versioned_name(), type(game))
    return SpielGame(PREFIX + game.versioned_name(), game)
