"""The policy inside a stable-baselines3 model, playing from `Views`."""

import io
from typing import Any, Self

import numpy as np
import torch
from gymnasium.spaces import Box
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.type_aliases import RNNStates
from stable_baselines3.common.save_util import load_from_zip_file

from touchline.agents.policy.archive import Arrays
from touchline.agents.policy.features import Floats
from touchline.agents.policy.policy_file import Origin, Stored
from touchline.agents.policy.recurrent import RecurrentPolicy
from touchline.agents.policy.sb3.inputs import Inputs, Statistics, inputs_of
from touchline.agents.views import Views
from touchline.envs.core import spaces
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame


def unpickled(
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


class Sb3Policy(RecurrentPolicy):
    """A Q-network's logits are its action values, and a continuous model's are its mean."""

    def __init__(self, game: AnyGame, model: Any, inputs: Inputs) -> None:
        layers, _, width = getattr(model, "lstm_hidden_state_shape", (0, 0, 0))
        super().__init__(game, (4, layers, width))  # two states each for the actor and the critic
        self._model, self._inputs, self.network = model, inputs, "sb3"
        self._q_net = getattr(model, "q_net", None) or getattr(model, "quantile_net", None)
        self.has_values = self._q_net is not None or hasattr(model, "predict_values")
        self.can_draw = not game.vector and self._q_net is None

    @torch.no_grad()
    def forward(self, views: Views, memory: Floats) -> tuple[Floats, Floats, Floats]:
        model, inputs = self._model, self._inputs(views.observation)
        seen = model.obs_to_tensor(inputs)[0]
        if self._q_net is not None:  # QR-DQN has quantiles along the middle axis
            scores = self._q_net(seen).reshape(len(views), -1, self.game.actions.total).mean(dim=1)
            best = np.where(views.action_mask, scores.numpy(), -np.inf).max(axis=1)
            return scores.numpy(), best, memory
        if not self.has_values:
            return model.predict(inputs, deterministic=True)[0], np.empty(0, np.float32), memory
        if memory.size:
            return self._remembering(seen, memory)
        values = model.predict_values(seen)[:, 0].numpy()
        if self.game.vector:
            return model.predict(inputs, deterministic=True)[0], values, memory
        masks = [views.action_mask != 0] * isinstance(model, MaskableActorCriticPolicy)
        return model.get_distribution(seen, *masks).distribution.logits.numpy(), values, memory

    def _remembering(self, seen: torch.Tensor, memory: Floats) -> tuple[Floats, Floats, Floats]:
        states = torch.from_numpy(memory).movedim(0, 2).contiguous()
        before, starts = RNNStates(tuple(states[:2]), tuple(states[2:])), torch.zeros(len(seen))
        mean, values, _, after = self._model(seen, before, starts, deterministic=True)
        if not self.game.vector:
            mean = self._model.get_distribution(seen, before.pi, starts)[0].distribution.logits
        kept = torch.stack([*after.pi, *after.vf]).movedim(2, 0)
        return mean.numpy(), values[:, 0].numpy(), kept.numpy()

    def values(self, views: Views) -> Floats:
        if not self.has_values:
            raise OptionError("this model's critic values an action, and not a view")
        return super().values(views)

    def arrays(self) -> Arrays:
        raise OptionError("a model.zip is saved by stable-baselines3, and not as a policy file")

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        raise OptionError(f"{stored.subject} cannot hold a model of stable-baselines3")
