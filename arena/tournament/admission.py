"""Trying the entrants before the first game, and naming or leaving out those that do not load."""

from collections.abc import Sequence
from concurrent.futures import Executor

from touchline.arena.tournament.entrants import Entrant, LoadError, refusals
from touchline.arena.tournament.execution.agent_process import Run
from touchline.arena.tournament.execution.dispatch import try_out
from touchline.arena.tournament.execution.jobs import try_loading, try_playing
from touchline.arena.tournament.plan import TournamentPlan
from touchline.arena.tournament.planning import without


def require_loading(executor: Executor, run: Run, entrants: Sequence[Entrant]) -> None:
    """Of those that a tournament already has, which cannot be left out."""
    if failed := refusals(one.entrant for one in try_out(executor, run, entrants, try_loading)):
        raise LoadError(failed)


def admitted(
    executor: Executor,
    run: Run,
    plan: TournamentPlan,
    entrants: Sequence[Entrant],
    growing: TournamentPlan | None,
    skip_broken: bool,
) -> tuple[TournamentPlan, list[Entrant], dict[str, bytes]]:
    """The plan and the entrants after the new ones' trials, and their error output by name."""
    known = len(growing.agents) if growing else 0
    require_loading(executor, run, entrants[:known])
    trials = try_out(executor, run, entrants[known:], try_playing)
    tried = [*entrants[:known], *(trial.entrant for trial in trials)]
    failed = refusals(tried)
    if failed and not (skip_broken and len(tried) - len(failed) >= 2):
        raise LoadError(failed, can_skip=len(tried) - len(failed) >= 2)
    plan = plan.model_copy(update={"agents": tuple(entrant.entry for entrant in tried)})
    plan, kept = without(plan, tried, failed, run.game, growing)
    return plan, kept, {trial.entrant.entry.name: trial.error_output for trial in trials}
