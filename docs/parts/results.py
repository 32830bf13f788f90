"""The results, from the ladders, the policies' headers, `results.toml` and the `.jsonl` files."""

import json
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import starmap
from statistics import fmean
from typing import Any

from scipy.stats import binomtest

from docs.parts.tables import DOCS, NAMES, by_game, markdown
from touchline.agents.policy import read_origin
from touchline.agents.policy.pretrained import pretrained_path
from touchline.agents.registry import VERSIONED
from touchline.arena.ladder.results import Ladder, ladder_of
from touchline.arena.ladder.standings import standings
from touchline.benchmarks.learning.chart import Curves, curves_of
from touchline.envs.catalog import find_game

HEADINGS = {
    "newest_tables": "Seats",
    "newest_heuristic_tables": "Seats",
    "expert_tables": "Seats",
    "policy_tables": "Seats",
    "search_tables": "Seats",
    "short_runs": "Run",
    "likelihoods": "Players",
    "belief_matches": "Search",
}
IN_README = (
    ("pretrained_v2", "heuristic_v0"),
    ("expert_v1", "heuristic_v0"),
    ("expert_v1", "pretrained_v2"),
)
Cells = defaultdict[str, dict[str, str]]


def curves() -> Curves:
    lines = (DOCS / "curves.jsonl").read_text(encoding="utf-8").splitlines()
    return curves_of(map(json.loads, lines))


def ladders() -> dict[str, Ladder]:
    return {name: ladder_of(find_game(name).with_options()) for name in NAMES}


def _cell(games: int, figure: float, low: float, high: float, digits: int = 3) -> str:
    return f"{figure:.{digits}f} ({low:.{digits}f}–{high:.{digits}f}) n={games:,}"


def _stored(rows: Iterable[Mapping[str, Any]], digits: int = 3) -> dict[str, dict[str, str]]:
    return {
        row["row"]: {name: _cell(*row[name], digits) for name in NAMES if name in row}
        for row in rows
    }


def _ratings(name: str, ladder: Ladder) -> str:
    games: Counter[str] = Counter()
    for one in ladder.pairings:
        games.update({one.agent: one.games, one.opponent: one.games})
    rows = []
    for row in standings(ladder):
        _, rating, _, time, _ = row.cells()
        rated = f"{rating} ({row.low:z.0f}, {row.high:z.0f})"
        rows.append((f"`{row.name}`", rated, f"{games[row.name]:,}", time))
    return markdown((find_game(name).title, "Rating", "Games", "Time"), rows)


def _matches() -> str:
    """A rung's budget differs between the games, so the rows leave the number out."""
    cells: Cells = defaultdict(dict)
    for name, ladder in ladders().items():
        for one in ladder.pairings:
            pair = re.sub(r"=\d+", "=…", f"`{one.agent}` against `{one.opponent}`")
            cells[pair][name] = _cell(one.games, one.tally().score, *one.tally().interval())
    return by_game("Match", dict(sorted(cells.items())))


def headline_scores() -> str:
    cells: Cells = defaultdict(dict)
    for name, ladder in ladders().items():
        played = {(one.agent, one.opponent): one for one in ladder.pairings}
        for agent, opponent in IN_README:
            pairing = played[agent, opponent]
            figures = pairing.tally().score, *pairing.tally().interval()
            cells[f"`{agent}` against `{opponent}`"][name] = _cell(pairing.games, *figures, 2)
    return by_game("Score", cells)


def _responses() -> str:
    cells: Cells = defaultdict(dict)
    for name, ladder in ladders().items():
        for agent in filter(VERSIONED.__contains__, ladder.rungs):
            if found := ladder.best_response(agent):
                by = f"a {found.by}, {found.minutes:g} min" if found.minutes else f"`{found.by}`"
                cell = _cell(found.games, found.score, found.low, found.high)
                cells[f"`{agent}`"][name] = f"{cell}, by {by}"
    return by_game("Response to", dict(sorted(cells.items())))


def _last_points() -> str:
    cells: Cells = defaultdict(dict)
    for name, learners in curves().items():
        for learner, runs in learners.items():
            seconds, steps, scores = runs[:, -1].T
            span = f"{len(scores)} seeds, {scores.min():.2f}–{scores.max():.2f}"
            score = f"{scores.mean():.2f} ({span if len(scores) > 1 else 'one seed'})"
            spent = f"{seconds.mean() / 60:.0f} min, {steps.mean() / 1e6:.1f}M steps"
            cells[f"`{learner}`"][name] = f"{score}, {spent}"
    return by_game("Learner", cells)


def _league() -> str:
    runs = defaultdict(list)
    for line in (DOCS / "league.jsonl").read_text(encoding="utf-8").splitlines():
        runs[(run := json.loads(line))["method"]].append(run["scores"] | {"Worst": run["worst"]})

    def cell(scores: list[float]) -> str:
        return f"{fmean(scores):.3f} ({', '.join(f'{score:.2f}' for score in scores)})"

    columns = list(runs["league"][0])
    rows = [(how, *(cell([one[k] for one in own]) for k in columns)) for how, own in runs.items()]
    return markdown(("Method", *(f"`{name}`" for name in columns[:-1]), columns[-1]), rows)


def _commands() -> str:
    lines = []
    for kind in map(find_game, NAMES):
        for seats in kind.table_sizes:
            game = kind.with_options(**{"players": seats} if kind.table_sizes[1:] else {})
            origin = read_origin(pretrained_path(game, 1))
            lines.append(f"{origin.command}  # {origin.cpu_seconds / 60:.1f}")
    return "\n".join(["```text", *lines, "```"])


def _feuds(agent: str, no_feuds: bool, games: int, truncated: int) -> tuple[str, ...]:
    interval = binomtest(truncated, games).proportion_ci(method="wilson")
    return f"`{agent}`", str(no_feuds).lower(), _cell(games, truncated / games, *interval)


def results_parts() -> dict[str, str]:
    stored = tomllib.loads((DOCS / "results.toml").read_text(encoding="utf-8"))
    processors = ", ".join(sorted({ladder.processor for ladder in ladders().values()}))
    ratings = [_ratings(name, ladder) for name, ladder in ladders().items()]
    exact = [(name, str(samples or ""), f"{lost:g}") for name, samples, lost in stored["exact"]]
    return {
        "ratings": "\n\n".join([f"Times are of one core of a shared {processors}.", *ratings]),
        "matches": _matches(),
        "responses": _responses(),
        "exact": markdown(("Policy", "Samples", "Exploitability"), exact),
        "curves": _last_points(),
        "league": _league(),
        "commands": _commands(),
        "feuds": markdown(("Agent", "`no_feuds`", "Truncated"), starmap(_feuds, stored["feuds"])),
    } | {
        part: by_game(heading, _stored(stored[part], 2 if part == "likelihoods" else 3))
        for part, heading in HEADINGS.items()
    }
