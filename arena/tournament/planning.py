"""The plan of a new tournament, and of one that grows."""

from collections.abc import Collection, Mapping, Sequence

from touchline.arena.tournament import lineups
from touchline.arena.tournament.entrants import (
    Agents,
    Entrant,
    LoadError,
    enter,
    expanded,
    labelled,
    refusals,
)
from touchline.arena.tournament.newcomers import joined
from touchline.arena.tournament.plan import PLAN_FILE, Terms, TournamentPlan
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.release import RELEASE


def _pairings(
    game: AnyGame, agents: int, challengers: Collection[int], mixed: bool, known: int = 0
) -> tuple[lineups.Lineup, ...]:
    sides = game.config.sides
    if mixed and (sides, game.seats) != (2, 4):
        raise OptionError("mixed partners need a table of two against two")
    if mixed and (challengers or agents < 4):
        raise OptionError("mixed partners need a round robin of at least 4 agents")
    if len(challengers) == agents:
        raise OptionError("a gauntlet needs agents for the first one to meet")
    if challengers:
        return tuple(lineups.gauntlet(agents, sides, challengers, known))
    if mixed:
        return tuple(lineups.partnerships(agents, known))
    return tuple(lineups.round_robin(agents, sides, known))


def founded(
    terms: Terms, game: AnyGame, agents: Agents, gauntlet: bool, earlier: TournamentPlan | None
) -> tuple[TournamentPlan, list[Entrant]]:
    """A baseline's bare name means the version in the `earlier` plan, which is to be resumed."""
    if earlier and sum(1 for one in labelled(agents) for _ in expanded(*one)) < 2:
        raise OptionError("the folder holds a tournament; name all its agents, or give --add")
    stored, left_out = (earlier.agents, earlier.left_out) if earlier else ((), {})
    entrants, from_first = enter(agents, game, terms.is_clocked, stored, left_out)
    challengers = range(from_first if gauntlet else 0)
    plan = TournamentPlan(
        **dict(terms),
        release=RELEASE,
        challengers=len(challengers),
        agents=tuple(entrant.entry for entrant in entrants),
        tables=_pairings(game, len(entrants), challengers, terms.mixed_partners),
    )
    if earlier:
        plan, entrants = without(plan, entrants, left_out, game, None)
        if failed := refusals(entrants):
            raise LoadError(failed)
    return plan, entrants


def without(
    plan: TournamentPlan,
    entrants: Sequence[Entrant],
    causes: Mapping[str, str],
    game: AnyGame,
    growing: TournamentPlan | None,
) -> tuple[TournamentPlan, list[Entrant]]:
    """The plan with some of its new entrants left out, each for a cause. The others close ranks."""
    kept = [number for number, name in enumerate(plan.names) if name not in causes]
    playing, left_out = {plan.names[number] for number in kept}, plan.left_out | dict(causes)
    changes: dict[str, object] = {
        "left_out": {name: cause for name, cause in left_out.items() if name not in playing}
    }
    if len(kept) < len(entrants):
        firsts = {lineup[0] for lineup in plan.pairings} if plan.challengers else set()
        challengers = {place for place, number in enumerate(kept) if number in firsts}
        if len(kept) < 2 or (firsts and len(challengers) in (0, len(kept))):
            raise LoadError(causes)
        tables, known = (growing.tables, len(growing.agents)) if growing else ((), 0)
        changes |= {
            "challengers": len(challengers),
            "agents": tuple(plan.agents[number] for number in kept),
            "tables": tables + _pairings(game, len(kept), challengers, plan.mixed_partners, known),
        }
    return plan.model_copy(update=changes), [entrants[number] for number in kept]


def _challengers(stored: TournamentPlan, first: list[int], gauntlet: bool | None) -> set[int]:
    """New agents are rivals, unless they are named `first`, as challengers or with one."""
    old = {lineup[0] for lineup in stored.pairings} if stored.challengers else set()
    if not (gauntlet or old.intersection(first)):
        return old
    for agent in first:
        if agent < len(stored.agents) and agent not in old:
            raise OptionError(
                f"{quoted(stored.names[agent])} is a rival in this gauntlet, and cannot become a "
                "challenger; name a challenger first, or leave out --gauntlet"
            )
    return old.union(first)


def grown(
    stored: TournamentPlan, terms: Terms, game: AnyGame, agents: Agents, gauntlet: bool | None
) -> tuple[TournamentPlan, list[Entrant]]:
    """The `stored` plan with more agents and games, or itself if none is new."""
    cause = stored.conflict(terms.model_copy(update={"games": stored.games}))
    if gauntlet is not None and bool(gauntlet) != bool(stored.challengers):
        cause = cause or ("a gauntlet" if stored.challengers else "no gauntlet")
    if cause:
        raise OptionError(f"--add keeps a tournament's settings, and this one has {cause}")
    if terms.games < stored.games:
        raise OptionError(
            f"the tournament has games={stored.games:,} a pairing, which cannot fall to "
            f"{terms.games:,}; give the new total"
        )
    entrants, first = joined(stored.agents, agents, game, stored.is_clocked)
    challengers, known = _challengers(stored, first, gauntlet), len(stored.agents)
    if (len(entrants), terms.games) == (known, stored.games):
        return stored, entrants
    new = _pairings(game, len(entrants), challengers, stored.mixed_partners, known)
    changes = {
        "format": PLAN_FILE.format.version,
        "began_as": stored.legacy,
        "grown_from": stored.fingerprint(),
        "games": terms.games,
        "challengers": len(challengers),
        "agents": tuple(entrant.entry for entrant in entrants),
        "tables": stored.tables + new,
    }
    return stored.model_copy(update=changes), entrants
