"""PPO in self-play. A round collects decisions, estimates their advantages, and updates.

It departs from single-agent PPO in two places. Seats take turns unevenly, so each seat's advantage
runs from one of its own decisions to its next. And a teacher's moves can be imitated, alone at
first and then beside PPO's loss.

The network plays and reinforces in eval mode, so that the ratio compares the weights alone, and not
two draws of dropout or two batches' statistics.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from touchline.agents.training.ppo.advantages import estimate_advantages
from touchline.agents.training.ppo.device import upload
from touchline.agents.training.ppo.networks.actor_critic import ActorCritic, Numbers, Outputs
from touchline.agents.training.ppo.optimizers import OPTIMIZERS, average_and_clip
from touchline.agents.training.ppo.rollout import Rollout, require_finite
from touchline.agents.training.ppo.settings import PPOSettings, Stage
from touchline.agents.training.self_play import SelfPlay
from touchline.agents.training.workers.protocol import ALONE, Workers
from touchline.envs.core.errors import DivergenceError, OptionError

MOST_KL = 10.0
"""A round that moves the policy this far has thrown away what it knew."""


class Targets(NamedTuple):
    """What the loss needs of each decision, by its number."""

    advantages: Tensor
    returns: Tensor
    known: Tensor
    log_probs: Tensor
    samples: Tensor
    """As (decisions, 1 or 2, components): the learner's own, and any of the teacher's."""


class PPO:
    def __init__(
        self,
        games: SelfPlay,
        network: ActorCritic,
        recipe: PPOSettings,
        device: torch.device,
        workers: Workers = ALONE,
    ) -> None:
        if torch.amp.is_autocast_available(device.type) and torch.is_autocast_enabled(device.type):
            raise OptionError(
                "training cannot run under torch.autocast; use it in your own network's forward"
            )
        self.network, self.recipe, self.device = network.to(device).eval(), recipe, device
        self.rollout = Rollout(games, network, recipe.n_steps, device)
        build = OPTIMIZERS[recipe.optimizer].build
        self.weights = list(network.parameters())
        self.optimizer = build(self.weights, recipe.learning_rate)
        self.workers, self.num_envs = workers, int(workers.total(games.size)[0])

    def play_round(self, stage: Stage, go_on: Callable[[], bool]) -> dict[str, float] | None:
        """The round's figures; or nothing, and no update, if `go_on` said no."""
        with_advice = stage.imitation + self.recipe.final_guidance > 0  # it may be carried over
        return self.update(stage) if self.rollout.collect(with_advice, go_on) else None

    def update(self, stage: Stage) -> dict[str, float]:
        recipe, rollout, figures = self.recipe, self.rollout, defaultdict(list)
        every = slice(len(rollout.numbers.host))
        values = rollout.values[every].numpy(force=True)
        outcomes, waits = rollout.outcomes.part(every), rollout.waits[every]
        advantages, known = estimate_advantages(outcomes, values, waits, rollout.carried, recipe)
        returns = advantages + values
        targets = self.targets(self.normalized(advantages, known), returns, known, stage)
        self.optimizer.param_groups[0]["lr"] = stage.learning_rate
        self.network.train(not stage.reinforce)
        for _ in range(recipe.n_epochs):
            for minibatch in self.minibatches(advantages, known, stage):
                for name, part in self.learn_from(minibatch, targets, stage).items():
                    figures[name].append(part)
        self.network.eval()

        if stage.reinforce and len(figures["approx_kl"]) == 1:  # before the only update it was 0
            figures["approx_kl"] = [self.divergence(targets, stage)]
        if stage.reinforce and self.network.keeps_statistics:
            self.update_statistics()
        # Processors round differently, and each worker's running statistics are of its own games.
        self.workers.copy_first(self.network.state_dict().values())
        explained = 1 - advantages.var() / (returns.var() + 1e-8)
        own = torch.stack([torch.stack(parts).mean() for parts in figures.values()]).tolist()
        totals = self.workers.total(*own, explained)
        names = *figures, "explained_variance"
        means = {name: one / self.workers.count for name, one in zip(names, totals, strict=True)}
        require_finite("the gradient", means["gradient_norm"])
        require_finite("the KL divergence", kl := means.get("approx_kl", 0))
        if kl > MOST_KL:
            raise DivergenceError(f"one round moved the policy by a KL divergence of {kl:.3g}")
        return means | {"learning_rate": stage.learning_rate}

    def normalized(
        self, advantages: NDArray[np.float32], known: NDArray[np.bool_]
    ) -> NDArray[np.float32]:
        """By the mean and the spread of those that are known, in all workers' games."""
        seen = advantages[known].astype(np.float64)
        count, total, squares = self.workers.total(len(seen), seen.sum(), np.square(seen).sum())
        mean = total / max(count, 1)
        spread = math.sqrt(max(squares / max(count, 1) - mean * mean, 0))
        return (advantages - mean) / (spread + 1e-8)

    def targets(
        self,
        advantages: NDArray[np.float32],
        returns: NDArray[np.float32],
        known: NDArray[np.bool_],
        stage: Stage,
    ) -> Targets:
        rollout = self.rollout
        sent = upload(self.device, advantages, returns, known, rollout.advice)
        samples = torch.stack([rollout.samples, sent[3]][: 2 if stage.imitation else 1], dim=1)
        return Targets(sent[0], sent[1], sent[2], rollout.log_probs, samples)

    def minibatches(
        self, advantages: NDArray[np.float32], known: NDArray[np.bool_], stage: Stage
    ) -> list[Numbers]:
        """Every worker has as many. A memory is carried through whole steps, in their order."""
        steps, rollout = self.recipe.n_steps, self.rollout
        if self.network.memory_size:
            length = max(1, stage.batch_size // self.num_envs)
            ends = [0, *map(rollout.first_at, [*range(length, steps, length), steps])]
            return [rollout.numbers.part(start, stop) for start, stop in pairwise(ends)]
        count = min(steps, math.ceil(steps * self.num_envs / stage.batch_size))
        kept = max(count, round(stage.kept_share * np.count_nonzero(known)))
        shuffled = torch.randperm(len(known)).numpy()
        largest = np.argpartition(np.where(known, -np.abs(advantages), 1)[shuffled], kept - 1)
        shuffled = shuffled[np.sort(largest[:kept])]
        parts = [np.sort(part) for part in np.array_split(shuffled, count)]  # to read in order
        return list(map(Numbers, parts, upload(self.device, *parts)))

    def learn_from(self, minibatch: Numbers, targets: Targets, stage: Stage) -> dict[str, Tensor]:
        """One update. Nothing is read back, so the device can run behind."""
        loss, parts = self.mean_loss(minibatch, targets, stage)
        for weights in self.weights:
            weights.grad = None
        torch.autograd.backward(loss)
        norm = average_and_clip(self.weights, self.workers, self.recipe.max_grad_norm)
        self.optimizer.step()
        return parts | {"gradient_norm": norm}

    @torch.no_grad()
    def divergence(self, targets: Targets, stage: Stage) -> Tensor:
        """How far the policy has moved from the one that played the round."""
        return self.mean_loss(self.rollout.numbers, targets, stage)[1]["approx_kl"]

    @torch.no_grad()
    def update_statistics(self) -> None:
        """Running statistics move between two rounds, where no ratio can see it."""
        self.network.train()
        every = self.rollout.numbers
        next(self.rollout.replay(every.part(-self.rollout.games.size, len(every.host))))
        self.network.eval()

    def mean_loss(
        self, minibatch: Numbers, targets: Targets, stage: Stage
    ) -> tuple[Tensor, dict[str, Tensor]]:
        passes = [
            self.loss(
                outputs, Targets(*(one.index_select(0, numbers.device) for one in targets)), stage
            )
            for numbers, outputs in self.rollout.replay(minibatch)
        ]
        loss = torch.cat([own.pop("loss") for own in passes]).mean()
        with torch.no_grad():
            means = torch.cat([torch.stack([*own.values()]) for own in passes], dim=1).mean(dim=1)
        return loss, dict(zip(passes[0], means, strict=True))

    def loss(self, outputs: Outputs, targets: Targets, stage: Stage) -> dict[str, Tensor]:
        """Each decision's loss, and its parts for the log."""
        (advantages, returns, known, before, samples), clip = targets, self.recipe.clip_range
        log_probs, entropies = outputs.policy.measure(samples.transpose(0, 1))
        parts = {"value_loss": known * (outputs.values - returns[:, None]).square().sum(dim=1)}
        loss = self.recipe.vf_coef * parts["value_loss"]
        if stage.imitation:
            parts["imitation_loss"] = -log_probs[1]
            loss = loss + stage.imitation * parts["imitation_loss"]
        if stage.reinforce:
            log_ratio = log_probs[0] - before
            ratio = log_ratio.clamp(max=20).exp()
            gain = torch.min(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
            parts["policy_gradient_loss"], parts["entropy"] = -(known * gain), entropies
            parts["approx_kl"] = (ratio - 1 - log_ratio).detach().clamp(max=10 * MOST_KL)
            loss = loss + parts["policy_gradient_loss"] - stage.ent_coef * entropies
        return parts | {"loss": loss}
