"""A user's function or class, by the name that they give it on the command line."""

import importlib
from collections.abc import Callable
from typing import Any

from touchline.envs.core.errors import OptionError, quoted


def imported(
    name: str, noun: str, job: str, load: Callable[[str], object] = importlib.import_module
) -> Callable[..., Any]:
    module, _, attribute = name.rpartition(":")
    try:
        function: Callable[..., Any] = getattr(load(module), attribute)
    except (Exception, SystemExit) as failure:  # importing runs the user's code
        raise OptionError(f"cannot load {noun} {quoted(name)}: {failure!r}") from failure
    if not callable(function):
        raise OptionError(f"{quoted(name)} must be a function that {job}")
    return function
