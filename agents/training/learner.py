"""What a plan sets up in memory: the games, the algorithm that learns in them, and the pool."""

import torch

from touchline.agents.policy import Policy
from touchline.agents.policy.archive import Arrays
from touchline.agents.policy.policy_file import Stored
from touchline.agents.registry import load_agent
from touchline.agents.training.opponents import baselines
from touchline.agents.training.plan import Plan, start_of
from touchline.agents.training.pool import Pool
from touchline.agents.training.self_play import SelfPlay
from touchline.agents.training.workers.protocol import ALONE, Workers
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.thread_pool import Threads


def checked_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.ones(1, device=device).sum().item()
    except Exception as failure:  # each backend has its own kind
        cause = str(failure).strip().splitlines()[0][:200]
        raise OptionError(f"cannot use the device {quoted(name)}: {cause}") from None
    return device


def _under(prefix: str, arrays: Arrays) -> Arrays:
    return {k.removeprefix(prefix): array for k, array in arrays.items() if k.startswith(prefix)}


class Learner:
    def __init__(
        self,
        game: AnyGame,
        plan: Plan,
        device: torch.device,
        threads: Threads,
        workers: Workers = ALONE,
    ) -> None:
        self.game, self.plan, (run, settings, _) = game, plan, plan.recipe
        longest = min(game.config.max_steps, run.episode_steps or game.config.max_steps)
        shorter = type(game)(game.config.model_copy(update={"max_steps": longest}))
        self.pool = pool = Pool(game, plan)
        teacher = load_agent(plan.teacher or baselines(game)[-1], game)
        size = workers.share_of(run.num_envs)
        self.games = SelfPlay(
            shorter,
            size,
            pool.places,
            weights=pool.weights,
            outcome_share=run.outcome_share,
            teacher=teacher,
            threads=threads,
        )
        self.algorithm = settings.build(game, self.games, plan, device, workers)
        self.snapshots: dict[int, Policy] = {}

    def begin(self, seed: int) -> None:
        self.algorithm.begin(start_of(self.plan, self.game), seed)

    def admit(self, number: int, snapshot: Policy) -> None:
        """Snapshot `number` takes the place of the oldest in the pool."""
        if places := self.pool.snapshots:
            self.snapshots[number % places] = snapshot
            self.games.replace(number % places, snapshot)

    def state(self) -> Arrays:
        parts = {"algorithm": self.algorithm.state()}
        parts |= {f"pool/{place}": snapshot.arrays() for place, snapshot in self.snapshots.items()}
        return {f"{part}/{k}": array for part, own in parts.items() for k, array in own.items()}

    def restore(self, state: Arrays, snapshots: int, subject: str) -> None:
        """Go back to a `state()`, from after so many snapshots."""
        try:
            self.algorithm.restore(_under("algorithm/", state))
        except (KeyError, ValueError):
            raise OptionError(f"{subject} is damaged: its arrays do not fit the network") from None
        policy, network = self.algorithm.policy(), self.plan.network_class
        for place in range(min(self.pool.snapshots, snapshots)):
            arrays = _under(f"pool/{place}/", state)
            stored = Stored(self.game, policy.features, arrays, subject, network)
            self.admit(place, policy.from_stored(stored))
