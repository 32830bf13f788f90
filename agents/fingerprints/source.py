"""The statements of a module that bear on what is taken from it."""

import ast
import symtable
from collections.abc import Iterable, Iterator


def _main_block(statement: ast.stmt) -> list[ast.stmt]:
    """Its body, if it runs only when the module is a script."""
    match statement:
        case ast.If(test, body, []) if ast.unparse(test) == "__name__ == '__main__'":
            return body
    return []


def run_on_import(module: list[ast.stmt]) -> list[ast.stmt]:
    return [statement for statement in module if not _main_block(statement)]


def _globals_used(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced())
    for inner in scope.get_children():
        yield from _globals_used(inner)


def _set_and_used(statement: ast.stmt) -> tuple[set[str], set[str]]:
    scope = symtable.symtable(ast.unparse(statement), "script", "exec")
    bound = {s.get_name() for s in scope.get_symbols() if s.is_assigned() or s.is_imported()}
    used = set(_globals_used(scope))
    sets_a_part = not bound and isinstance(statement, ast.Assign | ast.AugAssign)
    return used if sets_a_part else bound, used


def defining(names: Iterable[str], script: list[ast.stmt]) -> list[ast.stmt]:
    """Those that set these names, or any that they use. The rest of a script starts the run."""
    body = [part for one in script for part in _main_block(one) or [one]]
    effects, wanted = [*map(_set_and_used, body)], set(names)
    while more := {name for sets, uses in effects if sets & wanted for name in uses} - wanted:
        wanted |= more
    return [one for one, (sets, _) in zip(body, effects, strict=True) if sets & wanted]
