"""A network with attention over the cards, for any game that has some.

    touchline train card_battler --minutes 10 --network examples.attention:Attention --out runs/a
    touchline match card_battler runs/a,network=examples.attention:Attention heuristic

No weight belongs to a seat or depends on their number, so it plays at every table size.
"""

import numpy as np
import torch
from torch import nn

WIDTH, HEADS, LAYERS = 32, 2, 1


class Attention(nn.Module):
    def __init__(self, game):
        super().__init__()
        cards = game.entities["cards"]
        rows, kinds = np.nonzero(cards.actions >= 0)
        # Indices are left out of the saved weights, as they follow from the game.
        tables = {
            "other_columns": game.entities.other_columns,
            "rows": rows,
            "kinds": kinds,
            "actions": cards.actions[rows, kinds],
        }
        for name, table in tables.items():
            self.register_buffer(name, torch.tensor(table), persistent=False)
        self.card, self.table = nn.LazyLinear(WIDTH), nn.LazyLinear(WIDTH)
        self.layers = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(
                    WIDTH, HEADS, 2 * WIDTH, dropout=0, batch_first=True, norm_first=True
                )
                for _ in range(LAYERS)
            )
        )
        self.card_logits = nn.Linear(WIDTH, len(cards.action_kinds))
        self.other_logits = nn.Linear(WIDTH, len(game.action_names))
        self.value = nn.Linear(WIDTH, 1)

    def forward(self, observation, entities):
        seats = entities["seats"]
        rest = [observation[:, self.other_columns], seats[:, 0], seats[:, 1:].mean(dim=1)]
        table = self.table(torch.cat(rest, dim=1))[:, None]
        tokens = self.layers(torch.cat([table, self.card(entities["cards"]) + table], dim=1))
        # An action that names a card is scored by that card's token, and any other by the table's.
        by_card = self.card_logits(tokens[:, 1:])[:, self.rows, self.kinds]
        logits = self.other_logits(tokens[:, 0]).index_copy(1, self.actions, by_card)
        return logits, self.value(tokens[:, 0])
