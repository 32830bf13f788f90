"""Recall costs as much late in a long game as early in it."""

import pickle
import sys

import numpy as np
import pytest

from tests.games.booked.helpers import idle
from touchline.envs import booked_v0

QUESTIONS = {
    "history": lambda env: env.history(env.agent_selection),
    "information_state": lambda env: env.information_state(env.agent_selection),
    "news": lambda env: env.describe(env.agent_selection, since_last_decision=True),
    "a clone's": lambda env: env.clone().history(env.agent_selection),
    "a copy's": lambda env: env.determinize("player_0", 0).information_state("player_1"),
}


def dragged_out(moves):
    env, rng = booked_v0.env(), np.random.default_rng(0)
    env.reset(seed=0)
    slow = idle(env.game)
    for _ in range(moves):
        mask = env.last()[0]["action_mask"].astype(bool)
        env.step(rng.choice(np.flatnonzero(mask & slow if (mask & slow).any() else mask)))
        yield env


def lines_run(question, env):
    """How many lines of the history's own code answer the question."""
    count = 0

    def trace(frame, event, _):
        nonlocal count
        count += event == "line"
        return trace if frame.f_code.co_filename.endswith(("history.py", "past.py")) else None

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        question(env)
    finally:
        sys.settrace(earlier)
    return count


@pytest.mark.parametrize("question", QUESTIONS)
def test_asking_at_every_move_takes_no_more_work_late_than_early(question):
    work = [lines_run(QUESTIONS[question], env) for env in dragged_out(300)]
    assert 0 < sum(work[250:]) < 1.3 * sum(work[20:70])


def test_a_long_history_survives_pickling():
    *_, env = dragged_out(1500)
    for game in (env, env.determinize("player_0", 0)):
        key = game.information_state("player_0")
        assert pickle.loads(pickle.dumps(game)).information_state("player_0") == key


def test_clones_that_part_ways_each_recall_their_own_game():
    clones = [env.clone() for env in dragged_out(12)]
    for clone in clones:
        clone.step(np.flatnonzero(clone.last()[0]["action_mask"])[0])
    for clone in clones[::2] + clones[::-1]:
        assert clone.history("player_0") == pickle.loads(pickle.dumps(clone)).history("player_0")
