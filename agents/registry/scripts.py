"""A user's function by its module or by its file, as in `entries/a/agent.py:factory`.

A file's folder comes first on the path of imports, as a script's does. One process has one module
of each name, so an agent that would get another's `helper.py` is refused.
"""

import hashlib
import importlib.util
import os
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from touchline.agents.fingerprints.modules import find_module, own_modules, script_in
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.support.importing import imported

_folders: list[str] = []
"""Those that were put on the path for a file."""
_homes: dict[str, Path] = {}
"""Where each module that such agents import must come from."""


def _file_of(module: str, first: list[str]) -> Path | None:
    spec = find_module(module, [] if module in sys.modules else first)
    return Path(spec.origin).resolve() if spec and spec.origin else None


def _claim_modules(name: str, folder: str | None) -> None:
    own_path = [one for one in sys.path if one not in _folders]
    homes = {m: file.resolve() for m, file, _ in own_modules([name], (), own_path) if "." not in m}
    for module, home in [*homes.items(), *_homes.items()]:
        found = _file_of(module, [folder] if folder else [])
        is_ours = any(str(one.parent) in (folder, *_folders) for one in _holders(found, home))
        if found not in (None, home) and is_ours:
            raise OptionError(
                f"cannot load {quoted(name)} beside the other agents: {str(home)!r} and "
                f"{str(found)!r} would both be the module {module!r}. Rename one, or play a "
                "tournament, where each agent has its own process"
            )
    _homes.update(homes)


def _holders(*files: Path | None) -> list[Path]:
    """A module's file, or its package's folder."""
    return [file.parent if file.stem == "__init__" else file for file in files if file]


def _run_script(place: str) -> ModuleType:
    path = Path(place).resolve()
    name = path.stem
    if not name.isidentifier() or _file_of(name, []) != path:
        name = f"_agent_{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}"
    if name not in sys.modules:
        loader = SourceFileLoader(name, str(path))
        spec = importlib.util.spec_from_file_location(name, path, loader=loader)
        assert spec is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def user_function(name: str, noun: str, job: str) -> Callable[..., Any]:
    if (script := script_in(name)) is None:
        if _folders:
            _claim_modules(name, None)
        return imported(name, noun, job)
    if not os.path.isfile(script):
        raise OptionError(f"cannot load {noun} {quoted(name)}: there is no file {str(script)!r}")
    folder = str(script.resolve().parent)
    _claim_modules(name, folder)
    if folder not in sys.path:
        _folders.append(folder)
    sys.path[:] = [folder, *(one for one in sys.path if one != folder)]
    return imported(name, noun, job, _run_script)
