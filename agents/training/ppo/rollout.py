"""A round's decisions and what came of them. All that the network gave stays on its device."""

import math
from collections.abc import Callable, Iterator
from itertools import chain, pairwise, zip_longest
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from touchline.agents.training.ppo.device import upload
from touchline.agents.training.ppo.networks.actor_critic import ActorCritic, Numbers, Outputs
from touchline.agents.training.self_play import ALL, SelfPlay
from touchline.agents.training.transitions import Outcomes
from touchline.envs.core.errors import DivergenceError

LEAST_HALVED = 4096
"""With fewer games, a pass on a GPU is mostly the starting of its kernels, which halves double."""
_CLOSED = -1
Network = Callable[[Any, Tensor | None], Outputs]


def require_finite(what: str, number: float) -> None:
    if not math.isfinite(number):
        raise DivergenceError(f"{what} became {number}")


class Memories:
    """Each seat's memory in each game, as it was before each step of the round."""

    def __init__(self, steps: int, games: SelfPlay, size: int, device: torch.device) -> None:
        self.before = torch.zeros(steps + 1, games.size * games.game.seats, size, device=device)
        self.slots = torch.zeros(steps, games.size, dtype=torch.int64, device=device)
        self.fresh = torch.zeros(steps, games.size, dtype=torch.bool, device=device)
        """Whether it is the first decision of its seat in its game."""
        self.latest = torch.zeros_like(self.before[0])
        """What each seat's latest decision was made with."""
        self.carried = self.latest[:0]
        """The same for the decisions that were carried over from earlier rounds."""

    def of(self, memories: Tensor, time: int, part: slice) -> Tensor:
        """Those of the seats that act."""
        return memories[self.slots[time, part]].masked_fill(self.fresh[time, part, None], 0)


class Rollout:
    """Its arrays have a row for each of the round's `numbers`.

    A seat's last decision in an unfinished game has no advantage yet. So those are carried over to
    be the first of the next round, and the new ones follow, step by step and game by game.
    """

    def __init__(
        self, games: SelfPlay, network: ActorCritic, steps: int, device: torch.device
    ) -> None:
        self.games, self.network, self.steps, self.device = games, network, steps, device
        size = (steps + games.game.seats) * games.size
        self._every, self.carried = Numbers(np.arange(size), torch.arange(size, device=device)), 0
        self.decisions = network.decisions(games, size, device)
        self.outcomes = Outcomes.blank(size)
        self.waits = np.zeros(size, np.int64)
        """The steps that followed each decision in the round in which it was made."""
        self._latest = np.full(games.size * games.game.seats, _CLOSED)
        """By slot, the number of its latest decision in the game under way."""
        self.advice = np.tile(network.blank_sample(games.game), (size, 1))
        """The teacher's moves as samples."""
        self.samples = torch.from_numpy(self.advice).to(device, copy=True)
        self.log_probs, self.values = torch.zeros(2, size, device=device)
        self.memories = None
        if network.memory_size:
            self.memories = Memories(steps, games, network.memory_size, device)
        parts = 2 if device.type != "cpu" and games.size >= LEAST_HALVED else 1
        ends = (games.size * part // parts for part in range(parts + 1))
        self._parts = [slice(start, stop) for start, stop in pairwise(ends)]

    @property
    def numbers(self) -> Numbers:
        return self._every.part(0, self.first_at(self.steps))

    def first_at(self, time: int) -> int:
        """The number of a step's first decision."""
        return self.carried + time * self.games.size

    @torch.no_grad()
    def collect(self, with_advice: bool, go_on: Callable[[], bool]) -> bool:
        """Play a round; false if `go_on` ended it.

        A second half is one phase behind the first. So each half steps while the device works on
        the other, and no read has to wait for the other's pass.
        """
        self._carry_over()
        network = self.network.frozen()
        first, *second = (self._play(network, part, with_advice) for part in self._parts)
        for begins_step, *_ in zip_longest(first, *(chain([False], half) for half in second)):
            if begins_step and not go_on():
                return False
        return True

    def _carry_over(self) -> None:
        rows = np.sort(self._latest[self._latest != _CLOSED])
        self.carried = count = len(rows)
        if not count:
            return
        for array in (*self.outcomes, self.waits, self.advice):
            array[:count] = array[rows]
        self._latest[slots := self.outcomes.slot[:count]] = np.arange(count)
        numbers, own_slots = upload(self.device, rows, slots)
        self.decisions.carry(Numbers(rows, numbers))
        for tensor in self.samples, self.log_probs, self.values:
            tensor[:count] = tensor[numbers]
        if memories := self.memories:
            memories.before[0], memories.carried = memories.before[-1], memories.latest[own_slots]

    def _play(self, network: Network, part: slice, with_advice: bool) -> Iterator[bool]:
        """Each step has three phases: the host's work, starting the device's, and reading that."""
        games, first_slots = self.games, self.games.everyone[part] * self.games.game.seats
        for time in range(self.steps):
            own = slice(*(self.first_at(time) + row for row in (part.start, part.stop)))
            numbers, slots = self._every.part(own.start, own.stop), first_slots + games.seats[part]
            legal = self.decisions.read(part, own.start)
            self.waits[own] = self.steps - 1 - time
            yield True
            inputs = self.decisions.take(numbers)
            policy, values, _ = self._forward(network, inputs, slots, time, part)
            samples, log_probs = policy.draw()
            self.samples[own], self.log_probs[own] = samples, log_probs
            self.values[own] = values[:, -1]
            answer = torch.cat([samples.flatten(), log_probs, values.flatten()])
            if with_advice:
                self.advice[own] = policy.samples(games.advice(part), legal)
            yield False
            answered = answer.numpy(force=True)
            require_finite("the network's output", answered.sum())
            yield False
            actions = policy.actions(answered[: samples.numel()].reshape(samples.shape), legal)
            self._note(own, slots, games.advance(actions, part))

    def _note(self, own: slice, slots: NDArray[np.int64], outcomes: Outcomes) -> None:
        kept = self.outcomes
        kept.slot[own], kept.terminated[own], kept.truncated[own] = slots, False, False
        self._latest[slots] = self._every.host[own]
        rows = self._latest[outcomes.slot]
        kept.reward[rows] = outcomes.reward
        ended = np.flatnonzero(outcomes.terminated | outcomes.truncated)
        kept.terminated[rows[ended]] = outcomes.terminated[ended]
        kept.truncated[rows[ended]] = outcomes.truncated[ended]
        self._latest[outcomes.slot[ended]] = _CLOSED

    def _forward(
        self, network: Network, inputs: Any, slots: NDArray[np.int64], time: int, part: slice
    ) -> Outputs:
        if not (memories := self.memories):
            return network(inputs, None)
        own, fresh = upload(self.device, slots, self._latest[slots] == _CLOSED)
        memories.slots[time, part], memories.fresh[time, part] = own, fresh
        memory = memories.latest[own] = memories.of(memories.before[time], time, part)
        outputs, seats = network(inputs, memory), self.games.game.seats
        assert outputs.memory is not None
        held = slice(part.start * seats, part.stop * seats)
        memories.before[time + 1, held] = memories.before[time, held]
        memories.before[time + 1, own] = outputs.memory
        return outputs

    def replay(self, numbers: Numbers) -> Iterator[tuple[Numbers, Outputs]]:
        """The outputs for these decisions, with the weights as they are now, in one pass.

        A memory takes a pass for each step. Then `numbers` must be whole steps in their order,
        after all the decisions that were carried over or none.
        """
        if not (memories := self.memories):
            yield numbers, self.network(self.decisions.take(numbers), None)
            return
        if numbers.host[0] < self.carried:
            own = self._every.part(0, self.carried)
            yield own, self.network(self.decisions.take(own), memories.carried)
        first, last = ((numbers.host[[0, -1]] - self.carried) // self.games.size).clip(0)
        held = memories.before[first]
        for time in range(first, last + 1):
            own = self._every.part(self.first_at(time), self.first_at(time + 1))
            outputs = self.network(self.decisions.take(own), memories.of(held, time, ALL))
            held = held.index_put((memories.slots[time],), outputs.memory)
            yield own, outputs
