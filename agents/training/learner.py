"""What a plan sets up in memory: the games, the network, its running average and the pool."""

import torch

from touchline.agents.policy import Policy
from touchline.agents.registry import load_agent
from touchline.agents.training.opponents import Pool, baselines, pool_of
from touchline.agents.training.plan import Plan
from touchline.agents.training.ppo.loop import PPO, require_finite
from touchline.agents.training.ppo.networks.actor_critic import (
    ActorCritic,
    OwnNetwork,
    ScorerNetwork,
)
from touchline.agents.training.rollout import TrainingGames
from touchline.agents.views import Agent
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.thread_pool import Threads

_SAMPLE_GAMES, _SAMPLE_STEPS = 64, 256


def checked_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.ones(1, device=device).sum().item()
    except Exception as failure:  # each backend has its own kind
        cause = str(failure).strip().splitlines()[0][:200]
        raise OptionError(f"cannot use the device {quoted(name)}: {cause}") from None
    return device


class Learner:
    """`frozen` is the one opponent of a best response."""

    def __init__(
        self,
        game: AnyGame,
        plan: Plan,
        frozen: Agent | None,
        device: torch.device,
        threads: Threads,
    ) -> None:
        self.game, self.plan, recipe = game, plan, plan.recipe
        longest = min(game.config.max_steps, recipe.episode_steps or game.config.max_steps)
        shorter = type(game)(game.config.model_copy(update={"max_steps": longest}))
        pool: Pool = pool_of(game, recipe) if frozen is None else [frozen]
        teacher = load_agent(plan.teacher or baselines(game)[-1], game)
        self.games = TrainingGames(
            shorter, recipe.num_envs, pool, teacher, recipe.outcome_share, threads
        )
        self.ppo = PPO(self.games, self._new_network(), recipe, device)
        self.average = self._new_network()
        self.places = recipe.snapshots if frozen is None else 0
        self.snapshots: dict[int, Policy] = {}

    def _new_network(self) -> ActorCritic:
        if self.plan.network is None:
            return ScorerNetwork(self.game, self.plan.recipe)
        return OwnNetwork(self.game, self.plan.network)

    def begin(self, seed: int) -> None:
        """Learn the scale of each feature from the baselines' games, and take over `init`."""
        game, pool = self.game, [load_agent(name, self.game) for name in baselines(self.game)]
        games, samples = TrainingGames(game, _SAMPLE_GAMES, [*pool], pool[-1]), []
        games.reset(seed)
        for _ in range(_SAMPLE_STEPS):
            samples.append(self.average.read(games))
            games.step(games.advice())
        init = None if self.plan.init is None else load_agent(self.plan.init, game)
        start = init if isinstance(init, Policy) else None
        self.average.begin(samples, start, self.plan.recipe.sharpness)
        self.ppo.network.load_state_dict(self.average.state_dict())

    def update_average(self, rounds: float) -> None:
        """It spans the last `averaging` of the rounds. Self-play cycles round it."""
        newest = {name: part.cpu() for name, part in self.ppo.network.state_dict().items()}
        require_finite("a weight", sum(part.sum().item() for part in newest.values()))
        weight = 1 / (1 + self.plan.recipe.averaging * rounds)
        for name, mean in self.average.state_dict().items():
            mean.copy_(
                mean.lerp(newest[name], weight) if mean.is_floating_point() else newest[name]
            )

    def published(self) -> Policy:
        return self.average.published(self.plan.recipe.sharpness)

    def admit(self, number: int, snapshot: Policy) -> None:
        """Snapshot `number` takes the place of the oldest in the pool."""
        if self.places:
            self.snapshots[number % self.places] = snapshot
            self.games.replace(number % self.places, snapshot)
