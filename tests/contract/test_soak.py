"""A million random decisions at every table size, with the invariants checked after each."""

import functools

import numpy as np

from tests.contract.tables import every_game, every_table, tables_of

GAMES, FEWER_GAMES, STEPS = 250, 50, 4000


def games_at(table, long):
    """Fewer at a table that repeats an earlier one's size and form of action."""
    kinds = [(other.game.seats, other.game.vector) for other in tables_of(table.name)]
    return GAMES if long or kinds.index(kinds[table.number]) == table.number else FEWER_GAMES


@functools.cache
def soak(table, games):
    """The actions played and the endings met."""
    # Scores are paid all through a game, so they test the zero sum harder than outcomes do.
    batch = table.batch(games, seed=1, reward="score" if table.number % 2 else "outcome")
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
def test_invariants_hold_and_games_end_by_the_rules(table, long):
    games = games_at(table, long)
    _, endings = soak(table, games)
    by_the_rules = [ending for ending in endings if ending >= 0]
    assert len(by_the_rules) >= max(games // 2, 0.995 * len(endings))


@every_game
def test_every_action_and_every_ending_occurs(name, long):
    tables = tables_of(name)
    game, listing = tables[0].game, tables[0].listing
    actions, endings = zip(*(soak(table, games_at(table, long)) for table in tables), strict=True)
    played, met = set().union(*actions), set().union(*endings)
    unplayed = {words for index, words in enumerate(game.action_names) if index not in played}
    unmet = {game.ending_name(ending) for ending in game.endings if ending not in met}
    assert unplayed <= set(getattr(listing, "RARE_ACTIONS", ()))
    assert unmet <= set(getattr(listing, "RARE_ENDINGS", ()))
