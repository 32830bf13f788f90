"""The drills' tables."""

from docs.parts.tables import NAMES, markdown
from touchline.envs.catalog import find_game


def drills_parts() -> dict[str, str]:
    games = [find_game(name) for name in NAMES]
    endgames = [
        (game.title, f"`{name}`", drill.summary)
        for game in games
        for name, drill in game.drills.items()
        if drill.seat is None
    ]
    return {"endgames": markdown(("Game", "Drill", "Task"), endgames)}
