"""Training on a device other than the CPU, which a stand-in plays."""

from collections import Counter

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing
from torch.utils._pytree import tree_leaves, tree_map_only

from tests.agents.policy.test_policy import GAME, some_views
from tests.agents.training.test_parts import NETWORKS, learner_of
from touchline.agents.training.ppo import rollout
from touchline.envs.catalog import find_game

pytestmark = pytest.mark.filterwarnings("ignore:.*copying from a non-meta parameter")

STEPS = 4
CONTINUOUS = find_game("fito_football").with_options(actions="continuous")


class Remote(torch.Tensor):
    """It says that it is on `meta`, but holds numbers."""

    __torch_function__ = torch._C._disabled_torch_function_impl
    __torch_dispatch__ = classmethod(lambda *_: NotImplemented)

    def __new__(cls, local):
        layout = local.shape, local.stride(), local.storage_offset()
        self = cls._make_wrapper_subclass(cls, *layout, dtype=local.dtype, device="meta")
        self.local = local
        return self

    def numpy(self, force=False):
        assert force
        return self.detach().cpu().numpy()

    def tolist(self):
        return self.cpu().tolist()


class Device(TorchDispatchMode):
    """It counts the transfers, and allows no other operation on tensors from both sides."""

    def __init__(self):
        super().__init__()
        self.seen = Counter()

    def __torch_dispatch__(self, operation, types, arguments=(), named=None):
        named, name = named or {}, operation.overloadpacket.__name__
        tensors = [one for one in tree_leaves((arguments, named)) if torch.is_tensor(one)]
        local = [one for one in tensors if not isinstance(one, Remote) and one.ndim]
        reads = any(isinstance(one, Remote) for one in tensors)
        writes = named["device"].type == "meta" if named.get("device") else reads
        if not reads and not writes:
            return operation(*arguments, **named)
        if name == "copy_":
            writes = isinstance(arguments[0], Remote)
        else:
            assert not (reads and local), f"{name} mixes devices"
        self.seen["uploads"] += writes and bool(local)
        self.seen["bytes"] += writes * sum(one.nbytes for one in local)
        self.seen["reads"] += not writes or name == "_local_scalar_dense"
        here = named | {"device": torch.device("cpu")} if named.get("device") else named
        plain, here = tree_map_only(Remote, lambda one: one.local, (arguments, here))
        result = operation(*plain, **here)
        if name == "copy_":
            return arguments[0]
        if not writes:
            return result
        result = tree_map_only(torch.Tensor, Remote, result)
        return return_and_correct_aliasing(operation, arguments, named, result) if reads else result


def transfers(game, network, **settings):
    with Device() as device:
        learner = learner_of(game, None, "meta", network, n_steps=STEPS, batch_size=16, **settings)
        ppo = learner.algorithm.ppo
        ppo.rollout.collect(True, lambda: True)  # so that some decisions are carried over
        before = device.seen.copy()
        ppo.rollout.collect(True, lambda: True)
        collected = device.seen.copy()
        ppo.update(ppo.recipe.stage_at(0.5)._replace(imitation=1))
        updated = device.seen.copy()
        learner.algorithm.update_average(2)
        policy = learner.algorithm.policy()
    assert np.isfinite(policy.values(some_views(game, 4))).all()
    return collected - before, updated - collected


@pytest.mark.parametrize(
    ("game", "network", "settings", "uploads", "reads"),
    [
        (GAME, None, {"central_critic": True}, 1, 1),
        (CONTINUOUS, None, {}, 1, 2),  # the teacher's vector is matched to a pick on the host
        (CONTINUOUS, None, {"features": "observation"}, 1, 1),
        (GAME, f"{NETWORKS}:Flat", {}, 1, 1),
        (GAME, f"{NETWORKS}:Recurrent", {}, 2, 1),
        (GAME, f"{NETWORKS}:Featured", {}, 2, 1),
    ],
    ids=["built in", "steering", "gaussian", "own", "recurrent", "own features"],
)
def test_a_step_has_few_transfers_and_an_update_sends_no_features(
    game, network, settings, uploads, reads
):
    collecting, updating = transfers(game, network, n_epochs=2, **settings)
    assert (collecting["uploads"], collecting["reads"]) == (uploads * STEPS + 1, reads * STEPS)
    assert updating["uploads"] <= 3  # the advantages, and each epoch's order
    assert updating["reads"] == 2  # the values, and the figures
    assert updating["bytes"] < collecting["bytes"] / 4


@pytest.mark.parametrize("network", [None, f"{NETWORKS}:Recurrent"])
def test_one_half_of_the_games_steps_while_the_device_has_the_other(network, monkeypatch):
    monkeypatch.setattr(rollout, "LEAST_HALVED", 8)
    with Device():
        learner = learner_of(GAME, None, "meta", network, n_steps=STEPS, learning_rate=1e-30)
        ppo, games, events = learner.algorithm.ppo, learner.games, []
        forward, step = ppo.rollout._forward, games.advance
        ppo.rollout._forward = lambda *given: events.append(("pass", given[-1])) or forward(*given)
        games.advance = lambda *given: events.append(("step", given[-1])) or step(*given)
        figures = ppo.play_round(ppo.recipe.stage_at(0.5), lambda: True)
    first, second = slice(0, 4), slice(4, 8)
    overlapped = [("pass", second), ("step", first), ("pass", first), ("step", second)]
    assert events[1:-2] == (overlapped * STEPS)[:-3]
    assert figures["approx_kl"] == pytest.approx(0, abs=1e-7)  # each decision kept its own numbers
