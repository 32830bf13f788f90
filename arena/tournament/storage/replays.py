"""Any game of a tournament as a replay."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from touchline.agents.running.runner import Runner
from touchline.agents.views import Agent
from touchline.arena.replay import C_MATH_NOTE, Replay, ReplayError, catalog_game
from touchline.arena.script import Script
from touchline.arena.tournament.schedule import Schedule
from touchline.arena.tournament.storage import folder as files
from touchline.arena.tournament.storage.store import Store, opened
from touchline.envs.core.compiled.bits import members
from touchline.envs.core.errors import ActionError, OptionError
from touchline.envs.core.support.release import RELEASE
from touchline.envs.core.support.validation import path_of, whole_number

_SAMPLE_PAIRINGS, _SAMPLE_FORFEITS = 4, 8
_LONGEST_SAMPLE = 50_000


def _all_actions(runner: Runner, stored: Script) -> list[Any]:
    """The stored moves of one game, with those of the built-in players between them."""
    runner.keep_moves()
    for _ in stored.play(runner):
        pass
    return list(Script.of(runner).actions)


def _replay(schedule: Schedule, store: Store, number: int) -> Replay:
    plan, game, chunk = schedule.plan, schedule.game, schedule.chunk_of(number)
    if store.count(chunk) <= number - chunk.first_game:
        raise OptionError(f"game {number} has not been played")
    outcome, row = store.get(chunk), number - chunk.first_game
    agents: dict[int, Agent | None] = {n: plan.agents[n].built_in() for n in chunk.lineup}
    runner, seed = chunk.dealt(game, agents, slice(row, row + 1)), int(chunk.seeds()[row])
    names = [plan.names[chunk.lineup[place]] for place in chunk.places(game)[row]]
    stored = outcome.rows()[row]
    try:
        actions = _all_actions(runner, outcome.script(game).of_game(row))
        replay = Replay.of(game, seed, actions, names, outcome.forfeits().get(row))
        found = replay.result and (list(replay.result.winners), replay.result.ending, len(actions))
    except (ActionError, ReplayError):
        found = None
    if found != (members(stored["winners"]), game.ending_name(stored["ending"]), stored["steps"]):
        raise ReplayError(
            f"game {number} does not play out as it was stored; Touchline {plan.release} "
            f"played it, and this is {RELEASE}{C_MATH_NOTE if plan.c_math else ''}"
        )
    return replay


def tournament_replay(folder: str | os.PathLike[str], game: int) -> Replay:
    """Rebuild one game of a tournament as a `Replay`. No agent's code or file is needed.

    Args:
        folder: The tournament's folder.
        game: The game's number in `games.csv`.
    """
    folder = path_of("a tournament's folder", folder)
    plan = files.read_plan(folder)
    number = whole_number("game", game, 0, len(plan.pairings) * plan.games - 1)
    schedule = Schedule(plan, catalog_game(plan.game, plan.version, plan.options))
    with opened(folder / files.RESULTS, plan, create=False) as store:
        return _replay(schedule, store, number)


def write_samples(
    folder: Path, schedule: Schedule, store: Store, standings: Mapping[str, Any]
) -> dict[str, Replay]:
    """Two games from each of the strongest pairings, and some forfeits; by path in the folder."""
    plan = schedule.plan
    rank = {agent["name"]: place for place, agent in enumerate(standings["agents"])}
    ranks = [rank[name] for name in plan.names]
    pairings = sorted(
        range(len(plan.pairings)), key=lambda t: sorted(ranks[a] for a in plan.pairings[t])
    )
    numbers = [
        t * plan.games + g for t in pairings[:_SAMPLE_PAIRINGS] for g in range(plan.games)[:2]
    ]
    numbers += [forfeit["game"] for forfeit in standings["forfeits"][:_SAMPLE_FORFEITS]]
    # A game that another C library played is no sample, and must not cost the whole tournament.
    from_elsewhere = [ReplayError] if plan.c_math else []
    samples = {}
    for number in dict.fromkeys(numbers):
        chunk, name = schedule.chunk_of(number), f"{files.REPLAYS}/game-{number}.json"
        if store.get(chunk).rows()["steps"][number - chunk.first_game] <= _LONGEST_SAMPLE:
            with contextlib.suppress(*from_elsewhere):
                samples[name] = _replay(schedule, store, number)
                files.write_text(folder / name, samples[name].to_json())
    for path in (folder / files.REPLAYS).glob("game-*.json"):  # more games renumber the old ones
        if path.stem[len("game-") :].isdigit() and f"{files.REPLAYS}/{path.name}" not in samples:
            path.unlink()
    return samples
