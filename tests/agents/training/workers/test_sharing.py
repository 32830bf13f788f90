"""What workers exchange, seen in threads that share one store."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from torch.distributed import HashStore

from tests.agents.policy.test_policy import GAME
from touchline.agents.training import WorkerError, make_plan
from touchline.agents.training.learner import Learner
from touchline.agents.training.ppo.optimizers import average_and_clip
from touchline.agents.training.worker import Worker
from touchline.agents.training.workers import torchrun, watchdog
from touchline.agents.training.workers.gloo import joined
from touchline.agents.training.workers.protocol import Workers
from touchline.envs.core.errors import OptionError
from touchline.envs.core.thread_pool import ONE_THREAD

FLAT = "tests.agents.training.networks:Flat"


@pytest.fixture
def together(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setattr(watchdog, "BEAT_SECONDS", 0.05)

    def run(count, job):
        store = HashStore()

        def work(rank):
            with joined(store, rank, count) as workers:
                result = job(workers)
                workers.total(0)
                return result

        with ThreadPoolExecutor(count) as threads:
            return list(threads.map(work, range(count)))

    return run


def learner_of(workers):
    settings = {"num_envs": 8, "n_steps": 4}
    plan = make_plan(GAME, steps=96, network=FLAT, settings=settings)
    return Learner(GAME, plan, torch.device("cpu"), ONE_THREAD, workers)


def test_ppo_averages_gradients_and_normalizes_over_all_workers(together):
    advantages = np.random.default_rng(0).normal(3, 2, (3, 5)).astype(np.float32)

    def job(workers):
        ppo = learner_of(workers).algorithm.ppo
        own = ppo.network.module.own
        own.actor.bias.grad = torch.full_like(own.actor.bias, workers.rank)
        own.critic.bias.grad = torch.full([1], 6.0) if workers.rank == 2 else None
        average_and_clip(own.parameters(), workers, 1000)
        assert (own.actor.bias.grad == 1).all()
        assert (own.critic.bias.grad.item(), own.unused.grad) == (2, None)
        return ppo.normalized(advantages[workers.rank], np.ones(5, bool))

    expected = (advantages - advantages.mean()) / advantages.std()
    assert np.stack(together(3, job)) == pytest.approx(expected, abs=1e-5)


def test_workers_play_their_own_games_and_end_with_one_state(together):
    def job(workers):
        worker = Worker(learner_of(workers), workers)
        worker.set_out()
        deals = [view.tobytes() for view in worker.learner.games.look()[0]]
        worker.go_on(lambda: False)
        return deals, worker.progress, worker.learner.state()

    deals, progress, states = zip(*together(3, job), strict=True)
    assert [len(own) for own in deals] == [3, 3, 2]
    assert len({deal for own in deals for deal in own}) == 8
    assert {(one.steps, one.seconds) for one in progress} == {(96, progress[0].seconds)}
    assert all(np.array_equal(one[name], states[0][name]) for one in states for name in states[0])


def hang():
    time.sleep(3)


def fail():
    raise KeyError("no such card")


@pytest.mark.parametrize(
    ("trouble", "cause"), [(hang, "worker 2 hangs"), (fail, "worker 2 failed: KeyError: 'no such")]
)
def test_all_workers_hear_why_one_does_not_come(together, monkeypatch, trouble, cause):
    heard = []

    def job(workers):
        monkeypatch.setattr(watchdog, "HANG_SECONDS", 0.5)
        if workers.rank == 2:
            trouble()
        try:
            workers.total(0)
        except WorkerError as failure:
            heard.append((workers.rank, str(failure)))
            raise

    with pytest.raises(WorkerError):
        together(3, job)
    assert {rank for rank, text in heard if cause in text} >= {0, 1}


class Hearing(Workers):
    """A further worker, to which the first sends these messages."""

    def __init__(self, *messages):
        self.messages = list(messages)

    def from_first(self, message):
        return self.messages.pop(0) or message


def test_another_release_plan_or_file_is_refused_by_name():
    plan, other = (make_plan(GAME, steps=1, seed=seed) for seed in (1, 2))
    torchrun.require_same_plan(Hearing(None, None), plan)
    with pytest.raises(OptionError, match=r"has Touchline 0\.0\.1, not"):
        torchrun.require_same_plan(Hearing(b"0.0.1"), plan)
    with pytest.raises(OptionError, match=r"plan has origin\.seed=2, not 1"):
        torchrun.require_same_plan(Hearing(None, other.model_dump_json().encode()), plan)
    torchrun.require_same_files(Hearing(b'{"/a/nets.py": "1"}'), {"/b/nets.py": "1"})
    with pytest.raises(OptionError, match=r"nets\.py is not the same"):
        torchrun.require_same_files(Hearing(b'{"nets.py": "1"}'), {"nets.py": "2"})
