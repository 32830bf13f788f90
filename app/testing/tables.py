"""A game's contract, and the tables at which each of its tests runs."""

import functools
import importlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from numpy.typing import NDArray

from touchline.agents.game_agents import has_heuristic
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.batch import Batch
from touchline.envs.core.compiled.jit import Function
from touchline.envs.core.entry_points import EntryPoints
from touchline.envs.core.game import AnyGame

TOPICS = (
    "bad_input",
    "batches",
    "copies",
    "entities",
    "episodes",
    "golden",
    "heuristics",
    "histories",
    "leaks",
    "pettingzoo_api",
    "same_game",
    "soak",
    "starts",
)


@dataclass(frozen=True, eq=False)
class Contract:
    """Describes a game to the contract suite: the pytest tests that every game must pass."""

    game: type[AnyGame]
    """The subclass of `Game`."""
    options: Sequence[Mapping[str, Any]]
    """The options of each table to test: `{}` first, and every table size."""
    check_invariants: Callable[[Any, NDArray[Any]], None]
    """Takes the game and an array of states, and asserts, say, that each card is in one place."""
    golden: Path
    """The folder for whole games in words. A missing one is written, and its test fails once."""
    hides_cards: bool = True
    """Whether `determinize` has anything to deal again."""
    rare_actions: Collection[str] = ()
    """The names of the actions that a million random decisions do not reach."""
    rare_endings: Collection[str] = ()
    """Likewise for endings."""
    stalling_policies: Collection[str] = ()
    """`"first"` or `"last"`, if always taking that legal action runs into `max_steps`."""
    can_stall: Callable[[Any], bool] = lambda game: True
    """Takes the game, and says whether its options let those policies stall."""

    @functools.cached_property
    def tables(self) -> list["Table"]:
        return [Table(self, number) for number in range(len(self.options))]

    @functools.cached_property
    def main_tables(self) -> list["Table"]:
        """The default table, the largest, and the first with continuous actions."""
        largest = max(self.tables, key=lambda table: table.game.seats)
        continuous = [table for table in self.tables if table.game.vector]
        return list(dict.fromkeys([self.tables[0], largest, *continuous[:1]]))

    def tests(self) -> type:
        """A class of tests. Assign it to a name that starts with `Test`, and pytest runs them."""
        tests = {}
        for topic in TOPICS:
            for name, test in vars(importlib.import_module(f"{__package__}.{topic}")).items():
                if name.startswith("test_") and (tables := list(filter(test.runs_at, self.tables))):
                    own = functools.wraps(test)(lambda _test=test, **named: _test(**named))
                    at_each = pytest.mark.parametrize("table", tables, ids=str)
                    tests[name] = staticmethod(at_each(own))
        return type("TestContract", (), tests)


@dataclass(frozen=True)
class Table:
    """A game under one of its contract's sets of options."""

    contract: Contract
    number: int

    @property
    def options(self) -> Mapping[str, Any]:
        return self.contract.options[self.number]

    @property
    def name(self) -> str:
        return self.contract.game.name

    @property
    def is_main(self) -> bool:
        return self in self.contract.main_tables

    @functools.cached_property
    def game(self) -> AnyGame:
        return self.contract.game.with_options(**self.options)

    def env(self, **options: Any) -> GameEnv:
        return EntryPoints(self.contract.game).env(**{**self.options, **options})

    def started(self, seed: int = 0, **options: Any) -> GameEnv:
        env = self.env(**options)
        env.reset(seed=seed)
        return env

    def batch(self, num_envs: int, seed: int = 0, threads: int = 1, **options: Any) -> Batch:
        make = EntryPoints(self.contract.game).batch
        return make(num_envs, range(seed, seed + num_envs), threads, **{**self.options, **options})

    def __str__(self) -> str:
        return f"{self.contract.game.versioned_name()}-{self.number}"


def at(chosen: Callable[[Table], object]) -> Callable[[Function], Function]:
    """Marks a test to run at the `chosen` tables."""

    def mark(test: Function) -> Function:
        vars(test)["runs_at"] = chosen
        return test

    return mark


every_table = at(lambda table: True)
default_table = at(lambda table: table.number == 0)
main_tables = at(lambda table: table.is_main)
main_discrete_tables = at(lambda table: table.is_main and not table.game.vector)
continuous_tables = at(lambda table: table.is_main and table.game.vector)
hidden_card_tables = at(lambda table: table.is_main and table.contract.hides_cards)
heuristic_tables = at(lambda table: has_heuristic(table.game))


def tagged(*tags: str) -> Callable[[Function], Function]:
    """A `conftest.py` may turn these into markers. Unregistered markers would fail its run."""

    def tag(test: Any) -> Any:
        test.tags = tags
        return test

    return tag
