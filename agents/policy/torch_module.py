"""A user's own torch network as an agent."""

import os
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from touchline.agents.memory import Memories
from touchline.agents.policy import actions_from, require_table
from touchline.agents.policy.archive import Arrays
from touchline.agents.policy.features import OBSERVATION, Floats, num_outputs
from touchline.agents.policy.policy_file import POLICY_FILE, TORCH_MODULE, Header, Origin
from touchline.agents.views import Views
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.importing import imported
from touchline.envs.core.support.validation import whole_number

MAX_MEMORY = 65_536


def as_arrays(tensors: dict[str, Tensor], prefix: str = "") -> Arrays:
    """Copies, in the two types that our files hold."""
    return {
        prefix + name: (part.float() if part.is_floating_point() else part.long())
        .numpy(force=True)
        .copy()
        for name, part in tensors.items()
    }


def as_tensors(arrays: Arrays, prefix: str) -> dict[str, Tensor]:
    own = (name for name in arrays if name.startswith(prefix))
    return {name.removeprefix(prefix): torch.tensor(arrays[name]) for name in own}


class OwnModule(nn.Module):
    """The class `name`, built for the game and called in one way, with a memory or without."""

    scale: Tensor

    def __init__(self, game: AnyGame, name: str) -> None:
        super().__init__()
        if not isinstance(name, str) or ":" not in name:
            raise OptionError(f"network must be package.module:Class, not {quoted(name)}")
        self.game, self.name = game, name
        build = imported(name, "network", "makes a torch module")
        self.register_buffer("scale", torch.tensor(game.observation_scale), persistent=False)
        try:
            self.own = build(game)
            size = getattr(self.own, "memory_size", 0)
            self.memory_size = whole_number("memory_size", size, 0, MAX_MEMORY)
            if not isinstance(self.own, nn.Module):
                raise TypeError("it is no torch.nn.Module")
            with torch.no_grad():
                outputs = self.eval()(torch.zeros(2, len(self.scale)), torch.zeros(2, size))
            shapes = [tuple(output.shape) for output in outputs]
        except Exception as failure:  # it runs the user's code
            raise OptionError(f"the network {quoted(name)} failed: {failure!r}") from failure
        if shapes != (wanted := [(2, num_outputs(game)), (2,), (2, size)]):
            raise OptionError(
                f"for 2 observations the network {quoted(name)} must return logits, values and "
                f"any memory of the shapes {wanted}, not {shapes}"
            )
        for key, part in self.own.state_dict().items():
            if not part.isfinite().all():
                raise OptionError(
                    f"the network {quoted(name)} has invalid numbers in {quoted(key)}; "
                    "register a constant such as a mask with persistent=False"
                )

    @classmethod
    def unseeded(cls, game: AnyGame, name: str) -> Self:
        """A module whose first weights leave torch's generator as it was."""
        with torch.random.fork_rng(devices=[]):
            return cls(game, name)

    def forward(self, observation: Tensor, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        scaled = observation / self.scale.clamp(min=1e-6)
        outputs = self.own(scaled, memory) if self.memory_size else (*self.own(scaled), memory)
        logits, values, memory = outputs
        return logits, values.flatten(), memory


class TorchPolicy:
    """It plays on the CPU, and keeps a memory for each seat of each game."""

    def __init__(self, module: OwnModule, sharpness: float, temperature: float = 1.0) -> None:
        self.module, self.sharpness = module.cpu().eval(), sharpness
        self.temperature, self._memories = temperature, Memories(self._blank_memory)

    def _blank_memory(self) -> NDArray[np.float32]:
        return np.zeros(self.module.memory_size, np.float32)

    def without_memories(self) -> Self:
        """The same network, for episodes that must not push out this one's memories."""
        return type(self)(self.module, self.sharpness, self.temperature)

    @torch.no_grad()
    def _forward(self, views: Views) -> tuple[Floats, Floats]:
        """The module's outputs and values. Each row's memory moves on."""
        require_table(self.module.game, views)
        kept = self._memories.of(views) if self.module.memory_size else []
        before = torch.from_numpy(np.stack(kept)) if kept else torch.zeros(len(views), 0)
        outputs, values, after = self.module(torch.from_numpy(views.observation).float(), before)
        for memory, new in zip(kept, after.numpy(), strict=False):
            memory[:] = new
        if not outputs.isfinite().all():
            raise OptionError(f"the network {quoted(self.module.name)} gave invalid numbers")
        return outputs.float().numpy(), values.float().numpy()

    def all_logits(self, views: Views) -> Floats:
        """A column for every action, with minus infinity for the illegal ones."""
        logits = self._forward(views)[0]
        if views.game.vector:
            return logits
        return np.where(views.action_mask, logits * np.float32(self.sharpness), -np.inf)

    def values(self, views: Views) -> Floats:
        return self._forward(views)[1]

    def __call__(self, views: Views) -> NDArray[Any]:
        logits = self.all_logits(views)
        every = np.broadcast_to(np.arange(logits.shape[1]), logits.shape)
        return actions_from(views, logits, every, self.temperature)

    def arrays(self) -> Arrays:
        sharpness = np.array(self.sharpness, np.float32)
        return as_arrays(self.module.own.state_dict(), "module/") | {"sharpness": sharpness}

    @classmethod
    def from_arrays(
        cls, arrays: Arrays, game: AnyGame, name: str, subject: str, temperature: float = 1.0
    ) -> Self:
        module = OwnModule.unseeded(game, name)
        try:
            module.own.load_state_dict(as_tensors(arrays, "module/"))
            return cls(module, arrays["sharpness"].item(), temperature)
        except (RuntimeError, KeyError, ValueError) as failure:
            cause = " ".join(str(failure).split())[:300]
            raise OptionError(f"{subject} does not fit {quoted(name)}: {cause}") from None

    def save(self, path: str | os.PathLike[str], origin: Origin) -> None:
        network = TORCH_MODULE + self.module.name
        header = Header(**dict(origin), features=OBSERVATION, network=network)
        POLICY_FILE.write(path, header, self.arrays())
