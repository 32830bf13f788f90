"""One process's turns in many games at once, and finding the games that a failure costs."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.programs.protocol import GarbageError
from touchline.agents.running.answers import Answer
from touchline.agents.running.runner import Rows, Runner
from touchline.arena.tournament.entrants import UnfitWorkerError
from touchline.arena.tournament.execution.agent_process import AgentProcess, Run
from touchline.arena.tournament.execution.questions import Questions
from touchline.arena.tournament.storage.outcome import Failure, Failures, Fault
from touchline.envs.core.errors import ActionError, OptionError
from touchline.envs.core.support.processes import DiedError, LateError

MAX_STOPPAGES = 8
"""Failures in a row that end an agent's process, after which it is not waited for again."""
STOPPAGES = (Fault.TIMEOUT, Fault.CRASH, Fault.GARBAGE)
_GRACE_SECONDS = 1
"""Past the game clock, since a kill would cost the agent its memory of the other games."""


def _split(rows: Rows, answer: Answer) -> tuple[NDArray[Any], Failures]:
    """The actions of the rows that were understood, and the failures of the others."""
    failures = {int(rows[n]): Failure(Fault.ILLEGAL, why) for n, why in answer.misread.items()}
    return np.delete(answer.actions, list(answer.misread), axis=0), failures


class Contestant:
    """One process of an entrant, in the games of one runner.

    `start` gives the process, at first and after each stoppage. If it `forgives_kills`, a kill from
    outside raises `DiedError`, and counts against no agent.
    """

    def __init__(
        self, run: Run, runner: Runner, start: Callable[[], AgentProcess], forgives_kills: bool
    ) -> None:
        self._run, self._runner, self._start = run, runner, start
        self._forgives_kills, self._questions = forgives_kills, Questions(runner)
        self._process: AgentProcess | Failure | None = None
        """A `Failure` once it has failed to load."""
        self._spent = np.zeros((runner.size, runner.game.seats))
        self._too_slow_for_batches = False
        self.failure_at_end: Failure | None = None
        self.seconds, self.decisions = 0.0, 0
        """Of all its answers."""

    def move(self, rows: Rows) -> Failures:
        """Queue an action or a forfeit in each of these games."""
        runner = self._runner
        actions, failures = self._ask(rows)
        if failures:
            rows = rows[~np.isin(rows, list(failures))]
        if lost := self._illegal(rows, actions) | self._out_of_time(rows):
            kept = ~np.isin(rows, list(lost))
            rows, actions, failures = rows[kept], actions[kept], failures | lost
        if failures:
            runner.forfeit(np.array(list(failures)))
        if len(rows):
            runner.submit(rows, actions)
        return failures

    def try_alone(self, row: int) -> Failure | None:
        """Ask for one game's decision as the first of an episode, and play no move."""
        rows = np.array([row])
        self._questions = Questions(self._runner)
        actions, failures = self._ask(rows)
        return (failures or self._illegal(rows, actions)).get(row)

    def tell_ends(self, rows: Rows, seats: Rows) -> None:
        """The games are over, so a failure costs nothing. A stoppage is not waited for twice."""
        process, earlier = self._process, self.failure_at_end
        if not (isinstance(process, AgentProcess) and process.is_running and process.hears_ends):
            return
        if earlier is None or earlier.fault not in STOPPAGES:
            try:
                self.failure_at_end = process.tell(self._questions.ends(rows, seats)) or earlier
            except DiedError as end:
                self.failure_at_end = Failure(Fault.CRASH, f"its process ended with {end}")
            except LateError:
                self.failure_at_end = Failure(Fault.TIMEOUT, f"over {self._run.move_seconds:g} s")

    def ready(self) -> AgentProcess | Failure:
        process = self._process
        if process is None or (isinstance(process, AgentProcess) and not process.is_running):
            self._questions.begin_anew()
            try:
                process = self._start()
            except UnfitWorkerError:
                raise
            except OptionError as refusal:
                process = Failure(Fault.CRASH, f"it did not load again: {refusal}")
            except DiedError as end:
                process = self._crash(end)
            self._process = process
        return process

    def _crash(self, end: DiedError) -> Failure:
        if end.from_outside and self._forgives_kills:
            raise end
        return Failure(Fault.CRASH, f"its process ended with {end}")

    def _illegal(self, rows: Rows, actions: NDArray[Any]) -> Failures:
        if self._runner.game.config.on_illegal == "random":
            return {}
        illegal = self._runner.illegal(rows, actions)
        return {row: Failure(Fault.ILLEGAL, cause) for row, cause in illegal.items()}

    def _clock(self, rows: Rows) -> NDArray[np.float64] | None:
        if (seconds := self._run.game_seconds) is None:
            return None
        left: NDArray[np.float64] = seconds - self._spent[rows, self._runner.states["seat"][rows]]
        return left

    def _out_of_time(self, rows: Rows) -> Failures:
        if (clock := self._clock(rows)) is None:
            return {}
        failure = Failure(Fault.CLOCK, f"it used up its {self._run.game_seconds:g} s for the game")
        return dict.fromkeys(rows[clock < 0].tolist(), failure)

    def _ask(self, rows: Rows) -> tuple[NDArray[Any], Failures]:
        """The actions of the rows that did not fail, and the failures by row."""
        seeds, together = self._runner.seeds_to_act(rows), None
        if len(rows) > 1 and not self._too_slow_for_batches:
            together = self._answer(rows, seeds)
            if not isinstance(together, Failure):
                return _split(rows, together)
        before = self.seconds
        answers = self._one_by_one(rows, seeds)
        if isinstance(together, Failure) and not any(isinstance(one, Failure) for one in answers):
            is_slow = self.seconds - before > self._run.move_seconds / 2
            if together.fault == Fault.TIMEOUT and is_slow:
                self._too_slow_for_batches = True
            else:  # a failure that no game repeats alone still costs one
                answers[0] = together
        actions, failures = list[Any](), Failures()
        for place, answer in enumerate(answers):
            if isinstance(answer, Failure):
                failures[int(rows[place])] = answer
            else:
                understood, misread = _split(rows[place : place + 1], answer)
                actions.extend(understood)
                failures |= misread
        return np.array(actions), failures

    def _one_by_one(self, rows: Rows, seeds: NDArray[np.uint64]) -> list[Answer | Failure]:
        answers: list[Answer | Failure] = []
        stoppages = 0
        for row in range(len(rows)):
            answers.append(answer := self._answer(rows[row : row + 1], seeds[row : row + 1]))
            if not isinstance(answer, Failure) or answer.fault not in STOPPAGES:
                stoppages = 0
            elif (stoppages := stoppages + 1) == MAX_STOPPAGES and answer is not self._process:
                detail = f"not asked, after {MAX_STOPPAGES} such failures in a row"
                answers += [Failure(answer.fault, detail)] * (len(rows) - len(answers))
                break
        return answers

    def _answer(self, rows: Rows, seeds: NDArray[np.uint64]) -> Answer | Failure:
        """The games of one call share its time equally."""
        if isinstance(process := self.ready(), Failure):
            return process
        seconds = self._run.move_seconds
        if (clock := self._clock(rows)) is not None:
            clock = clock.clip(0)
            seconds = min(seconds, len(rows) * clock.max() + _GRACE_SECONDS)
        question = self._questions.about(rows, seeds, clock)
        try:
            answer = process.ask(question, self._questions, seconds)
        except ActionError as refusal:
            answer = Failure(Fault.ILLEGAL, str(refusal))
        except GarbageError as flaw:
            return Failure(Fault.GARBAGE, str(flaw))
        except DiedError as end:
            return self._crash(end)
        except LateError:
            if seconds < self._run.move_seconds:
                return Failure(Fault.TIMEOUT, "no move before its clock ran out")
            return Failure(Fault.TIMEOUT, f"no move within {seconds:g} s")
        self._spent[rows, self._runner.states["seat"][rows]] += process.seconds / len(rows)
        self.seconds, self.decisions = self.seconds + process.seconds, self.decisions + len(rows)
        if isinstance(answer, Answer):
            self._questions.note_answer(question)
        return answer
