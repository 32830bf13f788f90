"""Validation of what users write: options and positions."""

import contextlib
import functools
import numbers
import os
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, get_args, get_origin

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler, ValidationError, model_validator

from touchline.envs.core.errors import OptionError, TouchlineError, quoted, shortened, suggestion
from touchline.envs.core.support.parsing import MAX_DIGITS, excess

_LONGEST_COMPOSED = 1000
"""No name is longer, and composing takes time with the square of a run of accents."""


def composed(names: Any) -> Any:
    """A name with each accent joined to its letter (NFC); or all in a list or a mapping."""
    if isinstance(names, str):
        return unicodedata.normalize("NFC", names) if len(names) <= _LONGEST_COMPOSED else names
    if isinstance(names, list | tuple):
        items = map(composed, names)
        return list(items) if isinstance(names, list) else tuple(items)
    if not isinstance(names, Mapping):
        return names
    table = {}
    for key, value in names.items():
        if composed(key) in table:
            raise OptionError(f"{quoted(key)} is given twice")
        table[composed(key)] = composed(value)
    return table


def folded(word: str) -> str:
    """A name as it is compared: case, spaces, hyphens and accents' form make no difference."""
    word = word.lower() if word.isascii() else composed(composed(word).casefold())
    return "_".join(word.replace("-", " ").split())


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


class _Form(NamedTuple):
    """What a field's annotation admits."""

    spellings: dict[str, str | int]
    takes_flags: bool
    takes_lists: bool
    takes_only_numbers: bool


@functools.cache
def _form_of(model: type[BaseModel], name: str) -> _Form:
    parts = list(_parts(model.model_fields[name].annotation))
    return _Form(
        {folded(str(part)): part for part in parts if isinstance(part, str | int)},
        any(part is bool for part in parts),
        any(get_origin(part) in (list, tuple) for part in parts),
        any(part is int for part in parts) and not any(part is str for part in parts),
    )


def _tidied(name: str, value: Any, form: _Form) -> Any:
    if value is None or type(value) in (int, float):
        return value
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, bool) and not form.takes_flags:
        raise ValueError(f"{name} cannot be {str(value).lower()}")
    if isinstance(value, str):
        if form.takes_only_numbers and len(value) > MAX_DIGITS:  # pydantic reads digits in text
            raise ValueError(f"{name} is over the limit of {MAX_DIGITS} characters")
        return form.spellings.get(folded(value), value) if form.spellings else value
    if form.takes_lists and isinstance(value, (list, tuple)):
        return [_tidied(name, item, form) for item in value]
    return value


def _fail_fast(schema: Any) -> None:
    """Make every list stop at its first bad item, where pydantic would report each one."""
    if isinstance(schema, dict):
        if schema.get("type") in ("list", "tuple"):
            schema["fail_fast"] = True
        schema = [part for key, part in schema.items() if key not in ("default", "metadata")]
    for part in schema if isinstance(schema, list | tuple) else ():
        _fail_fast(part)


class Model(BaseModel):
    """Frozen settings: a pydantic model that refuses unknown keys.

    It reads keys and choices in any letter case. A validator refuses by raising `ValueError`.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler, /) -> Any:
        schema = handler(source)
        with contextlib.suppress(LookupError):  # a model inside itself is not yet defined
            _fail_fast(handler.resolve_ref_schema(schema))
        return schema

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
            tidy[name] = _tidied(name, value, _form_of(cls, name))
        return tidy

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """A field that was added after the pickle was written gets its default."""
        stored = state["__dict__"]
        values = {
            name: stored[name] if name in stored else field.get_default(call_default_factory=True)
            for name, field in type(self).model_fields.items()
        }
        super().__setstate__(state | {"__dict__": values | stored})

    @classmethod
    def checked(cls, settings: object, error: type[TouchlineError], subject: str) -> Self:
        """Validate `settings`, or raise `error` with one line that starts with `subject`."""
        if cause := excess(settings):
            raise error(f"{subject}: the input {cause}")
        try:
            return cls.model_validate(settings)
        except ValidationError as failure:
            first, *others = failure.errors()[:3]
            # A list that stopped at a bad item is reported as too short as well.
            others = [problem for problem in others if problem["type"] != "too_short"]
            problems = map(_in_words, [first, *others])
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
    return shortened(f"{place}: {cause}" if place else cause, 500)
