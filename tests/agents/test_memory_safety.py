"""Nothing that a user does to a loaded agent, a game or a match sends a kernel out of bounds."""

import numpy as np
import pytest

from tests.play import start
from tests.toy import high_card
from touchline.agents import Views, load_agent
from touchline.arena import Match
from touchline.arena.replay import ReplayError
from touchline.envs import booked_v0, card_battler_v0, fito_football_v0
from touchline.envs.core.errors import OptionError

GAME = booked_v0.GAME.with_options()


@pytest.mark.parametrize("name", ["random", "heuristic", "search,simulations=4", "pretrained"])
@pytest.mark.parametrize(("module", "players"), [(booked_v0, 3), (card_battler_v0, 2)])
def test_an_agent_plays_legally_at_another_table_or_refuses(name, module, players):
    agent, views = load_agent(name, GAME), Views.of(start(module, players=players))
    if name == "pretrained" or (name.startswith("search") and module is card_battler_v0):
        with pytest.raises(OptionError, match="loaded for booked_v0"):
            agent(views)
    else:
        assert views.action_mask[0, agent(views)[0]]


def test_what_sizes_an_agents_arrays_cannot_be_changed():
    policy, search = load_agent("pretrained", GAME), load_agent("search", GAME)
    for owner in (policy, policy.policy, policy.policy.read, search, GAME):
        for name in [name for name in vars(owner) if not name.startswith("_")]:
            with pytest.raises(AttributeError):
                setattr(owner, name, 1)


def test_a_games_public_values_do_not_size_its_buffers():
    env = start(fito_football_v0, actions="continuous")
    state = env.state()
    env.game.state_scale.shape = (1, -1)
    env.game.vector.clear()
    assert np.array_equal(env.state(), state)
    assert len(env.game.vector) == 5


def test_a_match_keeps_the_agents_that_it_started_with():
    match, twin = (Match(high_card.GAME.with_options(), ["random"] * 2) for _ in range(2))
    result = match.play(600, progress=lambda games: match.agents.clear())
    assert result.as_json() == twin.play(600).as_json()


def test_moves_of_another_game_are_refused_when_a_match_is_watched():
    match = Match(GAME, [lambda views: views.action_mask.argmax(axis=1)] * 2)
    with pytest.raises(ReplayError, match="cannot be played"):
        list(match.watch(high_card.env()))
