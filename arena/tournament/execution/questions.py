"""All that an entrant's process is told about a game. None of it depends on a hidden card."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.agents.ends import Ends
from touchline.agents.running import drivers
from touchline.agents.running.runner import Rows, Runner
from touchline.agents.views import Views
from touchline.envs.core.game import AnyGame
from touchline.envs.core.history import Recall
from touchline.envs.core.past import Entry, Past
from touchline.envs.core.records import as_bytes, take
from touchline.envs.core.seeding import episode_keys, episode_numbers


class Question(NamedTuple):
    """Some decisions, a row each."""

    number: int
    """Among those that the same process has had in these games."""
    worlds: NDArray[np.uint8]
    """The games' records, with all that the seat to act cannot see dealt again from `seeds`."""
    seeds: NDArray[np.uint64]
    episode_keys: NDArray[np.uint64]
    clock: NDArray[np.float64] | None

    def states(self, game: AnyGame) -> NDArray[Any]:
        return self.worlds.reshape(-1).view(game.rules.record)

    def views(self, game: AnyGame, recall: Callable[[int], Recall]) -> Views:
        rows = np.arange(len(self.seeds))
        views = Views(game, self.states(game), rows, self.seeds.copy(), self.episode_keys, recall)
        views.clock = self.clock
        return views


class Questions:
    """Those that one process is asked about a runner's games."""

    def __init__(self, runner: Runner) -> None:
        self._runner, shape = runner, (runner.size, runner.game.seats)
        self._keys = episode_keys(shape[0] * shape[1]).reshape(shape)
        self._met = np.zeros(shape, dtype=bool)
        self._asked: list[tuple[Rows, Rows, NDArray[Any]]] = []
        """The rows of each question, their seats, and how many moves each game had seen."""
        self._sent: dict[int, tuple[Past, int]] = {}
        """By episode key, the latest past that the process has, and its length."""

    def about(
        self, rows: Rows, seeds: NDArray[np.uint64], clock: NDArray[np.float64] | None = None
    ) -> Question:
        states = take(self._runner.states, rows)
        worlds, seats = np.empty_like(states), states["seat"].astype(np.int64)
        self._runner.game.rules.compiled(drivers.determinize)(states, seeds, worlds)
        worlds["acted"] = self._met[rows, seats] << seats
        self._asked.append((rows, seats, states["steps"].copy()))
        keys = self._keys[rows, seats]
        return Question(len(self._asked) - 1, as_bytes(worlds), seeds, keys, clock)

    def note_answer(self, question: Question) -> None:
        rows, seats, _ = self._asked[question.number]
        self._met[rows, seats] = True

    def begin_anew(self) -> None:
        """The process has lost its memory, so each seat's next decision is its `first`."""
        self._met[:] = False
        self._sent.clear()

    def recall(self, number: int, index: int) -> Recall:
        """The true history of one decision, which must stay in this process."""
        rows, _, steps = self._asked[number]
        now = self._runner.recall(int(rows[index]))
        return now._replace(moves=now.moves - int(now.states["steps"][0] - steps[index]))

    def unsent_past(self, number: int, index: int, key: int) -> tuple[int, list[Entry]] | None:
        """How much a seat had seen at a decision, and the entries that its process still lacks.

        It is `None` unless that process was asked this decision.
        """
        if not (0 <= number < len(self._asked) and 0 <= index < len(self._asked[number][0])):
            return None
        row, seat, _ = (int(column[index]) for column in self._asked[number])
        if self._keys[row, seat] != key:
            return None
        history, moves, _ = self.recall(number, index)
        past = link = history.pasts(moves)[seat]
        (sent, length), entries = self._sent.get(key, (None, 0)), []
        while link is not sent and link.before and link.entry:
            entries.append(link.entry)
            link = link.before
        if sent is not None and link is not sent:  # it is earlier than what was sent
            return len(entries), []
        self._sent[key] = past, length + len(entries)
        return length + len(entries), entries[::-1]

    def ends(self, rows: Rows, seats: Rows) -> Ends:
        states = take(self._runner.states, rows)
        episodes = episode_numbers(self._keys[rows, seats], states, seats)
        return Ends.of(self._runner.game, states, seats, episodes)
