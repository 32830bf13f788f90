"""An agent with memory can carry on wherever it plays."""

import pytest

from tests.agents.own_agents import remembering
from tests.arena.tournament.folders import games_of
from tests.toy import high_card
from touchline.arena import Match, run_tournament
from touchline.envs import card_battler_v0

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("players", [2, 4])
def test_in_a_match_even_against_itself(players):
    game = card_battler_v0.GAME.with_options(players=players)
    agent = remembering(game)
    Match(game, [agent, agent]).play(4)
    assert len(agent.moves) == 4 * players


@pytest.mark.parametrize("workers", [1, 2])
def test_in_a_tournament(tmp_path, workers):
    agents = ["tests.agents.own_agents:remembering", "heuristic", "random"]
    run_tournament("card_battler", agents, tmp_path, games=4, seed=0, workers=workers)
    assert games_of(tmp_path).forfeit_reason.isna().all()


def test_after_a_crash_in_one_game_it_starts_afresh_in_the_others(tmp_path):
    agents = ["tests.agents.own_agents:remembering,crash_with=0", "random"]
    run_tournament(high_card.GAME.with_options(), agents, tmp_path, games=40, seed=0)
    reasons = games_of(tmp_path).forfeit_reason.dropna()
    assert 0 < len(reasons) < 20
    assert reasons.str.contains("its process ended").all()
