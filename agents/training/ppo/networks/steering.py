"""`steering_v0` as PPO trains it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from touchline.agents.policy.features import NO_ACTION, LegalFeatures
from touchline.agents.policy.move_scorer.inference import MoveScorer
from touchline.agents.policy.steering.picks import PickReader
from touchline.agents.policy.steering.policy import SteeringPolicy
from touchline.agents.policy.torch_module import NEVER
from touchline.agents.training.ppo.distributions import Categorical, Distribution, Gaussian
from touchline.agents.training.ppo.networks.actor_critic import Outputs
from touchline.agents.training.ppo.networks.decisions import Featured
from touchline.agents.training.ppo.networks.layers import calibrate, exported, restore, stack
from touchline.agents.training.ppo.networks.move_scorer import PlainScorer
from touchline.agents.training.ppo.networks.settings import ScorerSettings
from touchline.envs.core.game import AnyGame

STEERING_LAYERS = (64, 64)
_LEAST_SCALE, _MOST_ADVICE = 0.02, 2.0
"""A teacher's vector is taken as the nearest pick's, steered by no more than the latter."""


class Steered(Distribution):
    """A sample is the column of a pick, and then a vector from a Gaussian about its anchor."""

    def __init__(self, network: "SteeringNetwork", inputs: Featured, logits: Tensor) -> None:
        self._network, self._read, self._inputs = network, network.reader, inputs
        self._choice = Categorical(logits)
        every = torch.arange(len(logits), device=logits.device)
        self._firsts = torch.searchsorted(inputs.rows, every)

    def _about(self, columns: Tensor) -> tuple[Gaussian, Tensor, Tensor]:
        """The steering of these picks, their anchors and their scales."""
        chosen = self._inputs.moves[self._firsts + columns[:, 0]]
        views = self._inputs.views[:, : self._read.view_size]
        anchors, scales = self._read.ranges(chosen)
        logits = self._network.steering(torch.cat([views, chosen], dim=1))
        return Gaussian(logits, scales != 0), anchors, scales

    def sample(self) -> Tensor:
        steering, anchors, scales = self._about(columns := self._choice.sample())
        return torch.cat([columns, anchors + scales * steering.sample()], dim=1)

    def measure(self, samples: Tensor) -> tuple[Tensor, Tensor]:
        columns, parts = samples[..., :1].long(), []
        for own, vectors in zip(columns, samples[..., 1:], strict=True):
            steering, anchors, scales = self._about(own)
            parts.append(
                steering.measure(((vectors - anchors) / scales.where(scales != 0, 1))[None])
            )
        log_probs, entropy = self._choice.measure(columns)
        return log_probs + torch.cat([own for own, _ in parts]), entropy + parts[0][1]

    def actions(self, samples: NDArray[Any], legal: NDArray[np.int64]) -> NDArray[Any]:
        return np.asarray(samples[:, 1:][:, self._read.offered].clip(-1, 1))

    def samples(self, actions: NDArray[Any], legal: NDArray[np.int64]) -> NDArray[Any]:
        wanted = np.zeros((len(actions), self._read.width), np.float32)
        wanted[:, self._read.offered] = actions
        anchors, scales = torch.stack(self._read.ranges(self._inputs.moves)).numpy(force=True)
        rows = np.nonzero(legal >= 0)[0]
        offsets, sizes = wanted[rows] - anchors, abs(scales)
        distances = np.full(legal.shape, np.inf)
        distances[legal >= 0] = np.square(offsets / sizes.clip(_LEAST_SCALE)).sum(axis=1)
        columns = distances.argmin(axis=1)
        at = rows.searchsorted(np.arange(len(legal))) + columns
        most = _MOST_ADVICE * sizes[at]
        return np.column_stack([columns, anchors[at] + offsets[at].clip(-most, most)])


class SteeringNetwork(PlainScorer[PickReader]):
    def __init__(self, game: AnyGame, shape: ScorerSettings) -> None:
        super().__init__(read := PickReader(game, shape.features), shape)
        self.steering = stack([read.view_size + read.move_size, *STEERING_LAYERS, 2 * read.width])
        for weights in self.steering[-1].parameters():  # so that it begins at the anchors
            torch.nn.init.zeros_(weights)

    def blank_sample(self, game: AnyGame) -> NDArray[Any]:
        return np.zeros(1 + self.reader.width, np.float32)

    def distribution(self, inputs: Featured, logits: Tensor) -> Distribution:
        return Steered(self, inputs, logits)

    def frozen(self) -> Callable[[Any, Tensor | None], Outputs]:
        """On the CPU, the compiled scorer is several times as fast as torch."""
        if self.critic is not None or next(self.parameters()).device.type != "cpu":
            return self
        scorer = MoveScorer.of(*self.exported(1), self.reader.most_picks)

        def forward(inputs: Featured, memory: Tensor | None) -> Outputs:
            actions = np.full((len(inputs.views), inputs.most_moves), NO_ACTION)
            actions.flat[inputs.places.numpy()] = 0
            views, moves, rows, places = (one.numpy() for one in inputs[:4])
            picks = LegalFeatures(views, moves, rows, places, actions)
            logits, values = map(torch.from_numpy, scorer.evaluate(picks, with_values=True))
            return Outputs(Steered(self, inputs, logits.clamp(min=NEVER)), values[:, None])

        return forward

    def calibrate(self, samples: list[LegalFeatures]) -> None:
        super().calibrate(samples)
        paired = [np.hstack([one.views[one.rows], one.moves]) for one in samples[::16]]
        calibrate(self.steering, np.concatenate(paired))

    def restore(self, start: Any, sharpness: float) -> None:
        super().restore(start, sharpness)
        restore([*self.steering], start.steering_layers)

    def published(self, sharpness: float) -> SteeringPolicy:
        return SteeringPolicy(self.reader, *self.exported(sharpness), exported([*self.steering]))
