"""One generation of a league: the main policy trains, an exploiter answers, and both are rated.

Each of the three goes on from its own files and does nothing once it is done. So a generation that
was killed at any point is finished by doing all of it again.
"""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from touchline.agents.registry import AgentSpec, named_agent
from touchline.agents.training import best_response
from touchline.agents.training.checkpoint import stored_progress
from touchline.agents.training.plan import Plan, Progress
from touchline.agents.training.settings import SELF
from touchline.arena.league import record
from touchline.arena.league.draws import Standings, pool_of, weights_for
from touchline.arena.league.findings import shifts_of
from touchline.arena.league.record import (
    Exploit,
    Generation,
    League,
    exploiter_name,
    main_name,
)
from touchline.arena.text import printable
from touchline.arena.tournament.run import run_tournament
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.files import replacing
from touchline.envs.core.support.validation import composed

_BOUND_GAMES = 10
"""An exploiter's score rests on so many times the games of a pairing."""
CURVE_GAMES = 20
"""Few, as the tournament is what rates the members."""


class StoppedError(Exception):
    """The league was asked to stop, and has saved what it had."""


def _budget(plan: Plan, share: float) -> dict[str, Any]:
    return {
        "minutes": plan.minutes and plan.minutes * share,
        "steps": plan.steps and math.ceil(plan.steps * share),
    }


def _as_one(agent: str) -> str:
    """A run's folder is one member, where a tournament would enter each of its snapshots."""
    if (named := named_agent(agent)).policies_inside() is None:
        return agent
    return str(AgentSpec.parse(agent)._replace(name=named.files()[0]))


@dataclass
class Running:
    game: AnyGame
    league: League
    folder: Path
    train: Callable[..., Progress]
    workers: int
    stop: Callable[[], bool]
    advance: Callable[[float], object]

    def path(self, member: str) -> Path:
        return self.folder / record.MEMBERS / f"{member}.npz"

    def agent(self, member: str) -> str:
        if member == SELF or member in (plan := self.league.plan).opponents:
            return member
        return f"{self.path(member)}{f',network={plan.network}' if plan.network_class else ''}"

    def keep(self, policy: Path, copy: Path) -> None:
        with replacing(copy) as file:
            file.write(policy.read_bytes())

    def rate(self, generations: int) -> Standings:
        def check(done: int, total: int) -> None:
            if self.stop():
                raise StoppedError

        league = self.league
        names = [*league.plan.opponents, *league.members(generations)]
        return run_tournament(
            self.game,
            {name: _as_one(self.agent(name)) for name in names},
            self.folder / record.TOURNAMENT,
            games=league.rules.games,
            seed=league.plan.seeds(1, 0, 1)[0],
            anchor=names[0],
            resume=True,
            add=True,
            workers=self.workers,
            progress=check,
        )

    def train_main(self, number: int, pool: dict[str, float]) -> int:
        """It is one run throughout, so that its schedules and its optimizer carry on."""
        plan, rules = self.league.plan, self.league.rules
        out, until = self.folder / record.MAIN_RUN, number / rules.generations
        own = _budget(plan, 1 - rules.exploiting) | {
            "opponents": {self.agent(name): share for name, share in pool.items()},
            "opponents_as_given": (),
            "changes_agents": True,
        }
        latest = stored_progress(out)

        def watch(progress: Progress) -> None:
            nonlocal latest
            latest = progress
            exploited = rules.exploiting * (number - 1) / rules.generations
            self.advance(exploited + (1 - rules.exploiting) * min(progress.done, until))

        def is_due() -> bool:
            return latest is not None and latest.done >= until

        if not is_due():
            main = plan.model_copy(update=own)
            latest = self.train(main, out, watch=watch, stop=lambda: self.stop() or is_due())
        if latest is None or not is_due():
            raise StoppedError
        self.keep(out / record.POLICY, self.path(main_name(number)))
        return latest.steps

    def train_exploiter(self, number: int) -> Exploit:
        plan, rules, name = self.league.plan, self.league.rules, exploiter_name(number)
        target, out = self.agent(main_name(number)), self.folder / record.RUNS / name
        passed = set(plan.chosen) - {*plan.recipe.algorithm.imitation, "pfsp"}
        response = best_response.response_plan(
            self.game,
            target,
            **_budget(plan, rules.exploiting / rules.generations),
            seed=plan.seeds(1, 0, 2, number)[0],
            init=target,
            evaluation_games=CURVE_GAMES,
            settings={key: plan.settings[key] for key in plan.chosen if key in passed},
            command=plan.origin.command,
            network=plan.network,
        )

        def watch(progress: Progress) -> None:
            self.advance((number - rules.exploiting * (1 - progress.done)) / rules.generations)

        # The folder may have moved, or be named from elsewhere.
        response = response.model_copy(update={"changes_agents": True})
        if self.train(response, out, watch=watch, stop=self.stop).done < 1:
            raise StoppedError
        self.keep(out / record.POLICY, self.path(name))
        found = best_response.exploitability(self.game, response, out, _BOUND_GAMES * rules.games)
        shifts = shifts_of(self.game, self.agent(name), target, found.seed)
        return Exploit(
            found=found.model_copy(update={"opponent": main_name(number)}), shifts=shifts
        )

    def add_generation(self) -> None:
        """The record comes last, so that all else is there for a generation that it has."""
        from touchline.arena.league.report import report_page  # Jinja is slow to import

        league, number = self.league, len(self.league.generations) + 1
        steps = self.train_main(number, league.next_pool)
        if league.generations and steps == league.generations[-1].steps:
            warnings.warn(
                f"{main_name(number)} has not learned since {main_name(number - 1)}, as one round "
                "took the budget of both; give a league a larger budget, or fewer generations",
                stacklevel=1,
            )
        exploit = self.train_exploiter(number) if league.rules.exploiting else None
        standings = self.rate(number)
        latest = Generation(steps=steps, pool=league.next_pool, exploit=exploit)
        given = {printable(composed(name)): name for name in league.plan.opponents}
        weights = weights_for(main_name(number), standings, league.rules)
        pool = pool_of({given.get(shown, shown): weights[shown] for shown in weights}, league.rules)
        league = league.model_copy(
            update={"generations": (*league.generations, latest), "next_pool": pool}
        )
        self.keep(self.path(main_name(number)), self.folder / record.POLICY)
        with replacing(self.folder / record.REPORT) as file:
            file.write(report_page(self.game, league, standings).encode())
        league.write(self.folder)
        self.league = league
