"""Rewrite the generated parts of the docs: `make docs`.

A part stands between `<!-- generated: NAME -->` and `<!-- end -->`. A game's page draws on the
game's declarations and on seeded random play; the speed figures come from `bench.json`.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from touchline.agents.scores import seat_scores
from touchline.arena.animation import frames_of, write_gif
from touchline.arena.match import Match
from touchline.benchmarks.tables import notes_of, tables_of
from touchline.envs.catalog import VERSIONS, find_game
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.batch import Batch
from touchline.envs.core.game import AnyGame
from touchline.reference import Reference, references

DOCS = Path(__file__).parent
GAMES_SAMPLED = 2000
PART = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def markdown(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join(
        "| " + " | ".join(c.replace("|", r"\|") for c in line) + " |" for line in lines
    )


def _random_play(game: AnyGame) -> list[str]:
    """The first game in each row of a batch, so that short games are not favoured."""
    batch = Batch(game, GAMES_SAMPLED, seed=0)
    step, live = batch.reset(), np.ones(GAMES_SAMPLED, dtype=bool)
    results = np.zeros(GAMES_SAMPLED, dtype=[("winners", np.int64)])
    decisions, choices, endings = 0, 0, Counter[str]()
    while live.any():
        decisions += int(live.sum())
        choices += np.count_nonzero(step.action_mask[live])
        step = batch.step(batch.sample())
        ended = live & (step.terminated | step.truncated)
        results["winners"][ended] = step.winners[ended] @ 2 ** np.arange(game.seats)
        endings.update(map(game.ending_name, step.ending[ended].tolist()))
        live &= ~ended
    return [
        str(game.seats),
        f"{decisions / GAMES_SAMPLED:,.0f}",
        f"{choices / decisions:.1f}",
        " / ".join(f"{score:.2f}" for score in seat_scores(game, results).mean(axis=0)),
        ", ".join(f"{name} {n / GAMES_SAMPLED:.1%}" for name, n in endings.most_common()),
    ]


def statistics(game: AnyGame) -> str:
    tables = [game, *(game.with_options(players=size) for size in game.table_sizes[1:])]
    columns = ("Seats", "Decisions a game", "Legal actions", "Score by seat", "Endings")
    note = (
        f"Means over {GAMES_SAMPLED:,} games of uniformly random play from seed 0, with the default"
        " options. A score is good to about ±0.02."
    )
    return f"{note}\n\n{markdown(columns, map(_random_play, tables))}"


def _reference(table: Reference) -> str:
    rows = [(f"`{name}`", *rest) for name, *rest in table.rows]
    return f"{table.note}\n\n{markdown(table.columns, rows)}".strip()


def game_parts(name: str) -> dict[str, str]:
    game = find_game(name).with_options()
    parts = {"statistics": statistics(game)}
    for topic, tables in references(game).items():
        parts[topic] = "\n\n".join(map(_reference, tables))
    return parts


def speed_parts() -> dict[str, str]:
    report = json.loads((DOCS / "bench.json").read_text(encoding="utf-8"))
    tables = {t.heading: markdown(t.columns, t.rows) for t in tables_of(report)}
    return {
        "machine": "\n".join(notes_of(report)),
        "ratios": tables.pop("Ratios"),
        "sizes": tables.pop("Sizes"),
        "throughput": "\n\n".join(f"### {heading}\n\n{text}" for heading, text in tables.items()),
    }


def refreshed(page: str) -> str:
    """The text that a page should have."""
    parts = game_parts(page) if page in VERSIONS else speed_parts()
    text = (DOCS / f"{page}.md").read_text(encoding="utf-8")
    return PART.sub(lambda part: f"{part[1]}{parts[part[2]]}\n{part[3]}", text)


def draw_pictures() -> None:
    from touchline.benchmarks.chart import write_chart

    for name in VERSIONS:
        game = find_game(name).with_options()
        moments = Match(game, ["heuristic"] * game.seats, seed=3).watch(
            GameEnv(game, "rgb_array", "player_0")
        )
        with (DOCS / "img" / f"{name}.gif").open("wb") as file:
            write_gif(file, frames_of(moments, seconds=24))
    with (DOCS / "img" / "bench.png").open("wb") as file:
        write_chart(json.loads((DOCS / "bench.json").read_text(encoding="utf-8")), file, "png")


PAGES = (*VERSIONS, "speed")

if __name__ == "__main__":
    for page in PAGES:
        (DOCS / f"{page}.md").write_text(refreshed(page), encoding="utf-8")
    if "--pictures" in sys.argv:
        draw_pictures()
