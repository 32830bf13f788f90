"""A user's function or class, by the name that they give it on the command line."""

import importlib
from collections.abc import Callable
from typing import Any

from touchline.envs.core.errors import OptionError, quoted


def imported(name: str, noun: str, job: str) -> Callable[..., Any]:
    module, _, attribute = name.partition(":")
    try:
        function: Callable[..., Any] = getattr(importlib.import_module(module), attribute)
    except (Exception, SystemExit) as failure:  # importing runs the user's code
        raise OptionError(f"cannot load {noun} {quoted(name)}: {failure!r}") from failure
    if not callable(function):
        raise OptionError(f"{quoted(name)} must be a function that {job}")
    return function
