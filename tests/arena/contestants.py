"""Agents that misbehave, and one that draws on state of its own."""

import contextlib
import ctypes
import functools
import hashlib
import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil

from touchline.agents import Abilities


def first_legal(views):
    return views.action_mask.argmax(axis=1)


def _hang():
    ctypes.PyDLL(None).sleep(600)  # holds the GIL, as a loop in compiled code would


FAULTS = {
    "raise": lambda: 1 / 0,
    "exit": sys.exit,
    "crash": lambda: os._exit(3),
    "hang": _hang,
}


def faulty(game, fault, one_in=1):
    """Fails in the decisions whose seeds divide by `one_in`."""

    def agent(views):
        actions, cursed = first_legal(views), views.seeds % one_in == 0
        if fault == "mask":
            return np.where(cursed, views.action_mask.argmin(axis=1), actions)
        if fault == "range":
            return np.where(cursed, -1, actions)
        if cursed.any():
            FAULTS[fault]()
        return actions

    return agent


def once(game, marker, fault):
    """Fails in one call of all, across processes; or is killed there."""

    def agent(views):
        if not Path(marker).exists():
            Path(marker).touch()
            os.kill(os.getpid(), signal.SIGKILL) if fault == "kill" else FAULTS[fault]()
        return first_legal(views)

    return agent


def slow_to_start(game, seconds):
    """Takes `seconds` for each decision of its first calls, up to 16 decisions."""
    left = [16]

    def agent(views):
        time.sleep(seconds * min(max(left[0], 0), len(views)))
        left[0] -= len(views)
        return first_legal(views)

    return agent


def moody(game, seed=None):
    """Draws from a generator of its own and from the global ones, and prints."""
    rng = np.random.default_rng(seed)
    print("moody is here")

    def agent(views):
        shape = views.action_mask.shape
        noise = rng.random(shape) + random.random() * np.random.random(shape)
        return (views.action_mask * (1 + noise)).argmax(axis=1)

    return agent


@functools.cache
def _model():
    return np.random.random()  # as a network's layers draw their first weights


def cached(game):
    """Plays by the global generator and the hash of a word. Only its first load makes its model."""
    _model()

    def agent(views):
        noise = np.random.random(views.action_mask.shape)
        return (views.action_mask * (1 + np.roll(noise, hash("word") % 9973))).argmax(axis=1)

    return agent


def _worker():
    """Its pid. Between lie this process's supervisor and, on Linux, the template and its own."""
    return psutil.Process().parents()[3 if sys.platform == "linux" else 1].pid


def gated(game, gate):
    """Plays like `moody`. One batch takes the file `gate`, leaves its worker's pid, and hangs."""
    agent, episodes = moody(game, seed=1), set()

    def gated_agent(views):
        # An agent with memory gets what it needs on every backend, or it forfeits here.
        assert all(views.first | [episode in episodes for episode in views.episode])
        episodes.update(views.episode)
        assert "You see:" in views.history(0)
        if len(views) > 1:
            with contextlib.suppress(FileNotFoundError):
                Path(gate).unlink()
                Path(f"{gate}.{_worker()}").touch()
                _hang()
        return agent(views)

    return gated_agent


def start_helpers():
    """A child, one in a session of its own, and such a one whose parent has gone; their pids."""
    helpers = [subprocess.Popen(["sleep", "120"], start_new_session=own) for own in (False, True)]
    orphan = subprocess.check_output(
        "sleep 120 > /dev/null & echo $!", shell=True, start_new_session=True
    )
    return [*(helper.pid for helper in helpers), int(orphan)]


def with_helpers(game, note):
    """Its first batch starts processes, writes their pids to the file `note`, and hangs."""

    def agent(views):
        if len(views) > 1:
            Path(f"{note}.part").write_text(" ".join(map(str, start_helpers())))
            Path(f"{note}.part").rename(note)
            _hang()
        return first_legal(views)

    return agent


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def worker_stuck_at(gate):
    """Waits for `gated` to hang; returns the pid of the worker that it plays for."""
    [note] = until(lambda: list(gate.parent.glob(f"{gate.name}.*")))
    note.unlink()
    return int(note.suffix[1:])


class Reporter(Abilities):
    """Writes all that `Views` give it to the file `note`, with its process and its games' ends."""

    def __init__(self, game, note):
        self._note = note

    def _write(self, **line):
        with open(self._note, "a") as note:
            note.write(json.dumps(line | {"pid": os.getpid()}) + "\n")

    def __call__(self, views):
        for row in range(len(views)):
            seat, world = f"player_{views.seat[row]}", views.determinize(row, seed=1)
            copies = views.batch(2, history=True).env(2 * row + 1)
            world.step(first_legal(views)[row])
            given = [
                views.observation[row].tolist(),
                views.action_mask[row].tolist(),
                bool(views.first[row]),
                views.describe(row, since_last_decision=True),
                world.position(),
                [world.history(agent) for agent in (None, *world.possible_agents)],
                copies.position(),
                copies.information_state(seat),
                views.history(row),
                views.information_state(row),
            ]
            self._write(
                given=hashlib.sha256(repr(given).encode()).hexdigest(),
                seed=int(views.seeds[row]),
                episode=int(views.episode[row]),
                seat=int(views.seat[row]),
            )
        return first_legal(views)

    def game_over(self, ends):
        for episode, score in zip(ends.episode.tolist(), ends.score.tolist(), strict=True):
            self._write(episode=episode, score=score)


def looking_back(game):
    """Asks for the history of its last views only after that of the present ones."""
    earlier = []

    def agent(views):
        now = {episode: views.history(row) for row, episode in enumerate(views.episode)}
        for kept in earlier:
            for row, episode in enumerate(kept.episode):
                if episode in now:
                    then = kept.history(row)
                    assert then == now[episode][: len(then)] != now[episode]
        earlier[:] = [views]
        return first_legal(views)

    return agent


def loads_once(game, marker):
    """After its first crash, it cannot be loaded again."""
    if Path(marker).exists():
        raise RuntimeError("the licence has run out")
    return lambda views: (Path(marker).touch(), os._exit(3))


def by_the_clock(game, seconds):
    """Takes `seconds` over each decision, and raises unless its clock shows that."""
    used = {}

    def agent(views):
        for episode, left in zip(views.episode, views.clock, strict=True):
            assert 0 <= left <= used.get(episode, np.inf) - seconds
            used[episode] = left
        time.sleep(seconds * len(views))
        return first_legal(views)

    return agent
