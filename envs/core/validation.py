"""Validation of what users write: options and positions."""

import numbers
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Self, get_args, get_origin

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from touchline.envs.core.errors import OptionError, TouchlineError, quoted, suggestion


def folded(word: str) -> str:
    """A name as it is compared: letter case, spaces and hyphens make no difference."""
    return "_".join(word.replace("-", " ").casefold().split())


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """`value`, if it is an integer from `low` to `high`."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if low <= number <= high:
            return number
    raise OptionError(f"{name} must be a whole number from {low} to {high:,}, not {quoted(value)}")


def flag(name: str, value: object) -> bool:
    """`value`, if it is true or false."""
    if not isinstance(value, bool | np.bool_):
        raise OptionError(f"{name} must be true or false, not {quoted(value)}")
    return bool(value)


def array_of(value: object) -> NDArray[Any]:
    """`value` as an array; of objects, which every check refuses, if it cannot be one."""
    try:
        return np.asarray(value)
    except (TypeError, ValueError, RuntimeError):  # the last from a tensor that requires grad
        return np.empty((), dtype=object)


def flags(name: str, value: object, size: int) -> NDArray[np.bool_]:
    """`value` as a new array, if it is `size` booleans."""
    array = array_of(value)
    if array.dtype != np.bool_ or array.shape != (size,):
        raise OptionError(f"{name} must be {size:,} booleans, one a game, not {quoted(value)}")
    return array.copy()


def indices(name: str, value: object, limit: int, size: int | None = None) -> NDArray[np.int64]:
    """`value` as a new array of numbers below `limit`. With a `size`, one number stands for all."""
    array = (
        np.arange(value.start, value.stop, value.step) if type(value) is range else array_of(value)
    )
    if array.ndim == 0 and size is not None:
        array = np.broadcast_to(array, size)
    if array.dtype.kind not in "iu" or array.shape != (size or array.size or 1,):
        count = (
            "a list of one or more whole numbers"
            if size is None
            else f"a whole number, or {size:,}"
        )
        raise OptionError(f"{name} must be {count}, not {quoted(value)}")
    if array.min() < 0 or array.max() >= limit:
        wrong = array[(array < 0) | (array >= limit)][0]
        raise OptionError(f"{name} must be from 0 to {limit - 1:,}, not {wrong}")
    return np.array(array, dtype=np.int64)


def path_of(what: str, value: object) -> Path:
    """`value`, if it can name a file or folder. `Path` would take "" for the working folder."""
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    if isinstance(text, str) and text and "\0" not in text:
        return Path(text)
    raise OptionError(f"expected the path of {what}, not {quoted(value)}")


def _parts(annotation: Any) -> Iterator[Any]:
    """The types and literal values that an annotation is built from."""
    yield annotation
    for argument in get_args(annotation):
        yield from [argument] if get_origin(annotation) is Literal else _parts(argument)


def _tidied(name: str, value: Any, parts: list[Any]) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bool) and not any(part is bool for part in parts):
        raise ValueError(f"{name} cannot be {str(value).lower()}")
    if isinstance(value, str):
        spellings = {folded(str(part)): part for part in parts if isinstance(part, str | int)}
        return spellings.get(folded(value), value)
    if isinstance(value, list | tuple) and any(get_origin(part) in (list, tuple) for part in parts):
        return [_tidied(name, item, parts) for item in value]
    return value


class Model(BaseModel):
    """Frozen settings: a pydantic model that refuses unknown keys.

    It reads keys and choices in any letter case. A validator refuses by raising `ValueError`.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, settings: Any) -> Any:
        if not isinstance(settings, Mapping):
            return settings
        tidy = {}
        for key, value in settings.items():
            name = folded(str(key))
            if name not in cls.model_fields:
                raise ValueError(f"unknown key {quoted(key)}; {suggestion(name, cls.model_fields)}")
            if name in tidy:
                raise ValueError(f"{name} is given twice")
            tidy[name] = _tidied(name, value, list(_parts(cls.model_fields[name].annotation)))
        return tidy

    @classmethod
    def checked(cls, settings: object, error: type[TouchlineError], subject: str) -> Self:
        """Validate `settings`, or raise `error` with one line that starts with `subject`."""
        try:
            return cls.model_validate(settings)
        except ValidationError as failure:
            problems = [_in_words(problem) for problem in failure.errors()[:3]]
            raise error(f"{subject}: {'; '.join(problems)}") from None


def _in_words(problem: Mapping[str, Any]) -> str:
    # pydantic puts the alternatives of a union among the keys, as `int` or `literal['x']`.
    keys = [str(key) for key in problem["loc"] if "[" not in str(key)]
    place = ".".join(key for key in keys if key not in ("int", "constrained-int", "float", "str"))
    if problem["type"] == "value_error":
        cause = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        cause = "is required"
    else:
        cause = f"{problem['msg'].removeprefix('Input ')}, not {quoted(problem['input'])}"
    return f"{place}: {cause}" if place else cause
