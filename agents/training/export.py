"""A policy as the `model.zip` that `MaskablePPO.load` opens. SB3 is imported only to write one."""

import contextlib
import io
import os
import zipfile
from pathlib import Path
from typing import cast

from touchline.agents import make_vec_env
from touchline.agents.policy import Policy, read_origin
from touchline.agents.policy.move_scorer.policy import MoveScorerPolicy
from touchline.agents.registry import AgentSpec, load_agent, named_agent
from touchline.agents.training.plan import make_plan, training_game
from touchline.agents.training.ppo.networks.settings import ScorerSettings
from touchline.agents.training.settings import Values
from touchline.envs.catalog import find_version
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.extras import require_extra
from touchline.envs.core.support.outputs import Output

_MARK = b"touchline export"
"""The zip file's comment. SB3 drops it, so a model that has learned on is not taken for ours."""
_SHARED = ["learning_rate", "n_steps", "n_epochs", "batch_size", "gamma", "gae_lambda"]
_SHARED += ["clip_range", "ent_coef", "vf_coef", "max_grad_norm"]


def is_export(path: Path) -> bool:
    with contextlib.suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as packed:
        return packed.comment == _MARK
    return False


MODEL_OUTPUT = Output("export", is_export)


def export_model(
    policy: str | os.PathLike[str],
    out: str | os.PathLike[str],
    game: AnyGame | None = None,
    overwrite: bool = False,
) -> None:
    """Write a policy as a `model.zip` for `MaskablePPO.load`, to predict with or to train on.

    The model has the policy's logits and values, and the game's settings for fine-tuning. A policy
    without a value head gets an untrained one.

    Args:
        policy: A policy file, a run's folder, or a shipped policy such as `pretrained_v1`.
        out: The file to write. It may replace an earlier export.
        game: The game with its options. By default it is the one that the policy's file names.
        overwrite: Whether it may also replace any other file.
    """
    require_extra("train", "exporting a model", "torch", "sb3_contrib")
    name = str(AgentSpec.parse(policy))
    files, inputs = (named := named_agent(name)).policy_files(), named.files()
    MODEL_OUTPUT.check(out, overwrite, inputs)
    if game is None:
        if not files:
            raise OptionError(
                f"{quoted(name)} is no policy file or run's folder; for a shipped policy, name "
                "its game with --game (in Python, game=)"
            )
        origin = read_origin(files[-1])
        game = find_version(origin.game, origin.version).from_dict(origin.options)
    start = load_agent(name, game)
    if not isinstance(start, Policy) or start.network != ScorerSettings.publishes or game.vector:
        raise OptionError(
            f"cannot export {quoted(name)}: a model holds only the network "
            f"{ScorerSettings.publishes}, with discrete actions and without search"
        )
    if start.temperature != 1:
        raise OptionError("a model has no temperature; predict with deterministic=True instead")
    settings = make_plan(game, steps=1, init=name, settings={"algorithm": "ppo"}).settings
    with zipfile.ZipFile(content := _saved(training_game(game), start, settings), "a") as packed:
        packed.comment = _MARK
    with MODEL_OUTPUT.writing(out, overwrite, inputs) as file:
        file.write(content.getvalue())


def _saved(game: AnyGame, policy: Policy, settings: Values) -> io.BytesIO:
    import torch
    from sb3_contrib import MaskablePPO

    from touchline.agents.training.network import Network
    from touchline.agents.training.ppo.networks.move_scorer import ScorerNetwork

    shape, shared = ScorerSettings.among(settings), {name: settings[name] for name in _SHARED}
    env = make_vec_env(game, settings["num_envs"], "random")
    arguments = Network.arguments(game, shape)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        network = ScorerNetwork(game, shape)
        model = MaskablePPO(Network, env, policy_kwargs=arguments, device="cpu", **shared)
    network.begin(cast(MoveScorerPolicy, policy), sharpness=1, seed=0)
    cast(Network, model.policy).take_weights(network)
    model.save(content := io.BytesIO())
    return content
