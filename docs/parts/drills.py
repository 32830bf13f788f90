"""The drills' tables, and their pictures."""

import json
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from docs.parts.tables import DOCS, NAMES, markdown
from touchline.arena import Match
from touchline.envs import fito_football_v0
from touchline.envs.catalog import find_game
from touchline.envs.fito_football.physics.frames import poses
from touchline.envs.fito_football.pitch import DIE
from touchline.envs.fito_football.render.drawing import FIELD_HEIGHT, pixel
from touchline.envs.fito_football.rules.shots import last_shot

COLUMNS = {
    "random": "`random`",
    "heuristic": "`heuristic`",
    "expert_v0": "`expert_v0`",
    "PPO": "Stock PPO",
    "SAC": "Stock SAC",
    "touchline train": "`touchline train`",
}
_TOP, _SIZE = 52, (240, 310)
"""Where the pitch begins in an env's picture, and the size of a drill's."""


def picture(drill: str, agent: Any, seed: int) -> tuple[Image.Image, bool]:
    """The half with the goal, and the die's way in one game; and whether the drill was passed."""
    env = fito_football_v0.env(start=drill, actions="continuous")
    moments = Match(env.game, [agent, "heuristic"], seed).watch(env)
    before, image = next(moments).records[0], Image.fromarray(env.picture("player_0"))
    pen = ImageDraw.Draw(image)
    for after in (moment.records[0] for moment in moments):
        if shot := last_shot(before, after):
            way = poses(*shot, np.linspace(0, shot[1]["duration"], 400))[:, DIE, :2]
            pen.line([np.add(pixel(-x, -y), (0, _TOP)).tolist() for x, y in way], "#ffe14d", 3)
        before = after
    left = 0 if env.game.drill.attacker else image.width // 2
    half = image.crop((left, _TOP, left + image.width // 2, _TOP + FIELD_HEIGHT))
    return half, env.rewards["player_0"] > 0


def draw_drills() -> None:
    for drill in fito_football_v0.GAME.drills:
        games = (picture(drill, "expert_v0", seed) for seed in range(100))
        image = next(image for image, passed in games if passed)
        image.thumbnail(_SIZE, Image.Resampling.LANCZOS)
        image.save(DOCS / "img" / f"drill_{drill}.webp", quality=90)


def _scores() -> str:
    lines = map(json.loads, (DOCS / "drills.jsonl").read_text(encoding="utf-8").splitlines())
    passed = {(line["drill"], line["agent"]): line["passed"] for line in lines}
    rows = [
        (
            f"![The drill {name}](../img/drill_{name}.webp)",
            f"`{name}`: {drill.summary}",
            *(f"{passed[name, agent]:.0%}" for agent in COLUMNS),
        )
        for name, drill in fito_football_v0.GAME.drills.items()
    ]
    return markdown(("One layout", "Drill", *COLUMNS.values()), rows)


def drills_parts() -> dict[str, str]:
    endgames = [
        (game.title, f"`{name}`", drill.summary)
        for game in map(find_game, NAMES)
        for name, drill in game.drills.items()
        if drill.seat is None
    ]
    return {"drills": _scores(), "endgames": markdown(("Game", "Drill", "Task"), endgames)}
