"""Trying one agent as a tournament runs it: in whole games, and at every kind of decision."""

import contextlib
import os
import secrets
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from touchline.agents.game_agents import has_heuristic
from touchline.agents.registry import versioned
from touchline.agents.running.builtin import heuristic_agent, random_agent
from touchline.agents.running.runner import Runner
from touchline.arena.text import printable
from touchline.arena.tournament.entrants import Entrant, entrant_of
from touchline.arena.tournament.execution.agent_process import Run
from touchline.arena.tournament.execution.forfeits import STOPPAGES, Contestant
from touchline.arena.tournament.execution.jobs import games_against_random, try_loading, working
from touchline.arena.tournament.execution.pool import Pool, end_processes
from touchline.arena.tournament.storage.outcome import Failure
from touchline.envs.core import seat_view
from touchline.envs.core.decision_kinds import decision_kinds, open_groups
from touchline.envs.core.game import AnyGame
from touchline.envs.core.records import take
from touchline.envs.core.support.release import RELEASE

_SURVEY_GAMES, _SURVEY_STEPS = 256, 800
_TRIES_OF_A_KIND = 3
_MOST_STOPPAGES = 3
_GROWTH = 4


@dataclass
class Problem:
    """All the failures of one fault in one place, with the first as an example."""

    fault: str
    place: str
    reason: str
    view: str | None
    count: int = 1


@dataclass
class Findings:
    game: str
    agent: str
    problems: list[Problem] = field(default_factory=list)
    games: int = 0
    kinds: int = 0
    """Of decision, at which it was tried."""
    untried_actions: list[str] = field(default_factory=list)
    """The groups of actions that were open in none of those."""
    seconds_alone: float | None = None
    """For a decision that comes in a batch of its own."""
    batch: int = 0
    """The games at once in which the next two were measured."""
    decisions_a_second: float | None = None
    """In the agent's own time."""
    decisions_a_second_in_all: float | None = None
    """With the time for the games, and for making their messages."""
    error_output: str = ""

    def note(self, failure: Failure, place: str, view: str | None = None) -> None:
        fault = failure.fault.name.lower()
        for problem in self.problems:
            if (problem.fault, problem.place) == (fault, place):
                problem.count += 1
                return
        self.problems.append(Problem(fault, place, printable(failure.detail, 1000), view))

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"ok": not self.problems}


def _every_kind(runner: Runner) -> Iterator[tuple[int, int]]:
    """Plays games, and stops at the first few decisions of each kind: the kind, and the row."""
    game, rows, seen = runner.game, np.arange(runner.size), Counter[int]()
    players = random_agent(game), (heuristic_agent if has_heuristic(game) else random_agent)(game)
    for step in range(_SURVEY_STEPS):
        while len(over := rows[runner.over]):
            runner.deal(over, np.zeros((len(over), game.seats), dtype=np.int64))
            runner.run()
            if runner.over.all():  # nobody ever has a choice
                return
        masks = runner.look(runner.states["seat"].astype(np.int64))[1]
        kinds, firsts = np.unique(decision_kinds(game, runner.states, masks), return_index=True)
        for kind, row in zip(kinds.tolist(), firsts.tolist(), strict=True):
            if seen[kind] < 1 + _TRIES_OF_A_KIND * step // _SURVEY_STEPS:  # early, and late
                seen[kind] += 1
                yield kind, row
        for half, player in enumerate(players):
            runner.submit(rows[half::2], player(runner.views(rows[half::2])))
        runner.run()


def _try_every_kind(pool: Pool, entrant: Entrant, findings: Findings) -> None:
    game, seeds = pool.run.game, np.arange(_SURVEY_GAMES, dtype=np.uint64)
    runner = Runner.dealt(game, [None], np.zeros((len(seeds), game.seats), np.int64), seeds, seeds)
    runner.run()
    run = replace(pool.run, game_seconds=None)
    contestant = Contestant(run, runner, partial(pool.process, entrant, 0, 0), forgives_kills=False)
    tried, stoppages = set[int](), 0
    for kind, row in _every_kind(runner):
        tried.add(kind)
        if failure := contestant.try_alone(row):
            state, groups = take(runner.states, [row]), ", ".join(open_groups(game, kind))
            view = seat_view.describe(game, state, int(state["seat"][0]))
            findings.note(failure, f"a choice of {groups}" if groups else "a decision", view)
            if (stoppages := stoppages + (failure.fault in STOPPAGES)) == _MOST_STOPPAGES:
                break
    findings.kinds = len(tried)
    if contestant.decisions:
        findings.seconds_alone = contestant.seconds / contestant.decisions
    if stoppages == _MOST_STOPPAGES:  # it was given up on
        return
    opened = {name for kind in tried for name in open_groups(game, kind)}
    groups_of_game = () if game.vector else game.actions.groups
    findings.untried_actions = [one.name for one in groups_of_game if one.name not in opened]


def _play_games(pool: Pool, entrant: Entrant, findings: Findings, seconds: float) -> None:
    """Ever more at once, up to a tournament's most, while the next lot should still fit."""
    sides, deals, spent = pool.run.game.config.sides, 1, 0.0
    while True:
        games = games_against_random(pool, entrant, findings.games, deals * sides)
        start = time.perf_counter()
        games.play()
        taken = time.perf_counter() - start
        findings.games += deals * sides
        for failure in games.failures.values():
            findings.note(failure, "whole games")
        for failure in filter(None, (one.failure_at_end for one in games.contestants)):
            findings.note(failure, "the end of a game")
        decisions = sum(one.decisions for one in games.contestants)
        if own := sum(one.seconds for one in games.contestants):
            findings.batch, findings.decisions_a_second = deals * sides, decisions / own
            findings.decisions_a_second_in_all = decisions / taken
        more, spent = min(deals * _GROWTH, entrant.entry.lot // sides), spent + taken
        if findings.problems or more <= deals or spent + own * more / deals > seconds:
            return
        deals = more


def check_agent(
    game: AnyGame, agent: str, seconds: float, move_timeout: float, game_clock: float | None
) -> Findings:
    """`seconds` is about the most that its whole games take, if one deal does not take more."""
    name = printable(versioned(agent, game))
    findings = Findings(game.versioned_name(), name)
    run = Run(secrets.token_hex(8), RELEASE, game, move_timeout, os.getcwd(), game_clock)
    entrant = replace(entrant_of(name, agent, game, clocked=True), remote=True)
    with contextlib.ExitStack() as stack:
        stack.callback(end_processes)
        output = b""
        if entrant.refusal is None:
            entrant, output = try_loading(run, entrant)
        if entrant.refusal is not None:
            findings.problems.append(Problem("load", "its start", entrant.refusal, None))
        else:
            with working(run) as pool:
                _play_games(pool, entrant, findings, seconds)
                _try_every_kind(pool, entrant, findings)
                output += pool.error_output().get(name, b"")
    findings.error_output = output.decode(errors="replace")
    return findings
