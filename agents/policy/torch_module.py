"""A user's own torch network as an agent."""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from touchline.agents.policy.archive import Arrays
from touchline.agents.policy.features import (
    OBSERVATION,
    Floats,
    Reader,
    checked_feature_set,
    default_feature_set,
    num_outputs,
)
from touchline.agents.policy.policy_file import Stored
from touchline.agents.policy.protocol import MAX_SHARPNESS, Policy
from touchline.agents.policy.recurrent import RecurrentPolicy
from touchline.agents.policy.torch_inputs import EntityRows, MoveFeatures, asked_by
from touchline.agents.views import Views
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.support.importing import imported
from touchline.envs.core.support.validation import whole_number

NEVER = -1e8
"""The logit of a move that is not legal."""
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


class Answers(NamedTuple):
    logits: Tensor
    values: Tensor
    memory: Tensor


class TorchNetwork(nn.Module):
    """Your own torch module, which is given the inputs that its `forward` asks for.

    Args:
        game: The game with its options.
        network: The module's class, which is called with the game; or `package.module:Class`.
        features: The feature set for a module that asks for `features`. By default it is the one
            that the built-in network reads.
    """

    scale: Tensor

    def __init__(
        self, game: AnyGame, network: str | Callable[..., Any], features: str | None = None
    ) -> None:
        super().__init__()
        if callable(network):
            name = f"{network.__module__}:{getattr(network, '__qualname__', 'network')}"
        elif isinstance(network, str) and ":" in network:
            name, network = network, imported(network, "network", "makes a torch module")
        else:
            raise OptionError(f"network must be package.module:Class, not {quoted(network)}")
        require_float32()
        self.game, self.name = game, name
        usual = OBSERVATION if game.vector else default_feature_set(game)  # it gets no picks
        chosen = checked_feature_set(game, features or usual)
        self.register_buffer("scale", torch.tensor(game.observation_scale), persistent=False)
        try:
            self.own = network(game)
            size = getattr(self.own, "memory_size", 0)
            self.memory_size = whole_number("memory_size", size, 0, MAX_MEMORY)
            if not isinstance(self.own, nn.Module):
                raise TypeError("it is no torch.nn.Module")
            self.asked = asked_by(self.own, 2 if size else 1)
            self.read = Reader(game, chosen) if "features" in self.asked else None
            self.entity_rows = EntityRows(game) if "entities" in self.asked else None
            mask = torch.ones(2, 0 if game.vector else num_outputs(game), dtype=torch.bool)
            with torch.no_grad():  # this also gives any lazy layer its size
                outputs = self.eval()._unmasked(torch.zeros(2, len(self.scale)), mask, None, None)
            shapes = [tuple(output.shape) for output in outputs]
        except Exception as failure:  # it runs the user's code
            raise OptionError(f"the network {quoted(name)} failed: {failure!r}") from failure
        if shapes != (wanted := [(2, num_outputs(game)), (2,), (2, size)]):
            raise OptionError(
                f"for 2 observations the network {quoted(name)} must return logits, values and "
                f"any memory of the shapes {wanted}, not {shapes}"
            )
        if features not in (None, OBSERVATION) and self.read is None:
            raise OptionError(f"features has no effect, as {quoted(name)} does not ask for them")
        for key, part in self.own.state_dict().items():
            if not part.isfinite().all():
                raise OptionError(
                    f"the network {quoted(name)} has invalid numbers in {quoted(key)}; "
                    "register a constant such as a mask with persistent=False"
                )

    @classmethod
    def unseeded(cls, game: AnyGame, name: Any, features: str | None = None) -> Self:
        """A module whose first weights leave torch's generator as it was."""
        with torch.random.fork_rng(devices=[]):
            return cls(game, name, features)

    def forward(
        self,
        observation: ArrayLike | Tensor,
        action_mask: ArrayLike | Tensor,
        memory: Tensor | None = None,
        features: MoveFeatures | None = None,
    ) -> Answers:
        """Run the module on the device that this network is on.

        Args:
            observation: A row for each decision as the game gives it, in NumPy or in torch.
            action_mask: The same decisions' masks.
            memory: For a module with a `memory_size`. The default is zeros.
            features: Their features, if you have them. Otherwise the CPU works them out.

        Returns:
            The `logits`, which are hugely negative for illegal actions, the `values` and the next
            `memory`.
        """
        seen, mask = (torch.as_tensor(one) for one in (observation, action_mask))
        shapes = (len(seen), len(self.scale)), (len(seen), num_outputs(self.game))
        if seen.shape != shapes[0] or not (self.game.vector or mask.shape == shapes[1]):
            raise OptionError(f"observations and masks must have the shapes {shapes}")
        mask = mask.to(self.scale.device, torch.bool)
        logits, values, memory = self._unmasked(seen, mask, memory, features)
        return Answers(logits if self.game.vector else logits.where(mask, NEVER), values, memory)

    def _unmasked(
        self, seen: Tensor, mask: Tensor, memory: Tensor | None, features: MoveFeatures | None
    ) -> Answers:
        scaled = seen.to(self.scale.device) / self.scale.clamp(min=1e-6)
        memory = scaled.new_zeros(len(seen), self.memory_size) if memory is None else memory
        offered: dict[str, Any] = {"action_mask": mask}
        if self.entity_rows is not None:
            offered["entities"] = self.entity_rows(scaled)
        if self.read is not None:
            offered["features"] = features or self._features(self.read, seen, mask)
        asked = {name: offered[name] for name in self.asked}
        if self.memory_size:
            logits, values, memory = self.own(scaled, memory, **asked)
        else:
            logits, values = self.own(scaled, **asked)
        self.has_values = values is not None
        values = values if self.has_values else scaled.new_zeros(len(seen))
        return Answers(logits.float(), values.flatten().float(), memory.float())  # for autocast

    def _features(self, read: Reader, seen: Tensor, mask: Tensor) -> MoveFeatures:
        found = read(seen.numpy(force=True), mask.numpy(force=True))
        views, moves, rows = (torch.from_numpy(one).to(mask.device) for one in found[:3])
        return MoveFeatures(views, moves, rows, self.legal_of(mask))

    def legal_of(self, mask: Tensor) -> Tensor:
        return mask.new_ones(len(mask), num_outputs(self.game)) if self.game.vector else mask

    def policy(self, sharpness: float = 1.0) -> Policy:
        """An agent with a copy of the weights as they are now, to play, to search or to `save`.

        Args:
            sharpness: A factor on the logits, which the file keeps. Logits that are action values
                need a high one, so that the agent takes the best.
        """
        if not isinstance(sharpness, int | float) or not 1 <= sharpness <= MAX_SHARPNESS:
            limit = f"from 1 to {MAX_SHARPNESS:,}"
            raise OptionError(f"sharpness must be {limit}, not {quoted(sharpness)}")
        shared = {id(one): one for one in (self.game, self.read)}
        return TorchPolicy(copy.deepcopy(self, shared), sharpness)


class TorchPolicy(RecurrentPolicy):
    """It plays on the CPU, and keeps a memory for each seat of each game."""

    needs_class = True

    def __init__(self, module: TorchNetwork, sharpness: float) -> None:
        super().__init__(module.game, (module.memory_size,))
        self.module, self.sharpness = module.cpu().eval(), sharpness
        self.network = f"torch:{module.name}"
        self.has_values = module.has_values
        if module.read is not None:
            self.features = module.read.name

    @torch.no_grad()
    def forward(self, views: Views, memory: Floats) -> tuple[Floats, Floats, Floats]:
        seen = views.observation, views.action_mask
        outputs, values, after = self.module(*seen, torch.from_numpy(memory))
        if not outputs.isfinite().all():
            raise OptionError(f"the network {quoted(self.module.name)} gave invalid numbers")
        factor = np.float32(1 if self.game.vector else self.sharpness)
        return outputs.numpy() * factor, values.numpy(), after.numpy()

    def arrays(self) -> Arrays:
        sharpness = np.array(self.sharpness, np.float32)
        return as_arrays(self.module.own.state_dict(), "module/") | {"sharpness": sharpness}

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        module = TorchNetwork.unseeded(stored.game, stored.network_class, stored.features)
        try:
            module.own.load_state_dict(as_tensors(stored.arrays, "module/"))
            return cls(module, stored.arrays["sharpness"].item())
        except (RuntimeError, KeyError, ValueError) as failure:
            cause = " ".join(str(failure).split())[:300]
            subject, name = stored.subject, quoted(module.name)
            raise OptionError(f"{subject} does not fit {name}: {cause}") from None
