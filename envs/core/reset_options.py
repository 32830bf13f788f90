"""The `options` of a `reset`, in every env.

Wrappers and PettingZoo's own test pass keys that are not meant for us, so an unknown key is
refused only where it shows that the caller wanted some other game than a fresh deal.
"""

import difflib
import functools
from collections.abc import Collection, Mapping
from typing import Any

from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.position import SHARED_KEYS
from touchline.envs.core.support.validation import Model, folded

_ENV_ARGUMENTS = ("config", "render_mode", "viewer", "opponent", "seat", "max_episode_steps")
_PETTINGZOOS_KEY = "options"
_LEAST_LIKENESS = 0.85
_AS_POSITION = 'give a position as options={"position": ...}'
_WHEN_MADE = "give it when you make the env"


def checked_options(
    game: AnyGame, options: object, known: Collection[str] = ("position",)
) -> Mapping[str, Any]:
    """`options`, unless one of its keys was meant for this env and would be ignored."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise OptionError(f"reset's options must be a dict, not {quoted(options)}")
    for key, value in options.items():
        if key not in known and (cause := _mistake(game, key, value, known)):
            raise OptionError(f"reset has no option {quoted(key)}; {cause}")
    return options


def _mistake(game: AnyGame, key: object, value: object, known: Collection[str]) -> str | None:
    models: tuple[Any, Any] = game.position_model, game.config_model
    meant = _likely_meaning(folded(str(key)[:100]), *models)
    if meant is not None:
        return f"did you mean {meant!r}?" if meant in known else _advice(*models)[meant]
    if isinstance(value, Mapping):  # a position or the game's options, under a key of any name
        advice = _advice(*models)
        inner = [advice[name] for one in value if (name := folded(str(one))) in advice]
        if 2 * len(inner) > len(value):
            return f"in its value, {inner[0]}"
    return None


@functools.lru_cache(maxsize=256)  # a wrapper sends the same key with every reset
def _likely_meaning(name: str, position: type[Model], config: type[Model]) -> str | None:
    if name == _PETTINGZOOS_KEY:
        return None
    close = difflib.get_close_matches(name, _advice(position, config), 1, _LEAST_LIKENESS)
    return close[0] if close else None


@functools.cache
def _advice(position: type[Model], config: type[Model]) -> dict[str, str]:
    """For each name that means something to Touchline, where it belongs."""
    of_positions = (*SHARED_KEYS, *position.model_fields)
    of_envs = (*_ENV_ARGUMENTS, *config.model_fields)
    advice = {name: f"{name!r} is a key of a position, so {_AS_POSITION}" for name in of_positions}
    for name in of_envs:
        otherwise = f". If you mean a position's key, {_AS_POSITION}" if name in advice else ""
        advice[name] = f"{name!r} is fixed for an env, so {_WHEN_MADE}{otherwise}"
    return advice | {
        "position": _AS_POSITION,
        "start": f"{advice['start']}. For one game, {_AS_POSITION}",
        "seed": "give a seed as reset(seed=...), or to an SB3 VecEnv as seed(...)",
        "reset_mask": "only a Gymnasium vector env takes a 'reset_mask'",
    }
