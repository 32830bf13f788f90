"""What runs in an `AgentProcess`: users' agents, and nothing else."""

import random
import sys
import threading
import traceback
from typing import ClassVar

import numpy as np

from touchline.agents.fingerprints import Fingerprint, changed
from touchline.agents.fingerprints.files import Access
from touchline.agents.running.answers import Answer, answer_of
from touchline.agents.running.move_log import Question
from touchline.agents.views import Agent, Views
from touchline.arena.text import printable
from touchline.arena.tournament.entrants import Entrant
from touchline.arena.tournament.execution import supervisor
from touchline.arena.tournament.storage.outcome import Failure, Fault
from touchline.envs.core.errors import ActionError, OptionError, TouchlineError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.history import History

_IDLE_SECONDS = 60


class _Process:
    """The state of the child process."""

    game: AnyGame
    agents: dict[int, tuple[Agent, Access]]
    histories: dict[int, tuple[int, History]]
    preloaded: ClassVar[dict[str, tuple[Fingerprint, Access]]] = {}
    """Each agent's code as it was before any move, and the files that it has opened."""
    idle_timer: threading.Timer | None = None


def _seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


def begin(game: AnyGame, folder: str) -> None:
    if _Process.idle_timer is not None:
        _Process.idle_timer.cancel()
    if folder not in sys.path:
        sys.path.append(folder)
    _Process.game, _Process.agents, _Process.histories = game, {}, {}
    nothing = np.empty(0, dtype=np.int64)
    Views(game, game.new_records(0), nothing, nothing.view(np.uint64))  # loads code, off the clock


def _preload(entrant: Entrant) -> None:
    """Imports and caches may draw or seed, once in a process, so no chunk gets the first load.

    Each new process checks, so an edit in mid-run or one worker's stale copy is noticed too. It
    does so after the load, as the trial did, because that may add to the path of imports.
    """
    _seed_globals(0)
    with (access := Access()).watched():
        entrant.load(_Process.game)
    code, stored = entrant.code_fingerprint(_Process.game), entrant.entry.fingerprint
    if stored and (part := changed(stored, code | access.fingerprint())):
        raise OptionError(
            f"agent {quoted(entrant.entry.name)} is not the one that began this tournament: "
            f"{part} has changed. Put it back, or choose another folder"
        )
    _Process.preloaded[entrant.entry.name] = code, access


def fingerprint(entrant: Entrant) -> Fingerprint:
    code, access = _Process.preloaded[entrant.entry.name]
    return code | access.fingerprint()


def load(number: int, entrant: Entrant, seed: int) -> None:
    try:
        if entrant.entry.name not in _Process.preloaded:
            _preload(entrant)
        _, access = _Process.preloaded[entrant.entry.name]
        _seed_globals(seed)
        _Process.agents[number] = entrant.load(_Process.game), access
    except TouchlineError as refusal:
        raise OptionError(printable(str(refusal), 1000)) from None
    except BaseException as failure:  # the user's code may even call `exit`
        cause = printable(repr(failure))
        raise OptionError(f"cannot load agent {quoted(entrant.entry.name)}: {cause}") from None


def answer(number: int, question: Question) -> Answer | Failure:
    game, (content, seeds, keys, log) = _Process.game, question
    states, log.histories = content.reshape(-1).view(game.rules.record), _Process.histories
    views = Views(game, states, np.arange(len(states)), seeds.copy(), keys, log)
    agent, access = _Process.agents[number]
    try:
        with access.watched():
            return answer_of(agent, views)
    except ActionError as refusal:
        return Failure(Fault.ILLEGAL, str(refusal))
    except BaseException as failure:
        return Failure(Fault.ERROR, "".join(traceback.format_exception_only(failure)).strip())


def exit_when_idle() -> None:
    """Nobody tells a cluster's workers that a tournament is over, so an idle process leaves."""
    _Process.idle_timer = threading.Timer(_IDLE_SECONDS, supervisor.leave)
    _Process.idle_timer.start()
