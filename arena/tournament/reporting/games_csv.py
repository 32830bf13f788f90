"""`games.csv`: a line for each game."""

import csv
import io
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np

from touchline.agents.running.scores import scores_by_winners
from touchline.arena.tournament.schedule import Chunk, Schedule
from touchline.arena.tournament.storage.outcome import Outcome
from touchline.arena.tournament.storage.tally import ChunkTally
from touchline.envs.core.config import seat_name


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _joined(cells: Iterable[str]) -> str:
    """Always quoted, because some spreadsheets also split at semicolons."""
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL, lineterminator="").writerow(map(_as_text, cells))
    return line.getvalue()


class _Lines:
    """Millions of games share a few seatings and results, so those are put in words once."""

    def __init__(self, schedule: Schedule) -> None:
        self._game = schedule.game
        self._names = [_joined([name]) for name in schedule.plan.names]
        scores = scores_by_winners(schedule.game).tolist()
        self._scores = [",".join(f"{score:.12g}" for score in row) for row in scores]

    def of(self, chunk: Chunk, outcome: Outcome) -> str:
        game, rows, places = self._game, outcome.rows(), chunk.places(self._game)
        codes = places @ 8 ** np.arange(game.seats) << 16
        codes |= rows["winners"].astype(np.int64) << 8 | rows["ending"].view(np.uint8)
        _, examples, kinds = np.unique(codes, return_index=True, return_inverse=True)
        middles = [
            ",".join(self._names[chunk.lineup[place]] for place in places[row].tolist())
            + f",{self._scores[rows['winners'][row]]},{game.ending_name(rows['ending'][row])}"
            for row in examples
        ]
        ends = [",,\n"] * chunk.size
        for row, reason in outcome.forfeits().items():
            ends[row] = f",{rows['seat'][row]},{_joined([reason])}\n"
        pairing = str(chunk.pairing)
        lines = zip(
            range(chunk.first_game, chunk.first_game + chunk.size),
            chunk.seeds().tolist(),
            kinds.tolist(),
            rows["steps"].tolist(),
            ends,
            strict=True,
        )
        return "".join(
            [f"{n},{pairing},{seed},{middles[k]},{steps}{end}" for n, seed, k, steps, end in lines]
        )


def write_games(file: BinaryIO, tally: ChunkTally) -> None:
    seats, lines = range(tally.schedule.game.seats), _Lines(tally.schedule)
    columns = ["game", "table", "seed", *map(seat_name, seats), *(f"score_{s}" for s in seats)]
    columns += ["ending", "decisions", "forfeit_seat", "forfeit_reason"]
    file.write(f"{','.join(columns)}\n".encode())
    for chunk, outcome in tally.counted():
        file.write(lines.of(chunk, outcome).encode())
