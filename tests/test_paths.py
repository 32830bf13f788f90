"""Every public function that takes a path refuses what is none, and writes nothing."""

import pytest

from touchline.agents.policy import load_policy, read_origin
from touchline.agents.training.plan import make_plan
from touchline.agents.training.run import train
from touchline.arena import Replay, run_tournament, tournament_replay
from touchline.envs import card_battler_v0
from touchline.envs.core.errors import OptionError

GAME = card_battler_v0.GAME.with_options()
TAKERS = {
    "config": lambda path: card_battler_v0.env(config=path),
    "read_origin": read_origin,
    "load_policy": lambda path: load_policy(path, GAME),
    "train": lambda path: train(GAME, make_plan(GAME, steps=16_384), path),
    "Replay.read": Replay.read,
    "Replay.write": lambda path: Replay.of(GAME, 0, []).write(path),
    "run_tournament": lambda path: run_tournament(GAME, ["random", "heuristic"], path),
    "tournament_replay": lambda path: tournament_replay(path, 0),
}


@pytest.mark.parametrize("path", [5, "", "a\0b", b"bytes"])
@pytest.mark.parametrize("taker", TAKERS)
def test_what_is_no_path_is_refused(tmp_path, monkeypatch, taker, path):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(OptionError, match="expected the path of a"):
        TAKERS[taker](path)
    assert list(tmp_path.iterdir()) == []
