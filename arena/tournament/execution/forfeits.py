"""An agent's turn in many games at once, and finding the games that a failure costs."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.running.answers import Answer
from touchline.agents.running.runner import Rows, Runner
from touchline.arena.tournament.execution.agent_process import AgentProcess
from touchline.arena.tournament.storage.outcome import Failure, Failures, Fault

MAX_STOPPAGES = 8
"""Hangs and crashes in a row, after which an agent is not waited for again."""
STOPPAGES = (Fault.TIMEOUT, Fault.CRASH)


def forfeit(failures: Failures, why: Failure, runner: Runner, rows: Rows) -> None:
    """The turn of a retired agent."""
    failures |= dict.fromkeys(rows.tolist(), why)
    runner.forfeit(rows)


def _split(rows: Rows, answer: Answer) -> tuple[NDArray[Any], Failures]:
    """The actions of the rows that were understood, and the failures of the others."""
    failures = {int(rows[n]): Failure(Fault.ILLEGAL, why) for n, why in answer.misread.items()}
    return np.delete(answer.actions, list(answer.misread), axis=0), failures


class RemoteTurn:
    """The turns of one remote agent in one chunk. The games that it loses go into `failures`."""

    def __init__(self, failures: Failures, process: AgentProcess, number: int) -> None:
        self._failures, self._process, self._number = failures, process, number
        self._too_slow_for_batches = False

    def __call__(self, runner: Runner, rows: Rows) -> None:
        actions, failures = self._ask(runner, rows)
        if failures:
            rows = rows[~np.isin(rows, list(failures))]
        if runner.game.config.on_illegal != "random" and (illegal := runner.illegal(rows, actions)):
            failures |= {row: Failure(Fault.ILLEGAL, cause) for row, cause in illegal.items()}
            kept = ~np.isin(rows, list(illegal))
            rows, actions = rows[kept], actions[kept]
        if failures:
            runner.forfeit(np.array(list(failures)))
            self._failures |= failures
        if len(rows):
            runner.submit(rows, actions)

    def _ask(self, runner: Runner, rows: Rows) -> tuple[NDArray[Any], Failures]:
        """The actions of the rows that did not fail, and the failures by row."""
        seeds, together = runner.seeds_to_act(rows), None
        if len(rows) > 1 and not self._too_slow_for_batches:
            together = self._answer(runner, rows, seeds)
            if not isinstance(together, Failure):
                return _split(rows, together)
        answers, seconds = self._one_by_one(runner, rows, seeds)
        if isinstance(together, Failure) and not any(isinstance(one, Failure) for one in answers):
            if together.fault == Fault.TIMEOUT and seconds > self._process.run.move_seconds / 2:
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

    def _answer(self, runner: Runner, rows: Rows, seeds: NDArray[np.uint64]) -> Answer | Failure:
        answer = self._process.ask(self._number, runner.question(rows, seeds))
        if isinstance(answer, Failure) and answer.fault in STOPPAGES:
            runner.begin_new_episodes()  # the agents' memories ended with their process
        return answer

    def _one_by_one(
        self, runner: Runner, rows: Rows, seeds: NDArray[np.uint64]
    ) -> tuple[list[Answer | Failure], float]:
        """Each game's answer, and the time that the agent took for all."""
        answers: list[Answer | Failure] = []
        seconds, stoppages = 0.0, 0
        for row in range(len(rows)):
            self._process.ready()
            start, one = time.perf_counter(), slice(row, row + 1)
            answer = self._answer(runner, rows[one], seeds[one])
            seconds += time.perf_counter() - start
            answers.append(answer)
            if not isinstance(answer, Failure) or answer.fault not in STOPPAGES:
                stoppages = 0
            elif (stoppages := stoppages + 1) == MAX_STOPPAGES:
                detail = f"not asked, after {MAX_STOPPAGES} hangs or crashes in a row"
                answers += [Failure(answer.fault, detail)] * (len(rows) - len(answers))
                break
        return answers, seconds
