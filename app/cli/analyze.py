"""Report on a game's seats, lengths, endings, comebacks and moves, and on what options change."""

import argparse
from pathlib import Path

from touchline.arena.analysis.report import headline_figures, in_words
from touchline.arena.analysis.run import DOCUMENT, PAGE, analyze
from touchline.cli import arguments as shared
from touchline.cli.json_output import print_json
from touchline.cli.match import add_match
from touchline.cli.terminal import print_table, progress_bar
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.support.outputs import check_apart
from touchline.envs.core.support.words import counted

EXAMPLE = (
    "touchline analyze booked heuristic heuristic --out out/box --compare deck.player_transfer=0"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_match(parser, 1000)
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the report")
    meaning = "play the same seeds again with this option changed; several make one variant"
    shared.add_pairs(parser, "--compare", meaning)
    shared.add_overwrite(parser)
    shared.add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    agents, out, games = arguments.agents, arguments.out, arguments.games
    game, compare = shared.chosen_game(arguments, agents, seats=len(agents)), {}
    for setting in arguments.compare:
        key, value = shared.setting_of("--compare", setting)
        if key in compare:
            raise OptionError(f"--compare gives {quoted(key)} twice; a run compares one variant")
        compare[key] = value
    for name in (PAGE, DOCUMENT):
        check_apart(Path(out, name), shared.config_files(arguments))
    with progress_bar("Playing", games * (2 if compare else 1)) as progress:
        analysis = analyze(
            game,
            agents,
            out,
            games,
            arguments.seed,
            compare,
            progress,
            overwrite=arguments.overwrite,
        )
    if arguments.json:
        print_json(analysis)
        return
    parts = [part for part in ("base", "variant", "change") if analysis[part]]
    print_table(
        f"{game.title}: {counted(games, 'game')}, seed {analysis['seed']}, with 95% intervals",
        ["", *map(str.title, parts)],
        [
            [row.label, *(in_words(getattr(row, p), row.unit, p == "change") for p in parts)]
            for row in headline_figures(analysis)
        ],
        1,
    )
    print(f"Wrote {Path(out, PAGE)} and {Path(out, DOCUMENT)}.")
