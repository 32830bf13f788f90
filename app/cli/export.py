"""Write a policy as a model.zip, which MaskablePPO.load of stable-baselines3 opens."""

import argparse

from touchline.agents.training import export_model
from touchline.cli import arguments as shared
from touchline.envs.core.errors import OptionError
from touchline.envs.core.support.outputs import check_apart

EXAMPLE = "touchline export pretrained --game champion --out model.zip"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "policy", metavar="POLICY", help="a policy.npz, a run's folder, or pretrained with --game"
    )
    parser.add_argument("--out", required=True, metavar="FILE", help="the model.zip to write")
    parser.add_argument(
        "--game", metavar="GAME", help=f"{shared.GAME_HELP} (default: that of the policy's file)"
    )
    shared.add_game_options(parser)
    shared.add_overwrite(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.game is None and shared.names_options(arguments):
        raise OptionError("--option, --config and --start need --game")
    check_apart(arguments.out, shared.config_files(arguments))
    game = None if arguments.game is None else shared.chosen_game(arguments, [arguments.policy])
    export_model(arguments.policy, arguments.out, game, arguments.overwrite)
    print(f"Wrote {arguments.out}, for MaskablePPO.load.")
