"""Neural fictitious self-play (Heinrich and Silver, 2016, arXiv:1603.01121).

One network learns a best response by Q-learning. Another learns the average of all those responses,
and is the agent that is saved.

    python examples/nfsp.py --minutes 10 --out nfsp.npz
    touchline match card_battler nfsp.npz,network=examples.nfsp:Network heuristic
"""

import argparse
import copy
import time

import numpy as np
import torch
from torch import nn

from touchline.agents import Origin, TorchNetwork
from touchline.agents.training import SelfPlay
from touchline.arena import Match
from touchline.envs import find_game

NUM_ENVS, BATCH_SIZE, CAPACITY = 512, 512, 400_000
LEARNING_RATE, GAMMA, EPSILON = 1e-3, 0.97, 0.06
ANTICIPATION = 0.25
"""The share of its games in which a seat plays the best response."""
STEPS_A_TARGET, STEPS_A_REPORT = 200, 2000


class Network(nn.Module):
    """Scores each legal move from its features and those of the view."""

    def __init__(self, game):
        super().__init__()
        self.view = nn.Sequential(nn.LazyLinear(128), nn.ReLU(), nn.Linear(128, 64))
        self.move = nn.LazyLinear(64)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 1))

    def forward(self, observation, features):
        view = self.view(features.views / (1 + features.views.abs() / 2))  # some counts are large
        scores = self.score(self.move(features.moves) + view.index_select(0, features.rows))
        return features.logits(scores), None  # it has no value head


class Buffer:
    """Once it is full, a new row replaces a random one. A reservoir keeps a fair sample of all."""

    def __init__(self, rng, is_reservoir):
        self.rng, self.is_reservoir, self.seen, self.arrays = rng, is_reservoir, 0, []

    def add(self, *arrays):
        self.arrays = self.arrays or [np.empty((CAPACITY, *a.shape[1:]), a.dtype) for a in arrays]
        numbers = self.seen + np.arange(len(arrays[0]))
        if self.is_reservoir:
            places = np.where(numbers < CAPACITY, numbers, self.rng.integers(numbers + 1))
        else:
            places = numbers % CAPACITY
        for kept, new in zip(self.arrays, arrays, strict=True):
            kept[places[places < CAPACITY]] = new[places < CAPACITY]
        self.seen += len(numbers)

    def sample(self):
        rows = self.rng.integers(min(self.seen, CAPACITY), size=BATCH_SIZE)
        return [torch.from_numpy(array[rows]) for array in self.arrays]


@torch.no_grad()
def choose(play, response, average, responds):
    """Gumbel noise turns the highest logit into a draw, and alone into a random move."""
    seen, legal = play.observation, play.action_mask
    scores = -torch.empty(legal.shape).exponential_().log()
    scores[~responds] += average(seen[~responds], legal[~responds]).logits
    greedy = responds & (torch.rand(NUM_ENVS).numpy() > EPSILON)
    scores[greedy] = response(seen[greedy], legal[greedy]).logits
    return scores.where(torch.from_numpy(legal > 0), -torch.inf).argmax(dim=1).numpy()


def response_loss(response, target, replay):
    seen, legal, action, reward, next_seen, next_legal, ended = replay.sample()
    with torch.no_grad():
        best = target(next_seen, next_legal).logits.amax(dim=1).where(~ended, 0)
    values = response(seen, legal).logits.gather(1, action[:, None])[:, 0]
    return (values - reward - GAMMA * best).square().mean()


def average_loss(average, responses):
    seen, legal, action = responses.sample()
    return nn.functional.cross_entropy(average(seen, legal).logits, action)


def train(game, minutes, seed):
    play, rng = SelfPlay(game, NUM_ENVS, "self", seed), np.random.default_rng(seed)
    response, average = TorchNetwork(game, Network), TorchNetwork(game, Network)
    optimizer = torch.optim.Adam([*response.parameters(), *average.parameters()])
    replay, responses = Buffer(rng, is_reservoir=False), Buffer(rng, is_reservoir=True)
    responding = rng.random(NUM_ENVS * game.seats) < ANTICIPATION
    began, steps = time.monotonic(), 0
    while (left := 1 - (time.monotonic() - began) / 60 / minutes) > 0:
        if steps % STEPS_A_TARGET == 0:
            target = copy.deepcopy(response)
        responds = responding[np.arange(NUM_ENVS) * game.seats + play.seats]
        actions = choose(play, response, average, responds)
        responses.add(play.observation[responds], play.action_mask[responds], actions[responds])
        new = play.step(actions)
        before = new.observation, new.action_mask, new.action
        reward = new.reward - new.truncated  # stalling costs 1
        replay.add(*before, reward, new.next_observation, new.next_action_mask, new.ended)
        responding[new.slot[new.ended]] = rng.random(new.ended.sum()) < ANTICIPATION
        if min(replay.seen, responses.seen) >= BATCH_SIZE:
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * left
            optimizer.zero_grad()
            (response_loss(response, target, replay) + average_loss(average, responses)).backward()
            optimizer.step()
        steps += 1
        if steps % STEPS_A_REPORT == 0:
            match = Match(game, [average.policy(), "heuristic"], seed=steps)
            score = match.play(200).tallies[0].score
            print(f"step {steps}: {score:.2f} against heuristic", flush=True)
    return average.policy(), steps * NUM_ENVS


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--game", default="card_battler")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="nfsp.npz")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    torch.manual_seed(arguments.seed)
    game = find_game(arguments.game).with_options(reward="score")
    policy, steps = train(game, arguments.minutes, arguments.seed)
    origin = Origin.of(game, "examples/nfsp.py", arguments.seed)
    policy.save(arguments.out, origin.model_copy(update={"steps": steps}))


if __name__ == "__main__":
    main()
