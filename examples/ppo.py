"""Proximal policy optimization (Schulman et al., 2017, arXiv:1707.06347) in self-play.

python examples/ppo.py --minutes 10 --out ppo.npz
touchline match card_battler ppo.npz,network=examples.ppo:Network heuristic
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

NUM_ENVS, NUM_STEPS, MINIBATCHES = 1024, 32, 32
LEARNING_RATE, GAMMA, GAE_LAMBDA = 3e-3, 0.995, 0.85
CLIP, ENTROPY = 0.2, 0.02
OPPONENTS = ["heuristic", "random", *6 * ["self"]]
"""Snapshots of the learner soon take the place of `random`."""
ROUNDS_A_SNAPSHOT = 20


class Network(nn.Module):
    """Scores each legal move from its features and those of the view."""

    def __init__(self, game):
        super().__init__()
        self.view = nn.Sequential(nn.LazyLinear(128), nn.ReLU(), nn.Linear(128, 64))
        self.move = nn.LazyLinear(64)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 1))
        self.value = nn.Sequential(nn.ReLU(), nn.Linear(64, 1))

    def forward(self, observation, features):
        view = self.view(features.views / (1 + features.views.abs() / 2))  # some counts are large
        scores = self.score(self.move(features.moves) + view.index_select(0, features.rows))
        return features.logits(scores), self.value(view)


@torch.no_grad()
def collect(play, network):
    steps = []
    for _ in range(NUM_STEPS):
        logits, values, _ = network(play.observation, play.action_mask)
        policy = torch.distributions.Categorical(logits=logits, validate_args=False)
        actions = policy.sample()
        steps.append(play.step(actions.numpy(), log_prob=policy.log_prob(actions), value=values))
    return Transitions.concatenate(steps)


@torch.no_grad()
def estimate_advantages(network, batch):
    """A game that was cut short goes on in the value of its last view."""
    no_moves = np.zeros_like(batch.next_action_mask)  # the value needs none scored
    next_values = network(batch.next_observation, no_moves).values.numpy()
    errors = batch.reward + GAMMA * next_values * ~batch.terminated - batch.extras["value"]
    return batch.discounted(errors, GAMMA * GAE_LAMBDA)


def update(network, optimizer, batch, advantages, entropy):
    returns = torch.from_numpy(advantages + batch.extras["value"])
    advantages = torch.from_numpy((advantages - advantages.mean()) / (advantages.std() + 1e-8))
    for rows in torch.randperm(len(batch)).chunk(MINIBATCHES):
        part = batch[rows.numpy()]
        logits, values, _ = network(part.observation, part.action_mask)
        policy = torch.distributions.Categorical(logits=logits, validate_args=False)
        log_probs = policy.log_prob(torch.from_numpy(part.action))
        ratio = (log_probs - torch.from_numpy(part.extras["log_prob"])).exp()
        clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
        gain = torch.min(ratio * advantages[rows], clipped * advantages[rows])
        loss = (values - returns[rows]).square() - gain - entropy * policy.entropy()
        optimizer.zero_grad()
        loss.mean().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        optimizer.step()


def train(game, minutes, seed):
    play, network = SelfPlay(game, NUM_ENVS, OPPONENTS, seed), TorchNetwork(game, Network)
    optimizer = torch.optim.Adam(network.parameters(), eps=1e-5)
    began, rounds = time.monotonic(), 0
    while (left := 1 - (time.monotonic() - began) / 60 / minutes) > 0:
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * left
        batch = collect(play, network)
        update(network, optimizer, batch, estimate_advantages(network, batch), ENTROPY * left)
        rounds += 1
        if rounds % ROUNDS_A_SNAPSHOT == 0:
            play.replace(1, snapshot := network.policy())
            score = Match(game, [snapshot, "heuristic"], seed=rounds).play(200).tallies[0].score
            print(f"round {rounds}: {score:.2f} against heuristic", flush=True)
    return network.policy(), rounds * NUM_STEPS * NUM_ENVS


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--game", default="card_battler")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="ppo.npz")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    torch.manual_seed(arguments.seed)
    game = find_game(arguments.game).with_options(reward="score")
    policy, steps = train(game, arguments.minutes, arguments.seed)
    origin = Origin.of(game, "examples/ppo.py", arguments.seed)
    policy.save(arguments.out, origin.model_copy(update={"steps": steps}))


if __name__ == "__main__":
    main()
