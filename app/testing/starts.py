"""Games that begin at a position or a drill."""

import numpy as np

from touchline.envs.core.batch import Batch
from touchline.envs.core.compiled.record import Status
from touchline.testing.moments import future, phase_moments, snapshot
from touchline.testing.tables import Table, at, main_tables, tagged


@main_tables
def test_a_start_that_leaves_nothing_open_is_that_position(table: Table) -> None:
    for env in phase_moments(table):
        started = table.started(start=env.position())
        own = {key: started.position()[key] for key in ("rng", "steps")}
        env.reset(options={"position": env.position() | own})
        assert own["steps"] == 0
        assert snapshot(started) == snapshot(env)


@tagged("bounds")
@at(lambda table: table.is_main and table.game.drills)
def test_a_drill_deals_sound_games_that_end(table: Table) -> None:
    for name in table.game.drills:
        game = table.game.with_options(**table.options, start=name)
        batch = Batch(game, 64, range(64), autoreset=False)
        first = batch.reset().observation.copy()
        table.contract.check_invariants(game, batch.records)
        for row in range(4):
            env, loaded = (table.started(row, start=name) for _ in range(2))
            observed = env.observe(env.agent_selection)
            assert np.array_equal(observed if game.vector else observed["observation"], first[row])
            loaded.reset(options={"position": env.position()})
            assert future(loaded) == future(env), name
        batch.playout(game.config.max_steps)
        assert (batch.records["status"] == Status.FINISHED).mean() > 0.5, name
        table.contract.check_invariants(game, batch.records)
