"""From a game and its agents to a folder with a report."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from touchline.agents.views import Agent
from touchline.arena.analysis.figures import Sample, findings
from touchline.arena.analysis.report import report_page
from touchline.arena.documents import Document
from touchline.arena.inputs import agent_files
from touchline.arena.match import Match
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.migrations.analysis import MIGRATIONS
from touchline.envs.core.support.config_file import nested, overridden
from touchline.envs.core.support.files import MEGABYTE
from touchline.envs.core.support.outputs import Output
from touchline.envs.core.support.validation import folded, path_of, whole_number

MAX_GAMES = 10**6
# Not `report.html`, so that a tournament's folder can take them without loss.
PAGE, DOCUMENT = "analysis.html", "analysis.json"
ANALYSIS = Document("analysis", 50 * MEGABYTE, *MIGRATIONS)
_KEYS = {"game", "seed", "games", "deals", "compared", "base"}
_DOCUMENT = Output("analysis", lambda path: ANALYSIS.read(path).keys() >= _KEYS)
_PAGE = Output.marked(
    "analysis", (b"<!DOCTYPE html>",), '<meta name="generator" content="Touchline analysis">'
)


def _variant_of(game: AnyGame, compare: object) -> AnyGame:
    if not isinstance(compare, Mapping):
        raise OptionError(f"compare must map options to their new values, not {quoted(compare)}")
    options, seen = game.config.model_dump(mode="json"), set()
    for key, value in compare.items():
        if (name := folded(str(key))) in seen:
            raise OptionError(f"compare gives {quoted(key)} twice; a run compares one variant")
        seen.add(name)
        options = overridden(options, nested(str(key), value))
    variant = game.from_dict(options)
    if variant.config == game.config:
        raise OptionError(f"there is nothing to compare: {quoted(dict(compare))} changes no option")
    if variant.config.sides != game.config.sides:
        raise OptionError(
            f"tables of {game.config.sides} and {variant.config.sides} sides share no deals and no "
            "agents to pair; analyze each in a run of its own"
        )
    return variant


def _differences(base: Any, variant: Any, path: str = "") -> Iterator[dict[str, Any]]:
    if isinstance(base, dict) and isinstance(variant, dict):
        for key in base | variant:
            yield from _differences(base.get(key), variant.get(key), f"{path}.{key}")
    elif base != variant:
        yield {"option": path[1:], "base": base, "variant": variant}


def analyze(
    game: str | AnyGame,
    agents: Sequence[str | Agent],
    out: str | os.PathLike[str],
    games: int = 1000,
    seed: int | None = 0,
    compare: Mapping[str, Any] | None = None,
    progress: Callable[[int], object] | None = None,
    *,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Play a `Match`, and report on the game's balance: seats, lengths, endings and moves.

    Args:
        game: A game's name, or a game with options.
        agents: One for each seat or for each side, as `Match` takes them.
        out: The folder for `analysis.html` and `analysis.json`, which replace an earlier analysis.
        games: How many games to play.
        seed: Fixes the deals and the agents' luck. `None` draws one.
        compare: Options to change, by keys that may be dotted. The same deals are played again
            under them, and the report shows the differences.
        progress: Is called with the number of games in each chunk that ends.
        overwrite: Whether to replace files of those names that are no analysis.

    Returns:
        The content of `analysis.json`.
    """
    games, folder = whole_number("games", games, 1, MAX_GAMES), path_of("a folder", out)
    matches = [match := Match(game, agents, seed)]
    if compare not in (None, {}):
        matches.append(Match(_variant_of(match.game, compare), agents, match.seed))
    options = [one.game.config.model_dump(mode="json") for one in matches]
    inputs = agent_files(agents)
    with (
        _DOCUMENT.writing(folder / DOCUMENT, overwrite, inputs) as document,
        _PAGE.writing(folder / PAGE, overwrite, inputs) as page,
    ):
        analysis = {
            "format": ANALYSIS.format.version,
            "game": match.game.versioned_name(),
            "seed": match.seed,
            "first_seed": match.first_seed,
            "games": games,
            "deals": -(-games // len(agents)),
            "compared": list(_differences(options[0], options[-1])),
            **findings([Sample(one, games, progress) for one in matches]),
        }
        document.write(ANALYSIS.dumps(analysis).encode())
        page.write(report_page(match.game, analysis).encode(errors="backslashreplace"))
        # The page goes first, and must not change if the document then cannot.
        document.flush()
        _DOCUMENT.check(folder / DOCUMENT, overwrite, inputs)
    return analysis


def read_analysis(folder: str | os.PathLike[str]) -> dict[str, Any]:
    """Read what `analyze` wrote into a folder. An earlier format is given in the current one."""
    content = ANALYSIS.read(path_of("a folder", folder) / DOCUMENT)
    return {"format": ANALYSIS.format.version, **content}
