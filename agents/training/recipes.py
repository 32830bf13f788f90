"""From the settings that a user gave to a run's recipe. Each takes effect, or is refused."""

import pkgutil
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

from touchline.agents.game_agents import agents_of
from touchline.agents.policy.features import default_feature_set
from touchline.agents.training.algorithm import ALGORITHMS, AlgorithmSettings
from touchline.agents.training.settings import (
    Fixed,
    Request,
    RunSettings,
    Settings,
    Values,
    refusal,
)
from touchline.envs.core.errors import OptionError, quoted, suggestion
from touchline.envs.core.support.validation import folded

_MEANT = {
    "tables": "num_envs",
    "n_envs": "num_envs",
    "horizon": "n_steps",
    "num_steps": "n_steps",
    "epochs": "n_epochs",
    "update_epochs": "n_epochs",
    "batch": "batch_size",
    "minibatch_size": "batch_size",
    "clip": "clip_range",
    "clip_coef": "clip_range",
    "entropy": "ent_coef",
    "value": "vf_coef",
}
"""What to suggest for a name from elsewhere, which the nearest spelling may get wrong."""
Groups = tuple[type[RunSettings], type[AlgorithmSettings], type[Settings]]


class Recipe(NamedTuple):
    """A run's settings in their groups."""

    run: RunSettings
    algorithm: AlgorithmSettings
    network: Settings

    @classmethod
    def of(cls, values: Values, network: str | None) -> Self:
        run, algorithm, shape = groups = _groups(values, network)
        _require_known(values, groups)
        return cls(run.among(values), algorithm.among(values), shape.among(values))

    def values(self) -> Values:
        return {name: value for group in self for name, value in group}


def _groups(values: Values, network: str | None) -> Groups:
    name = values.get("algorithm", RunSettings().algorithm)
    if not isinstance(name, str) or name not in ALGORITHMS:
        raise refusal(f"unknown algorithm {quoted(name)}; {suggestion(str(name), ALGORITHMS)}")
    algorithm: type[AlgorithmSettings] = pkgutil.resolve_name(ALGORITHMS[name])
    return RunSettings, algorithm, algorithm.network_settings(network)


def _require_known(names: Iterable[str], groups: Groups) -> None:
    known = [name for group in groups for name in group.model_fields]
    for name in names:
        if name not in known:
            raise refusal(
                f"unknown key {quoted(name)}; {suggestion(_MEANT.get(name, name), known)}"
            )


def tidied(settings: Mapping[str, Any]) -> Values:
    """The settings under names in which letter case and hyphens make no difference."""
    if not isinstance(settings, Mapping):
        raise OptionError(f"training settings must be a dict, not {quoted(settings)}")
    values = {}
    for key, value in settings.items():
        if (name := folded(str(key))) in values:
            raise refusal(f"{name} is given twice")
        values[name] = folded(value) if name == "algorithm" and isinstance(value, str) else value
    return values


def _usual(request: Request) -> Values:
    """The game's defaults. They were tuned for one algorithm and network, and bind no other."""
    agents = agents_of(request.game)
    features = request.start.features if request.start else default_feature_set(request.game)
    more = agents.training_by_features.get(str(request.chosen.get("features", features)), {})
    drilled = agents.training_in_drills if request.game.drill else {}
    tuned = Recipe.of(tidied({**agents.training, **more, **drilled}), None)
    usual = {"algorithm": request.chosen.get("algorithm", tuned.run.algorithm)}
    groups = _groups(usual, request.network)
    for group, own in zip(groups, tuned, strict=True):
        usual = dict(group()) | (dict(own) if issubclass(group, type(own)) else {}) | usual
    for name in request.chosen:
        if name in tuned.values() and name not in usual:
            raise refusal(f"{name} has no effect with this algorithm and network")
    _require_known(request.chosen, groups)
    return usual


def recipe_for(request: Request) -> Recipe:
    """The defaults with the chosen settings on top, if those suit the run."""
    values, fixed = _usual(request), Fixed()
    groups = _groups(values, request.network)
    for role, given in ("init", request.start), ("teacher", request.teacher):
        if given is not None and role not in groups[1].takes:
            raise OptionError(f"the algorithm {quoted(values['algorithm'])} takes no {role}")
    for group in groups:
        values |= group.defaults(request, values)
        fixed |= group.fixed(request)
    values |= {name: value for name, (value, _) in fixed.items()}
    recipe = Recipe.of(values | request.chosen, request.network)
    values = recipe.values()
    for name, (value, cause) in fixed.items():
        if values[name] != value:
            raise refusal(f"{name} must be {value}, because {cause}")
    request = request._replace(chosen={name: values[name] for name in request.chosen})
    for settings in recipe:
        settings.check(request, recipe.run)
    return recipe
