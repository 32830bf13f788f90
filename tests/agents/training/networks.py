"""Networks as a user would write them."""

import torch
from torch import nn


class Flat(nn.Module):
    width, depth = 64, 1

    def __init__(self, game):
        super().__init__()
        sizes = [game.layout.size(game.seats), *[self.width] * self.depth]
        self.layers = nn.ModuleList(nn.Linear(size, self.width) for size in sizes[:-1])
        self.actor = nn.Linear(self.width, 2 * len(game.vector) or game.actions.total)
        self.critic = nn.Linear(self.width, 1)
        self.unused = nn.Parameter(torch.zeros(3))

    def embed(self, signal):
        for layer in self.layers:
            signal = layer(signal).relu()
        return signal

    def forward(self, observation):
        hidden = self.embed(observation)
        return self.actor(hidden), self.critic(hidden)


class Large(Flat):
    width, depth = 512, 3


class Recurrent(Flat):
    width = memory_size = 16

    def __init__(self, game):
        super().__init__(game)
        self.cell = nn.GRUCell(self.width, self.width)

    def forward(self, observation, memory):
        memory = self.cell(self.embed(observation), memory)
        return self.actor(memory), self.critic(memory), memory


class Misshapen(Flat):
    def forward(self, observation):
        return observation[:, :2], observation[:, 0]


class Failing(Flat):
    """It gives invalid numbers from its 50th call in training on."""

    calls = 0

    def forward(self, observation):
        logits, values = super().forward(observation)
        self.calls += self.training
        return logits, values * (torch.nan if self.calls >= 50 and self.training else 1)


class Masked(Flat):
    def __init__(self, game):
        super().__init__(game)
        self.register_buffer("causal", nn.Transformer.generate_square_subsequent_mask(2))
