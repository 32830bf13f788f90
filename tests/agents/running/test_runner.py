"""What a `Runner` lets its callers read, and the scripts that come from its log."""

import pickle

import numpy as np
import pytest

from touchline.agents import load_agent
from touchline.agents.running.rotation import Rotation
from touchline.arena.script import Script
from touchline.envs import card_battler_v0
from touchline.envs.core.errors import ActionError

GAME = card_battler_v0.GAME.with_options()


def dealt(agent):
    return Rotation((0, 1), 6, seed=1).dealt(GAME, {0: agent, 1: load_agent("heuristic", GAME)})


def test_its_records_cannot_be_written_and_follow_the_games_in_a_copy_too():
    runner = dealt(load_agent("random", GAME))
    with pytest.raises(ValueError, match="read-only"):
        runner.states["steps"] = 1
    twin = pickle.loads(pickle.dumps(runner))
    twin.run()
    assert twin.states["steps"].all()
    assert not runner.states["steps"].any()


def test_a_script_without_the_built_in_players_moves_gives_the_whole_games_again():
    played, again = dealt(load_agent("random", GAME).__call__), dealt(None)
    played.run()
    script = Script.of(played, built_in=False)
    assert (script.lengths < played.states["steps"]).all()
    assert sum(map(len, script.play(again))) == len(script.actions)
    assert again.states.tobytes() == played.states.tobytes()
    assert np.array_equal(Script.of(again).actions, Script.of(played).actions)


def test_a_stored_action_outside_the_action_space_is_refused():
    script = Script(np.ones(6, int), np.full(6, 60_000, np.uint16))
    with pytest.raises(ActionError, match="60000"):
        list(script.play(dealt(None)))
