"""The cards in the observation and among the actions."""

from touchline.envs.booked.actions import ACTIONS
from touchline.envs.booked.cards import MAX_NATIONS, MAX_PLAYERS, ROLES, SPECIAL_KINDS, Cards
from touchline.envs.core.compiled.layout import View
from touchline.envs.core.entities import Entity

ACTION_NEEDS = {"play": "hand", "discard": "hand", "use": "hand", "target": "pitch"}


def _player(cards: Cards, at: View, card: int) -> Entity:
    nation, role, rating, _ = cards.players[card]
    return Entity(
        cards.names[card],
        {"kind": role.name, "nation": cards.nations[nation], "rating": rating, "copies": 1},
        {
            "hand": at["hand"][0, card],
            "pool": at["pool"][card],
            "kind_on_top": at["top_discard"][MAX_NATIONS + role],
            "kind_at_stake": at["at_stake"][MAX_NATIONS + role],
            "nation_on_top": at["top_discard"][nation],
            "nation_at_stake": at["at_stake"][nation],
            "discard_height": at["discard_heights"][card],
            "known": at["hand"][:, card],
            "pitch": at["pitch"][:, card],
            "nation_squad": at["squads"][:, nation],
        },
        {
            "play": ACTIONS.play + card,
            "discard": ACTIONS.discard + card,
            "target": ACTIONS.target + card,
        },
    )


def _special(cards: Cards, at: View, kind: int) -> Entity:
    card = MAX_PLAYERS + kind
    return Entity(
        cards.names[card],
        {"kind": cards.names[card], "copies": cards.specials[kind]},
        {
            "hand": at["hand_specials"][kind],
            "pool": at["pool_specials"][kind],
            "kind_on_top": at["top_discard"][MAX_NATIONS + ROLES + kind],
            "drawn": at["pool_specials_drawn"][kind],
            "spent": at["spent"][kind],
            "known": at["known_specials"][:, kind],
        },
        {"discard": ACTIONS.discard + card, "use": ACTIONS.use + kind},
    )


def declare(cards: Cards, at: View) -> dict[str, list[Entity]]:
    players = [_player(cards, at, card) for card in range(len(cards.players))]
    return {"cards": players + [_special(cards, at, kind) for kind in range(SPECIAL_KINDS)]}
