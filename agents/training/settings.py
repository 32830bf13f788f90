"""From the settings that a user gave to a run's recipe. Each takes effect, or is refused."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from touchline.agents.game_agents import agents_of, has_heuristic
from touchline.agents.policy.features import feature_set_names
from touchline.agents.policy.move_scorer.policy import MoveScorerPolicy
from touchline.agents.registry import AgentSpec, load_agent, settings_of
from touchline.agents.search.agent import Search
from touchline.agents.training.recipes import MAX_ROUND, Recipe, renamed
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.extras import require_extra

Settings = dict[str, Any]
_IMITATION = ("warm_start", "guidance", "final_guidance")
_SHAPE = ("features", "layers", "move_layers", "central_critic")
_POOL = ("self_play", "heuristics", "randoms", "snapshots")
_PPO = ("batch_size", "learning_rate", "clip_range", "ent_coef", "ent_decay")
_BATCHES = ("batch_size", "warm_batch")
_RECURRENT = {"num_envs": 128, "n_steps": 32, "batch_size": 4096, "warm_batch": 4096}
"""A minibatch is then a whole round, so that gradients flow back through all of its steps."""


class Roles(NamedTuple):
    """The agents and the network that a run is given, by name."""

    opponent: str | None
    init: str | None
    teacher: str | None
    network: str | None


class _Start(NamedTuple):
    """What the policy to start from decides."""

    shape: Settings
    defaults: Settings


def without_temperature(agent: str) -> str:
    """A run takes the weights of its start, and not how boldly that plays them."""
    name, settings = AgentSpec.parse(agent)
    kept = tuple(one for one in settings if one.partition("=")[0].strip() != "temperature")
    return agent if kept == settings else str(AgentSpec(name, kept))


def _checked(settings: Settings) -> Recipe:
    return Recipe.checked(settings, OptionError, "training settings")


def _refusal(cause: str) -> OptionError:
    return OptionError(f"training settings: {cause}")


def _start_of(init: str, game: AnyGame, network: str | None) -> _Start:
    if (own := settings_of(AgentSpec.parse(init)).get("network")) != network:
        raise OptionError(f"init has network={quoted(own)}, but the run has {quoted(network)}")
    if without_temperature(init) != init:
        raise OptionError("init's temperature has no effect, because a run takes only its weights")
    if isinstance(agent := load_agent(init, game), Search) and agent.parts.prior is not None:
        raise OptionError(f"init must be a policy without search; {quoted(init)} can be a teacher")
    if network is not None:
        from touchline.agents.policy.torch_module import TorchPolicy

        if isinstance(agent, TorchPolicy):  # its weights cannot be scaled to another sharpness
            return _Start({}, {"sharpness": agent.sharpness})
    elif isinstance(agent, MoveScorerPolicy) and len(agent.view_layers) > 1:
        sides = agent.view_layers, agent.move_layers
        view, moves = (tuple(len(biases) for _, biases in layers[:-1]) for layers in sides)
        shape = {"features": agent.features, "layers": view, "move_layers": moves}
        return _Start(shape, {})
    raise OptionError(f"init must be a trained policy; imitate {quoted(init)} as the teacher")


def _fine_tuning(usual: Recipe) -> Settings:
    """The steps and the exploration that suit a new network would cost a strong one its lead."""
    return {
        "learning_rate": usual.learning_rate / 4,
        "warm_rate": usual.warm_rate / 4,
        "batch_size": min(usual.batch_size * 4, MAX_ROUND),
        "ent_coef": usual.ent_coef / 4,
        "sharpness": max(usual.sharpness / 2, 1),
    }


def _has_memory(game: AnyGame, network: str) -> bool:
    from touchline.agents.policy.torch_module import OwnModule

    return OwnModule.unseeded(game, network).memory_size > 0


def _defaults(game: AnyGame, chosen: Settings, roles: Roles) -> Settings:
    """The game's own, suited to the run, less those that would undo what the user chose."""
    defaults, options = renamed(agents_of(game).training), game.config.model_fields_set
    unsuited = {
        "features": bool(game.vector),
        "episode_steps": "max_steps" in options,
        "outcome_share": "reward" in options,
    }
    defaults = {name: value for name, value in defaults.items() if not unsuited.get(name)}
    if roles.opponent is None and chosen.keys() >= {"heuristics", "randoms", "snapshots"}:
        defaults["self_play"] = 0  # those three were the first release's whole pool
    if roles.network is not None and _has_memory(game, roles.network):
        defaults |= _RECURRENT
    if roles.init is not None:
        defaults |= _fine_tuning(_checked(defaults))
        defaults |= {} if roles.teacher else dict.fromkeys(_IMITATION, 0)
    recipe = _checked(defaults | chosen)
    sizes = [getattr(recipe, name) for name in _BATCHES if name in chosen]
    return defaults | {"num_envs": min([recipe.num_envs, *sizes])}


def _unused(game: AnyGame, recipe: Recipe, roles: Roles) -> Iterator[tuple[tuple[str, ...], str]]:
    """The settings that this run would never act on, and why."""
    if roles.opponent is not None:
        yield _POOL, "the run meets its opponent alone"
    if recipe.warm_start == 0:
        yield ("warm_batch", "warm_rate"), "warm_start is 0"
    if recipe.warm_start == 1:
        yield (*_PPO, "guidance", "final_guidance", "snapshots"), "with warm_start=1 PPO never runs"
    if recipe.ent_coef == 0:
        yield ("ent_decay",), "ent_coef is 0"
    if game.vector and recipe.sharpness != 1:
        yield ("sharpness",), "a policy with continuous actions plays its mean"
    if (recipe.episode_steps or 0) > game.config.max_steps:
        yield ("episode_steps",), f"max_steps ends a game at {game.config.max_steps:,}"


def _require_effect(game: AnyGame, recipe: Recipe, chosen: Settings, roles: Roles) -> None:
    """A 0 passes, as it asks for nothing."""
    for names, cause in _unused(game, recipe, roles):
        for name in names:
            if name in chosen and getattr(recipe, name):
                raise _refusal(f"{name} has no effect, because {cause}")
    least, most = recipe.num_envs, recipe.num_envs * recipe.n_steps
    for name in _BATCHES:
        if name in chosen and not least <= (size := getattr(recipe, name)) <= most:
            wanted = f"num_envs ({least:,}) to num_envs times n_steps ({most:,})"
            raise _refusal(f"{name} must be from {wanted}, not {size:,}")
    if roles.teacher is not None and not any(getattr(recipe, name) for name in _IMITATION):
        raise _refusal("a teacher needs warm_start or guidance above 0")


def recipe_for(game: AnyGame, chosen: Settings, roles: Roles) -> Recipe:
    """The defaults with the `chosen` settings on top, if those suit the run."""
    if roles.network is not None:
        require_extra("train", "a network of your own", "torch")
    fixed: dict[str, tuple[Any, str]] = {}
    if not has_heuristic(game):
        cause = f"{game.versioned_name()} has no heuristic"
        fixed = dict.fromkeys(("heuristics", *(() if roles.teacher else _IMITATION)), (0, cause))
    defaults = _defaults(game, chosen, roles)
    if roles.init is not None:
        start = _start_of(roles.init, game, roles.network)
        fixed |= {name: (value, "the run starts from init") for name, value in start.shape.items()}
        defaults |= start.defaults
    if roles.network is not None and (unused := [name for name in _SHAPE if name in chosen]):
        raise _refusal(f"{unused[0]} is not for a network of your own")
    recipe = _checked(defaults | {name: value for name, (value, _) in fixed.items()} | chosen)
    for name, (value, cause) in fixed.items():
        if getattr(recipe, name) != value:
            raise _refusal(f"{name} must be {value}, because {cause}")
    if recipe.features not in (None, *(known := feature_set_names(game))):
        raise _refusal(f"features must be {' or '.join(known)}, not {quoted(recipe.features)}")
    _require_effect(game, recipe, chosen, roles)
    return recipe
