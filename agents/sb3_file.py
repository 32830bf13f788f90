"""A stable-baselines3 `model.zip` as an agent, for those who trust its pickles. Needs no torch."""

import os

from touchline.agents.views import Agent
from touchline.envs.core.errors import OptionError
from touchline.envs.core.extras import require_extra
from touchline.envs.core.files import MEGABYTE, FileKind
from touchline.envs.core.game import AnyGame
from touchline.envs.core.validation import flag

MODEL_FILE = FileKind[bytes]("model", 256 * MEGABYTE)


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
    deterministic: bool = False,
    any_options: bool = False,
) -> Agent:
    """A model that was trained on one of our single-seat envs, or by `touchline train`."""
    content, subject = trusted_bytes(path, trust), MODEL_FILE.subject(path)
    deterministic = flag("deterministic", deterministic)
    from touchline.agents.sb3_policy import Sb3Agent, load_policy

    policy = load_policy(content, subject, game, flag("any_options", any_options))
    return Sb3Agent(policy, deterministic)
