"""What a run asks of a learning algorithm, and the list of them. It needs no torch."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from touchline.agents.policy import Policy
from touchline.agents.policy.archive import Arrays
from touchline.agents.training.self_play import SelfPlay
from touchline.agents.training.settings import Settings
from touchline.agents.training.workers.protocol import Workers
from touchline.envs.core.errors import OptionError, quoted
from touchline.envs.core.game import AnyGame

if TYPE_CHECKING:
    import torch

    from touchline.agents.training.plan import Plan, Progress

ALGORITHMS = {"ppo": "touchline.agents.training.ppo.settings:PPOSettings"}
"""Each algorithm's subclass of `AlgorithmSettings`, by the name that `algorithm=` takes."""


class Round(NamedTuple):
    """What one round of learning came to."""

    steps: int
    """The number of decisions that were learned from, by all workers together."""
    figures: dict[str, float]
    """Numbers for TensorBoard, which shows each as `train/NAME`."""
    joins_pool: bool = True
    """Whether the policy may now be taken as a snapshot, to be an opponent."""


class Algorithm(ABC):
    """A way to learn from games. The run sees to the budget, the opponents, scores and files."""

    @abstractmethod
    def begin(self, start: Policy | None, seed: int) -> None:
        """Get ready for a new run, from the policy that `init` names if there is one."""

    @abstractmethod
    def learn(self, progress: "Progress", go_on: Callable[[], bool]) -> Round:
        """Play one round of decisions and learn from it.

        It raises `DivergenceError` if learning goes out of control, and keeps its last policy.

        Args:
            progress: How far the run has come, for schedules.
            go_on: Turns false when the run is to stop. A long round then ends, with 0 steps.
                All workers get the same answer, and must ask equally often.
        """

    @abstractmethod
    def policy(self) -> Policy:
        """The policy to publish. Later rounds must not change it."""

    @abstractmethod
    def state(self) -> Arrays:
        """All that it needs to go on, as `float32` or `int64` arrays by name, for a checkpoint."""

    @abstractmethod
    def restore(self, state: Arrays) -> None:
        """Go on from a `state()`. It raises `KeyError` or `ValueError` if that does not fit."""


class AlgorithmSettings(Settings):
    """An algorithm's own settings, each a field with a default and a docstring.

    Its module should import no torch, so that a plan can be made without it.
    """

    takes: ClassVar[tuple[str, ...]] = ()
    """Which of `make_plan`'s `init` and `teacher` it acts on. The others are refused."""
    shares_work: ClassVar[bool] = False
    """Whether it keeps several `Workers` in step. If it does not, it gets one."""
    imitation: ClassVar[tuple[str, ...]] = ()
    """Its settings for following a teacher, which a league does not pass on to its exploiters."""

    @classmethod
    def network_settings(cls, network: str | None) -> type[Settings]:
        """The group of settings of the `network` that `make_plan` was given."""
        if network is not None:
            raise OptionError(f"this algorithm cannot train the network {quoted(network)}")
        return Settings

    @abstractmethod
    def build(
        self,
        game: AnyGame,
        games: SelfPlay,
        plan: "Plan",
        device: "torch.device",
        workers: Workers,
    ) -> Algorithm:
        """Make the algorithm, which is to play in `games`: this worker's share of `num_envs`.

        Torch's generator has been seeded. Only the first worker's algorithm gets `begin`, and the
        others `restore` its state. After each round, all must have the same `policy`.
        """
