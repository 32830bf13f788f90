import pickle
from collections import Counter, defaultdict

import pyspiel
import pytest
from open_spiel.python.algorithms.exploitability import exploitability
from open_spiel.python.policy import UniformRandomPolicy

from tests.app.openspiel.helpers import load
from touchline.envs.core.errors import OptionError, PositionError
from touchline.openspiel import AgentPolicy, register_endgame

UNIFORM = 0.489


@pytest.fixture(scope="module")
def endgame():
    return load("card_battler_endgame")


def walk(state):
    yield state
    for action in state.legal_actions():
        yield from walk(state.child(action))


def test_random_sim_test_passes(endgame):
    pyspiel.random_sim_test(endgame, num_sims=2, serialize=False, verbose=False)
    state = endgame.new_initial_state().child(7)
    assert str(pickle.loads(pickle.dumps(state))) == str(state)


def test_chance_acts_once_and_many_deals_share_an_information_state(endgame):
    states, deals = [*walk(endgame.new_initial_state())], defaultdict(set)
    assert sum(state.is_chance_node() for state in states) == 1
    for state in states:
        if state.current_player() >= 0:
            deals[state.information_state_string()].add(state.history()[0])
    assert (len(states[0].legal_actions()), len(states), len(deals)) == (92, 4838, 912)
    sizes = [*map(len, deals.values())]
    assert (sum(size > 1 for size in sizes), max(sizes)) == (796, 13)


def test_the_deals_are_what_an_agent_believes_them_to_be(endgame):
    def cards(state):
        position = state.env().position()
        return repr((position["hands"], position["pile"]))

    root = endgame.new_initial_state()
    hand = ["Goal Chance", "Goal Chance", "Counter-Attack"]
    mine = next(s for s in map(root.child, range(92)) if s.env().position()["hands"][0] == hand)
    alike = {
        cards(root.child(deal)): chance
        for deal, chance in root.chance_outcomes()
        if root.child(deal).information_state_string(0) == mine.information_state_string(0)
    }
    sampler = pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)
    drawn = Counter(cards(mine.resample_from_infostate(0, sampler)) for _ in range(400))
    shares = {deal: 400 * chance / sum(alike.values()) for deal, chance in alike.items()}
    assert len(shares) > 5
    assert drawn == pytest.approx(shares, abs=20)


def test_cfr_drives_the_exploitability_down(endgame):
    assert exploitability(endgame, UniformRandomPolicy(endgame)) == pytest.approx(UNIFORM, abs=5e-4)
    solver = pyspiel.CFRPlusSolver(endgame)
    for _ in range(10):
        solver.evaluate_and_update_policy()
    assert pyspiel.exploitability(endgame, solver.average_policy()) < UNIFORM / 10


def test_an_agent_is_scored(endgame):
    assert 0 < exploitability(endgame, AgentPolicy(endgame, "heuristic", samples=20)) < UNIFORM


def test_an_endgame_of_ones_own_weighs_its_positions():
    one, other = {"hands": [["Goal Chance"], []]}, {"hands": [["Maestro"], []]}
    register_endgame("two_hands", "card_battler", [one, other, one, one])
    root = pyspiel.load_game("two_hands").new_initial_state()
    assert root.chance_outcomes() == [(0, 0.75), (1, 0.25)]
    assert root.child(1).env().position()["hands"] == other["hands"]


@pytest.mark.parametrize(
    ("name", "positions", "error", "cause"),
    [
        ("kuhn_poker", [{}], OptionError, "already has"),
        ("a(b)", [{}], OptionError, "letters, digits"),
        ("no_deals", [], OptionError, "at least one"),
        ("no_json", [{"hands": {1}}], PositionError, "JSON-able"),
    ],
)
def test_a_bad_endgame_is_refused(name, positions, error, cause):
    with pytest.raises(error, match=cause):
        register_endgame(name, "card_battler", positions)
