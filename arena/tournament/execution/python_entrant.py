"""What runs in a Python entrant's process: that one agent, and nothing else."""

import functools
import random
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from touchline.agents.abilities import abilities
from touchline.agents.ends import Ends
from touchline.agents.fingerprints import Fingerprint
from touchline.agents.fingerprints.files import Access
from touchline.agents.running.answers import Answer, answer_of
from touchline.agents.views import Agent, Views
from touchline.arena.text import printable
from touchline.arena.tournament.entrants import Entrant, UnfitWorkerError
from touchline.arena.tournament.execution.child import ask_parent
from touchline.arena.tournament.execution.questions import Question
from touchline.arena.tournament.storage.outcome import Failure, Fault
from touchline.envs.core.compiled.record import Event
from touchline.envs.core.errors import ActionError, OptionError, OrderError, TouchlineError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.history import Pasts, Recall, ToldHistory
from touchline.envs.core.past import Past
from touchline.envs.core.records import take


class _Process:
    """The state of this process."""

    game: AnyGame
    agent: Agent
    code: Fingerprint | None = None
    """The agent's code as it was before any move."""
    access = Access()
    pasts: dict[int, list[tuple[Past, Past]]]
    """By episode key: the seat's past and a spectator's, at each length of the first."""
    recalling = threading.Lock()


def prepare(game: AnyGame) -> None:
    """Load the compiled code that every agent needs, off the clock."""
    nothing = np.empty(0, dtype=np.int64)
    Views(game, game.new_records(0), nothing, nothing.view(np.uint64))


def search_last(folder: str) -> None:
    if folder not in sys.path:
        sys.path.append(folder)


def _made(entrant: Entrant, seed: int) -> Agent:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)
    return entrant.load(_Process.game)


def _preload(entrant: Entrant) -> None:
    """Imports and caches may draw or seed, once in a process, so no chunk gets the first load.

    Each new process checks, so an edit in mid-run or one worker's stale copy is noticed too. It
    does so after the load, as the trial did, because that may add to the path of imports.
    """
    prepare(_Process.game)
    try:
        with _Process.access.watched():
            _made(entrant, 0)
    except OptionError as refusal:
        if entrant.named is not None:
            entrant.require_unchanged(entrant.named.code_fingerprint())
        if isinstance(refusal.__cause__, ImportError):
            raise UnfitWorkerError(str(refusal)) from refusal
        raise
    _Process.code = entrant.code_fingerprint(_Process.game)
    entrant.require_unchanged(fingerprint())


def fingerprint() -> Fingerprint:
    return (_Process.code or {}) | _Process.access.fingerprint()


def load(game: AnyGame, entrant: Entrant, seed: int) -> bool:
    """Make the agent anew. Returns whether it wants to hear of the games' ends."""
    _Process.game, _Process.pasts = game, {}
    try:
        if _Process.code is None:
            _preload(entrant)
        _Process.agent = _made(entrant, seed)
    except BaseException as failure:  # the user's code may even call `exit`
        traceback.print_exc()
        cause = str(failure) if isinstance(failure, TouchlineError) else repr(failure)
        is_unfit = isinstance(failure, UnfitWorkerError | ImportError)
        raise (UnfitWorkerError if is_unfit else OptionError)(printable(cause, 1000)) from None
    return abilities(_Process.agent).hears_ends


def _pasts(question: Question, index: int, seat: int) -> Pasts:
    """Asked for only when the agent needs them, since the worker must play the game again."""
    key = int(question.episode_keys[index])
    with _Process.recalling:
        if (told := ask_parent(question.number, index, key)) is None:
            raise OrderError("these views are of a game that is over, and its history is gone")
        (length, entries), links = told, _Process.pasts.setdefault(key, [(Past(), Past())])
        for entry in entries:
            own, public = links[-1]
            is_public = isinstance(entry, Event)
            links.append((Past(own, entry), Past(public, entry) if is_public else public))
    return dict(zip((seat, None), links[length], strict=True))


def _guarded(call: Callable[[], Any]) -> Any:
    try:
        with _Process.access.watched():
            return call()
    except ActionError as refusal:
        return Failure(Fault.ILLEGAL, str(refusal))
    except BaseException as failure:
        traceback.print_exc()
        return Failure(Fault.ERROR, "".join(traceback.format_exception_only(failure)).strip())
    finally:
        sys.stderr.flush()


def answer(question: Question) -> Answer | Failure:
    game = _Process.game

    @functools.cache
    def recall(index: int) -> Recall:
        world = take(question.states(game), [index])
        told = functools.partial(_pasts, question, index, int(world["seat"][0]))
        return Recall(ToldHistory(game, world, told), 0, world)

    views = question.views(game, recall)
    given: Answer | Failure = _guarded(lambda: answer_of(_Process.agent, views))
    return given


def game_over(*columns: Any) -> Failure | None:
    ends = Ends(_Process.game, *columns)
    said = _guarded(lambda: abilities(_Process.agent).game_over(ends))
    return said if isinstance(said, Failure) else None
