"""Rewrite the generated parts of the docs: `make docs`.

A part stands between `<!-- generated: NAME -->` and `<!-- end -->`. A game's page draws on the
game's rules, its declarations and seeded random play; the speed figures come from `bench.json`, the
ladder from each game's `ladder.json`, and the API from signatures and docstrings.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from touchline.agents.game_agents import has_heuristic
from touchline.agents.policy import read_origin
from touchline.agents.policy.pretrained import pretrained_path
from touchline.agents.running.scores import seat_scores
from touchline.arena.animation import frames_of, write_gif
from touchline.arena.ladder.results import Ladder, ladder_of
from touchline.arena.ladder.standings import COLUMNS, score_of, standings
from touchline.arena.match import Match
from touchline.benchmarks.agents import EXPERT, NETWORK, TRAINING
from touchline.benchmarks.ladder.chart import draw_ladders
from touchline.benchmarks.learning.chart import Curves, curves_of, draw_curves
from touchline.benchmarks.tables import key_of, notes_of, tables_of, with_spread
from touchline.envs.catalog import BUILT_IN, find_game, split_version
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.batch import Batch
from touchline.envs.core.compiled import bits, transition
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.compiled.record import Status
from touchline.envs.core.compiled.rng import STREAM
from touchline.envs.core.game import AnyGame, copy_of
from touchline.envs.core.seeding import Purpose, streams
from touchline.envs.core.text import rulebook
from touchline.reference import Reference, references

DOCS = Path(__file__).parent
NAMES = [split_version(game)[0] for game in BUILT_IN]
GAMES_SAMPLED = 2000
HEADLINE_WORK = ("AEC loop", "batch of 1,024", "playouts", NETWORK, EXPERT, TRAINING)
PART = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def markdown(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join(
        "| " + " | ".join(c.replace("|", r"\|") for c in line) + " |" for line in lines
    )


def _play_out(states: Array, samplers: Array, no_vector: Array) -> int:
    """Returns the number of legal actions, added up over all the decisions."""
    choices = 0
    for index in range(len(states)):
        state = states[index]
        while state.status == Status.LIVE:
            choices += bits.count(state.legal)
            transition.advance(
                state, transition.random_action(state.legal, samplers[index]), no_vector
            )
    return choices


def random_games(game: AnyGame, count: int) -> tuple[Array, int]:
    """The first game in each row of a batch, at its end, so that short games are not favoured."""
    batch = Batch(game, count, seed=0)
    batch.reset()
    games, samplers = copy_of(batch.records), streams(0, count, Purpose.SAMPLER).view(STREAM)
    return games, game.rules.compiled(_play_out)(games, samplers, np.empty(0, np.float32))


def _random_play(game: AnyGame) -> list[str]:
    games, choices = random_games(game, GAMES_SAMPLED)
    decisions = int(games["steps"].sum())
    by_length = np.argsort(games["steps"], kind="stable")  # settles ties between endings
    endings = Counter(map(game.ending_name, games["ending"][by_length].tolist()))
    return [
        str(game.seats),
        f"{decisions / GAMES_SAMPLED:,.0f}",
        f"{choices / decisions:.1f}",
        " / ".join(f"{score:.2f}" for score in seat_scores(game, games).mean(axis=0)),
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


def rules(game: AnyGame) -> str:
    """With their numbers and marks. The page has a table of actions in place of the moves."""
    sections = rulebook.sections(game, general=True, marked=True)
    del sections[rulebook.MOVES]
    return "\n\n".join(f"### {heading}\n\n{text}" for heading, text in sections.items())


def game_parts(name: str) -> dict[str, str]:
    game = find_game(name).with_options()
    parts = {"rules": rules(game), "statistics": statistics(game)}
    for topic, tables in references(game).items():
        parts[topic] = "\n\n".join(map(_reference, tables))
    return parts


def _by_game(heading: str, cells: Mapping[str, Mapping[str, str]]) -> str:
    return markdown(
        (heading, *NAMES), [(row, *(cell[name] for name in NAMES)) for row, cell in cells.items()]
    )


def speed_parts() -> dict[str, str]:
    report = json.loads((DOCS / "bench.json").read_text(encoding="utf-8"))
    rates: defaultdict[str, dict[str, str]] = defaultdict(dict)
    scaling: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for row in report["measurements"]:
        if (work := str(key_of(row))) in HEADLINE_WORK:
            rates[work][row["subject"]] = with_spread(row["per_second"]["decisions"])
        if simulations := row["per_second"].get("simulations"):
            rates[f"{work}, in simulations"][row["subject"]] = with_spread(simulations)
    own = [row for row in report["ratios"] if row["subject"] == row["against"]["subject"]]
    for row in own:
        comparison = f"{key_of(row)}, against {key_of(row['against'])}"
        scaling[comparison][row["subject"]] = f"{row['ratio']['median']:.2f}×"
    report["ratios"] = [row for row in report["ratios"] if row not in own]
    tables = {t.heading: markdown(t.columns, t.rows) for t in tables_of(report)}
    return {
        "machine": "\n".join(notes_of(report)),
        "throughput": _by_game("Decisions a second", rates),
        "ratios": tables["Ratios"],
        "scaling": _by_game("Median ratio", scaling),
        "sizes": tables["Sizes"],
    }


def _curves() -> Curves:
    lines = (DOCS / "curves.jsonl").read_text(encoding="utf-8").splitlines()
    return curves_of(map(json.loads, lines))


def training_parts() -> dict[str, str]:
    curves, made = [], []
    for name, learners in _curves().items():
        for learner, runs in learners.items():
            seconds, steps, scores = runs[:, -1].T
            score = f"{scores.mean():.2f} ({scores.min():.2f}–{scores.max():.2f})"
            spent = f"{seconds.mean() / 60:.0f}", f"{steps.mean() / 1e6:.1f}M"
            curves.append((f"`{name}`", f"`{learner}`", *spent, score))
    for kind in map(find_game, NAMES):
        for seats in kind.table_sizes:
            game = kind.with_options(**{"players": seats} if kind.table_sizes[1:] else {})
            origin = read_origin(pretrained_path(game, 1))
            made.append((f"{origin.cpu_seconds / 60:.1f}", f"`{origin.command}`"))
    return {
        "curves": markdown(("Game", "Learner", "Minutes", "Steps", "Score"), curves),
        "commands": markdown(("Processor minutes", "Command"), made),
    }


def _ladders() -> dict[str, Ladder]:
    return {name: ladder_of(find_game(name).with_options()) for name in NAMES}


def ladder_parts() -> dict[str, str]:
    ratings, matches = [], []
    for name, ladder in _ladders().items():
        title, rows = find_game(name).title, standings(ladder)
        cells = [(f"`{row.name}`", *row.cells()[1:]) for row in rows]
        ratings.append(f"### {title}\n\n{markdown(COLUMNS, cells)}")
        order = [row.name for row in rows].index
        pairings = sorted(ladder.pairings, key=lambda one: (order(one.agent), order(one.opponent)))
        cells = [(f"`{p.agent}`", f"`{p.opponent}`", f"{p.games:,}", score_of(p)) for p in pairings]
        matches.append(markdown((title, "Against", "Games", "Score"), cells))
    processors = ", ".join(sorted({ladder.processor for ladder in _ladders().values()}))
    note = f"Times are of one core of a shared {processors}."
    return {"ratings": "\n\n".join([note, *ratings]), "matches": "\n\n".join(matches)}


def draw_pictures() -> None:
    from touchline.benchmarks.chart import write_chart

    for name in NAMES:
        game = find_game(name).with_options()
        agent = "heuristic" if has_heuristic(game) else "random"
        moments = Match(game, [agent] * game.seats, seed=3).watch(
            GameEnv(game, "rgb_array", "player_0")
        )
        with (DOCS / "img" / f"{name}.gif").open("wb") as file:
            write_gif(file, frames_of(moments, seconds=24))
    with (DOCS / "img" / "bench.png").open("wb") as file:
        write_chart(json.loads((DOCS / "bench.json").read_text(encoding="utf-8")), file, "png")
    with (DOCS / "img" / "curves.png").open("wb") as file:
        draw_curves(_curves(), file)
    with (DOCS / "img" / "ladder.png").open("wb") as file:
        draw_ladders([*_ladders().values()], file)


PAGES = {
    **{f"games/{name}": partial(game_parts, name) for name in NAMES},
    "reference/ladder": ladder_parts,
    "reference/speed": speed_parts,
    "reference/training_results": training_parts,
}


def refreshed(page: str) -> str:
    """The text that a page should have."""
    parts, text = PAGES[page](), (DOCS / f"{page}.md").read_text(encoding="utf-8")
    if missing := parts.keys() - {name for _, name, _ in PART.findall(text)}:
        raise ValueError(f"{page}.md has no place for {', '.join(sorted(missing))}")
    return PART.sub(lambda part: f"{part[1]}{parts[part[2]]}\n{part[3]}", text)


if __name__ == "__main__":
    for page in sys.argv[1:] or PAGES:
        (DOCS / f"{page}.md").write_text(refreshed(page), encoding="utf-8")
    if not sys.argv[1:]:
        draw_pictures()
