"""The user's own modules, found by following their imports without running any of them."""

import ast
import contextlib
import functools
import hashlib
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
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


def _find(name: str) -> ModuleSpec | None:
    """Unlike `importlib.util.find_spec`, it does not import the packages above a module."""
    package, _, last = name.rpartition(".")
    if name == "__main__":
        return ModuleSpec(name, None, origin=getattr(sys.modules[name], "__file__", None))
    if not package:
        with contextlib.suppress(ImportError, ValueError):
            return importlib.util.find_spec(name)
        return None
    folders = (above := _find(package)) and above.submodule_search_locations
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


def module_fingerprint(named: Iterable[str], used: Iterable[str] = ()) -> dict[str, str]:
    """Of these modules and all that they import, but for Touchline and other libraries.

    Each of the `named` is `module:attribute`. Its package is the user's, even if it is installed.
    """
    places = [place.partition(":") for place in named]
    from_script = [inner.partition(".")[0] for module, _, inner in places if module == "__main__"]
    own = {module.partition(".")[0] for module, _, _ in places}
    waiting = [*(module for module, _, _ in places), *used]
    seen, digests = {""}, {}
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if name in seen or top == "touchline" or top in sys.stdlib_module_names:
            continue
        seen.add(name)
        waiting.append(name.rpartition(".")[0])
        origin = (spec := _find(name)) and spec.origin
        if origin and Path(origin).is_file() and (top in own or not in_library(Path(origin))):
            code, imported = _read(name, Path(origin), from_script)
            digests[name] = hashlib.sha256(code).hexdigest()
            waiting += imported
    return {f"the module {name!r}": digests[name] for name in sorted(digests)}
