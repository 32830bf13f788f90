"""A million random decisions at every table, with the invariants checked after each."""

import functools

import numpy as np
import pytest

from tests.contract.tables import every_game, every_table, tables_of

GAMES, STEPS = 250, 4000
pytestmark = pytest.mark.soak


@functools.cache
def soak(table):
    """The actions played and the endings met."""
    # Scores are paid all through a game, so they test the zero sum harder than outcomes do.
    batch = table.batch(GAMES, seed=1, reward="score" if table.number % 2 else "outcome")
    game, step = batch.game, batch.reset()
    low, high = game.layout.bounds(game.seats)
    played, endings = np.zeros(game.actions.total, dtype=bool), []
    check_invariants = table.listing.check_invariants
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


@every_table
def test_invariants_hold_and_games_end_by_the_rules(table):
    _, endings = soak(table)
    by_the_rules = [ending for ending in endings if ending >= 0]
    assert len(by_the_rules) >= max(GAMES // 2, 0.995 * len(endings))


@every_game
def test_every_action_and_every_ending_occurs(name):
    tables = tables_of(name)
    game, listing = tables[0].game, tables[0].listing
    played = set().union(*(soak(table)[0] for table in tables))
    met = set().union(*(soak(table)[1] for table in tables))
    unplayed = {words for index, words in enumerate(game.action_names) if index not in played}
    unmet = {game.ending_name(ending) for ending in game.endings if ending not in met}
    assert unplayed <= set(getattr(listing, "RARE_ACTIONS", ()))
    assert unmet <= set(getattr(listing, "RARE_ENDINGS", ()))
