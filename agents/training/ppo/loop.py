"""PPO in self-play. A round collects decisions, estimates their advantages, and updates.

It departs from single-agent PPO in two places. Seats take turns unevenly, so each seat's advantage
runs from one of its own decisions to its next. And a teacher's moves can be imitated, alone at
first and then beside PPO's loss.

The network plays and reinforces in eval mode, so that the ratio compares the weights alone, and not
two draws of dropout or two batches' statistics.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from touchline.agents.training.ppo.distributions import Categorical, Gaussian
from touchline.agents.training.ppo.networks.actor_critic import ActorCritic, Inputs
from touchline.agents.training.ppo.optimizers import OPTIMIZERS
from touchline.agents.training.ppo.settings import PPOSettings, Stage
from touchline.agents.training.rollout import TrainingGames, Transition
from touchline.agents.training.workers.protocol import ALONE, Workers
from touchline.envs.core.errors import DivergenceError, OptionError

MOST_KL = 10.0
"""A round that moves the policy this far has thrown away what it knew."""


class RolloutStep(NamedTuple):
    """One decision in each game, and what came of it."""

    inputs: Inputs
    seats: NDArray[np.int64]
    memories: Tensor
    """Of every seat, before the decision."""
    samples: Tensor
    log_probs: Tensor
    values: NDArray[np.float32]
    advice: Tensor | None
    transition: Transition


def estimate_advantages(
    steps: list[RolloutStep], recipe: PPOSettings
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """GAE for each seat; and which are known, as a seat's last in an unfinished game is not.

    A truncation is worth what the seat expected anyway, less a penalty. As the draw that it is in
    a match, it would teach a seat that is losing to stall.
    """
    size, seats = steps[0].transition.rewards.shape
    advantages, known = np.zeros((len(steps), size), np.float32), np.zeros((len(steps), size), bool)
    # For each seat of each game: its next decision, and what it is paid until then.
    next_value, next_advantage, paid = np.zeros((3, size, seats), np.float32)
    has_next, is_cut = np.zeros((2, size, seats), bool)
    for time, step in reversed(list(enumerate(steps))):
        rewards, ended, truncated = step.transition
        next_value[ended] = next_advantage[ended] = paid[ended] = 0
        has_next[ended], is_cut[ended] = True, truncated[ended, None]
        paid += rewards
        own = np.arange(size), step.seats
        error = paid[own] + recipe.gamma * next_value[own] - step.values
        error[is_cut[own]] = -recipe.truncation_penalty
        known[time] = has_next[own]
        advantage = error + recipe.gamma * recipe.gae_lambda * next_advantage[own]
        advantages[time] = advantage * known[time]
        next_value[own], next_advantage[own] = step.values, advantages[time]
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
        self.games, self.network, self.recipe = games, network.to(device).eval(), recipe
        build, self.device = OPTIMIZERS[recipe.optimizer].build, device
        self.optimizer = build(network.parameters(), recipe.learning_rate)
        self.workers, self.num_envs = workers, int(workers.total(games.size)[0])
        self.distribution = Gaussian if games.game.vector else Categorical
        self.memories = torch.zeros(games.size, games.game.seats, network.memory_size).to(device)

    def play_round(self, stage: Stage, go_on: Callable[[], bool]) -> dict[str, float] | None:
        """The round's figures; or nothing, and no update, if `go_on` said no."""
        steps = []
        for _ in range(self.recipe.n_steps):
            if not go_on():
                return None
            steps.append(self.collect(stage))
        return self.update(steps, *estimate_advantages(steps, self.recipe), stage)

    def forward(
        self, inputs: Inputs, seats: NDArray[np.int64], memories: Tensor
    ) -> tuple[Categorical | Gaussian, Tensor, Tensor]:
        """The policy, the values, and the memories with those of `seats` brought up to date."""
        own = torch.arange(len(seats)), torch.from_numpy(seats)
        logits, values, memory = self.network(inputs, memories[own])
        return (
            self.distribution(logits, inputs.own.actions),
            values,
            memories.index_put(own, memory),
        )

    def forgetting(self, memories: Tensor, transition: Transition) -> Tensor:
        return memories * torch.from_numpy(~transition.ended).to(self.device)[:, None, None]

    def replay(self, steps: list[RolloutStep]) -> Iterator[tuple[Categorical | Gaussian, Tensor]]:
        """The policy and the values at each of these steps, with the weights as they are now."""
        memories = steps[0].memories
        for step in steps:
            policy, values, memories = self.forward(step.inputs, step.seats, memories)
            memories = self.forgetting(memories, step.transition)
            yield policy, values

    @torch.no_grad()
    def collect(self, stage: Stage) -> RolloutStep:
        games, before = self.games, self.memories
        inputs, seats = self.network.read(games), games.seats
        policy, values, after = self.forward(inputs, seats, before)
        require_finite("the network's output", (policy.entropy().sum() + values.sum()).item())
        samples = policy.sample()
        advice = policy.samples(games.advice()) if stage.imitation else None
        transition = games.step(policy.actions(samples))
        self.memories = self.forgetting(after, transition)
        log_probs, value = policy.log_prob(samples), values[:, -1].numpy(force=True)
        return RolloutStep(inputs, seats, before, samples, log_probs, value, advice, transition)

    def update(
        self,
        steps: list[RolloutStep],
        advantages: NDArray[np.float32],
        known: NDArray[np.bool_],
        stage: Stage,
    ) -> dict[str, float]:
        recipe, figures = self.recipe, defaultdict(list)
        returns = advantages + np.stack([step.values for step in steps])
        normalized = self.normalized(advantages, known)
        targets = torch.from_numpy(np.stack([normalized, returns, known], axis=1)).to(self.device)
        self.optimizer.param_groups[0]["lr"] = stage.learning_rate

        # A minibatch is some whole steps. A memory is carried through them, so they stay in order.
        recurrent, length = (
            self.network.memory_size > 0,
            max(1, stage.batch_size // self.num_envs),
        )
        self.network.train(not stage.reinforce)
        for _ in range(recipe.n_epochs):
            order = torch.arange(len(steps)) if recurrent else torch.randperm(len(steps))
            for minibatch in map(Tensor.tolist, torch.split(order, length)):
                losses, outputs = [], self.replay([steps[time] for time in minibatch])
                for time, (policy, values) in zip(minibatch, outputs, strict=True):
                    loss, parts = self.loss(steps[time], policy, values, targets[time], stage)
                    losses.append(loss)
                    for name, part in parts.items():
                        figures[name].append(part.detach())
                self.optimizer.zero_grad()
                torch.autograd.backward(torch.stack(losses).mean())
                self.average_gradients()
                norm = torch.nn.utils.clip_grad_norm_(
                    self.network.parameters(), recipe.max_grad_norm
                )
                require_finite("the gradient", norm.item())
                self.optimizer.step()
        self.network.eval()

        if stage.reinforce and recipe.n_epochs == 1 and length >= len(steps):
            figures["approx_kl"] = self.divergences(steps)  # before its only update they were 0
        if stage.reinforce and self.network.keeps_statistics:
            self.update_statistics(steps[-1])
        # Processors round differently, and each worker's running statistics are of its own games.
        self.workers.copy_first(self.network.state_dict().values())
        means = {name: torch.stack(parts).mean().item() for name, parts in figures.items()}
        explained = 1 - advantages.var() / (returns.var() + 1e-8)
        means |= {"explained_variance": explained, "known_share": known.mean()}
        totals = self.workers.total(*means.values())
        means = {name: one / self.workers.count for name, one in zip(means, totals, strict=True)}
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

    def average_gradients(self) -> None:
        """A weight may have had no part in one worker's games, and still in another's."""
        if self.workers.count == 1:
            return
        weights = [one for one in self.network.parameters() if one.requires_grad]
        used = torch.tensor([float(one.grad is not None) for one in weights])
        gradients = [torch.zeros_like(one) if one.grad is None else one.grad for one in weights]
        self.workers.average([*gradients, used])
        for one, gradient, share in zip(weights, gradients, used.tolist(), strict=True):
            one.grad = gradient if share else None

    @torch.no_grad()
    def divergences(self, steps: list[RolloutStep]) -> list[Tensor]:
        """How far the policy has moved, at each step, from the one that played it."""
        pairs = zip(steps, self.replay(steps), strict=True)
        return [_kl(policy.log_prob(step.samples) - step.log_probs) for step, (policy, _) in pairs]

    @torch.no_grad()
    def update_statistics(self, step: RolloutStep) -> None:
        """Running statistics move between two rounds, where no ratio can see it."""
        self.network.train()
        self.forward(step.inputs, step.seats, step.memories)
        self.network.eval()

    def loss(
        self,
        step: RolloutStep,
        policy: Categorical | Gaussian,
        values: Tensor,
        targets: Tensor,
        stage: Stage,
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """The loss over one step, and its parts for the log."""
        (advantages, returns, known), clip = targets, self.recipe.clip_range
        parts = {"value_loss": (known * (values - returns[:, None]).square().sum(dim=1)).mean()}
        loss = self.recipe.vf_coef * parts["value_loss"]
        if step.advice is not None:
            parts["imitation_loss"] = -policy.log_prob(step.advice).mean()
            loss = loss + stage.imitation * parts["imitation_loss"]
        if stage.reinforce:
            log_ratio = policy.log_prob(step.samples) - step.log_probs
            ratio = log_ratio.clamp(max=20).exp()
            gain = torch.min(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
            parts["policy_gradient_loss"] = -(known * gain).mean()
            parts["entropy"] = policy.entropy().mean()
            parts["approx_kl"] = _kl(log_ratio.detach())
            loss = loss + parts["policy_gradient_loss"] - stage.ent_coef * parts["entropy"]
        return loss, parts


def _kl(log_ratio: Tensor) -> Tensor:
    return (log_ratio.clamp(max=20).exp() - 1 - log_ratio).clamp(max=10 * MOST_KL).mean()


def require_finite(what: str, number: float) -> None:
    if not math.isfinite(number):
        raise DivergenceError(f"{what} became {number}")
