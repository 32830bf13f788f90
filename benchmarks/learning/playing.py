"""How fast `pretrained` plays itself, beside another install of Touchline, in turns.

python -m touchline.benchmarks.learning.playing OTHER_PYTHON [GAME ...]
"""

import subprocess
import sys
from collections.abc import Iterator

from touchline.benchmarks.timing import ratio_text
from touchline.envs.catalog import BUILT_IN

SIZES, ROUNDS = (20, 1000), 3
# It answers each number of games with the seconds that they took, and uses only released names.
_PLAYER = """
import sys, time
from touchline.arena import Match
from touchline.envs.catalog import find_game

match = Match(find_game(sys.argv[1]).with_options(), ["pretrained"] * 2, seed=7)
for line in sys.stdin:
    began = time.process_time()
    match.play(int(line))
    print(time.process_time() - began, flush=True)
"""


def _player(python: str, game: str) -> subprocess.Popen[str]:
    pipe = subprocess.PIPE
    return subprocess.Popen([python, "-c", _PLAYER, game], stdin=pipe, stdout=pipe, text=True)


def _seconds(player: subprocess.Popen[str], games: int) -> float:
    assert player.stdin is not None
    assert player.stdout is not None
    print(games, file=player.stdin, flush=True)
    return float(player.stdout.readline())


def compared(game: str, other_python: str) -> Iterator[str]:
    """The same seed gives both the same games, so the ratio of their times is that of speeds."""
    with _player(other_python, game) as theirs, _player(sys.executable, game) as ours:
        for player in (theirs, ours):
            _seconds(player, 2)  # compiles
        for games in SIZES:
            ratios = [_seconds(theirs, games) / _seconds(ours, games) for _ in range(ROUNDS)]
            yield f"{game}, {games:,} games: {ratio_text(ratios)}"


if __name__ == "__main__":
    for name in sys.argv[2:] or BUILT_IN:
        for line in compared(name, sys.argv[1]):
            print(line, flush=True)
