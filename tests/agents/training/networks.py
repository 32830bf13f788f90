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


class Dropped(Flat):
    def __init__(self, game):
        super().__init__(game)
        self.drop = nn.Dropout(0.5)

    def embed(self, signal):
        return self.drop(super().embed(signal))


class Normed(Flat):
    def __init__(self, game):
        super().__init__(game)
        self.norm = nn.BatchNorm1d(self.width)

    def embed(self, signal):
        return self.norm(super().embed(signal))


class Stacked(Flat):
    def __init__(self, game):
        super().__init__(game)
        self.stack = nn.GRU(self.width, self.width, num_layers=2, dropout=0.5)

    def embed(self, signal):
        return self.stack(super().embed(signal)[None])[0][0]


class Mixed(Recurrent):
    def forward(self, observation, memory):
        with torch.autocast("cpu", torch.bfloat16):
            logits, values, memory = super().forward(observation, memory)
        return logits, values, memory.bfloat16()


class Complex(Flat):
    dtype = torch.complex64

    def __init__(self, game):
        super().__init__(game)
        self.turn = nn.Parameter(torch.ones(2, 2, dtype=self.dtype))


class Halved(Complex):
    dtype = torch.bfloat16


class Misshapen(Flat):
    def forward(self, observation):
        return observation[:, :2], observation[:, 0]


class Failing(Flat):
    """Its values are invalid once it has made 6 updates."""

    calls = 0

    def forward(self, observation):
        logits, values = super().forward(observation)
        broken = self.calls >= 6
        self.calls += torch.is_grad_enabled()
        return logits, values * (torch.nan if broken else 1)


class Masked(Flat):
    def __init__(self, game):
        super().__init__(game)
        self.register_buffer("causal", nn.Transformer.generate_square_subsequent_mask(2))


class Featured(nn.Module):
    """It asks for everything, and keeps what it was last given."""

    def __init__(self, game):
        super().__init__()
        self.view, self.move, self.seat = (nn.LazyLinear(1) for _ in range(3))

    def forward(self, observation, features, *, entities, action_mask):
        self.given = features, entities, action_mask
        logits = features.logits(self.move(features.moves))
        return logits, self.view(features.views) + self.seat(entities["seats"]).mean(dim=1)


class Misspelt(Flat):
    def forward(self, observation, mask):
        return super().forward(observation)


class Sized(nn.Module):
    """It fits only Card Battler's observation as its features, and gives no values."""

    def __init__(self, game):
        super().__init__()
        self.move = nn.Linear(game.actions.total, 1)

    def forward(self, observation, features):
        return features.logits(self.move(features.moves)), None
