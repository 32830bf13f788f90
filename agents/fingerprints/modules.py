"""The user's own modules, found by following their imports without running any of them."""

import ast
import contextlib
import functools
import hashlib
import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from touchline.agents.fingerprints.source import defining, run_on_import


@functools.cache
def _library_folders() -> list[Path]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return [Path(folder).resolve() for folder in folders]


def in_library(path: Path) -> bool:
    """Whether a file came with Python or with an installed package."""
    return any(map(path.resolve().is_relative_to, _library_folders()))


def script_in(name: str) -> Path | None:
    """The file of `path/file.py:attribute`. Any other name begins with a module's."""
    place = name.rpartition(":")[0]
    return Path(place) if place.casefold().endswith(".py") else None


def find_module(name: str, first: Sequence[str] = ()) -> ModuleSpec | None:
    """Unlike `importlib.util.find_spec`, it does not import the packages above a module.

    It looks in the folders `first` before it asks where an import would.
    """
    package, _, last = name.rpartition(".")
    if name == "__main__":
        return ModuleSpec(name, None, origin=getattr(sys.modules[name], "__file__", None))
    if not package:
        with contextlib.suppress(ImportError, ValueError):
            there = PathFinder.find_spec(name, list(first))
            return there if there and there.origin else importlib.util.find_spec(name) or there
        return None
    folders = (above := find_module(package, first)) and above.submodule_search_locations
    return PathFinder.find_spec(last, list(folders)) if folders else None


def _imports(tree: ast.Module, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with contextlib.suppress(ImportError):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)


def _read(name: str, path: Path, from_script: list[str]) -> tuple[bytes, Iterable[str]]:
    """A module's code without its comments and layout, and the names that it imports."""
    content = path.read_bytes()
    try:
        tree = ast.parse(content)
    except (SyntaxError, ValueError):  # compiled code, or source that will not load
        return content, ()
    tree.body = defining(from_script, tree.body) if name == "__main__" else run_on_import(tree.body)
    package = name if path.stem == "__init__" else name.rpartition(".")[0]
    return ast.unparse(tree).encode(), _imports(tree, package)


def own_modules(
    named: Iterable[str], used: Iterable[str] = (), path: Sequence[str] = ()
) -> Iterator[tuple[str, Path, bytes]]:
    """The name, file and code of these modules and all that they import, but for libraries.

    Each of the `named` is `module:attribute`, whose package is the user's even if it is installed;
    or `file.py:attribute`, whose folder is searched first, and then those of `path`.
    """
    places, waiting, first = [], list(used), list(path)
    for name in named:
        if (script := script_in(name)) is None:
            places.append(name.partition(":"))
        elif os.path.isfile(script):
            code, imported = _read("", script, [])
            yield script.name, script, code
            waiting += imported
            first.insert(0, str(script.resolve().parent))
    from_script = [inner.partition(".")[0] for module, _, inner in places if module == "__main__"]
    own = {module.partition(".")[0] for module, _, _ in places}
    waiting += [module for module, _, _ in places]
    seen = {""}
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if name in seen or top == "touchline" or top in sys.stdlib_module_names:
            continue
        seen.add(name)
        waiting.append(name.rpartition(".")[0])
        origin = (spec := find_module(name, first)) and spec.origin
        if origin and Path(origin).is_file() and (top in own or not in_library(Path(origin))):
            code, imported = _read(name, Path(origin), from_script)
            yield name, Path(origin), code
            waiting += imported


def module_fingerprint(named: Iterable[str], used: Iterable[str] = ()) -> dict[str, str]:
    modules = sorted(own_modules(named, used))
    return {f"the module {name!r}": hashlib.sha256(code).hexdigest() for name, _, code in modules}
