"""OpenSpiel's bots in our matches, and our agents as its bots."""

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms.evaluate_bots import evaluate_bots

from tests.app.openspiel.helpers import dealt, load
from touchline.agents import Views, load_agent
from touchline.arena import Match, run_tournament
from touchline.envs import card_battler_v0
from touchline.envs.core.errors import ActionError, OptionError, OrderError
from touchline.openspiel import AgentBot, AgentPolicy, bot_agent, ismcts

SHORT = card_battler_v0.GAME.with_options(max_steps=12)


class Recorder(pyspiel.Bot):
    def __init__(self, player):
        super().__init__()
        self.player, self.states = player, []

    def step(self, state):
        self.states.append(state.clone())
        return state.legal_actions()[-1]


def recording(bots, **settings):
    def make(game, player, seed):
        bots.append(Recorder(player))
        return bots[-1]

    return bot_agent(SHORT, make, **settings)


def uniform_bot(game, player, seed):
    return pyspiel.make_uniform_random_bot(player, seed)


def test_a_bot_gets_its_information_state_and_nothing_of_the_true_cards():
    env, bots = card_battler_v0.env(max_steps=12), []
    env.reset(seed=0)
    env.step(env.parse_action("formation 2-1-2"))
    twin = env.determinize("player_1", 1)
    for world in (env, twin):
        recording(bots)(Views.of(world, 5))
    first, second = (bot.states[0] for bot in bots)
    assert first.information_state_string(1) == env.information_state("player_1")
    assert env.position()["hands"][0] != twin.position()["hands"][0]
    assert str(first) == str(second)
    assert first.information_state_string(0) == second.information_state_string(0)
    assert first.history() == []
    assert first.node.recall().history._start.origin is None


def test_one_bot_plays_each_seat_through_each_game():
    bots = []
    result = Match(SHORT, [recording(bots)] * 2).play(4)
    assert len(bots) == 8
    assert sum(len(bot.states) for bot in bots) == result.decisions
    for bot in bots:
        pasts = [state.env().history(f"player_{bot.player}") for state in bot.states]
        assert all(past == pasts[-1][: len(past)] for past in pasts)


def test_without_memory_each_decision_has_its_own_bot():
    bots = []
    assert Match(SHORT, [recording(bots, memory=False)] * 2).play(2).decisions == len(bots)


@pytest.mark.parametrize(
    "agent",
    [
        bot_agent("card_battler", uniform_bot),
        bot_agent("card_battler", lambda game, player, seed: policy.UniformRandomPolicy(game)),
    ],
)
def test_matches_with_bots_and_policies_repeat(agent):
    first, second = (Match("card_battler", [agent, "heuristic"]).play(2) for _ in range(2))
    assert first.as_json() == second.as_json()
    assert first.tallies[0].score < 0.5


def test_ismcts_finds_the_winning_attack():
    env = card_battler_v0.env(tiebreak="draw")
    position = {"period": "second half", "last_turn": True, "drawable": 0}
    env.reset(seed=0, options={"position": position | {"hands": [["Goal Chance"], []]}})
    [action] = ismcts(env.game, 60)(Views.of(env, 0))
    assert env.action_name(action) == "play Goal Chance"


def test_ismcts_is_named_on_the_command_line(touchline):
    agent = "touchline.openspiel:ismcts,simulations=3"
    line = f"match card_battler {agent} random --games 2 --option max_steps=8 --json"
    assert touchline(line) == touchline(line)


def test_bots_enter_a_tournament_by_function_and_by_name(tmp_path):
    agents = [bot_agent(SHORT, uniform_bot), "touchline.openspiel:ismcts,simulations=2"]
    standings = run_tournament(SHORT, agents, games=2, seed=0, out=tmp_path / "cup", workers=2)
    assert (standings["games"], standings["forfeits"]) == (2, [])
    assert [agent["name"] for agent in standings["agents"]] == ["uniform_bot", agents[1]]


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda: ismcts(SHORT, simulations=1), "simulations"),
        (lambda: ismcts(SHORT, uct_c="high"), "uct_c"),
        (lambda: bot_agent(SHORT, "a name"), "make_bot must be a function"),
        (lambda: Match(SHORT, [bot_agent(SHORT, lambda *_: 3)] * 2).play(1), "a bot or a policy"),
        (lambda: Match("card_battler", [ismcts(SHORT)] * 2).play(1), "was made for"),
        (lambda: AgentBot(pyspiel.load_game("kuhn_poker"), "random"), "Touchline game"),
        (lambda: AgentBot(load("booked"), "random").step(dealt(load("champion"), 0)), "not of the"),
        (lambda: AgentPolicy(load("booked"), "random", samples=0), "samples"),
    ],
)
def test_bad_input_is_refused(ask, cause):
    with pytest.raises(OptionError, match=cause):
        ask()


def test_the_heuristic_beats_openspiels_random_bot_from_cpp_and_from_python():
    game = load("card_battler")
    bots = [AgentBot(game, "heuristic", seed=0), pyspiel.make_uniform_random_bot(1, 0)]
    assert pyspiel.evaluate_bots(game.new_initial_state(), bots, 0) == [1, -1]
    assert evaluate_bots(game.new_initial_state(), bots, np.random.RandomState(0)) == [1, -1]


def test_an_agent_as_a_bot_has_an_episode_for_each_seat_of_each_game():
    game, asked = load("card_battler(max_steps=12)"), []

    def agent(views):
        assert views.history(0)
        asked.append((int(views.episode[0]), bool(views.first[0])))
        return views.action_mask.argmax(axis=1)

    bot = AgentBot(game, agent)
    for seed in range(2):
        state = dealt(game, seed)
        while not state.is_terminal():
            state.apply_action(0 if state.is_chance_node() else bot.step(state))
    assert len({episode for episode, _ in asked}) == sum(first for _, first in asked) == 4
    with pytest.raises(OrderError, match="nobody has a decision"):
        bot.step(state)


def test_a_policy_estimates_an_agents_probabilities():
    game = load("card_battler")
    state = dealt(game, 0)
    agent = load_agent("random", game.touchline_game)
    estimate = AgentPolicy(game, agent, samples=4000).action_probabilities(state)
    assert estimate == pytest.approx(dict.fromkeys(state.legal_actions(), 1 / 6), abs=0.03)
    with pytest.raises(ActionError):
        AgentPolicy(game, lambda views: [0] * len(views)).action_probabilities(state)
