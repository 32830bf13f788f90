"""The optional parts of the installation."""

import importlib.util

from touchline.envs.core.errors import OptionError


class MissingExtraError(OptionError, ImportError):
    """A feature whose packages are not installed."""


def require_extra(extra: str, feature: str, *modules: str) -> None:
    """Refuse `feature` unless the `modules`, which `extra` installs, can be found."""
    if missing := [module for module in modules if importlib.util.find_spec(module) is None]:
        raise MissingExtraError(
            f'{feature} needs {missing[0]}, of the extra "{extra}": pip install ".[{extra}]"'
        )
