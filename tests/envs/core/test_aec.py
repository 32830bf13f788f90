"""PettingZoo's calls, on its own Tic-Tac-Toe and on our env."""

import pettingzoo
import pytest
from pettingzoo.classic.tictactoe import tictactoe
from pettingzoo.utils import average_total_reward, random_demo, wrappers

from tests.toy import high_card
from touchline.envs.core.errors import OptionError

both = pytest.mark.parametrize("make", [tictactoe.raw_env, high_card.env], ids=["theirs", "ours"])


def play_on(env, turns):
    decisions = 0
    for _ in turns:
        seen, _, terminated, truncated, _ = env.last()
        decisions += not (terminated or truncated)
        env.step(None if terminated or truncated else seen["action_mask"].argmax())
    return decisions


@both
def test_the_utilities_play_whole_games_without_a_render_mode(make):
    env = make()
    with pytest.warns(UserWarning, match="render.mode"):
        assert random_demo(env, episodes=2) == 0
    assert average_total_reward(env, max_episodes=2) == 0
    assert env.num_agents == 0


@both
def test_one_agent_iter_serves_many_games(make):
    env = make()
    env.reset()
    turns, short = env.agent_iter(), env.agent_iter(3)
    for _ in range(2):
        env.reset(seed=0)
        assert play_on(env, short) == 3
        assert play_on(env, turns) > 0
        assert not env.agents


@both
def test_the_standard_wrappers_end_a_game_at_an_illegal_move(make):
    env = wrappers.AssertOutOfBoundsWrapper(wrappers.TerminateIllegalWrapper(make(), -1))
    env = wrappers.OrderEnforcingWrapper(env)
    for _ in range(2):
        env.reset(seed=0)
        play_on(env, env.agent_iter(1))
        offender = env.agent_selection
        env.step(env.last()[0]["action_mask"].argmin())
        assert env.rewards[offender] == -1
        assert play_on(env, env.agent_iter()) == 0


@both
def test_agents_leave_a_game_that_a_wrapper_has_truncated(make):
    env = make()
    env.reset(seed=0)
    env.truncations = dict.fromkeys(env.agents, True)
    assert play_on(env, env.agent_iter()) == 0
    env.reset(seed=0)
    assert play_on(env, env.agent_iter()) > 0


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="the registry is from PettingZoo 1.27")
@pytest.mark.parametrize(
    ("name", "options"), [("classic/rps-v2", {}), ("touchline/card_battler-v0", {"players": 4})]
)
def test_max_cycles_is_a_decision_for_each_seat(name, options):
    env = pettingzoo.make("aec", name, max_cycles=3, **options)
    env.reset(seed=0)
    for _ in range(3 * env.max_num_agents):
        seen, _, _, truncated, _ = env.last()
        assert not truncated
        env.step(seen["action_mask"].argmax() if isinstance(seen, dict) else 0)
    assert all(env.truncations.values())


@pytest.mark.parametrize("options", [{"max_cycles": 0}, {"max_cycles": 2, "max_steps": 9}])
def test_a_bad_max_cycles_is_refused(options):
    with pytest.raises(OptionError, match="max_cycles"):
        high_card.env(**options)
