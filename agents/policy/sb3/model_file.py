"""A stable-baselines3 `model.zip` as an agent, for those who trust its pickles. Needs no torch."""

import os
from typing import Literal

from touchline.agents.policy.protocol import Policy
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.extras import require_extra
from touchline.envs.core.support.files import MEGABYTE, FileKind
from touchline.envs.core.support.validation import flag

MODEL_FILE = FileKind[bytes]("model", 256 * MEGABYTE)
NORMALIZE_FILE = FileKind[bytes]("VecNormalize", 64 * MEGABYTE)


def trusted_bytes(path: str | os.PathLike[str], trust: object) -> bytes:
    if not flag("trust", trust):
        raise OptionError(
            f"{MODEL_FILE.subject(path)} holds pickles, so loading it can run any code. If you "
            f"trust whoever made it, name it as {os.fspath(path)},trust=true"
        )
    require_extra("train", "a model.zip", "stable_baselines3", "sb3_contrib")
    return MODEL_FILE.read_bytes(path)


def model_agent(
    path: str | os.PathLike[str],
    game: AnyGame,
    trust: bool = False,
    deterministic: bool | None = None,
    any_options: bool = False,
    normalize: str | os.PathLike[str] | Literal[False] | None = None,
) -> Policy:
    """A model that was trained on one of our single-seat envs, or by `touchline train`.

    `normalize` names the pickle that `VecNormalize.save` wrote, which `trust` covers too.
    """
    content, subject = trusted_bytes(path, trust), MODEL_FILE.subject(path)
    if deterministic is not None:
        deterministic = flag("deterministic", deterministic)
    from touchline.agents.policy.sb3.inputs import Statistics
    from touchline.agents.policy.sb3.policy import Sb3Policy, unpickled

    statistics = (
        normalize
        if normalize is None or normalize is False
        else Statistics.unpickled(
            NORMALIZE_FILE.read_bytes(normalize), NORMALIZE_FILE.subject(normalize)
        )
    )
    any_options = flag("any_options", any_options)
    policy = Sb3Policy(game, *unpickled(content, subject, game, any_options, statistics))
    if deterministic is False and not policy.can_draw:
        raise OptionError(f"{subject} always plays its best action; leave out deterministic=false")
    return policy.with_temperature(0 if deterministic or not policy.can_draw else 1)
