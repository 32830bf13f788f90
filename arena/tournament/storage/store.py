"""`results.sqlite`: a row for each chunk. SQLite makes a write whole or void, whatever stops it."""

import contextlib
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path

from touchline.arena.tournament.plan import Plan
from touchline.arena.tournament.schedule import Chunk
from touchline.arena.tournament.storage.outcome import Outcome
from touchline.envs.core.errors import OptionError
from touchline.envs.core.files import Format

RESULTS_FORMAT = Format[sqlite3.Connection]()
_BUSY_SECONDS = 60
_SCHEMA = """
    BEGIN;
    CREATE TABLE plan (fingerprint TEXT NOT NULL);
    CREATE TABLE lots (
        at_table INTEGER, number INTEGER,
        games BLOB NOT NULL, actions BLOB NOT NULL, reasons BLOB NOT NULL,
        PRIMARY KEY (at_table, number)
    );
    INSERT INTO plan VALUES ('{}');
    PRAGMA user_version = {};
    COMMIT;
"""


class Store:
    def __init__(self, database: sqlite3.Connection, subject: str) -> None:
        self._database, self._subject = database, subject

    def add(self, chunk: Chunk, outcome: Outcome) -> None:
        row = chunk.pairing, chunk.number, *outcome
        self._database.execute("INSERT INTO lots VALUES (?, ?, ?, ?, ?)", row)

    def commit(self) -> None:
        self._database.commit()

    def holds(self, pairing: int, number: int) -> bool:
        query = "SELECT 1 FROM lots WHERE at_table = ? AND number = ?"
        return bool(self._database.execute(query, (pairing, number)).fetchall())

    def get(self, chunk: Chunk) -> Outcome:
        query = "SELECT games, actions, reasons FROM lots WHERE at_table = ? AND number = ?"
        with contextlib.suppress(zlib.error, ValueError, TypeError):
            outcome = Outcome(
                *self._database.execute(query, (chunk.pairing, chunk.number)).fetchone()
            )
            if len(outcome.rows()) == chunk.size:
                return outcome
        raise OptionError(f"{self._subject} is damaged at game {chunk.first_game:,}")


@contextlib.contextmanager
def opened(path: Path, plan: Plan, create: bool) -> Iterator[Store]:
    """The store of this plan. A failure to read or write it becomes one clear error."""
    subject = f"results file {str(path)!r}"
    if not create and not path.is_file():
        raise OptionError(f"there is no {subject}")
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            if create and not database.execute("SELECT 1 FROM sqlite_master").fetchall():
                database.executescript(_SCHEMA.format(plan.fingerprint(), RESULTS_FORMAT.version))
            [(version,)] = database.execute("PRAGMA user_version")
            RESULTS_FORMAT.migrated(database, version, subject)
            if [*database.execute("SELECT fingerprint FROM plan")] != [(plan.fingerprint(),)]:
                raise OptionError(f"{subject} does not belong to the tournament.json beside it")
            yield Store(database, subject)
    except sqlite3.OperationalError as failure:
        raise OSError(f"cannot use {subject}: {failure}") from None
    except (sqlite3.DatabaseError, zlib.error) as failure:
        raise OptionError(f"{subject} is damaged: {failure}") from None
