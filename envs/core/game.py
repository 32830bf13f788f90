"""The game contract: what a game supplies outside compiled code."""

import os
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled import single_step
from touchline.envs.core.compiled.actions import Actions
from touchline.envs.core.compiled.jit import Code, Record, SetOnce, State
from touchline.envs.core.compiled.layout import Layout, View
from touchline.envs.core.compiled.record import RANDOM_SEAT, Event, OnIllegal, SharedEnding
from touchline.envs.core.compiled.rules import Rules
from touchline.envs.core.compiled.transition import Command
from touchline.envs.core.config import GameConfig, seat_name
from touchline.envs.core.drill import Drill
from touchline.envs.core.entities import Entities, Entity, columns_of
from touchline.envs.core.errors import OptionError, quoted, suggestion
from touchline.envs.core.support.config_file import overridden, read_config
from touchline.envs.core.support.validation import Model
from touchline.envs.core.text import rulebook

if TYPE_CHECKING:
    from PIL.Image import Image

Config = TypeVar("Config", bound=GameConfig)
Position = TypeVar("Position", bound=Model)
FRAMES_A_SECOND = 25


@dataclass(frozen=True)
class SeatView:
    """All that text and pictures are made from, so they cannot show more than the observation."""

    view: View
    """The decoded observation: an array for each section."""
    seat: int | None
    """Who is looking; `None` for a spectator, whose view is turned as seat 0's."""
    seats: int
    """How many seats the table has."""
    news: tuple[str, ...]
    """The latest public events in words, oldest first."""
    result: str | None
    """How the game ended, in words."""

    def seat_at(self, place: int) -> int:
        """The seat `place` to the viewer's left, as the per-seat sections count."""
        return ((self.seat or 0) + place) % self.seats

    def name_at(self, place: int) -> str:
        """The name of that seat."""
        return seat_name(self.seat_at(place))


class Game(SetOnce, ABC, Generic[Config, Position]):
    """The base class of a game: a subclass declares its kernels, observation, actions and text.

    An instance is the game under one set of options. Games in progress live in records.
    """

    name: ClassVar[str]
    """In lower case, as commands take it."""
    version: ClassVar[int] = 0
    """Raise it for any change that would teach an agent something else."""
    title: ClassVar[str]
    """As people write it."""
    summary: ClassVar[str]
    """One sentence."""
    table_sizes: ClassVar[tuple[int, ...]]
    """The numbers of seats, the default first. With several, the option `players` chooses."""
    rules: ClassVar[Rules]
    """Its record type and kernels."""
    layout: ClassVar[Layout]
    """Its observation."""
    actions: ClassVar[Actions]
    """Its discrete actions."""
    action_needs: ClassVar[Mapping[str, str]] = {}
    """For a kind of action, a channel that is not 0 for the entity that a legal one names."""
    endings: ClassVar[type[Code]]
    """The ways in which it can end, counted from 0."""
    drills: ClassVar[Mapping[str, Drill]] = {}
    """What the option `start` can name, in lower case and with underscores."""
    tallies: ClassVar[tuple[str, ...]] = ()
    """Record fields that count events over all the games of a record, for benchmarks."""
    num_secrets: ClassVar[int] = 0
    """How many numbers the kernel `secrets` adds to `state()`: 0 to 255, in the layout's type."""
    seconds_a_decision: ClassVar[float] = 0.8
    """How long an animation rests on each decision."""
    components: ClassVar[tuple[str, ...]] = ()
    """The names in a vector of the game's continuous form, whichever form the options select."""
    config_model: type[Config]
    """Its options: a subclass of `GameConfig`."""
    position_model: type[Position]
    """The keys of its positions: a subclass of `Model`."""
    agents: ClassVar[str | None] = None
    """Where its `GameAgents` are, as `module:name`. Another version does not inherit them."""
    presenter: ClassVar[str | None] = None
    """Likewise for the `Presenter` that lays out the browser's table of one of our own games."""
    rules_template: ClassVar[str | os.PathLike[str] | None] = None
    """The file that `rules_text` is made from. Another version does not inherit it."""
    c_math: bool = False
    """Whether it plays on the C library's functions in place of `portable_math`."""

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if "name" in vars(cls) or "version" in vars(cls):
            cls.agents, cls.presenter = vars(cls).get("agents"), vars(cls).get("presenter")
            cls.rules_template = vars(cls).get("rules_template")

    def __init__(self, config: Config) -> None:
        self.config = config
        self.seats = config.seats

    @classmethod
    def with_options(cls, config: str | os.PathLike[str] | None = None, **options: Any) -> Self:
        """Returns the game under the options in the TOML file `config`, overridden by `options`."""
        options = options if config is None else overridden(read_config(config), options)
        return cls.from_dict(options)

    @classmethod
    def from_dict(cls, options: Mapping[str, Any]) -> Self:
        game = cls._unstarted(options)
        if game.config.start is not None:
            len(game.start_table)  # which refuses a bad start now, and not at the first deal
        return game

    @classmethod
    def _unstarted(cls, options: Mapping[str, Any]) -> Self:
        return cls(cls.config_model.checked(options, OptionError, f"{cls.name} options"))

    @classmethod
    def versioned_name(cls) -> str:
        return f"{cls.name}_v{cls.version}"

    @classmethod
    def missing_parts(cls) -> list[str]:
        """What a subclass has yet to define."""
        attributes = [name for name in Game.__annotations__ if not hasattr(cls, name)]
        return attributes + sorted(cls.__abstractmethods__)

    @abstractmethod
    def configure(self, state: State) -> None:
        """Write the game's own options into a zeroed record."""

    @abstractmethod
    def action_name(self, group: str, index: int) -> str:
        """Words for action `index` of a group, unlike those of any other action."""

    @abstractmethod
    def dump_position(self, state: State) -> dict[str, Any]:
        """The game's own part of a position, for JSON; `position_model` reads it."""

    @abstractmethod
    def load_position(self, state: State, position: Position, rng: np.random.Generator) -> None:
        """Fill a configured record, dealing the rest with `rng`, or raise `PositionError`."""

    def leave_open(self, state: State, position: Position, opening: Record) -> None:
        """Take out of a loaded start what was dealt at random, and describe it in `opening`.

        That is a zeroed record of `rules.opening`, for the kernel `deal_open`. Raise
        `PositionError` if the position would fit only some deals.
        """

    @abstractmethod
    def narrate(self, event: Event) -> str:
        """An announced event as a sentence."""

    @abstractmethod
    def describe(self, seat_view: SeatView) -> str:
        """The view in words. The news, the legal moves and the result are added by the caller."""

    compact_key: ClassVar[str] = ""
    """How to read the views of `describe_compactly`. It follows the rules in a system prompt."""
    abbreviations: ClassVar[Mapping[str, str]] = {}
    """Long names and phrases, and what stands for each in a compact view and its news."""

    def describe_compactly(self, seat_view: SeatView) -> str:
        """A deciding seat's view, or its last, in few tokens. By default it is `describe`'s."""
        return self.describe(seat_view)

    @abstractmethod
    def draw(self, seat_view: SeatView) -> "Image":
        """The view as an RGB picture, always of the same size."""

    def animate(self, before: State, after: State, seat_view: SeatView) -> Iterator["Image"]:
        """The pictures between two decisions, at `FRAMES_A_SECOND`; `seat_view` is of `before`."""
        return iter(())

    def declare_entities(self, at: View) -> Mapping[str, Sequence[Entity]]:
        """Its sets of entities, such as `"cards"`. `at` gives the columns of each section."""
        return {}

    @cached_property
    def entities(self) -> Entities:
        """The cards, seats and disks in the observation, and the actions that name them."""
        declared = self.declare_entities(columns_of(self.layout, self.seats))
        actions = 0 if self.vector else self.actions.total
        return Entities(declared, self.layout, self.seats, self.config.sides, actions)

    @property
    def vector(self) -> Mapping[str, str]:
        """Name and meaning of each component, when the options select continuous actions."""
        return {}

    @property
    def drill(self) -> Drill | None:
        """The drill that the option `start` names, if it names one."""
        if not isinstance(name := self.config.start, str):
            return None
        if name not in self.drills:
            hint = suggestion(name, self.drills) if self.drills else "it has none"
            raise OptionError(f"{self.name} has no drill {quoted(name)}; {hint}")
        return self.drills[name]

    @cached_property
    def start_table(self) -> NDArray[Any]:
        """What drivers begin its games from. It is empty without the option `start`."""
        from touchline.envs.core.starts import start_table  # which loads positions into a `Game`

        return start_table(self)

    def opened(self, states: NDArray[Any], command: Command) -> Command:
        """As `transition.opened`, for an array of one record."""
        if command != Command.DEAL or not len(self.start_table):
            return command
        self.rules.compiled(single_step.begin)(states, self.start_table)
        return Command.SETTLE

    def without_positions(self) -> Self:
        """The game as a stranger's agent is told of it, since a start may name hidden cards."""
        if self.config.start is None or self.drill is not None:
            return self
        return type(self)(self.config.model_copy(update={"start": None})).with_c_math(self.c_math)

    @property
    def rules_text(self) -> str:
        """The rules under these options and how moves are named, as Markdown for a prompt."""
        return rulebook.rules_text(self)

    @cached_property
    def action_names(self) -> tuple[str, ...]:
        groups = self.actions.groups
        return tuple(self.action_name(g.name, index) for g in groups for index in range(g.size))

    @cached_property
    def mask_dtype(self) -> np.dtype[np.void]:
        """A mask as a record, so that kernels know its length when they are compiled."""
        return np.dtype([("legal", np.int8, (self.actions.total,))])

    def ending_name(self, ending: int) -> str:
        code = self.endings(ending) if ending >= 0 else SharedEnding(ending)
        return code.name.lower().replace("_", " ")

    @cached_property
    def observation_scale(self) -> NDArray[np.float32]:
        """The largest size of each column. Divide an observation by it to get -1 to 1."""
        return read_only(np.abs(np.array(self.layout.bounds(self.seats), np.float32)).max(axis=0))

    @property
    def state_size(self) -> int:
        return self.seats * (self.layout.size(self.seats) + 1) + self.num_secrets

    @cached_property
    def state_scale(self) -> NDArray[np.float32]:
        """As `observation_scale`, for `state()`."""
        views = np.tile(self.observation_scale, self.seats)
        rest = np.repeat([1, 255], [self.seats, self.num_secrets])
        return read_only(np.concatenate([views, rest], dtype=np.float32))

    @cached_property
    def _blank(self) -> bytes:
        """A record with the options and no game.

        They are checked again, since `model_copy` or an edit to a deck's dict checks nothing.
        """
        fresh = self._unstarted(self.config.model_dump(mode="json"))
        config, blank = fresh.config, np.zeros(1, dtype=self.rules.record)
        state = record_at(blank)
        state.seats, state.sides, state.max_steps = config.seats, config.sides, config.max_steps
        state.first_player = RANDOM_SEAT if config.first_player == "random" else config.first_player
        state.pays_score = config.reward == "score"
        state.on_illegal = OnIllegal[config.on_illegal.upper()]
        fresh.configure(state)
        return blank.tobytes()

    @cached_property
    def options_hash(self) -> int:
        """32 bits that tell games apart by their version and by all that their kernels read."""
        return zlib.crc32(self.versioned_name().encode() + self._blank)

    def new_records(self, count: int) -> NDArray[Any]:
        """Records that hold the options and no game yet."""
        return np.tile(np.frombuffer(self._blank, dtype=np.uint8), count).view(self.rules.record)

    def with_c_math(self, c_math: bool) -> Self:
        """The same game on the C library's functions, as files of format 1 need it, or off them."""
        twin = object.__new__(type(self))
        twin.__setstate__(self.__getstate__() | {"c_math": c_math})
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """Without the kernels, the record and the entities, which another release may change."""
        derived = ("_blank", "options_hash", "rules", "entities", "start_table")
        return {name: value for name, value in vars(self).items() if name not in derived}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self.c_math:
            vars(self)["rules"] = type(self).rules.with_c_math


AnyGame = Game[Any, Any]


def record_at(records: NDArray[Any], index: int = 0) -> State:
    """One record, with its fields as attributes; writing to it changes the array."""
    return records.view(np.recarray)[index]


def copy_of(records: NDArray[Any]) -> NDArray[Any]:
    """A copy byte by byte, which is many times faster than NumPy's field by field."""
    if records.shape == (1,):  # a change of dtype would take longer than the copy
        return np.frombuffer(bytearray(records.tobytes()), records.dtype)
    return np.ascontiguousarray(records).view(np.uint8).copy().view(records.dtype)


def read_only(records: NDArray[Any]) -> NDArray[Any]:
    view = records.view()
    view.flags.writeable = False
    return view
