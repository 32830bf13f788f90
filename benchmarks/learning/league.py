"""A league beside plain self-play, by their scores against a field, as a line of JSON for each.

python -m touchline.benchmarks.learning.league GAME MINUTES [--seeds S ...] [--field AGENT ...]

Both run on one core. Self-play trains for all the processor time that the league took, with its
exploiters and its tournament.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from touchline.agents.training import make_plan, train
from touchline.arena import Match, run_league
from touchline.envs.catalog import find_game
from touchline.envs.core.compiled.cache import compile_seconds

FIELD = ("pretrained_v0", "pretrained_v1")
SEEDS, GAMES, EVALUATION_SEED = (201, 202, 203), 2000, 900_000


def compared(name: str, minutes: float, seed: int, field: Sequence[str]) -> Iterator[str]:
    game = find_game(name).with_options()
    with tempfile.TemporaryDirectory() as folder:
        outs = {method: Path(folder, method) for method in ("league", "self-play")}
        began = time.process_time() - compile_seconds()
        run_league(game, outs["league"], minutes=minutes, seed=seed, clock=time.process_time)
        seconds = time.process_time() - compile_seconds() - began
        plan = make_plan(game, minutes=seconds / 60, seed=seed, evaluation_games=2)
        train(game, plan, outs["self-play"], clock=time.process_time)
        for method, out in outs.items():
            matches = {one: Match(game, [str(out), one], EVALUATION_SEED + seed) for one in field}
            scores = {one: match.play(GAMES).tallies[0].score for one, match in matches.items()}
            own = {"game": name, "method": method, "seed": seed, "seconds": round(seconds)}
            yield json.dumps(own | {"scores": scores, "worst": min(scores.values())})


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("game")
    parser.add_argument("minutes", type=float)
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    parser.add_argument("--field", nargs="+", default=FIELD, help="agents that neither trains on")
    given = parser.parse_args()
    for seed in given.seeds:
        for line in compared(given.game, given.minutes, seed, given.field):
            print(line, flush=True)
