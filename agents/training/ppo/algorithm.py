"""PPO as a run sees it: the loop, the running average of its weights, and the state of both."""

from collections.abc import Callable

import torch

from touchline.agents.policy import Policy
from touchline.agents.policy.archive import Arrays
from touchline.agents.policy.torch_module import as_arrays, as_tensors
from touchline.agents.training.algorithm import Algorithm, Round
from touchline.agents.training.plan import Progress
from touchline.agents.training.ppo.loop import PPO
from touchline.agents.training.ppo.networks.actor_critic import ActorCritic
from touchline.agents.training.ppo.optimizers import OPTIMIZERS
from touchline.agents.training.ppo.rollout import require_finite
from touchline.agents.training.ppo.settings import PPOSettings
from touchline.agents.training.self_play import SelfPlay
from touchline.agents.training.workers.protocol import Workers

_WARM_UP_UPDATES, _WARM_UP_SHARE = 200, 0.1
"""From a trained policy, the learning rate rises until either is reached. A new optimizer's first
steps move every weight by the full rate, which would undo much of what the policy knew."""


def _shapes(state: dict[str, torch.Tensor]) -> dict[str, torch.Size]:
    return {name: part.shape for name, part in state.items()}


class AveragedPPO(Algorithm):
    def __init__(
        self,
        games: SelfPlay,
        new_network: Callable[[], ActorCritic],
        settings: PPOSettings,
        device: torch.device,
        workers: Workers,
    ) -> None:
        self.ppo, self.settings = PPO(games, new_network(), settings, device, workers), settings
        self.average = new_network().to(device)

    def begin(self, start: Policy | None, seed: int) -> None:
        self.average.begin(start, self.settings.sharpness, seed)
        self.ppo.network.load_state_dict(self.average.state_dict())

    def learn(self, progress: Progress, go_on: Callable[[], bool]) -> Round:
        stage = self.settings.stage_at(progress.done)
        size = self.ppo.num_envs * self.settings.n_steps
        if progress.plan.init is not None:
            updates = (progress.steps + size) / stage.batch_size
            warmth = min(1, max(updates / _WARM_UP_UPDATES, progress.done / _WARM_UP_SHARE))
            stage = stage._replace(learning_rate=warmth * stage.learning_rate)
        if (figures := self.ppo.play_round(stage, go_on)) is None:
            return Round(0, {}, stage.reinforce)
        span = 1 + self.settings.averaging * progress.steps / size
        self.update_average(span)
        if stage.reinforce and self.settings.anchoring:
            self.pull_to_average(span)
        return Round(size, figures, stage.reinforce)

    def update_average(self, span: float) -> None:
        """It spans so many rounds. Self-play cycles round it."""
        newest = self.ppo.network.state_dict()
        require_finite("a weight", float(sum(part.sum() for part in newest.values())))
        for name, mean in self.average.state_dict().items():
            mean.copy_(
                mean.lerp(newest[name], 1 / span) if mean.is_floating_point() else newest[name]
            )

    @torch.no_grad()
    def pull_to_average(self, span: float) -> None:
        """A cycle that is faster than the average dies away. Steady learning only slows down."""
        pull = self.settings.anchoring / span
        for own, mean in zip(self.ppo.network.parameters(), self.average.parameters(), strict=True):
            own.lerp_(mean, pull / (1 + pull))

    def policy(self) -> Policy:
        return self.average.published(self.settings.sharpness)

    def state(self) -> Arrays:
        arrays = as_arrays(self.ppo.network.state_dict(), "network/")
        arrays |= as_arrays(self.average.state_dict(), "average/")
        for name, parameter in self.ppo.network.named_parameters():
            arrays |= as_arrays(self.ppo.optimizer.state.get(parameter, {}), f"optimizer/{name}/")
        return arrays

    def restore(self, state: Arrays) -> None:
        for network, prefix in (self.ppo.network, "network/"), (self.average, "average/"):
            if _shapes(weights := as_tensors(state, prefix)) != _shapes(network.state_dict()):
                raise ValueError(prefix)
            network.load_state_dict(weights)
        blank_state = OPTIMIZERS[self.settings.optimizer].blank_state
        for name, parameter in self.ppo.network.named_parameters():
            kept, blank = as_tensors(state, f"optimizer/{name}/"), blank_state(parameter)
            if kept and _shapes(kept) != _shapes(blank):
                raise ValueError(name)
            self.ppo.optimizer.state[parameter] = {k: v.to(blank[k]) for k, v in kept.items()}
