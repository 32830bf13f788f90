"""The contracts' tables, for tests beyond the contract suite that run on every game."""

import importlib

import pytest

from tests.games import NAMES
from tests.toy import test_contract as toy
from touchline.agents.game_agents import has_heuristic

CONTRACTS = [importlib.import_module(f"tests.games.{n}.test_contract").CONTRACT for n in NAMES]
MAIN_TABLES = [table for contract in (*CONTRACTS, toy.CONTRACT) for table in contract.main_tables]


def _over(tables):
    return pytest.mark.parametrize("table", tables, ids=str)


main_tables = _over(MAIN_TABLES)
heuristic_tables = _over([t for c in CONTRACTS for t in c.tables if has_heuristic(t.game)])
