from torch import nn


class Tiny(nn.Module):
    def __init__(self, game):
        super().__init__()
        self.body = nn.Linear(game.layout.size(game.seats), 4)
        self.actor, self.critic = nn.Linear(4, game.actions.total), nn.Linear(4, 1)

    def forward(self, observation):
        hidden = self.body(observation).relu()
        return self.actor(hidden), self.critic(hidden)
