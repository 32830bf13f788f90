"""Rewrite the generated parts of the docs, and draw their pictures: `make docs`.

A part stands between `<!-- generated: NAME -->` and `<!-- end -->`. Name some pages, as in
`python -m docs.refresh games/booked`, to rewrite only those.
"""

import json
import re
import sys
from functools import partial

from docs.parts.drills import draw_drills, drills_parts
from docs.parts.games import game_parts
from docs.parts.results import curves, headline_scores, ladders, results_parts
from docs.parts.settings import settings_parts
from docs.parts.speed import readme_parts, speed_parts
from docs.parts.tables import DOCS, NAMES
from touchline.agents.game_agents import has_heuristic
from touchline.arena.animation import frames_of, write_gif
from touchline.arena.match import Match
from touchline.benchmarks.ladder.chart import draw_ladders
from touchline.benchmarks.learning.chart import draw_curves
from touchline.envs.catalog import find_game
from touchline.envs.core.aec import GameEnv

PART = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
PAGES = {
    "../README": lambda: readme_parts() | {"scores": headline_scores()},
    **{f"games/{name}": partial(game_parts, name) for name in NAMES},
    "guides/starts": drills_parts,
    "reference/results": results_parts,
    "reference/settings": settings_parts,
    "reference/speed": speed_parts,
}


def refreshed(page: str) -> str:
    """The text that a page should have."""
    parts, text = PAGES[page](), (DOCS / f"{page}.md").read_text(encoding="utf-8")
    if missing := parts.keys() - {name for _, name, _ in PART.findall(text)}:
        raise ValueError(f"{page}.md has no place for {', '.join(sorted(missing))}")
    return PART.sub(lambda part: f"{part[1]}{parts[part[2]]}\n{part[3]}", text)


def draw_pictures() -> None:
    from touchline.benchmarks.chart import report_figure, save_chart

    for name in NAMES:
        game = find_game(name).with_options()
        agent = "heuristic" if has_heuristic(game) else "random"
        moments = Match(game, [agent] * game.seats, seed=3).watch(
            GameEnv(game, "rgb_array", "player_0")
        )
        with (DOCS / "img" / f"{name}.gif").open("wb") as file:
            write_gif(file, frames_of(moments, seconds=24))
    draw_drills()
    with (DOCS / "img" / "bench.png").open("wb") as file:
        report = json.loads((DOCS / "bench.json").read_text(encoding="utf-8"))
        save_chart(report_figure(report), file, "png")
    with (DOCS / "img" / "curves.png").open("wb") as file:
        draw_curves(curves(), file)
    with (DOCS / "img" / "ladder.png").open("wb") as file:
        draw_ladders([*ladders().values()], file)


if __name__ == "__main__":
    for page in sys.argv[1:] or PAGES:
        (DOCS / f"{page}.md").write_text(refreshed(page), encoding="utf-8")
    if not sys.argv[1:]:
        draw_pictures()
