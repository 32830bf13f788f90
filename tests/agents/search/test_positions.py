"""Moves that search must find from set positions."""

import pytest

from tests.games.booked import helpers as booked
from tests.games.card_battler import helpers as card_battler
from tests.games.card_battler.helpers import BOX, CATENACCIO, CHANCE, SCREAMER, TACKLE
from tests.games.champion import helpers as champion
from tests.games.fito_football import helpers as fito
from tests.play import play
from touchline.agents import Views, load_agent
from touchline.agents.search.settings import MAX_SIMULATIONS

BARE = {"formation": "2-1-2", "bench": []}
FINAL_TURN = {"period": "second half", "last_turn": True}
both_forms = pytest.mark.parametrize("actions", ["discrete", "continuous"])
both_agents = pytest.mark.parametrize("agent", ["search", "expert"])


def go_on(env, until, agent, seed=0):
    """Let the agent play every seat until `until(env)` changes or the game ends."""
    act, before = load_agent(agent, env.game), until(env)
    while not env.over and until(env) == before:
        env.step(act(Views.of(env, seed))[0])
    return env


def whose_turn(env):
    return env.agent_selection


def flick(env, agent, seed=0):
    return go_on(env, fito.clock, agent, seed)


@both_agents
def test_card_battler_it_scores_the_winner_in_the_final_turn(agent):
    env = card_battler.table([CHANCE, TACKLE], [], home=BARE, away=BARE, **FINAL_TURN)
    assert card_battler.goals(go_on(env, lambda env: env.over, agent)) == (1, 0)


@both_agents
def test_card_battler_it_stops_the_last_attack(agent):
    duel = {"phase": "defend", "duel": {"attack": [SCREAMER]}, **FINAL_TURN}
    env = card_battler.table([], [BOX, CATENACCIO], home=BARE, away={**BARE, "goals": 1}, **duel)
    assert card_battler.goals(go_on(env, lambda env: env.over, agent)) == (0, 1)


@both_agents
def test_champion_it_finds_the_order_that_empties_its_hand(agent):
    cards = "Owls red 9, Owls yellow 2, Owls green 5, Bears red 5, Bears blue 4"
    env = champion.table(cards, top="Rams red 10")
    assert go_on(env, lambda env: env.position()["wins"], agent).position()["wins"] == [1, 0]


@both_agents
def test_booked_it_completes_a_seven_and_calls(agent):
    me = booked.manager(booked.STRIKER, "Brazil FWD 9", pitch=booked.SEVEN[:-1])
    env = booked.game(me, booked.manager(), actions_left=1)
    assert booked.rewards(go_on(env, whose_turn, agent)) == [1, -1]


@both_agents
def test_booked_it_breaks_a_call_where_there_is_no_reserve(agent):
    pitch = [*booked.SEVEN, "Germany DEF 7", "Germany MID 7", "Germany FWD 7"]
    env = booked.game(booked.manager(pitch=pitch), booked.manager(booked.TRANSFER))
    go_on(play(env, "call GOOOAL!"), lambda env: booked.cards(env, 0, "pitch"), agent)
    assert booked.KEEPER not in booked.cards(env, 0, "pitch")


@both_forms
@pytest.mark.parametrize(("half", "end"), [(1, 1), (2, -1)])
@both_agents
def test_fito_it_does_not_put_off_a_sure_goal(agent, actions, half, end):
    home, away = {9: (40 * end, 0)}, {2: (68 * end, 4.5)}
    env = fito.table((50 * end, 0), home, away, {"actions": actions}, half=half)
    assert fito.score(flick(env, agent)) == (1, 0)


@both_forms
def test_fito_it_scores_with_a_cut_that_the_heuristic_finds_too_thin(actions):
    def goals(agent):
        env = fito.table((60, 0), {9: (58, 10)}, options={"actions": actions})
        return fito.score(flick(env, agent))

    assert (goals("heuristic"), goals("search,simulations=2000")) == ((0, 0), (1, 0))


@both_forms
def test_fito_it_leaves_no_shot_to_an_attacker_in_front_of_its_goal(actions):
    for seed in range(5):
        options = {"actions": actions, "noise": 1}
        env = fito.table((-60, 5), {4: (-30, 30)}, {9: (-52, 5)}, options, seed)
        assert fito.score(flick(flick(env, "search", seed), "heuristic"))[1] == 0


def test_fito_the_largest_budget_is_playable():
    env = fito.table((50, 0), {9: (40, 0)}, options={"actions": "continuous"})
    assert fito.score(flick(env, f"search,simulations={MAX_SIMULATIONS}")) == (1, 0)
