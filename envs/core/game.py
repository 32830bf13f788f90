"""The game contract: what a game supplies outside compiled code."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled.actions import Actions
from touchline.envs.core.compiled.jit import Code, Record
from touchline.envs.core.compiled.layout import Layout, View
from touchline.envs.core.compiled.record import RANDOM_SEAT, Event, OnIllegal, SharedEnding
from touchline.envs.core.compiled.rules import Rules
from touchline.envs.core.config import GameConfig, seat_name
from touchline.envs.core.config_file import overridden, read_config
from touchline.envs.core.errors import OptionError
from touchline.envs.core.validation import Model

if TYPE_CHECKING:
    from PIL.Image import Image

Config = TypeVar("Config", bound=GameConfig)
Position = TypeVar("Position", bound=Model)
FRAMES_A_SECOND = 25


@dataclass(frozen=True)
class SeatView:
    """All that text and pictures are made from, so they cannot show more than the observation."""

    view: View
    seat: int | None
    """Who is looking; `None` for a spectator, whose view is turned as seat 0's."""
    seats: int
    news: tuple[str, ...]
    """The latest public events in words, oldest first."""
    result: str | None
    """How the game ended, in words."""

    def seat_at(self, place: int) -> int:
        """The seat `place` to the viewer's left, as the per-seat sections count."""
        return ((self.seat or 0) + place) % self.seats

    def name_at(self, place: int) -> str:
        return seat_name(self.seat_at(place))


class Game(ABC, Generic[Config, Position]):
    """One game under one set of options. It holds no game in progress; records do."""

    name: ClassVar[str]
    version: ClassVar[int] = 0
    title: ClassVar[str]
    summary: ClassVar[str]
    table_sizes: ClassVar[tuple[int, ...]]
    rules: ClassVar[Rules]
    layout: ClassVar[Layout]
    actions: ClassVar[Actions]
    endings: ClassVar[type[Code]]
    tallies: ClassVar[tuple[str, ...]] = ()
    """Record fields that count events over all the games of a record, for benchmarks."""
    seconds_a_decision: ClassVar[float] = 0.8
    """How long an animation rests on each decision."""
    components: ClassVar[tuple[str, ...]] = ()
    """The names in a vector of the game's continuous form, whichever form the options select."""
    config_model: type[Config]
    position_model: type[Position]
    agents: ClassVar[str | None] = None
    """Where its `GameAgents` are, as `module:name`. Another version does not inherit them."""
    presenter: ClassVar[str | None] = None
    """Likewise for a subclass of `Presenter`, which lays out its table in the browser."""

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if "name" in vars(cls) or "version" in vars(cls):
            cls.agents, cls.presenter = vars(cls).get("agents"), vars(cls).get("presenter")

    def __init__(self, config: Config) -> None:
        self.config = config
        self.seats = config.seats

    @classmethod
    def with_options(cls, config: str | os.PathLike[str] | None = None, **options: Any) -> Self:
        """The game under the options in the TOML file `config`, overridden by `options`."""
        table = options if config is None else overridden(read_config(config), options)
        return cls.with_table(table)

    @classmethod
    def with_table(cls, table: Mapping[str, Any]) -> Self:
        return cls(cls.config_model.checked(table, OptionError, f"{cls.name} options"))

    @classmethod
    def versioned_name(cls) -> str:
        return f"{cls.name}_v{cls.version}"

    @classmethod
    def missing_parts(cls) -> list[str]:
        """What a subclass has yet to define."""
        attributes = [name for name in Game.__annotations__ if not hasattr(cls, name)]
        return attributes + sorted(cls.__abstractmethods__)

    @abstractmethod
    def configure(self, record: Record) -> None:
        """Write the game's own options into a zeroed record."""

    @abstractmethod
    def action_name(self, group: str, index: int) -> str:
        """Words for action `index` of a group, unlike those of any other action."""

    @abstractmethod
    def dump_position(self, record: Record) -> dict[str, Any]:
        """The game's own part of a position, for JSON; `position_model` reads it."""

    @abstractmethod
    def load_position(self, record: Record, position: Position, rng: np.random.Generator) -> None:
        """Fill a configured record, dealing the rest with `rng`, or raise `PositionError`."""

    @abstractmethod
    def narrate(self, event: Event) -> str:
        """An announced event as a sentence."""

    @abstractmethod
    def describe(self, seat_view: SeatView) -> str:
        """The view in words. The news, the legal moves and the result are added by the caller."""

    @abstractmethod
    def draw(self, seat_view: SeatView) -> "Image":
        """The view as an RGB picture, always of the same size."""

    def animate(self, before: Record, after: Record, seat_view: SeatView) -> Iterator["Image"]:
        """The pictures between two decisions, at `FRAMES_A_SECOND`; `seat_view` is of `before`."""
        return iter(())

    def secrets(self, record: Record) -> NDArray[np.uint8]:
        """What no seat's observation holds, such as the order of a pile; of one fixed length."""
        return np.zeros(0, dtype=np.uint8)

    @property
    def vector(self) -> Mapping[str, str]:
        """Name and meaning of each component, when the options select continuous actions."""
        return {}

    @cached_property
    def action_names(self) -> tuple[str, ...]:
        groups = self.actions.groups
        return tuple(self.action_name(g.name, index) for g in groups for index in range(g.size))

    @property
    def mask_dtype(self) -> np.dtype[np.void]:
        """A mask as a record, so that kernels know its length when they are compiled."""
        return np.dtype([("legal", np.int8, (self.actions.total,))])

    def ending_name(self, ending: int) -> str:
        code = self.endings(ending) if ending >= 0 else SharedEnding(ending)
        return code.name.lower().replace("_", " ")

    def new_records(self, count: int) -> NDArray[Any]:
        """Records that hold the options and no game yet."""
        config = self.config
        blank = np.zeros(1, dtype=self.rules.record).view(np.recarray)
        record = blank[0]
        record.seats, record.sides, record.max_steps = config.seats, config.sides, config.max_steps
        record.first_player = (
            RANDOM_SEAT if config.first_player == "random" else config.first_player
        )
        record.pays_score = config.reward == "score"
        record.on_illegal = OnIllegal[config.on_illegal.upper()]
        self.configure(record)
        return np.tile(blank.view(np.ndarray).view(np.uint8), count).view(self.rules.record)


AnyGame = Game[Any, Any]


def record_at(records: NDArray[Any], index: int = 0) -> Record:
    """One record, with its fields as attributes; writing to it changes the array."""
    return records.view(np.recarray)[index]


def copy_of(records: NDArray[Any]) -> NDArray[Any]:
    """A copy byte by byte, which is many times faster than NumPy's field by field."""
    return np.ascontiguousarray(records).view(np.uint8).copy().view(records.dtype)


def read_only(records: NDArray[Any]) -> NDArray[Any]:
    view = records.view()
    view.flags.writeable = False
    return view
