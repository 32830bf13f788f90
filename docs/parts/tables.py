"""Markdown tables."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from touchline.envs.catalog import BUILT_IN, find_game, split_version

DOCS = Path(__file__).parents[1]
NAMES = [split_version(game)[0] for game in BUILT_IN]


def _cell(text: str) -> str:
    return text.replace("|", r"\|").replace("\n", " ")


def markdown(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join("| " + " | ".join(_cell(c) for c in line) + " |" for line in lines)


def by_game(heading: str, cells: Mapping[str, Mapping[str, str]]) -> str:
    """A row for each key, and a column for each game that some row has a cell for."""
    names = [name for name in NAMES if any(name in row for row in cells.values())]
    rows = [(label, *(row.get(name, "") for name in names)) for label, row in cells.items()]
    return markdown((heading, *(find_game(name).title for name in names)), rows)
