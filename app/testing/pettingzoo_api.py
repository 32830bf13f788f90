"""PettingZoo's own tests. Any warning fails them, as it does everywhere in this suite."""

import warnings

import pettingzoo
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.test.state_test import test_state as check_state
from pettingzoo.test.state_test import test_state_space as check_state_space

from touchline.testing.tables import Table, default_table, every_table, main_tables

# In 1.26, `api_test` spares only PettingZoo's own games these warnings about masked views.
OLD_WARNINGS = (
    "Observation space for each agent probably should be|Observation is not a NumPy array"
)


@every_table
def test_api(table: Table) -> None:
    if not hasattr(pettingzoo, "make"):
        warnings.filterwarnings("ignore", OLD_WARNINGS)
    api_test(table.env(), num_cycles=300)


@every_table
def test_seed(table: Table) -> None:
    seed_test(table.env, num_cycles=100)


@default_table
def test_render(table: Table) -> None:
    render_test(table.env)


@main_tables
def test_state(table: Table) -> None:
    env = table.started()
    check_state_space(env)
    assert env.state() in env.state_space
    if not env.game.vector:  # PettingZoo's test steps without the mask
        env = table.env(on_illegal="random")
    check_state(env, 20)
