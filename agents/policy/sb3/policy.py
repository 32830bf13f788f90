"""The policy inside a stable-baselines3 model, playing from `Views`."""

import io
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box
from numpy.typing import NDArray
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.save_util import load_from_zip_file

from touchline.agents.memory import Memories
from touchline.agents.policy import Origin
from touchline.agents.policy.sb3.inputs import Inputs, Statistics, inputs_of
from touchline.agents.views import Views, checked_seeds
from touchline.envs.core import spaces
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame


def load_policy(
    content: bytes,
    subject: str,
    game: AnyGame,
    any_options: bool,
    normalize: Statistics | bool | None,
) -> tuple[Any, Inputs]:
    """Unpickles `content`. The algorithm is not rebuilt: it would seed the global generators."""
    try:
        with torch.random.fork_rng(devices=[]):  # a new network draws its first weights
            data: Any
            data, weights, _ = load_from_zip_file(io.BytesIO(content), device="cpu")
            settings = {k: v for k, v in data["policy_kwargs"].items() if k != "device"}
            settings |= {"use_sde": True} if data.get("use_sde") else {}
            seen, played = data["observation_space"], data["action_space"]
            policy = data["policy_class"](seen, played, lambda progress: 0.0, **settings)
            policy.load_state_dict(weights["policy"])
    except Exception as failure:  # unpickling runs the file's code
        raise OptionError(f"{subject} is no stable-baselines3 model: {failure!r}") from failure
    view, actions = spaces.view_space(game), spaces.action_space(game)
    if not isinstance(seen, Box) or seen.shape != view.shape or played != actions:
        had = f"{seen.shape}" if isinstance(seen, Box) else f"a {type(seen).__name__}"
        raise OptionError(
            f"{subject} was made for observations of {had} and the actions {played}, but "
            f"{game.versioned_name()} with these options has {view.shape} and {actions}. It "
            "learned in another game, under other options, or under a wrapper such as VecFrameStack"
        )
    trained = settings.get("features_extractor_kwargs", {}).get("game")  # ours keep their game
    if trained is not None and (cause := Origin.of(trained, "", 0).mismatch(game, any_options)):
        raise OptionError(f"{subject} was trained for {cause}")
    policy.set_training_mode(False)
    return policy, inputs_of(data, subject, view, normalize)


def can_draw(policy: Any, game: AnyGame) -> bool:
    """Whether `Sb3Agent` has probabilities to draw an action from."""
    return not (game.vector or hasattr(policy, "q_net") or hasattr(policy, "quantile_net"))


class Sb3Agent:
    """It draws among the legal actions; a Q-network takes its best, and a vector is the mean."""

    def __init__(self, policy: Any, inputs: Inputs, deterministic: bool) -> None:
        self._policy, self._inputs, self._deterministic = policy, inputs, deterministic
        self._recurrent = isinstance(policy, RecurrentActorCriticPolicy)
        self._memories = Memories(self._blank_memory)

    def _blank_memory(self) -> NDArray[np.float32]:
        layers, _, width = self._policy.lstm_hidden_state_shape
        return np.zeros((2, layers, width), dtype=np.float32)

    @torch.no_grad()
    def __call__(self, views: Views) -> NDArray[Any]:
        policy, inputs = self._policy, self._inputs(views.observation)
        if views.game.vector and not self._recurrent:
            return np.asarray(policy.predict(inputs, deterministic=True)[0])
        seen, greedy = policy.obs_to_tensor(inputs)[0], self._deterministic
        if self._recurrent:
            distribution = self._remembering(views, seen)
            if views.game.vector:
                return np.asarray(distribution.mode().numpy().clip(-1, 1))
            scores = distribution.distribution.logits
        elif isinstance(policy, MaskableActorCriticPolicy):
            masked: Any = policy.get_distribution(seen, views.action_mask.astype(bool))
            scores = masked.distribution.logits
        elif hasattr(policy, "q_net"):
            scores, greedy = policy.q_net(seen), True
        elif hasattr(policy, "quantile_net"):
            scores, greedy = policy.quantile_net(seen).mean(dim=1), True
        else:
            scores = policy.get_distribution(seen).distribution.logits
        logits = np.where(views.action_mask, scores.numpy(), -np.inf)
        if not greedy:  # the Gumbel-max trick
            rngs = map(np.random.default_rng, checked_seeds(views).tolist())
            logits = logits + [rng.gumbel(size=logits.shape[1]) for rng in rngs]
        return np.asarray(logits.argmax(axis=1))

    def _remembering(self, views: Views, seen: torch.Tensor) -> Any:
        memories = self._memories.of(views)
        before = tuple(torch.from_numpy(np.stack(memories, axis=2)))
        distribution, after = self._policy.get_distribution(seen, before, torch.zeros(len(views)))
        for memory, new in zip(memories, torch.stack(after).unbind(dim=2), strict=True):
            memory[:] = new.numpy()
        return distribution
