"""A tournament's folder: what it holds, and who may write to it."""

import contextlib
import json
from pathlib import Path
from typing import Any

from touchline.agents.registry.versions import StoredGames
from touchline.arena.tournament.plan import PLAN_FILE, TournamentPlan
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.files import replacing
from touchline.envs.core.support.folder_lock import Check, locked

PLAN, RESULTS, GAMES = "tournament.json", "results.sqlite", "games.csv"
STANDINGS, REPORT, REPLAYS, LOGS = "standings.json", "report.html", "replays", "logs"
OUTPUTS = (PLAN, RESULTS, GAMES, STANDINGS, REPORT, REPLAYS)


def read_plan(folder: Path) -> TournamentPlan:
    path = folder / PLAN
    return TournamentPlan.checked(PLAN_FILE.read(path), OptionError, PLAN_FILE.subject(path))


def stored_game(folder: Path, resume: bool) -> StoredGames:
    """The game of the tournament that is to go on, if there is one."""
    if not (resume and (folder / PLAN).is_file()):
        return {}
    plan = read_plan(folder)
    return {str(folder): (plan.game, plan.version)}


def stored_options(folder: Path, game: type[AnyGame], add: bool) -> dict[str, Any]:
    """Those of the tournament that is to grow, if it is one of this game."""
    if not (add and (folder / PLAN).is_file()):
        return {}
    plan = read_plan(folder)
    return plan.options if (plan.game, plan.version) == (game.name, game.version) else {}


def stored_anchor(folder: Path) -> str | None:
    """That of the last standings. They are written anew, so they may be missing or damaged."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        anchor: str | None = json.loads((folder / STANDINGS).read_bytes())["anchor"]
        return anchor
    return None


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def stored_plan(folder: Path, wanted: TournamentPlan, resume: bool) -> TournamentPlan | None:
    """The plan to go on with, or `None` in a folder that is free. Any other folder is refused."""
    place = repr(str(folder))
    if folder.exists() and not folder.is_dir():
        raise OptionError(f"cannot write to {place}: it is not a folder")
    if not (folder / PLAN).exists():
        for name in OUTPUTS:
            if (folder / name).exists():
                raise OptionError(f"{place} already holds {name}; choose another folder")
        return None
    stored = read_plan(folder)
    if cause := stored.mismatch(wanted):
        raise OptionError(
            f"{place} holds another tournament, with {cause}; choose another folder, "
            "or give --add for more agents or games"
        )
    if not resume:
        raise OptionError(
            f"{place} already holds this tournament; go on with --resume, or choose another folder"
        )
    return stored


def claimed(folder: Path) -> contextlib.AbstractContextManager[Check]:
    outputs = *OUTPUTS, f"{REPLAYS}/game-*"
    return locked(folder / ".tournament.lock", "another tournament is running", outputs)
