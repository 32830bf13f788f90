"""The compiled passes, against the same network in plain torch."""

import numpy as np
import pytest
import torch

from tests.agents.policy.test_policy import GAME
from tests.agents.training.test_parts import learner_of
from touchline.agents.policy.torch_module import NEVER
from touchline.agents.training.ppo.distributions import Categorical
from touchline.agents.training.ppo.networks.actor_critic import Numbers
from touchline.agents.training.ppo.networks.compiled.ragged import RaggedCategorical
from touchline.agents.training.ppo.networks.decisions import Features
from touchline.envs.catalog import find_game
from touchline.envs.core.thread_pool import Threads

SIZE, STEPS = 24, 5


@pytest.mark.parametrize(
    ("game", "settings", "threads"),
    [
        (GAME, {}, 1),
        (GAME, {"layers": [1], "move_layers": [2]}, 1),
        (GAME, {"layers": [75, 13, 130], "move_layers": [105, 7, 33]}, 2),
        (
            find_game("fito_football").with_options(actions="continuous"),
            {"features": "observation"},
            1,
        ),
    ],
    ids=["default", "tiny", "odd", "continuous"],
)
def test_they_have_torchs_outputs_and_gradients(game, settings, threads):
    torch.manual_seed(0)
    learner = learner_of(game, num_envs=SIZE, **settings)
    network, games, cpu = learner.algorithm.ppo.network, learner.games, torch.device("cpu")
    network.view[0].scale.uniform_(0.5, 2)
    network.moves.layers[0].centre.uniform_()
    stores = [
        network.decisions(games, SIZE * STEPS, cpu),
        Features(network.reader, 1, games, SIZE * STEPS, cpu),
    ]
    for step in range(STEPS):
        for store in stores:
            store.read(slice(None), step * SIZE)
        games.step(games.advice())
    picked = np.sort(np.random.default_rng(0).permutation(SIZE * STEPS)[:101])
    numbers, above, results = Numbers(picked, torch.from_numpy(picked)), torch.randn(3, 101), []
    games.threads = Threads(threads)
    outputs = [network(store.take(numbers), None) for store in stores]
    samples = outputs[0].policy.sample().detach()[None]
    for policy, values, _ in outputs:
        log_probs, entropies = policy.measure(samples)
        out = torch.stack([log_probs[0], entropies, values[:, 0]])
        results.append((out, *torch.autograd.grad(out, list(network.parameters()), above)))
    games.threads.close()
    assert type(stores[0]) is not Features
    torch.testing.assert_close(*results, atol=2e-4, rtol=1e-3)


@pytest.mark.parametrize("is_ragged", [True, False])
def test_moves_are_drawn_by_their_chances_and_never_an_illegal_one(is_ragged):
    torch.manual_seed(0)
    logits, rows = torch.tensor([0.2, 1e-30, 0.5, 0.3]).log() + 50, 20_000
    padded = torch.cat([logits, torch.tensor([NEVER])]).expand(rows, -1)
    ragged = RaggedCategorical(logits.repeat(rows), np.arange(rows + 1) * 4)
    counts = np.bincount((ragged if is_ragged else Categorical(padded)).sample()[:, 0], minlength=5)
    assert counts / rows == pytest.approx([0.2, 0, 0.5, 0.3, 0], abs=0.015)
    assert counts[1] == counts[4] == 0
