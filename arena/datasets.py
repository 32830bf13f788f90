"""The decisions of a match as a Parquet file: writing it, and reading it as arrays."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.registry import as_stored
from touchline.agents.running.scores import seat_scores
from touchline.agents.views import Agent, look
from touchline.arena.decisions import Decisions
from touchline.arena.documents import Document
from touchline.arena.inputs import agent_files
from touchline.arena.match import MAX_GAMES, Match, MatchResult
from touchline.arena.replay import catalog_game, changed_options
from touchline.envs.core import seat_view
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.errors import OptionError, quoted, suggestion
from touchline.envs.core.game import AnyGame
from touchline.envs.core.migrations.dataset import MIGRATIONS
from touchline.envs.core.support.extras import require_extra
from touchline.envs.core.support.files import MEGABYTE
from touchline.envs.core.support.outputs import Output
from touchline.envs.core.support.validation import Model, flag, whole_number

Columns = dict[str, NDArray[Any]]
HEADER = Document("dataset", MEGABYTE, *MIGRATIONS)
HEADER_KEY = b"touchline"
MAX_READ_BYTES = 4000 * MEGABYTE
_ROW_GROUP_BYTES = 32 * MEGABYTE
# Parquet codes a list number by number, which is eight times slower than a row of bytes.
_PACKED = ("observation", "action_mask", "state")


class Header(Model):
    game: str
    version: int
    options: dict[str, Any]
    agents: tuple[str, ...]
    seed: int
    games: int
    packed: dict[str, str]


def _types(game: AnyGame, state: bool) -> dict[str, np.dtype[Any]]:
    """One row of each column."""
    types: dict[str, Any] = {
        "episode": "<i8",
        "step": "<i4",
        "seat": "i1",
        "agent": "i1",
        "observation": (game.layout.dtype, (game.layout.size(game.seats),)),
        "action_mask": None if game.vector else ("i1", (game.actions.total,)),
        "action": ("<f4", (len(game.vector),)) if game.vector else "<i8",
        "rewards": ("<f8", (game.seats,)),
        "terminated": "?",
        "truncated": "?",
        "outcome": "<f8",
        "ending": "i1",
        "seed": "<u8",
        "state": ("<f4", (len(game.state_scale),)) if state else None,
    }
    return {name: np.dtype(kind) for name, kind in types.items() if kind is not None}


def _schema(types: dict[str, np.dtype[Any]]) -> Any:
    import pyarrow as pa

    def arrow_type(name: str, row: np.dtype[Any]) -> Any:
        if name in _PACKED:
            return pa.binary(row.itemsize)
        number = pa.from_numpy_dtype(row.base)
        return pa.list_(pa.field("element", number, False), row.shape[0]) if row.shape else number

    return pa.schema([pa.field(name, arrow_type(name, row), False) for name, row in types.items()])


def _columns(match: Match, decisions: Decisions, rows: slice, state: bool) -> Columns:
    game, states, games = match.game, decisions.states[rows], decisions.games[rows]
    seats, ends, episodes = states["seat"].astype(np.int64), decisions.ends, decisions.numbers
    last = states["steps"] == decisions.lengths[games] - 1
    observation, masks = look(game, states, seats)
    return {
        "episode": episodes[games],
        "step": states["steps"],
        "seat": seats,
        "agent": decisions.seating[games, seats],
        "observation": observation,
        "action_mask": masks,
        "action": decisions.actions[rows],
        "rewards": decisions.rewards[rows],
        "terminated": last & (ends["status"][games] == Status.FINISHED),
        "truncated": last & (ends["status"][games] == Status.TRUNCATED),
        "outcome": seat_scores(game, ends)[games, seats],
        "ending": ends["ending"][games],
        "seed": (match.first_seed + episodes[games] // len(match.agents)).astype(np.uint64),
        **({"state": seat_view.whole_states(game, states)} if state else {}),
    }


def _to_arrow(values: NDArray[Any], row: np.dtype[Any], field: Any) -> Any:
    import pyarrow as pa

    values = np.ascontiguousarray(values, dtype=row.base)
    if field.name in _PACKED:
        return pa.Array.from_buffers(field.type, len(values), [None, pa.py_buffer(values)])
    flat = pa.array(values.reshape(-1))
    return pa.FixedSizeListArray.from_arrays(flat, type=field.type) if row.shape else flat


def _to_numpy(values: Any, name: str, row: np.dtype[Any]) -> NDArray[Any]:
    if name in _PACKED:
        return np.frombuffer(values.buffers()[1], row, len(values), values.offset * row.itemsize)
    flat = values.flatten() if row.shape else values
    return np.asarray(flat.to_numpy(zero_copy_only=False)).reshape(len(values), *row.shape)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        # Given a name, pyarrow would take one such as `s3://…` for an address.
        with path.open("rb") as file:
            yield pq.ParquetFile(file, page_checksum_verification=True, pre_buffer=False)
    except (OSError, pa.ArrowException) as failure:
        cause = getattr(failure, "strerror", None) or failure
        raise OptionError(f"cannot read {HEADER.subject(path)}: {cause}") from None


def _has_header(path: Path) -> bool:
    with _opened(path) as file:
        return HEADER_KEY in (file.schema_arrow.metadata or {})


DATASET = Output("dataset", _has_header)


def record(
    game: str | AnyGame,
    agents: Sequence[str | Agent],
    out: str | os.PathLike[str],
    games: int = 100,
    seed: int | None = 0,
    state: bool = False,
    progress: Callable[[int], object] | None = None,
    *,
    overwrite: bool = False,
) -> MatchResult:
    """Play a `Match`, and write a row for each decision to a Parquet file that `Dataset` reads.

    Args:
        game: A game's name, or a game with options.
        agents: One for each seat or for each side, as `Match` takes them.
        out: The file to write, which may be an earlier dataset.
        games: How many games to play.
        seed: Fixes the deals and the agents' luck. `None` draws one.
        state: Whether to add a column with what `env.state()` gives, hidden cards included.
        progress: Is called with the number of games in each chunk that ends.
        overwrite: Whether to replace a file that is no dataset.

    Returns:
        The match's scores.
    """
    require_extra("data", "recording", "pyarrow")
    import pyarrow as pa
    import pyarrow.parquet as pq

    games, state = whole_number("games", games, 1, MAX_GAMES), flag("state", state)
    match = Match(game, agents, seed)
    types = _types(match.game, state)
    header = Header(
        game=match.game.name,
        version=match.game.version,
        options=changed_options(match.game),
        agents=match.names,
        seed=match.seed,
        games=games,
        packed={name: row.base.str for name, row in types.items() if name in _PACKED},
    )
    schema = _schema(types).with_metadata({HEADER_KEY: HEADER.dumps(header.model_dump())})
    group = 1 + _ROW_GROUP_BYTES // sum(row.itemsize for row in types.values())

    def write(decisions: Decisions) -> None:
        for start in range(0, len(decisions.states), group):
            columns = _columns(match, decisions, slice(start, start + group), state)
            arrays = [_to_arrow(columns[field.name], types[field.name], field) for field in schema]
            writer.write_batch(pa.RecordBatch.from_arrays(arrays, schema=schema))

    with (
        DATASET.writing(out, overwrite, agent_files(agents)) as file,
        pq.ParquetWriter(
            file,
            schema,
            compression="zstd",
            use_dictionary=False,
            write_statistics=["episode"],
            write_page_checksum=True,
        ) as writer,
    ):
        return match.play_in_detail(games, write, progress)


class _AgentNames(tuple[str, ...]):
    """Versioned names, among which a baseline can be looked up by its bare name too."""

    def _as_stored(self, name: Any) -> Any:
        newest_first = sorted(self, reverse=True) if isinstance(name, str) else ()
        spellings = name, *(as_stored(name, one) for one in newest_first)
        return next(filter(super().__contains__, spellings), name)

    def __contains__(self, name: object) -> bool:
        return super().__contains__(self._as_stored(name))

    def index(self, name: Any, *bounds: Any) -> int:
        return super().index(self._as_stored(name), *bounds)


class Dataset:
    """Reads a file that `record` wrote as NumPy arrays. `len` gives its number of decisions."""

    game: AnyGame
    """The game, with the options that it was played under."""
    agents: tuple[str, ...]
    """The versioned names that the column `agent` counts in. `index` also takes a bare name."""
    seed: int
    """The match's seed."""
    games: int
    """How many games were played."""
    columns: tuple[str, ...]
    """The names of the file's columns."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        require_extra("data", "reading a dataset", "pyarrow")
        self._path, self._subject = HEADER.checked_path(path), HEADER.subject(path)
        with _opened(self._path) as file:
            self._schema, self._rows = file.schema_arrow, int(file.metadata.num_rows)
        if (text := (self._schema.metadata or {}).get(HEADER_KEY)) is None:
            raise OptionError(f"{self._subject} is not a Touchline dataset: it has no header")
        header = Header.checked(HEADER.parse(text, self._subject), OptionError, self._subject)
        self.game = catalog_game(header.game, header.version, header.options)
        self.agents, self.seed, self.games = _AgentNames(header.agents), header.seed, header.games
        types = _types(self.game, state=True)
        self._types = {name: row for name, row in types.items() if name in self._schema.names}
        self.columns = tuple(self._types)
        for field in _schema(self._types):
            if field not in list(self._schema):
                raise OptionError(
                    f"{self._subject}: the column {field.name} does not suit "
                    f"{self.game.versioned_name()}, whose type for it is {field.type}"
                )

    def __len__(self) -> int:
        return self._rows

    def _chosen(self, columns: Sequence[str]) -> dict[str, np.dtype[Any]]:
        for name in columns:
            if name not in self.columns:
                hint = suggestion(str(name), self.columns)
                raise OptionError(f"{self._subject} has no column {quoted(name)}; {hint}")
        return {name: self._types[name] for name in columns or self.columns}

    def batches(self, *columns: str, size: int = 4096) -> Iterator[Columns]:
        """Read the named columns, or all, as dicts of arrays with up to `size` rows at a time."""
        return self._batches(self._chosen(columns), whole_number("size", size, 1, 2**20))

    def _batches(self, types: dict[str, np.dtype[Any]], size: int) -> Iterator[Columns]:
        with _opened(self._path) as file:
            if not file.schema_arrow.equals(self._schema, check_metadata=True):
                raise OptionError(f"{self._subject} has changed since it was opened")
            for batch in file.iter_batches(size, columns=list(types), use_threads=False):
                yield {
                    name: _to_numpy(batch.column(name), name, row).copy()
                    for name, row in types.items()
                }

    def read(self, *columns: str) -> Columns:
        """Read the named columns, or all, as a dict of arrays with a row a decision: up to 4 GB."""
        types = self._chosen(columns)
        if (size := len(self) * sum(row.itemsize for row in types.values())) > MAX_READ_BYTES:
            raise OptionError(
                f"these columns of {self._subject} take {size // MEGABYTE:,} MB, over the limit of "
                f"{MAX_READ_BYTES // MEGABYTE:,} MB; name fewer, or use batches()"
            )
        arrays, done = {name: np.empty(len(self), row) for name, row in types.items()}, 0
        for batch in self.batches(*types):
            for name, values in batch.items():
                arrays[name][done : done + len(values)] = values
            done += len(values)
        if done != len(self):
            raise OptionError(f"{self._subject} has changed since it was opened")
        return arrays
