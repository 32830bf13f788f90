"""A user's own torch network as an agent."""

from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from touchline.agents.policy.archive import Arrays
from touchline.agents.policy.features import Floats, num_outputs
from touchline.agents.policy.policy_file import Stored
from touchline.agents.policy.recurrent import RecurrentPolicy
from touchline.agents.views import Views
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.importing import imported
from touchline.envs.core.support.validation import whole_number

MAX_MEMORY = 65_536


def require_float32() -> None:
    if (default := torch.get_default_dtype()) != torch.float32:
        raise OptionError(
            f"networks need torch's default dtype to be torch.float32, but it is {default}; "
            "call torch.set_default_dtype(torch.float32) first"
        )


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
        require_float32()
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
    def unseeded(cls, game: AnyGame, name: Any) -> Self:
        """A module whose first weights leave torch's generator as it was."""
        with torch.random.fork_rng(devices=[]):
            return cls(game, name)

    def forward(self, observation: Tensor, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        scaled = observation / self.scale.clamp(min=1e-6)
        outputs = self.own(scaled, memory) if self.memory_size else (*self.own(scaled), memory)
        logits, values, memory = outputs
        return logits.float(), values.flatten().float(), memory.float()  # it may use autocast


class TorchPolicy(RecurrentPolicy):
    """It plays on the CPU, and keeps a memory for each seat of each game."""

    needs_class = True

    def __init__(self, module: OwnModule, sharpness: float) -> None:
        super().__init__(module.game, (module.memory_size,))
        self.module, self.sharpness = module.cpu().eval(), sharpness
        self.network = f"torch:{module.name}"

    @torch.no_grad()
    def forward(self, views: Views, memory: Floats) -> tuple[Floats, Floats, Floats]:
        observation = torch.from_numpy(views.observation).float()
        outputs, values, after = self.module(observation, torch.from_numpy(memory))
        if not outputs.isfinite().all():
            raise OptionError(f"the network {quoted(self.module.name)} gave invalid numbers")
        factor = np.float32(1 if self.game.vector else self.sharpness)
        return outputs.numpy() * factor, values.numpy(), after.numpy()

    def arrays(self) -> Arrays:
        sharpness = np.array(self.sharpness, np.float32)
        return as_arrays(self.module.own.state_dict(), "module/") | {"sharpness": sharpness}

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        module = OwnModule.unseeded(stored.game, stored.network_class)
        try:
            module.own.load_state_dict(as_tensors(stored.arrays, "module/"))
            return cls(module, stored.arrays["sharpness"].item())
        except (RuntimeError, KeyError, ValueError) as failure:
            cause = " ".join(str(failure).split())[:300]
            subject, name = stored.subject, quoted(module.name)
            raise OptionError(f"{subject} does not fit {name}: {cause}") from None
