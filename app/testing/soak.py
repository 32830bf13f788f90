"""A million random decisions at every table size, with the invariants checked after each."""

import functools

import numpy as np
import pytest

from touchline.testing.tables import Table, default_table, every_table, tagged

GAMES, FEWER_GAMES, STEPS = 250, 50, 4000


def games_at(table: Table, request: pytest.FixtureRequest) -> int:
    """Fewer at a table that repeats an earlier one's size and form of action."""
    long = request.config.getoption("--long", default=False)
    kinds = [(other.game.seats, other.game.vector) for other in table.contract.tables]
    return GAMES if long or kinds.index(kinds[table.number]) == table.number else FEWER_GAMES


@functools.cache
def soak(table: Table, games: int) -> tuple[set[int], list[int]]:
    """The actions played and the endings met."""
    # Scores are paid all through a game, so they test the zero sum harder than outcomes do.
    batch = table.batch(games, seed=1, reward="score" if table.number % 2 else "outcome")
    game, step = batch.game, batch.reset()
    low, high = game.layout.bounds(game.seats)
    played, endings = np.zeros(game.actions.total, dtype=bool), []
    check_invariants = table.contract.check_invariants
    least, most = step.observation.copy(), step.observation.copy()
    for _ in range(STEPS):
        actions = batch.sample()
        if not game.vector:
            assert step.action_mask.sum(axis=1, dtype=np.int16).min() >= 2
            played[actions] = True
        step = batch.step(actions)
        ended = step.terminated | step.truncated
        check_invariants(game, batch.records)
        assert np.abs(step.rewards.sum(axis=1)).max() < 1e-9
        np.minimum(least, step.observation, out=least)
        np.maximum(most, step.observation, out=most)
        if ended.any():
            views = step.final_observation[ended]
            assert ((low <= views) & (views <= high)).all()
            endings += step.ending[ended].tolist()
    assert ((low <= least) & (most <= high)).all()
    return set(np.flatnonzero(played).tolist()), endings


@tagged("bounds", "soak")
@every_table
def test_invariants_hold_and_games_end_by_the_rules(
    table: Table, request: pytest.FixtureRequest
) -> None:
    games = games_at(table, request)
    _, endings = soak(table, games)
    by_the_rules = [ending for ending in endings if ending >= 0]
    assert len(by_the_rules) >= max(games // 2, 0.995 * len(endings))


@tagged("bounds", "soak")
@default_table
def test_every_action_and_every_ending_occurs(table: Table, request: pytest.FixtureRequest) -> None:
    game, contract = table.game, table.contract
    actions, endings = zip(*(soak(t, games_at(t, request)) for t in contract.tables), strict=True)
    played, met = set().union(*actions), set().union(*endings)
    unplayed = {words for index, words in enumerate(game.action_names) if index not in played}
    unmet = {game.ending_name(ending) for ending in game.endings if ending not in met}
    assert unplayed <= set(contract.rare_actions)
    assert unmet <= set(contract.rare_endings)
