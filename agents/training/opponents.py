"""The opponents that a user gives to a run: their names, their weights, and folders of them."""

import math
import numbers
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from touchline.agents.game_agents import has_heuristic
from touchline.agents.registry import AgentSpec, named_agent, versioned
from touchline.agents.registry.code import ImportedFactory
from touchline.agents.training.settings import SELF
from touchline.agents.views import Agent
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.commands import is_command
from touchline.envs.core.support.config_file import value_of

MAX_OPPONENTS = 128
_Named: TypeAlias = str | os.PathLike[str] | Agent
Opponents: TypeAlias = _Named | Sequence[_Named | tuple[_Named, float]]
_WEIGHT = re.compile(r"(.*),\s*weight\s*=([^,]*)(.*)", re.DOTALL)
_LAST_WEIGHT = re.compile(r"(.*),\s*weight\s*=\s*([^,\s'\"]*)(\s*)", re.DOTALL)
"""That of a command, in which any other is part of the program's own arguments."""


class Opponent(NamedTuple):
    name: str
    weight: float
    as_given: str
    """Its name before it was given a version."""
    function: Agent | None = None


def baselines(game: AnyGame) -> list[str]:
    """The weakest first."""
    return ["random_v0", "heuristic_v0"] if has_heuristic(game) else ["random_v0"]


def _is_pair(given: object) -> bool:
    return isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], numbers.Real)


def _is_factory(name: str) -> bool:
    return not is_command(name) and ImportedFactory.claims(AgentSpec.parse(name).name)


def _weighed(given: Any, is_alone: bool) -> tuple[Any, float]:
    """A pool of one has no use for a weight, so there a user's factory gets it as a setting."""
    agent, weight = given if _is_pair(given) else (given, 1)
    if isinstance(given, str) and not (is_alone and _is_factory(given)):
        pattern = _LAST_WEIGHT if is_command(given) else _WEIGHT
        if found := pattern.fullmatch(given):
            agent, weight = found[1] + found[3], value_of(found[2])
    if not isinstance(weight, numbers.Real) or not 0 < float(weight) < math.inf:
        raise OptionError(f"the weight of {quoted(agent)} must be above 0, not {quoted(weight)}")
    return agent, float(weight)


def _expanded(game: AnyGame | None, agent: Any, weight: float) -> Iterator[Opponent]:
    """A run's folder is its policy. The policies of any other folder share its weight."""
    if callable(agent):
        name = f"function {getattr(agent, '__name__', type(agent).__name__)}"
        yield Opponent(name, weight, name, agent)
        return
    if not isinstance(agent, str | os.PathLike):
        raise OptionError(f"an opponent is a name, a path or a function, not {quoted(agent)}")
    spec = AgentSpec.parse(agent)
    if isinstance(agent, str) and str(spec).casefold() == SELF:
        yield Opponent(SELF, weight, SELF)
        return
    inside = (named := named_agent(str(spec))).policies_inside()
    if inside is None or os.path.isfile(named.files()[0]):
        name = str(spec) if game is None else versioned(str(spec), game)
        yield Opponent(name, weight, str(spec))
        return
    if not inside:
        raise OptionError(f"the folder {quoted(spec.name)} holds no policy")
    for name in (str(AgentSpec(str(path), spec.settings)) for path in inside):
        yield Opponent(name, weight / len(inside), name)


def opponents_of(given: Opponents | None, game: AnyGame | None = None) -> list[Opponent]:
    """Baselines get their versions once the `game` is known."""
    if given is None:
        return []
    listed: Any = given if isinstance(given, list | tuple) and not _is_pair(given) else [given]
    if not listed:
        raise OptionError("the list of opponents is empty")
    found: dict[str, Opponent] = {}
    for one in listed:
        for opponent in _expanded(game, *_weighed(one, len(listed) == 1)):
            if opponent.name in found and opponent.function is None:
                raise OptionError(
                    f"the opponent {quoted(opponent.name)} is given twice; give it once, "
                    "with a weight such as ',weight=2'"
                )
            name = opponent.name + f" #{len(found) + 1}" * (opponent.name in found)
            found[name] = (
                opponent if name == opponent.name else opponent._replace(name=name, as_given=name)
            )
            if len(found) > MAX_OPPONENTS:
                raise OptionError(f"a pool takes at most {MAX_OPPONENTS} opponents")
    return list(found.values())


def as_typed(weights: Mapping[str, float]) -> list[str]:
    """What `opponents_of` makes these weights from."""
    return [name + f",weight={weight!r}" * (len(weights) > 1) for name, weight in weights.items()]
