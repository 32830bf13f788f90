"""PPO's settings, and their schedules over a run. It needs no torch."""

import math
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from pydantic import Field

from touchline.agents.game_agents import agents_of, has_heuristic
from touchline.agents.policy.protocol import MAX_SHARPNESS
from touchline.agents.training.algorithm import Algorithm, AlgorithmSettings
from touchline.agents.training.ppo.networks.settings import NetworkSettings, network_named
from touchline.agents.training.self_play import SelfPlay
from touchline.agents.training.settings import (
    MAX_GAMES,
    Fixed,
    Request,
    RunSettings,
    Share,
    Values,
    refusal,
)
from touchline.agents.training.workers.protocol import Workers
from touchline.envs.core.game import AnyGame

if TYPE_CHECKING:
    import torch

    from touchline.agents.training.plan import Plan

Weight = Annotated[float, Field(ge=0, le=100)]
Rate = Annotated[float, Field(gt=0, le=0.1)]
Batch = Annotated[int, Field(ge=2, le=2**20)]
MAX_ROUND = 2**20
_IMITATION = ("warm_start", "guidance", "final_guidance")
_REINFORCING = ("batch_size", "kept_share", "learning_rate", "clip_range", "ent_coef", "ent_decay")
_BATCHES = ("batch_size", "warm_batch")
_RECURRENT = {"num_envs": 128, "n_steps": 128, "batch_size": 4096, "warm_batch": 4096}
"""Gradients flow back through 32 steps. A round has four updates, as no first one is clipped."""
_LAST_RATE = 0.05
"""The share of its learning rate that a stage ends with."""


class Stage(NamedTuple):
    """How one round is learned from."""

    reinforce: bool
    imitation: float
    ent_coef: float
    learning_rate: float
    batch_size: int
    kept_share: float = 1.0


class PPOSettings(AlgorithmSettings):
    """The settings of the algorithm `ppo`."""

    takes = ("init", "teacher")
    shares_work = True
    imitation = (*_IMITATION, "warm_batch", "warm_rate")

    n_steps: Annotated[int, Field(ge=2, le=4096)] = 32
    """The number of decisions in each game that make one round."""
    n_epochs: Annotated[int, Field(ge=1, le=32)] = 1
    """The number of passes over each round."""
    batch_size: Batch = 16_384
    """The number of decisions played for each update."""
    kept_share: Annotated[float, Field(gt=0, le=1)] = 1.0
    """The share of the decisions that PPO learns from: those with the largest advantages."""
    optimizer: Literal["soap", "adam"] = "soap"
    """The optimizer: `soap`, for which the defaults were tuned, or `adam`."""
    learning_rate: Rate = 4e-3
    """PPO's first learning rate, which falls linearly to a twentieth of it."""
    gamma: Share = 0.995
    """The discount for each of a seat's own decisions."""
    gae_lambda: Share = 0.9
    """The decay of generalized advantage estimation (GAE) for each of a seat's own decisions."""
    clip_range: Annotated[float, Field(gt=0, le=1)] = 0.2
    """How far the ratio of new to old probability may move from 1 before it is clipped."""
    ent_coef: Weight = 0.02
    """The weight of the entropy bonus."""
    ent_decay: Share = 0.97
    """The share of `ent_coef` that is gone by the end of the run. It falls along a cosine."""
    vf_coef: Weight = 1.0
    """The weight of the value loss."""
    max_grad_norm: Annotated[float, Field(gt=0, le=1000)] = 0.5
    """The norm that gradients are clipped to."""
    truncation_penalty: Weight = 1.0
    """What it costs each seat when a game is cut short."""
    warm_start: Share = 0.03
    """The share of the budget, at the start, in which the learner only imitates its teacher."""
    warm_batch: Batch = 4096
    """The `batch_size` of the warm start."""
    warm_rate: Rate = 3e-3
    """The `learning_rate` of the warm start."""
    guidance: Weight = 0.0
    """The weight of the imitation loss when PPO takes over from the warm start."""
    final_guidance: Weight = 0.0
    """The weight of the imitation loss at the end of the run."""
    averaging: Share = 0.05
    """The span of the moving average (EMA) of the saved weights, as a share of the run so far."""
    anchoring: Weight = 0.0
    """How hard each round pulls the weights back to that average, which damps cycles."""
    sharpness: Annotated[float, Field(ge=1, le=MAX_SHARPNESS)] = 1
    """The factor on the saved policy's logits. Above 1 it spoils the mixing that was learned."""

    def stage_at(self, share: float) -> Stage:
        """The warm start only imitates. Then PPO takes over, and the teacher's weight fades."""
        if share < self.warm_start or self.warm_start == 1:
            left = 1 - share / self.warm_start
            return Stage(False, 1.0, 0.0, self.warm_rate * max(left, _LAST_RATE), self.warm_batch)
        left = (1 - share) / (1 - self.warm_start)
        # The bonus is low well before the learning rate is, so the policy has time to follow it.
        faded = math.cos(left * math.pi / 2) ** 2
        # The decisions that are kept hold nearly all of the round's policy gradient, so their mean
        # is larger by this much, and so must be the terms that weigh against it.
        return Stage(
            reinforce=True,
            imitation=(left * self.guidance + (1 - left) * self.final_guidance) / self.kept_share,
            ent_coef=self.ent_coef * (1 - self.ent_decay * faded) / self.kept_share,
            learning_rate=self.learning_rate * max(left, _LAST_RATE),
            batch_size=self.batch_size,
            kept_share=self.kept_share,
        )

    @classmethod
    def network_settings(cls, network: str | None) -> type[NetworkSettings]:
        return network_named(network)

    @classmethod
    def defaults(cls, request: Request, usual: Values) -> Values:
        network, chosen = network_named(request.network), cls.among(request.chosen)
        values, recurrent = dict(usual), network.has_memory(request)
        if request.plays_itself and chosen.warm_start < 1 and agents_of(request.game).needs_mixing:
            values |= network.for_mixing(request, usual)
        values |= _RECURRENT if recurrent else {}
        if request.start is not None:
            values |= request.inherited("gamma")
            # The steps and exploration that suit a new network would cost a strong one its lead.
            values |= {
                name: values[name] / 4 for name in ("learning_rate", "warm_rate", "ent_coef")
            }
            values |= {} if request.teacher else dict.fromkeys(_IMITATION, 0)
        if recurrent and "num_envs" in request.chosen:
            games = RunSettings.among(request.chosen).num_envs
            values["n_steps"] = min(values["n_steps"], max(32, MAX_ROUND // games))
        return values | {"num_envs": chosen._fitting_games(request, values)}

    def _fitting_games(self, request: Request, values: Values) -> int:
        """The default `num_envs` gives way to the sizes that were chosen."""
        sizes = [getattr(self, name) for name in _BATCHES if name in request.chosen]
        steps = self.n_steps if "n_steps" in request.chosen else values["n_steps"]
        enough = max([values["num_envs"], *(math.ceil(size / steps) for size in sizes)])
        games: int = min(enough, MAX_ROUND // steps, MAX_GAMES, *sizes)
        return games

    @classmethod
    def fixed(cls, request: Request) -> Fixed:
        fixed: Fixed = {}
        if network_named(request.network).has_memory(request):
            fixed["kept_share"] = 1, "a memory is carried through every decision"
        if not request.teacher and not has_heuristic(request.game):
            cause = f"{request.game.versioned_name()} has no heuristic"
            fixed |= dict.fromkeys(_IMITATION, (0, cause))
        return fixed

    def check(self, request: Request, run: RunSettings) -> None:
        if self.warm_start == 0:
            request.refuse_unused(["warm_batch", "warm_rate"], "warm_start is 0")
        if self.warm_start == 1:
            unused = *_REINFORCING, "anchoring", "guidance", "final_guidance", "snapshots"
            request.refuse_unused(unused, "with warm_start=1 PPO never runs")
        if self.ent_coef == 0:
            request.refuse_unused(["ent_decay"], "ent_coef is 0")
        if self.averaging == 0:
            request.refuse_unused(["anchoring"], "averaging is 0")
        if request.game.vector and self.sharpness != 1:
            request.refuse_unused(["sharpness"], "a policy with continuous actions plays its mean")
        least, most = run.num_envs, run.num_envs * self.n_steps
        if most > MAX_ROUND:
            raise refusal(f"num_envs times n_steps is over the limit of {MAX_ROUND:,}")
        for name in _BATCHES:
            if not least <= (size := request.chosen.get(name, least)) <= most:
                wanted = f"num_envs ({least:,}) to num_envs times n_steps ({most:,})"
                raise refusal(f"{name} must be from {wanted}, not {size:,}")
        if request.teacher is not None and not any(getattr(self, name) for name in _IMITATION):
            raise refusal("a teacher needs warm_start or guidance above 0")

    def build(
        self,
        game: AnyGame,
        games: SelfPlay,
        plan: "Plan",
        device: "torch.device",
        workers: Workers,
    ) -> Algorithm:
        from touchline.agents.training.ppo.algorithm import AveragedPPO

        shape = network_named(plan.network).among(plan.settings)
        return AveragedPPO(games, lambda: shape.build(game, plan.network), self, device, workers)
