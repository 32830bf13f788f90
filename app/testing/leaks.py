"""No seat is shown a card that it could not know: deal those again, and it sees no change."""

import itertools
from typing import Any

import numpy as np
import pytest

from touchline.envs.core.aec import GameEnv
from touchline.envs.core.game import copy_of
from touchline.envs.core.seat_view import view_of
from touchline.testing.moments import moments, numbers_seen_by, phase_moments, records_of
from touchline.testing.play import play_randomly
from touchline.testing.tables import Table, every_table, hidden_card_tables, tagged


def cards_of(env: GameEnv) -> dict[str, Any]:
    """The position without what determinizing always changes."""
    return {key: value for key, value in env.position().items() if key not in ("rng", "steps")}


def spectators_view(env: GameEnv) -> bytes:
    return view_of(env.game, copy_of(env.records), None).tobytes()


def assert_no_leak(env: GameEnv, agent: str, seed: int, picture: bool = False) -> GameEnv:
    twin = env.determinize(agent, seed)
    assert numbers_seen_by(twin, agent) == numbers_seen_by(env, agent)
    assert twin.describe(agent) == env.describe(agent)
    assert spectators_view(twin) == spectators_view(env)
    if picture:
        assert np.array_equal(twin.picture(agent), env.picture(agent))
    return twin


@every_table
def test_a_determinized_copy_looks_the_same_to_every_seat_in_every_phase(table: Table) -> None:
    for number, env in enumerate(moments(table)):
        before = env.records.tobytes()
        twins = [assert_no_leak(env, agent, number) for agent in env.agents]
        table.contract.check_invariants(env.game, records_of(twins))
        assert env.records.tobytes() == before


@every_table
def test_a_determinized_copy_is_drawn_the_same(table: Table) -> None:
    """Pictures are slow, and made from the same `SeatView` as the text, so only some are compared.

    At the default table every seat's in every phase, at the largest each seat's once, else one.
    """
    envs, agents = phase_moments(table), table.env().possible_agents
    pairs = list(itertools.product(envs, agents))
    if table.number:
        pairs = [(envs[n % len(envs)], agent) for n, agent in enumerate(agents, table.number)]
        pairs = pairs if table.is_main else pairs[-1:]
    for seed, (env, agent) in enumerate(pairs):
        assert assert_no_leak(env, agent, seed, picture=True).describe() == env.describe()


@every_table
def test_a_determinized_copy_keeps_no_trace_of_the_hidden_cards(table: Table) -> None:
    for env in moments(table):
        for agent in env.agents:
            direct = env.determinize(agent, seed=2)
            redealt = env.determinize(agent, seed=1).determinize(agent, seed=2)
            if redealt.records.tobytes() != direct.records.tobytes():  # unused bytes may differ
                assert redealt.position() == direct.position()


@tagged("bounds")
@every_table
def test_a_determinized_copy_can_be_played_to_the_end(table: Table) -> None:
    rng, twins = np.random.default_rng(0), []
    for seed, env in enumerate(moments(table)):
        twins += [env.determinize(agent, seed) for agent in env.agents]
    assert all(play_randomly(twin, rng, 1) for twin in twins)
    records = records_of([twin for twin in twins if not twin.over])
    batch, check_invariants = table.batch(len(records)), table.contract.check_invariants
    batch.resume(records)
    for decisions in itertools.chain([1] * 12, [100] * (batch.game.config.max_steps // 100 + 1)):
        batch.playout(decisions)
        check_invariants(batch.game, batch.records)
        if (batch.records["deals"] > records["deals"]).all():
            return
    pytest.fail("a copy never ended")


@every_table
def test_hidden_cards_and_chance_vary(table: Table) -> None:
    env = table.started()
    dealt_again = any(cards_of(env.determinize("player_0", n)) != cards_of(env) for n in range(3))
    assert dealt_again == table.contract.hides_cards
    play_randomly(env, np.random.default_rng(0), 3)
    for agent in env.agents:
        twins = [env.determinize(agent, seed) for seed in range(12)]
        assert len(set(records_of([env, *twins])["rng"].tolist())) == 13
        for other in env.agents:
            views = {numbers_seen_by(twin, other)["observation"] for twin in twins}
            assert (len(views) > 1) == (other != agent and table.contract.hides_cards)


def _peek(env: GameEnv, agent: str) -> int:
    """A number that depends on the next seat's hand."""
    other = env.agents[(env.agents.index(agent) + 1) % env.num_agents]
    return hash(tuple(GameEnv.observe(env, other)["observation"].tolist()))


class LeakyObservation(GameEnv):
    leaks_in = "observation"

    def observe(self, agent: str) -> Any:
        observed = super().observe(agent)
        observed[self.leaks_in][-1] = _peek(self, agent) % 2
        return observed


class LeakyMask(LeakyObservation):
    leaks_in = "action_mask"


class LeakyInfo(GameEnv):
    def observe(self, agent: str) -> Any:
        self.infos[agent] = {"hint": _peek(self, agent)}
        return super().observe(agent)


class LeakyText(GameEnv):
    def describe(self, agent: str | None = None, since_last_decision: bool = False) -> str:
        return f"{super().describe(agent)} {agent and _peek(self, agent)}"


class LeakyPicture(GameEnv):
    def picture(self, agent: str | None = None) -> Any:
        picture = super().picture(agent)
        picture[0, 0, 0] = _peek(self, str(agent)) % 256
        return picture


@hidden_card_tables
@pytest.mark.parametrize("leaky", [LeakyObservation, LeakyMask, LeakyInfo, LeakyText, LeakyPicture])
def test_a_planted_leak_is_caught(table: Table, leaky: type[GameEnv]) -> None:
    env = leaky(table.game)
    env.resume(copy_of(table.started().records))
    with pytest.raises(AssertionError):  # noqa: PT012
        for seed in range(20):
            assert_no_leak(env, "player_0", seed, picture=leaky is LeakyPicture)
