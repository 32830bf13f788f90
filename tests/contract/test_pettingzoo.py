"""PettingZoo's own tests. Any warning fails them, as it does everywhere in this suite."""

import warnings

import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.test.state_test import test_state as check_state
from pettingzoo.test.state_test import test_state_space as check_state_space

from tests.contract.tables import default_tables, every_game, every_table, main_tables, tables_of
from tests.games import NAMES

# In 1.26, `api_test` spares only PettingZoo's own games these warnings about masked views.
OLD_WARNINGS = (
    "Observation space for each agent probably should be|Observation is not a NumPy array"
)


@every_table
def test_api(table):
    if not hasattr(pettingzoo, "make"):
        warnings.filterwarnings("ignore", OLD_WARNINGS)
    api_test(table.env(), num_cycles=300)


@every_table
def test_seed(table):
    seed_test(table.env, num_cycles=100)


@default_tables
def test_render(table):
    render_test(table.env)


@main_tables
def test_state(table):
    env = table.started()
    check_state_space(env)
    assert env.state() in env.state_space
    if not env.game.vector:  # PettingZoo's test steps without the mask
        env = table.env(on_illegal="random")
    check_state(env, 20)


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="the registry came with 1.27")
@pytest.mark.parametrize("name", NAMES)
def test_registry(name):
    env = pettingzoo.make("aec", f"touchline/{name}-v0", max_steps=7)
    assert (str(env), env.game.config.max_steps) == (f"{name}_v0", 7)


@every_game
def test_the_listing_has_the_default_and_every_table_size(name):
    tables = tables_of(name)
    assert tables[0].options == {}
    assert {table.game.seats for table in tables} == set(tables[0].game.table_sizes)
