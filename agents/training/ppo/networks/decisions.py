"""A round's decisions as tensors on any device. Each step is one upload, and a minibatch none."""

from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from touchline.agents.policy.features import LegalFeatures, Reader, num_outputs
from touchline.agents.policy.steering.picks import PickReader
from touchline.agents.training.ppo.device import upload
from touchline.agents.training.ppo.networks.actor_critic import Decisions, Numbers
from touchline.agents.training.self_play import SelfPlay


class Observed(NamedTuple):
    observation: Tensor
    mask: Tensor
    """It has no columns with continuous actions."""


class Observations(Decisions[Observed]):
    """The observations stay in the game's own type, which is often a quarter the size of floats."""

    def __init__(self, games: SelfPlay, size: int, device: torch.device) -> None:
        self.games, self.size, self.device, self._kept = games, size, device, list[Tensor]()

    def read(self, part: slice, first: int) -> NDArray[np.int64]:
        seen = upload(self.device, *self.games.look(part=part))
        self._kept = self._kept or [one.new_empty(self.size, one.shape[1]) for one in seen]
        for kept, new in zip(self._kept, seen, strict=True):
            kept[first : first + len(new)] = new
        actions = np.arange(num_outputs(self.games.game))
        return np.broadcast_to(actions, (len(seen[0]), len(actions)))

    def carry(self, numbers: Numbers) -> None:
        for kept in self._kept:
            kept[: len(numbers.host)] = kept.index_select(0, numbers.device)

    def take(self, numbers: Numbers) -> Observed:
        observation, mask = (one.index_select(0, numbers.device) for one in self._kept)
        return Observed(observation.float(), mask.bool())


class Featured(NamedTuple):
    """As `LegalFeatures`. `views` goes on with the other seats' views if a critic reads those."""

    views: Tensor
    moves: Tensor
    rows: Tensor
    places: Tensor
    most_moves: int

    @classmethod
    def of(cls, features: LegalFeatures, device: torch.device) -> Self:
        views, moves, rows, places = upload(device, *features[:4])
        return cls(views, moves, rows, places, features.actions.shape[1])


class Features(Decisions[Featured]):
    """The features of so many `seats`' views, from the seat to act on, and of its legal moves."""

    def __init__(
        self,
        reader: Reader | PickReader,
        seats: int,
        games: SelfPlay,
        size: int,
        device: torch.device,
    ) -> None:
        self.reader, self.seats, self.games, self.device = reader, seats, games, device
        self._views = torch.empty(size, seats * reader.view_size, device=device)
        self._moves = torch.empty(0, reader.move_size, device=device)
        # Where each decision's moves begin. The host's copy spares reading a batch's size back.
        self._firsts = Numbers(
            np.zeros(size + 1, np.int64), torch.zeros(size + 1, dtype=torch.int64, device=device)
        )

    def read(self, part: slice, first: int) -> NDArray[np.int64]:
        games, firsts = self.games, self._firsts
        own = self.reader(*games.look(part=part), games.threads)
        others = (games.look(place, part) for place in range(1, self.seats))
        views = [self.reader(seen, 0 * mask, games.threads).views for seen, mask in others]
        start, last = int(firsts.host[first]), first + len(own.views)
        ends = firsts.host[first + 1 : last + 1]
        ends[:] = start + np.bincount(own.rows, minlength=len(ends)).cumsum()
        if (stop := int(ends[-1])) > len(self._moves):
            moves = self._moves.new_empty(stop * 3 // 2, self.reader.move_size)
            moves[:start], self._moves = self._moves[:start], moves
        sent = upload(self.device, np.hstack([own.views, *views]), own.moves, ends)
        self._views[first:last], self._moves[start:stop], firsts.device[first + 1 : last + 1] = sent
        return own.actions

    def carry(self, numbers: Numbers) -> None:
        views, moves, *_ = self.take(numbers)
        self._views[: len(views)], self._moves[: len(moves)] = views, moves
        (host, device), own = self._firsts, slice(1, len(views) + 1)
        host[own] = (host[numbers.host + 1] - host[numbers.host]).cumsum()
        device[own] = (device[numbers.device + 1] - device[numbers.device]).cumsum(0)

    def take(self, numbers: Numbers) -> Featured:
        known = self._firsts.host[numbers.host + 1] - self._firsts.host[numbers.host]
        total, most = int(known.sum()), int(known.max())
        starts = self._firsts.device[numbers.device]
        counts = self._firsts.device[numbers.device + 1] - starts
        rows = torch.repeat_interleave(counts, output_size=total)
        columns = torch.arange(total, device=self.device) - (counts.cumsum(0) - counts)[rows]
        moves = self._moves.index_select(0, starts[rows] + columns)
        views = self._views.index_select(0, numbers.device)
        return Featured(views, moves, rows, rows * most + columns, most)


class Both(Decisions[tuple[Observed, Featured]]):
    """The observations and their features, for a network with a logit for every action."""

    def __init__(self, reader: Reader, games: SelfPlay, size: int, device: torch.device) -> None:
        self.observed = Observations(games, size, device)
        self.featured = Features(reader, 1, games, size, device)

    def read(self, part: slice, first: int) -> NDArray[np.int64]:
        self.featured.read(part, first)
        return self.observed.read(part, first)

    def carry(self, numbers: Numbers) -> None:
        self.observed.carry(numbers)
        self.featured.carry(numbers)

    def take(self, numbers: Numbers) -> tuple[Observed, Featured]:
        return self.observed.take(numbers), self.featured.take(numbers)
