"""`results.sqlite`: a row for each chunk. SQLite makes a write whole or void, whatever stops it."""

import contextlib
import sqlite3
import sys
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

from touchline.arena.tournament.plan import TournamentPlan
from touchline.arena.tournament.schedule import Chunk
from touchline.arena.tournament.storage.folder import PLAN
from touchline.arena.tournament.storage.outcome import Outcome
from touchline.envs.core.errors import OptionError
from touchline.envs.core.support.files import Format
from touchline.envs.core.support.folder_lock import NO_LOCKS, Check

RESULTS_FORMAT = Format[sqlite3.Connection]()
COMMIT_SECONDS = 1.0
"""Between commits, each of which waits for the disk."""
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
    def __init__(self, database: sqlite3.Connection, subject: str, still_ours: Check) -> None:
        self._database, self._subject, self._still_ours = database, subject, still_ours
        self._committed = time.monotonic()

    def add(self, chunk: Chunk, outcome: Outcome) -> None:
        """`outcome` holds the games that follow those which the chunk has `stored`."""
        if chunk.stored:
            outcome = self.get(chunk).followed_by(outcome)
        row = chunk.pairing, chunk.number, *outcome
        self._database.execute("INSERT OR REPLACE INTO lots VALUES (?, ?, ?, ?, ?)", row)

    def commit(self) -> None:
        self._still_ours()
        self._database.commit()
        self._committed = time.monotonic()

    def commit_if_due(self) -> None:
        if time.monotonic() - self._committed >= COMMIT_SECONDS:
            self.commit()

    @contextlib.contextmanager
    def committing(self) -> Iterator[None]:
        """What was added is kept, whatever ends the block."""
        try:
            yield
        finally:
            self.commit()

    def count(self, chunk: Chunk) -> int:
        """How many of its games are stored: none, all, or those before the tournament grew."""
        query = "SELECT 1 FROM lots WHERE at_table = ? AND number = ?"
        found = self._database.execute(query, (chunk.pairing, chunk.number)).fetchall()
        return len(self.get(chunk).rows()) if found else 0

    def get(self, chunk: Chunk) -> Outcome:
        query = "SELECT games, actions, reasons FROM lots WHERE at_table = ? AND number = ?"
        with contextlib.suppress(zlib.error, ValueError, TypeError):
            outcome = Outcome(
                *self._database.execute(query, (chunk.pairing, chunk.number)).fetchone()
            )
            if 0 < len(outcome.rows()) <= chunk.size:
                return outcome
        raise OptionError(f"{self._subject} is damaged at game {chunk.first_game:,}")


def _has_locks(folder: Path) -> bool:
    """Tried on the plan, because closing the database's file would drop SQLite's locks on it."""
    if sys.platform != "win32":
        import fcntl

        try:
            with (folder / PLAN).open("rb") as file:
                fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as failure:
            return failure.errno not in NO_LOCKS
    return True


def _connect(path: Path, writes: bool) -> sqlite3.Connection:
    """Without locks, a reader must not write: it would roll a live writer's journal back."""
    if _has_locks(path.parent):
        return sqlite3.connect(path, timeout=_BUSY_SECONDS)
    mode = "rwc" if writes else "ro"
    return sqlite3.connect(f"{path.absolute().as_uri()}?nolock=1&mode={mode}", uri=True)


def _tie(database: sqlite3.Connection, plan: TournamentPlan, subject: str, writes: bool) -> None:
    """A plan that grows is written first, so a kill may leave the results one plan behind."""
    found, own = [*database.execute("SELECT fingerprint FROM plan")], plan.fingerprint()
    if found == [(own,)]:
        return
    if found != [(plan.grown_from,)]:
        raise OptionError(f"{subject} does not belong to the tournament.json beside it")
    if writes:
        with database:
            database.execute("UPDATE plan SET fingerprint = ?", (own,))


@contextlib.contextmanager
def opened(
    path: Path, plan: TournamentPlan, create: bool, still_ours: Check = lambda: None
) -> Iterator[Store]:
    """The store of this plan. A failure to read or write it becomes one clear error."""
    subject = f"results file {str(path)!r}"
    if not create and not path.is_file():
        raise OptionError(f"there is no {subject}")
    try:
        with contextlib.closing(_connect(path, create)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            database.execute("PRAGMA cache_spill = OFF")  # or readers would wait between commits
            if create and not database.execute("SELECT 1 FROM sqlite_master").fetchall():
                database.executescript(_SCHEMA.format(plan.fingerprint(), RESULTS_FORMAT.version))
            [(version,)] = database.execute("PRAGMA user_version")
            RESULTS_FORMAT.migrated(database, version, subject)
            _tie(database, plan, subject, create)
            yield Store(database, subject, still_ours)
    except sqlite3.OperationalError as failure:
        raise OSError(f"cannot use {subject}: {failure}") from None
    except (sqlite3.DatabaseError, zlib.error) as failure:
        raise OptionError(f"{subject} is damaged: {failure}") from None
