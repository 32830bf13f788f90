"""A new algorithm, or a new network for PPO, is its own classes and one line."""

import numpy as np
import pytest
import torch

from tests.agents.policy.test_policy import GAME, some_views
from tests.agents.policy.test_protocol import Favourites
from touchline.agents import load_agent
from touchline.agents.policy import loading
from touchline.agents.policy.torch_module import NEVER
from touchline.agents.training import (
    ALGORITHMS,
    Algorithm,
    AlgorithmSettings,
    Round,
    make_plan,
    run,
    train,
)
from touchline.agents.training.ppo.distributions import Categorical
from touchline.agents.training.ppo.networks.actor_critic import ActorCritic, Outputs
from touchline.agents.training.ppo.networks.decisions import Observations
from touchline.agents.training.ppo.networks.settings import NETWORKS, NetworkSettings
from touchline.agents.training.workers.count import fitting_workers
from touchline.arena import Match
from touchline.cli.main import main
from touchline.envs.core.errors import OptionError


class CountingSettings(AlgorithmSettings):
    takes = ("teacher",)

    moves: int = 4
    """The decisions in each game that make a round."""

    def build(self, game, games, plan, device, workers):
        return Counting(game, games, self.moves)


class Counting(Algorithm):
    """It likes each action as often as its teacher has played it."""

    def __init__(self, game, games, moves):
        self.game, self.games, self.moves = game, games, moves

    def begin(self, start, seed):
        self.counts = np.zeros(self.game.actions.total, np.int64)

    def learn(self, progress, go_on):
        for _ in range(self.moves):
            np.add.at(self.counts, actions := self.games.advice(), 1)
            self.games.step(actions)
        return Round(self.moves * self.games.size, {"most": self.counts.max()})

    def policy(self):
        return Favourites(self.game, self.counts.astype(np.float32))

    def state(self):
        return {"counts": self.counts}

    def restore(self, state):
        self.counts = state["counts"]


class TableSettings(NetworkSettings):
    publishes = Favourites.network

    first_logit: float = 0.0
    """What every logit starts at."""

    def build(self, game, name):
        return LogitTable(game, self.first_logit)


class LogitTable(ActorCritic):
    def __init__(self, game, first):
        super().__init__()
        self.game, self.logits = game, torch.nn.Parameter(torch.full([game.actions.total], first))

    def decisions(self, games, size, device):
        return Observations(games, size, device)

    def forward(self, inputs, memory):
        logits = self.logits.where(inputs.mask, NEVER)
        return Outputs(Categorical(logits), torch.zeros(len(logits), 1))

    def begin(self, start, sharpness, seed):
        if start is not None:
            self.logits.data = torch.tensor(start.logits) / sharpness

    def published(self, sharpness):
        return Favourites(self.game, self.logits.numpy(force=True) * sharpness)


@pytest.fixture(autouse=True)
def _registered(monkeypatch, tmp_path):
    monkeypatch.setitem(ALGORITHMS, "counting", f"{__name__}:CountingSettings")
    monkeypatch.setitem(NETWORKS, "table", f"{__name__}:TableSettings")
    monkeypatch.setitem(loading.NETWORKS, "favourites", f"{Favourites.__module__}:Favourites")
    monkeypatch.setattr(run, "EVALUATIONS", 1)
    monkeypatch.chdir(tmp_path)


def test_a_new_algorithm_trains_is_stopped_resumes_and_plays():
    settings, seen = {"algorithm": "counting", "moves": 5, "num_envs": 8}, []
    plan = make_plan(GAME, steps=240, evaluation_games=2, settings=settings)
    assert "gamma" not in plan.settings
    stopped = train(GAME, plan, "run", watch=seen.append, stop=lambda: len(seen) == 2)
    assert stopped.steps == load_agent("run", GAME).logits.sum() == 80
    assert stopped.snapshots == 2

    line = "train card_battler --steps 240 --eval-games 2 --set num_envs=8 --out run --resume"
    assert main(line.split()) == 2  # which would be PPO
    assert main([*line.split(), "--set", "algorithm=counting", "--set", "moves=5"]) == 0
    policy, views = load_agent("run,temperature=0", GAME), some_views(GAME)
    assert policy.logits.sum() == 240
    assert np.array_equal(policy(views), np.where(views.action_mask, policy.logits, -1).argmax(1))
    assert Match(GAME, ["run", "random"]).play(4).as_json()["games"] == 4


def test_an_algorithm_that_does_not_share_its_work_gets_one_worker():
    plan = make_plan(GAME, steps=1, settings={"algorithm": "counting"})
    assert fitting_workers(plan, cores=4) == 1
    with pytest.raises(OptionError, match="'counting' takes 1 worker, not 2"):
        train(GAME, plan, "run", workers=2)


@pytest.mark.parametrize(
    ("settings", "arguments", "cause"),
    [
        ({"algorithm": "countng"}, {}, "unknown algorithm 'countng'; did you mean 'counting'"),
        ({"algorithm": "ppo", "moves": 2}, {}, "unknown key 'moves'"),
        ({"gamma": 0.5}, {}, "gamma has no effect with this algorithm"),
        ({}, {"init": "pretrained"}, "'counting' takes no init"),
        ({}, {"network": "table"}, "cannot train the network 'table'"),
        ({"algorithm": "ppo"}, {"network": "table", "init": "pretrained"}, "trains 'favourites'"),
    ],
)
def test_what_belongs_to_another_algorithm_or_network_is_refused(settings, arguments, cause):
    with pytest.raises(OptionError, match=cause):
        make_plan(GAME, steps=1, settings={"algorithm": "counting"} | settings, **arguments)


def test_a_new_network_trains_resumes_and_starts_another_run():
    line = (
        "train card_battler --network table --set first_logit=2 --set sharpness=1 --set num_envs=4"
    )
    logits = []
    for steps in (256, 512):
        assert main(f"{line} --eval-games 2 --steps {steps} --out run --resume".split()) == 0
        logits.append(load_agent("run", GAME).logits)
    assert logits[1] == pytest.approx(2, abs=0.1)
    assert not np.array_equal(*logits)
    plan = make_plan(GAME, steps=1, network="table", init="run", settings={"num_envs": 4})
    train(GAME, plan, "next", stop=lambda: True)
    assert load_agent("next", GAME).logits == pytest.approx(logits[1])
