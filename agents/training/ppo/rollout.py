"""A round's decisions and what came of them. All that the network gave stays on its device."""

import math
from collections.abc import Callable, Iterator
from itertools import chain, pairwise, zip_longest
from typing import Any

import numpy as np
import torch
from torch import Tensor

from touchline.agents.training.ppo.device import upload
from touchline.agents.training.ppo.networks.actor_critic import ActorCritic, Numbers, Outputs
from touchline.agents.training.rollout import ALL, TrainingGames, Transition
from touchline.envs.core.errors import DivergenceError

LEAST_HALVED = 4096
"""With fewer games, a pass on a GPU is mostly the starting of its kernels, which halves double."""
Network = Callable[[Any, Tensor | None], Outputs]


def require_finite(what: str, number: float) -> None:
    if not math.isfinite(number):
        raise DivergenceError(f"{what} became {number}")


class Memories:
    """Each seat's memory in each game, as it was before each step of the round."""

    def __init__(self, steps: int, games: TrainingGames, size: int, device: torch.device) -> None:
        self.before = torch.zeros(steps + 1, games.size, games.game.seats, size, device=device)
        self.seats = torch.zeros(steps, games.size, dtype=torch.int64, device=device)
        self.fresh = torch.zeros(steps, games.size, dtype=torch.bool, device=device)
        """Whether the game is another than at the step before."""

    def step(
        self, network: Network, inputs: Any, time: int, part: slice, memories: Tensor
    ) -> tuple[Outputs, Tensor]:
        """The outputs, and the `memories` with those of the acting seats brought up to date."""
        memories = memories.masked_fill(self.fresh[time, part, None, None], 0)
        own = torch.arange(len(memories), device=memories.device), self.seats[time, part]
        outputs = network(inputs, memories[own])
        assert outputs.memory is not None
        return outputs, memories.index_put(own, outputs.memory)


class Rollout:
    """Its arrays are (steps, games). Flattened, they are in the order of the decisions' numbers."""

    def __init__(
        self, games: TrainingGames, network: ActorCritic, steps: int, device: torch.device
    ) -> None:
        self.games, self.network, self.steps, self.device = games, network, steps, device
        shape, size, vector = (steps, games.size), steps * games.size, len(games.game.vector)
        self.numbers = Numbers(np.arange(size), torch.arange(size, device=device))
        self.decisions = network.decisions(games, size, device)
        self.seats = np.zeros(shape, np.int64)
        rewards = np.zeros((*shape, games.game.seats), np.float32)
        self.transitions = Transition(rewards, np.zeros(shape, bool), np.zeros(shape, bool))
        self.advice = np.zeros((*shape, vector or 1), np.float32 if vector else np.int64)
        """The teacher's moves as samples."""
        self.samples = torch.from_numpy(self.advice).to(device, copy=True)
        self.log_probs, self.values = torch.zeros(2, *shape, device=device)
        self.memories = None
        if network.memory_size:
            self.memories = Memories(steps, games, network.memory_size, device)
        parts = 2 if device.type != "cpu" and games.size >= LEAST_HALVED else 1
        ends = (games.size * part // parts for part in range(parts + 1))
        self._parts = [slice(start, stop) for start, stop in pairwise(ends)]

    def numbers_at(self, time: int, part: slice) -> Numbers:
        start, stop, _ = part.indices(size := self.games.size)
        return self.numbers.part(time * size + start, time * size + stop)

    @torch.no_grad()
    def collect(self, with_advice: bool, go_on: Callable[[], bool]) -> bool:
        """Play a round; false if `go_on` ended it.

        A second half is one phase behind the first. So each half steps while the device works on
        the other, and no read has to wait for the other's pass.
        """
        if self.memories:
            self.memories.before[0] = self.memories.before[-1]
        network = self.network.frozen()
        first, *second = (self._play(network, part, with_advice) for part in self._parts)
        for begins_step, *_ in zip_longest(first, *(chain([False], half) for half in second)):
            if begins_step and not go_on():
                return False
        return True

    def _play(self, network: Network, part: slice, with_advice: bool) -> Iterator[bool]:
        """Each step has three phases: the host's work, starting the device's, and reading that."""
        games = self.games
        for time in range(self.steps):
            numbers = self.numbers_at(time, part)
            legal = self.decisions.read(part, int(numbers.host[0]))
            self.seats[time, part] = games.seats[part]
            yield True
            policy, values, _ = self._forward(network, self.decisions.take(numbers), time, part)
            samples = self.samples[time, part] = policy.sample()
            log_probs, entropies = policy.measure(samples[None])
            self.log_probs[time, part], self.values[time, part] = log_probs[0], values[:, -1]
            answer = torch.cat([samples.flatten(), (entropies.sum() + values.sum())[None]])
            if with_advice:
                self.advice[time, part] = policy.samples(games.advice(part), legal)
            yield False
            answered = answer.numpy(force=True)
            require_finite("the network's output", answered[-1])
            yield False
            actions = policy.actions(answered[:-1].reshape(samples.shape), legal)
            for kept, new in zip(self.transitions, games.step(actions, part), strict=True):
                kept[time, part] = new

    def _forward(self, network: Network, inputs: Any, time: int, part: slice) -> Outputs:
        if not (memories := self.memories):
            return network(inputs, None)
        marks = self.seats[time, part], self.transitions.ended[time - 1, part]
        memories.seats[time, part], memories.fresh[time, part] = upload(self.device, *marks)
        outputs, after = memories.step(network, inputs, time, part, memories.before[time, part])
        memories.before[time + 1, part] = after
        return outputs

    def replay(self, numbers: Numbers) -> Iterator[tuple[Numbers, Outputs]]:
        """The outputs for these decisions, with the weights as they are now, in one pass.

        A memory takes a pass for each step, and `numbers` must be whole steps in their order.
        """
        if not self.memories:
            yield numbers, self.network(self.decisions.take(numbers), None)
            return
        first, last = numbers.host[[0, -1]] // self.games.size
        memories = self.memories.before[first]
        for time in range(first, last + 1):
            inputs = self.decisions.take(own := self.numbers_at(time, ALL))
            outputs, memories = self.memories.step(self.network, inputs, time, ALL, memories)
            yield own, outputs
