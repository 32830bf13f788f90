"""A new kind of policy is one class and one line, and every policy gives its logits and values."""

import numpy as np
import pytest

from tests.samples import SAMPLES
from touchline.agents import Views, load_agent
from touchline.agents.policy import Origin, Policy, load_policy, loading
from touchline.agents.policy.torch_module import TorchNetwork, TorchPolicy
from touchline.arena import Match, run_tournament
from touchline.envs import card_battler_v0
from touchline.envs.core.errors import OptionError

GAME = card_battler_v0.GAME.with_options()


class Favourites(Policy):
    """One logit for each action, whatever the view."""

    network = "favourites"

    def __init__(self, game, logits):
        self.game, self.logits = game, logits

    def all_logits(self, views):
        return np.where(views.action_mask, self.logits, -np.inf)

    def values(self, views):
        return np.zeros(len(views), np.float32)

    def arrays(self):
        return {"logits": self.logits}

    @classmethod
    def from_stored(cls, stored):
        return cls(stored.game, stored.arrays["logits"])


def some_views(steps=7):
    batch = card_battler_v0.batch(20, seed=0)
    batch.reset()
    batch.playout(steps)
    return Views.of(batch, 0)


def test_a_new_policy_is_stored_played_and_searched_with(tmp_path, monkeypatch):
    path, logits = tmp_path / "last.npz", np.arange(GAME.actions.total, dtype=np.float32)
    Favourites(GAME, logits).save(path, Origin.of(GAME, "by hand", 0))
    with pytest.raises(OptionError, match="needs the network 'favourites'"):
        load_policy(path, GAME)
    monkeypatch.setitem(loading.NETWORKS, "favourites", f"{__name__}:Favourites")

    views = some_views()
    last_legal = (views.action_mask * logits).argmax(axis=1)
    assert np.array_equal(load_agent(f"{path},temperature=0", GAME)(views), last_legal)
    assert not np.array_equal(load_agent(f"{path},temperature=50", GAME)(views), last_legal)
    searching = load_agent(f"{path},temperature=0,simulations=1", GAME)
    assert np.array_equal(searching(views), last_legal)
    assert Match(GAME, [str(path), "heuristic"]).play(20).tallies[0].score < 0.5
    cup = run_tournament(GAME, [path, "random"], tmp_path / "cup", games=4, seed=0)
    assert (cup["games"], cup["forfeits"]) == (4, [])


@pytest.mark.parametrize(
    "name",
    [
        "pretrained_v1",
        f"{SAMPLES}/6234acf/own_network_policy.npz,network=own_network:Tiny",
        f"{SAMPLES}/6234acf/card_battler_model.zip,trust=true",
    ],
    ids=["baseline", "torch", "sb3"],
)
def test_every_policy_gives_its_logits_and_values(name, monkeypatch):
    monkeypatch.syspath_prepend(SAMPLES / "6234acf")
    policy, views = load_agent(name, GAME), some_views()
    logits, values = policy.all_logits(views), policy.values(views)
    assert np.array_equal(np.isfinite(logits), views.action_mask == 1)
    assert np.array_equal(policy.with_temperature(0)(views), logits.argmax(axis=1))
    assert values.shape == (20,)
    assert values.std() > 0
    assert policy.temperature == 1


def test_a_model_has_the_values_of_the_policy_that_it_was_saved_with():
    names = "card_battler_policy.npz", "card_battler_model.zip,trust=true"
    ours, theirs = (load_agent(f"{SAMPLES}/6234acf/{name}", GAME) for name in names)
    assert theirs.values(some_views()) == pytest.approx(ours.values(some_views()), abs=1e-4)


def test_asking_twice_about_one_decision_moves_a_memory_on_once(tmp_path):
    name, env = "tests.agents.training.networks:Recurrent", card_battler_v0.env()
    TorchPolicy(TorchNetwork(GAME, name), 1.0).save(tmp_path / "own.npz", Origin.of(GAME, "", 0))
    once, twice = (load_policy(tmp_path / "own.npz", GAME, network=name) for _ in range(2))
    env.reset(seed=0)
    for _ in range(10):
        views = Views.of(env, 0)
        twice.values(views)
        assert np.array_equal(once.all_logits(views), twice.all_logits(views))
        env.step(once(views)[0])
    views = Views.of(env, 0)
    assert once.values(views) != once.without_memories().values(views)
