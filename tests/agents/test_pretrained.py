"""The policies that ship in the package."""

import statistics

import pytest

from tests.games import NAMES
from touchline.agents import Views, load_agent
from touchline.agents.policy import read_origin
from touchline.agents.pretrained import pretrained_path
from touchline.arena.match import Match
from touchline.envs import card_battler_v0
from touchline.envs.catalog import find_game
from touchline.envs.core.errors import OptionError

ENOUGH_GAMES = {"card_battler": 1000, "champion": 2000, "booked": 200, "fito_football": 100}


@pytest.mark.parametrize("name", NAMES)
def test_it_came_from_our_own_command_and_beats_the_heuristic(name):
    game = find_game(name).with_options()
    origin = read_origin(pretrained_path(game))
    assert origin.command.startswith(f"touchline train {name} --minutes")
    tally = Match(game, ["pretrained", "heuristic"]).play(ENOUGH_GAMES[name]).tallies[0]
    assert tally.interval()[0] > 0.5


def test_other_options_are_refused_with_the_cause_unless_asked_for():
    game = find_game("champion").with_options(players=3)
    with pytest.raises(OptionError, match="pretrained was trained for players=2, not 3"):
        load_agent("pretrained", game)
    result = Match(game, ["pretrained,any_options=true", "random", "random"]).play(30)
    assert result.tallies[0].score > 0.8


def test_a_deck_with_its_teams_in_another_order_is_another_game():
    champion = find_game("champion")
    deck = champion.with_options().config.model_dump()["deck"]
    reordered = champion.with_options(deck=deck | {"teams": dict(reversed(deck["teams"].items()))})
    with pytest.raises(OptionError, match=r"deck\.teams in another order"):
        load_agent("pretrained", reordered)


def test_small_seeds_draw_from_the_whole_policy():
    env = card_battler_v0.env()
    env.reset(seed=0)

    def choices(agent):
        act = load_agent(agent, env.game)
        return [act(Views.of(env, seed))[0] for seed in range(100)]

    likeliest = choices("pretrained,temperature=0")[0]
    assert statistics.mode(choices("pretrained")) == likeliest
    assert len(set(choices("pretrained,temperature=1000"))) == env.last()[0]["action_mask"].sum()
