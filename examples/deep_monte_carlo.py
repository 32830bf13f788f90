"""Deep Monte-Carlo (Zha et al., 2021, arXiv:2106.06135): action values from whole games.

python examples/deep_monte_carlo.py --minutes 10 --out dmc.npz
touchline match card_battler dmc.npz,network=examples.deep_monte_carlo:Network heuristic
"""

import argparse
import time

import numpy as np
import torch
from torch import nn

from touchline.agents import Origin, TorchNetwork
from touchline.agents.training import SelfPlay, Transitions
from touchline.arena import Match
from touchline.envs import find_game

NUM_ENVS, NUM_STEPS, BATCH_SIZE = 1024, 32, 512
LEARNING_RATE, GAMMA, EPSILON = 2e-3, 0.95, 0.03
OPPONENTS = ["self", "heuristic"]
GREEDY = 1000
"""The sharpness at which an agent all but always takes the action of the highest value."""
ROUNDS_A_REPORT = 20


class Network(nn.Module):
    """Its logits are action values, from the features of each legal move and of the view."""

    def __init__(self, game):
        super().__init__()
        self.view = nn.Sequential(nn.LazyLinear(128), nn.ReLU(), nn.Linear(128, 64))
        self.move = nn.LazyLinear(64)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 1))

    def forward(self, observation, features):
        view = self.view(features.views / (1 + features.views.abs() / 2))  # some counts are large
        scores = self.score(self.move(features.moves) + view.index_select(0, features.rows))
        return features.logits(scores), None  # it has no value head


@torch.no_grad()
def collect(play, network, epsilon):
    steps = []
    for _ in range(NUM_STEPS):
        legal = torch.from_numpy(play.action_mask)
        best = network(play.observation, legal).logits.argmax(dim=1)
        any_legal = (legal * (1 + torch.rand(legal.shape))).argmax(dim=1)
        steps.append(play.step(best.where(torch.rand(NUM_ENVS) > epsilon, any_legal).numpy()))
    return steps


def update(network, optimizer, batch, returns):
    """Only the action that was taken is passed as legal, as no other needs scoring."""
    for rows in np.array_split(torch.randperm(len(batch)).numpy(), 1 + len(batch) // BATCH_SIZE):
        taken = batch.action[rows, None] == np.arange(batch.action_mask.shape[1])
        values = network(batch.observation[rows], taken).logits[torch.from_numpy(taken)]
        loss = (values - torch.from_numpy(returns[rows])).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


def train(game, minutes, seed):
    play, network = SelfPlay(game, NUM_ENVS, OPPONENTS, seed), TorchNetwork(game, Network)
    optimizer = torch.optim.Adam(network.parameters())
    began, rounds, unfinished = time.monotonic(), 0, []
    while (left := 1 - (time.monotonic() - began) / 60 / minutes) > 0:
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * left
        played = Transitions.concatenate(unfinished + collect(play, network, EPSILON * left))
        returns = played.discounted(played.reward - played.truncated, GAMMA)  # stalling costs 1
        finished = played.discounted(played.ended, 1) > 0
        if finished.any():
            update(network, optimizer, played[finished], returns[finished])
        unfinished, rounds = [played[~finished]], rounds + 1
        if rounds % ROUNDS_A_REPORT == 0:
            match = Match(game, [network.policy(GREEDY), "heuristic"], seed=rounds)
            score = match.play(200).tallies[0].score
            print(f"round {rounds}: {score:.2f} against heuristic", flush=True)
    return network.policy(GREEDY), rounds * NUM_STEPS * NUM_ENVS


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--game", default="card_battler")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="dmc.npz")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    torch.manual_seed(arguments.seed)
    game = find_game(arguments.game).with_options(reward="score")
    policy, steps = train(game, arguments.minutes, arguments.seed)
    origin = Origin.of(game, "examples/deep_monte_carlo.py", arguments.seed)
    policy.save(arguments.out, origin.model_copy(update={"steps": steps}))


if __name__ == "__main__":
    main()
