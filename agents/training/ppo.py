"""MaskablePPO with one more term in its loss: imitation of the teacher."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.utils import explained_variance
from torch import Tensor

from touchline.agents.network.features import LegalFeatures
from touchline.agents.training.league import League
from touchline.agents.training.network import Network, network_settings
from touchline.agents.training.recipes import Recipe

_NEVER = 2**62
_LAST_RATE = 0.05
"""The share of its learning rate that a stage ends with."""


class Lesson(NamedTuple):
    """How one round is learnt from."""

    reinforce: bool
    imitation: float
    rate: float
    batch: int


def lesson_at(recipe: Recipe, share: float) -> Lesson:
    """The warm start only imitates. Then PPO takes over, and the teacher's weight fades."""
    if share < recipe.warm_start or recipe.warm_start == 1:
        left = 1 - share / recipe.warm_start
        return Lesson(False, 1.0, recipe.warm_rate * max(left, _LAST_RATE), recipe.warm_batch)
    left = (1 - share) / (1 - recipe.warm_start)
    imitation = left * recipe.guidance + (1 - left) * recipe.final_guidance
    return Lesson(True, imitation, recipe.learning_rate * max(left, _LAST_RATE), recipe.batch)


def ppo_settings(league: League, recipe: Recipe) -> dict[str, Any]:
    """The arguments of `MaskablePPO`."""
    return {
        "policy": Network,
        "env": league,
        "policy_kwargs": network_settings(league.game, recipe),
        "learning_rate": recipe.learning_rate,
        "n_steps": recipe.horizon,
        "batch_size": recipe.batch,
        "n_epochs": recipe.epochs,
        "gamma": recipe.gamma,
        "gae_lambda": recipe.gae_lambda,
        "clip_range": recipe.clip,
        "ent_coef": recipe.entropy,
        "vf_coef": recipe.value,
        "stats_window_size": 1000,
        "device": "cpu",
    }


class _LeanBuffer(MaskableRolloutBuffer):
    """Keeps no masks: the features have them, and as floats they outweigh all the rest."""

    def reset(self) -> None:
        RolloutBuffer.reset(self)

    def add(self, *step: Any, action_masks: Any = None, **named: Any) -> None:
        RolloutBuffer.add(self, *step, **named)


class GuidedPPO(MaskablePPO):
    """The learner always plays its own moves, so the teacher corrects the mistakes it makes."""

    policy: Network

    def __init__(self, league: League, recipe: Recipe) -> None:
        super().__init__(**ppo_settings(league, recipe), rollout_buffer_class=_LeanBuffer)
        self._step_features: list[LegalFeatures] = []
        self.league, self.recipe, self.lesson = league, recipe, lesson_at(recipe, 0)

    def play_round(self, share: float, go_on: Callable[[], bool]) -> bool:
        """Play `horizon` decisions at each table and learn from them, unless `go_on` says no."""
        self.lesson = lesson_at(self.recipe, share)
        self.league.advice = [] if self.lesson.imitation else None
        self.policy.step_features = self._step_features = []
        rounds, callback = self._n_updates, ConvertCallback(lambda *_: go_on())
        self.learn(
            self.n_steps * self.n_envs, callback, log_interval=_NEVER, reset_num_timesteps=False
        )
        return self._n_updates > rounds

    def train(self) -> None:
        buffer: Any = self.rollout_buffer
        advantages = (buffer.advantages - buffer.advantages.mean()) / (
            buffer.advantages.std() + 1e-8
        )
        optimizer, figures = self.policy.optimizer, defaultdict(list)
        for group in optimizer.param_groups:
            group["lr"] = self.lesson.rate
        steps_a_batch = max(1, self.lesson.batch // self.n_envs)
        for _ in range(self.n_epochs):
            for steps in torch.split(torch.randperm(self.n_steps), steps_a_batch):
                optimizer.zero_grad()
                for step in steps.tolist():
                    loss, parts = self._loss(step, torch.from_numpy(advantages[step]))
                    torch.autograd.backward(loss / len(steps))
                    for name, part in parts.items():
                        figures[name].append(part.item())
                torch.nn.utils.clip_grad_norm_(self.policy.parameters(), self.max_grad_norm)
                optimizer.step()
        self._n_updates += self.n_epochs
        for name, values in figures.items():
            self.logger.record(f"train/{name}", np.mean(values))
        explained = explained_variance(buffer.values.ravel(), buffer.returns.ravel())
        self.logger.record("train/explained_variance", explained)
        self.logger.record("train/learning_rate", self.lesson.rate)

    def _loss(self, step: int, advantages: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """The loss over one decision at each table, and its parts for the log."""
        buffer, legal_features = self.rollout_buffer, self._step_features[step]
        log_probs, values = self.policy.evaluate(legal_features)

        def log_probs_of(actions: NDArray[Any]) -> Tensor:
            picks = (legal_features.actions == actions.reshape(-1, 1)).argmax(axis=1, keepdims=True)
            return log_probs.gather(1, torch.from_numpy(picks))[:, 0]

        errors = values[:, 0] - torch.from_numpy(buffer.returns[step])
        parts = {"value_loss": errors.square().mean()}
        loss = self.vf_coef * parts["value_loss"]
        if self.league.advice:
            parts["imitation_loss"] = -log_probs_of(self.league.advice[step]).mean()
            loss = loss + self.lesson.imitation * parts["imitation_loss"]
        if self.lesson.reinforce:
            change = log_probs_of(buffer.actions[step]) - torch.from_numpy(buffer.log_probs[step])
            ratio, clip = change.exp(), self.recipe.clip
            gain = torch.min(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
            parts["entropy"] = -(log_probs.softmax(dim=1) * log_probs).sum(dim=1).mean()
            parts["approx_kl"] = (ratio - 1 - change).mean()
            loss = loss - gain.mean() - self.ent_coef * parts["entropy"]
        return loss, parts
