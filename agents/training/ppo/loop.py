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
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from touchline.agents.training.ppo.device import upload
from touchline.agents.training.ppo.networks.actor_critic import ActorCritic, Numbers, Outputs
from touchline.agents.training.ppo.optimizers import OPTIMIZERS, average_and_clip
from touchline.agents.training.ppo.rollout import Rollout, require_finite
from touchline.agents.training.ppo.settings import PPOSettings, Stage
from touchline.agents.training.rollout import ALL, TrainingGames, Transition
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


def estimate_advantages(
    seats: NDArray[np.int64],
    values: NDArray[np.float32],
    transitions: Transition,
    recipe: PPOSettings,
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """GAE for each seat; and which are known, as a seat's last in an unfinished game is not.

    A truncation is worth what the seat expected anyway, less a penalty. As the draw that it is in
    a match, it would teach a seat that is losing to stall.
    """
    steps, size, table = transitions.rewards.shape
    advantages, known = np.zeros((steps, size), np.float32), np.zeros((steps, size), bool)
    # For each seat of each game: its next decision, and what it is paid until then.
    next_value, next_advantage, paid = np.zeros((3, size * table), np.float32)
    has_next, is_cut = np.zeros((2, size * table), bool)
    for time in reversed(range(steps)):
        rewards, ended, truncated = (array[time] for array in transitions)
        over = np.flatnonzero(ended.repeat(table))
        next_value[over] = next_advantage[over] = paid[over] = 0
        has_next[over], is_cut[over] = True, truncated[over // table]
        paid += rewards.ravel()
        own = np.arange(size) * table + seats[time]
        error = paid[own] + recipe.gamma * next_value[own] - values[time]
        error[is_cut[own]] = -recipe.truncation_penalty
        known[time] = has_next[own]
        advantage = error + recipe.gamma * recipe.gae_lambda * next_advantage[own]
        advantages[time] = advantage * known[time]
        next_value[own], next_advantage[own] = values[time], advantages[time]
        paid[own], has_next[own], is_cut[own] = 0, True, False
    return advantages, known


class PPO:
    def __init__(
        self,
        games: TrainingGames,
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
        self.optimizer = build(network.parameters(), recipe.learning_rate)
        self.workers, self.num_envs = workers, int(workers.total(games.size)[0])

    def play_round(self, stage: Stage, go_on: Callable[[], bool]) -> dict[str, float] | None:
        """The round's figures; or nothing, and no update, if `go_on` said no."""
        return self.update(stage) if self.rollout.collect(stage.imitation > 0, go_on) else None

    def update(self, stage: Stage) -> dict[str, float]:
        recipe, rollout, figures = self.recipe, self.rollout, defaultdict(list)
        values = rollout.values.numpy(force=True)
        advantages, known = estimate_advantages(rollout.seats, values, rollout.transitions, recipe)
        returns = advantages + values
        targets = self.targets(self.normalized(advantages, known), returns, known, stage)
        self.optimizer.param_groups[0]["lr"] = stage.learning_rate
        self.network.train(not stage.reinforce)
        for _ in range(recipe.n_epochs):
            for minibatch in self.minibatches(advantages, stage):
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
        totals = self.workers.total(*own, explained, known.mean())
        names = *figures, "explained_variance", "known_share"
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
        *estimates, advice = upload(self.device, advantages, returns, known, rollout.advice)
        samples = torch.stack([rollout.samples, advice][: 2 if stage.imitation else 1], dim=2)
        return Targets(*(one.flatten(0, 1) for one in (*estimates, rollout.log_probs, samples)))

    def minibatches(self, advantages: NDArray[np.float32], stage: Stage) -> list[Numbers]:
        """Every worker has as many. A memory is carried through whole steps, in their order."""
        steps, every = self.recipe.n_steps, self.rollout.numbers
        if self.network.memory_size:
            size = max(1, stage.batch_size // self.num_envs) * self.rollout.games.size
            return [every.part(start, start + size) for start in range(0, len(every.host), size)]
        count = min(steps, math.ceil(steps * self.num_envs / stage.batch_size))
        shuffled = torch.randperm(len(every.host)).numpy()
        if (kept := max(count, round(stage.kept_share * len(shuffled)))) < len(shuffled):
            largest = np.argpartition(-np.abs(advantages.ravel()[shuffled]), kept)[:kept]
            shuffled = shuffled[np.sort(largest)]
        parts = [np.sort(part) for part in np.array_split(shuffled, count)]  # to read in order
        return list(map(Numbers, parts, upload(self.device, *parts)))

    def learn_from(self, minibatch: Numbers, targets: Targets, stage: Stage) -> dict[str, Tensor]:
        """One update. Nothing is read back, so the device can run behind."""
        loss, parts = self.mean_loss(minibatch, targets, stage)
        self.optimizer.zero_grad()
        torch.autograd.backward(loss)
        norm = average_and_clip(self.network.parameters(), self.workers, self.recipe.max_grad_norm)
        self.optimizer.step()
        return {name: part.detach() for name, part in parts.items()} | {"gradient_norm": norm}

    @torch.no_grad()
    def divergence(self, targets: Targets, stage: Stage) -> Tensor:
        """How far the policy has moved from the one that played the round."""
        return self.mean_loss(self.rollout.numbers, targets, stage)[1]["approx_kl"]

    @torch.no_grad()
    def update_statistics(self) -> None:
        """Running statistics move between two rounds, where no ratio can see it."""
        self.network.train()
        next(self.rollout.replay(self.rollout.numbers_at(self.recipe.n_steps - 1, ALL)))
        self.network.eval()

    def mean_loss(
        self, minibatch: Numbers, targets: Targets, stage: Stage
    ) -> tuple[Tensor, dict[str, Tensor]]:
        passes = [
            self.loss(outputs, Targets(*(one[numbers.device] for one in targets)), stage)
            for numbers, outputs in self.rollout.replay(minibatch)
        ]
        parts = {name: torch.cat([own[name] for own in passes]).mean() for name in passes[0]}
        return parts.pop("loss"), parts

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
