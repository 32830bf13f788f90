import multiprocessing
import threading

import numba
import numpy as np
import pytest

from tests.toy import high_card
from touchline.envs.core.errors import OptionError
from touchline.testing.same_game import digest


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_threaded_batch_works_on_in_a_forked_child():
    batch = high_card.batch(64, seed=0, threads=2)
    digest(batch)
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(target=lambda: answers.put(digest(batch)))
    child.start()
    assert answers.get(timeout=60) == digest(batch)
    child.join()


def test_closing_ends_the_helper_threads():
    before = set(threading.enumerate())
    with high_card.batch(64, threads=3) as batch:
        batch.reset()
        assert set(threading.enumerate()) - before
    assert not set(threading.enumerate()) - before


def test_the_thread_count_can_change_in_mid_game():
    steady, changing = high_card.batch(50, seed=0), high_card.batch(50, seed=0)
    steady.reset()
    changing.reset()
    for threads in (1, 3, 2, 2, 1, 4):
        changing.threads = threads
        steps = [batch.step(batch.sample()) for batch in (steady, changing)]
        assert all(map(np.array_equal, *steps))


def test_sampling_is_uniform_and_leaves_the_games_alone():
    batch = high_card.batch(1, seed=0)
    mask, before = batch.reset().action_mask[0], batch.records.tobytes()
    counts = np.bincount([batch.sample()[0] for _ in range(6000)], minlength=len(mask))
    assert counts == pytest.approx(2000 * mask.astype(int), rel=0.07)
    assert batch.records.tobytes() == before


@pytest.mark.parametrize("form", [list, np.int32, np.uint8, lambda a: np.repeat(a, 2)[::2]])
def test_actions_may_come_in_any_integer_form(form):
    plain, other = high_card.batch(3, seed=0), high_card.batch(3, seed=0)
    plain.reset()
    other.reset()
    actions = plain.sample()
    assert np.array_equal(plain.step(actions).observation, other.step(form(actions)).observation)


def test_a_batch_takes_over_games_and_gives_each_its_own_future():
    env, batch = high_card.env(), high_card.batch(3, seed=0)
    env.reset(seed=4)
    step = batch.resume(env.records)
    assert (step.observation == env.observe("player_0")["observation"]).all()
    assert len(set(batch.records["rng"].tolist())) == 3
    with pytest.raises(OptionError, match="table size"):
        high_card.batch(3, players=3).resume(env.records)


def test_the_true_state_is_read_only():
    with pytest.raises(ValueError, match="read-only"):
        high_card.batch(1).records["seat"] = 5


def test_the_memory_of_copies_is_used_again_only_once_no_array_of_theirs_is_left():
    batch = high_card.batch(8, seed=0)
    batch.reset()
    kept = batch.clone().last().observation[2:]
    seen, address = kept.copy(), kept.ctypes.data
    batch.reset(seed=1)
    other = batch.clone()
    assert np.array_equal(kept, seen)
    assert not np.array_equal(other.last().observation[2:], seen)
    del kept
    again = batch.clone()
    assert again.last().observation[2:].ctypes.data == address
    assert np.array_equal(again.last().observation, batch.last().observation)


def test_a_new_batch_steps_without_working_out_its_types_again(monkeypatch):
    batch = high_card.batch(4, seed=0)
    batch.reset()
    batch.clone().step(batch.sample())
    monkeypatch.delattr(numba, "typeof")
    twin, actions = batch.clone(), batch.sample()
    assert np.array_equal(twin.step(actions).observation, batch.step(actions).observation)
