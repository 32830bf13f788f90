"""No seat is shown a card that it could not know: deal those again, and it sees no change."""

import numpy as np
import pytest

from tests.contract.moments import moments, seen_by
from tests.contract.tables import every_table, main_tables
from tests.play import play_randomly
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.game import copy_of


def cards_of(env):
    """The position without what determinizing always changes."""
    return {key: value for key, value in env.position().items() if key not in ("rng", "steps")}


def hides_cards(table):
    env = table.started()
    return cards_of(env.determinize("player_0", seed=0)) != cards_of(env)


def assert_no_leak(env, agent, seed, picture):
    twin = env.determinize(agent, seed)
    assert seen_by(twin, agent) == seen_by(env, agent)
    assert twin.describe() == env.describe()
    if picture:
        assert np.array_equal(twin.picture(agent), env.picture(agent))
    return twin


@every_table
def test_a_determinized_copy_looks_the_same_to_every_seat_in_every_phase(table):
    # Pictures are slow, and made from the same `Sight` as the text, so the seats take turns.
    gap = 10 if table.number else 1
    for number, env in enumerate(moments(table)):
        before = env.position()
        for seat, agent in enumerate(env.agents):
            twin = assert_no_leak(env, agent, number, number % (gap * env.num_agents) == gap * seat)
            table.listing.check_invariants(env.game, twin.records)
        assert env.position() == before


@every_table
def test_a_determinized_copy_keeps_no_trace_of_the_hidden_cards(table):
    for env in moments(table):
        for agent in env.agents:
            other_world = env.determinize(agent, seed=1)
            redealt = other_world.determinize(agent, seed=2)
            assert redealt.position() == env.determinize(agent, seed=2).position()


@every_table
def test_a_determinized_copy_can_be_played_to_the_end(table):
    rng = np.random.default_rng(0)
    for number, env in enumerate(moments(table)):
        for seat, agent in enumerate(env.agents):
            twin = env.determinize(agent, seed=number)
            to_the_end = number % (2 * env.num_agents) == 2 * seat
            assert play_randomly(twin, rng, 10**9 if to_the_end else 12)
            if not twin.over:
                table.listing.check_invariants(env.game, twin.records)


@every_table
def test_hidden_cards_and_chance_vary(table):
    env = table.started()
    play_randomly(env, np.random.default_rng(0), 3)
    for agent in env.agents:
        twins = [env.determinize(agent, seed) for seed in range(12)]
        assert len({twin.position()["rng"] for twin in [env, *twins]}) == 13
        for other in env.agents:
            views = {seen_by(twin, other)["observation"] for twin in twins}
            assert (len(views) > 1) == (other != agent and hides_cards(table))


def _peek(env, agent):
    """A number that depends on the next seat's hand."""
    other = env.agents[(env.agents.index(agent) + 1) % env.num_agents]
    return hash(tuple(GameEnv.observe(env, other)["observation"].tolist()))


class LeakyObservation(GameEnv):
    leaks_in = "observation"

    def observe(self, agent):
        observed = super().observe(agent)
        observed[self.leaks_in][-1] = _peek(self, agent) % 2
        return observed


class LeakyMask(LeakyObservation):
    leaks_in = "action_mask"


class LeakyInfo(GameEnv):
    def observe(self, agent):
        self.infos[agent] = {"hint": _peek(self, agent)}
        return super().observe(agent)


class LeakyText(GameEnv):
    def describe(self, agent=None):
        return f"{super().describe(agent)} {agent and _peek(self, agent)}"


class LeakyPicture(GameEnv):
    def picture(self, agent=None):
        picture = super().picture(agent)
        picture[0, 0, 0] = _peek(self, agent) % 256
        return picture


@main_tables
@pytest.mark.parametrize("leaky", [LeakyObservation, LeakyMask, LeakyInfo, LeakyText, LeakyPicture])
def test_a_planted_leak_is_caught(table, leaky):
    if not hides_cards(table):
        pytest.skip("the game hides nothing")
    env = leaky(table.game)
    env.resume(copy_of(table.started().records))
    with pytest.raises(AssertionError):  # noqa: PT012
        for seed in range(20):
            assert_no_leak(env, "player_0", seed, picture=leaky is LeakyPicture)
