"""Decisions as a policy's network reads them: features of each view and of each legal move."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.agents.game_agents import agents_of
from touchline.agents.policy import feature_sets, joined_features
from touchline.agents.policy.entity_features import kernel as entity_kernel
from touchline.agents.policy.entity_features.program import built
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array, Function, Record, SetOnce, kernel
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame, copy_of
from touchline.envs.core.thread_pool import ONE_THREAD, Threads

Floats = NDArray[np.float32]
NO_ACTION = -1
OBSERVATION, ENTITIES = "observation", "entities"
"""Every game has these sets: its observation with each action one-hot, and one on its entities."""
AND_ENTITIES = f"+{ENTITIES}"
"""After the name of a game's own set, it names both together."""


class LegalFeatures(NamedTuple):
    """The features of some views, and of the legal moves of each."""

    views: Floats
    moves: Floats
    """The legal moves of all the views, one after another."""
    rows: NDArray[np.int64]
    """The view that each move belongs to."""
    places: NDArray[np.int64]
    """Where each move lies in the flattened `actions`."""
    actions: NDArray[np.int64]
    """A row of legal actions for each view, padded with `NO_ACTION`."""


def num_outputs(game: AnyGame) -> int:
    """A logit for each action; or each component's mean, and then a number for each spread."""
    return 2 * len(game.vector) or game.actions.total


def feature_set_names(game: AnyGame) -> list[str]:
    """A game's own sets describe discrete moves, so its continuous form has none."""
    agents = agents_of(game)
    own = [] if game.vector else [*agents.features]
    joined = [name + AND_ENTITIES for name in own if name not in agents.retired_features]
    return [ENTITIES, OBSERVATION, *own, *joined]


def checked_feature_set(game: AnyGame, name: str) -> str:
    if name not in (known := feature_set_names(game)):
        offered = [one for one in known if one not in agents_of(game).retired_features]
        raise OptionError(f"features must be {' or '.join(offered)}, not {quoted(name)}")
    return name


def default_feature_set(game: AnyGame) -> str:
    """What a new network reads. Only a pick can name an entity for a continuous action."""
    if game.vector:
        picks = agents_of(game).picks
        return OBSERVATION if picks is None else next(iter(picks.features), ENTITIES)
    own = "features_v0" if "features_v0" in agents_of(game).features else ENTITIES
    return str(agents_of(game).training.get("features") or own)


def unnamed_feature_set(game: AnyGame) -> str:
    """What a stored network reads if it names no set."""
    return "features_v0" if "features_v0" in feature_set_names(game) else OBSERVATION


@kernel
def _write_observation(blank: Record, row: Array, legal: Array, view: Array, moves: Array) -> None:
    feature_sets.copy_values(view, row)
    for index in range(len(legal)):
        moves[index, legal[index]] = 1


@entry
def _count_legal(masks: Array, sizes: Array) -> None:
    for row in range(len(masks)):
        for first in range(0, masks.shape[1], 64):
            sizes[row] += bits.popcount(feature_sets.set_from(masks[row], first))


def _write_features(
    start: int,
    stop: int,
    blank: Array,
    observation: Array,
    masks: Array,
    ends: Array,
    out: LegalFeatures,
) -> None:
    """The moves of row `i` end at `ends[i]`."""
    for row in range(start, stop):
        begin, legal, count = ends[row - 1] if row else 0, out.actions[row], 0
        for first in range(0, masks.shape[1], 64):
            word = feature_sets.set_from(masks[row], first)
            while word:
                legal[count], word = first + bits.lowest(word), bits.without_lowest(word)
                out.rows[begin + count], out.places[begin + count] = row, row * len(legal) + count
                count += 1
        view, moves = out.views[row], out.moves[begin : begin + count]
        clear(view)
        clear(moves)
        feature_sets.write(blank[0], observation[row], legal[:count], view, moves)


class Reader(SetOnce):
    """Computes a feature set. Without a name it is `features_v0`, or else the observation."""

    view_size: int
    move_size: int
    bindings: dict[Any, Any]
    """The kernels that compute it, by their stubs."""

    def __init__(self, game: AnyGame, name: str | None = None) -> None:
        self.game, self.name = game, name or unnamed_feature_set(game)
        write: Callable[..., None]
        own = None
        if self.name.endswith(AND_ENTITIES):
            own = Reader(game, self.name.removesuffix(AND_ENTITIES))
            write, (program, view_size, move_size) = joined_features.write, built(game)
            sizes = [view_size + own.view_size, move_size + own.move_size]
        elif self.name == ENTITIES:
            write, (program, *sizes) = entity_kernel.write, built(game)
        elif self.name == OBSERVATION:
            write, program = _write_observation, None
            sizes = [game.layout.size(game.seats), num_outputs(game)]
        else:
            module, program = agents_of(game).features[self.name], None
            write = module.write
            sizes = [part.itemsize // 4 for part in (module.VIEW_FEATURES, module.MOVE_FEATURES)]
        self._program, self._own, (self.view_size, self.move_size) = program, own, sizes
        inner = {joined_features.write_own: own.bindings[feature_sets.write]} if own else {}
        self.bindings = {feature_sets.write: write, **inner}

    def compiled(self, driver: Function) -> Function:
        """`driver` as an entry point, in which `feature_sets.write` computes this set."""
        return self.game.rules.compiled(driver, self.bindings)

    @cached_property
    def _blank_record(self) -> NDArray[Any]:
        module, record = agents_of(self.game).features.get(self.name), self.game.new_records(1)
        return getattr(module, "blank_from", np.asarray)(record)

    def blank(self) -> Any:
        """Its one item is what `feature_sets.write` works in."""
        if (program := self._program) is None:
            return copy_of(self._blank_record)
        program = program._replace(room=program.room.copy())
        if (own := self._own) is None:
            return (program,)
        moves = np.empty((num_outputs(self.game), own.move_size), np.float32)
        return (joined_features.Joined(program, own.blank(), own.view_size, moves),)

    def __call__(
        self, observation: NDArray[Any], mask: NDArray[Any], threads: Threads = ONE_THREAD
    ) -> LegalFeatures:
        """With continuous actions, each of the network's outputs counts as a legal move."""
        game, count = self.game, len(observation)
        shapes = (count, game.layout.size(game.seats)), (count, num_outputs(game))
        mask = np.ones(shapes[1], np.int8) if game.vector else mask
        if (observation.shape, mask.shape) != shapes:
            raise OptionError(f"observations and masks must have the shapes {shapes}")
        masks = np.require(mask != 0, None, ["C"]).view(np.int8)  # a copy, which cannot change
        sizes = np.zeros(count, np.int64)
        _count_legal(masks, sizes)
        ends, total = sizes.cumsum(), sizes.sum()
        out = LegalFeatures(
            views=np.empty((count, self.view_size), np.float32),
            moves=np.empty((total, self.move_size), np.float32),
            rows=np.empty(total, np.int64),
            places=np.empty(total, np.int64),
            actions=np.full((count, sizes.max(initial=1)), NO_ACTION),
        )
        seen = np.require(observation, game.layout.dtype, ["C", "W"])
        write = self.compiled(_write_features)
        threads.map(lambda i, j: write(i, j, self.blank(), seen, masks, ends, out), count)
        return out
