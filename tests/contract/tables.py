"""What the contract suite runs on.

A game in `touchline.envs.catalog` joins with a `tests/<game>/listing.py` that holds `TABLES`
(option dicts, the default first) and `check_invariants(game, records)`; and, where random play
does not reach them, `RARE_ACTIONS` and `RARE_ENDINGS`, which its rule tests must reach instead.
"""

import functools
import importlib
from dataclasses import dataclass

import pytest

from tests.games import NAMES
from touchline.agents.game_agents import has_heuristic

LISTED = {name: (f"touchline.envs.{name}_v0", f"tests.games.{name}") for name in NAMES}
LISTED["high_card"] = ("tests.toy.high_card", "tests.toy")


@dataclass(frozen=True)
class Table:
    name: str
    number: int

    @property
    def module(self):
        return importlib.import_module(LISTED[self.name][0])

    @property
    def listing(self):
        return listing_of(self.name)

    @property
    def options(self):
        return self.listing.TABLES[self.number]

    @functools.cached_property
    def game(self):
        return self.module.GAME.with_options(**self.options)

    def env(self, **options):
        return self.module.env(**{**self.options, **options})

    def started(self, seed=0, **options):
        env = self.env(**options)
        env.reset(seed=seed)
        return env

    def batch(self, num_envs, seed=0, threads=1, **options):
        return self.module.batch(num_envs, seed, threads, **{**self.options, **options})

    def __str__(self):
        return f"{self.name}-{self.number}"


def listing_of(name):
    return importlib.import_module(f"{LISTED[name][1]}.listing")


def tables_of(name):
    return [Table(name, number) for number in range(len(listing_of(name).TABLES))]


def _main_tables(name):
    """The default table, the largest, and the first with continuous actions."""
    tables = tables_of(name)
    largest = max(tables, key=lambda table: table.game.seats)
    continuous = [table for table in tables if table.game.vector]
    return list(dict.fromkeys([tables[0], largest, *continuous[:1]]))


def _over(tables):
    return pytest.mark.parametrize("table", tables, ids=str)


_DEFAULT = [Table(name, 0) for name in LISTED]
_ALL = [table for name in LISTED for table in tables_of(name)]
MAIN_TABLES = [table for name in LISTED for table in _main_tables(name)]
default_tables = _over(_DEFAULT)
every_table = _over(_ALL)
main_tables = _over(MAIN_TABLES)
discrete_tables = _over([table for table in _ALL if not table.game.vector])
main_discrete_tables = _over([table for table in MAIN_TABLES if not table.game.vector])
continuous_tables = _over([table for table in MAIN_TABLES if table.game.vector])
every_game = pytest.mark.parametrize("name", LISTED)
real_tables = _over([table for table in _ALL if table.name in NAMES])
heuristic_tables = _over([table for table in _ALL if has_heuristic(table.game)])
