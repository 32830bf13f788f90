"""The cards and the seats in the observation and among the actions.

`place` names no card, since the card that it stands for depends on the viewer's team.
"""

from touchline.envs.champion.actions import ACTIONS, FACES
from touchline.envs.champion.cards import MAX_COLOURS, PLAYER_CARDS, TEAM_SIZE, Symbol
from touchline.envs.champion.deck import Backs, CardList
from touchline.envs.core.compiled.layout import View
from touchline.envs.core.entities import Entity

ACTION_NEEDS = {"play": "hand", "give": "hand"}


def _card(deck: CardList, backs: Backs, at: View, card: int) -> Entity:
    name, colour, number, copies = deck.cards[card]
    back, special = deck.back(card, backs), card - PLAYER_CARDS
    part, index = ("players", card) if special < 0 else ("specials", special)
    attributes: dict[str, str | int] = {"colour": deck.colours[colour], "copies": copies}
    columns = {
        "hand": at[f"hand_{part}"][index],
        "discarded": at[f"discarded_{part}"][index],
        "held": at[f"held_{part}"][index],
        "top": at["top"][card],
        "back_on_pile_a": at["pile_backs"][0, back],
        "back_on_pile_b": at["pile_backs"][1, back],
        "same_backs": at["backs"][:, back],
    }
    actions = {"play": ACTIONS.play + card}
    if special < 0:
        attributes |= {"kind": "Player", "team": deck.teams[card // TEAM_SIZE], "number": number}
        columns |= {"known": at["known"][:, card], "owns_team": at["team"][:, card // TEAM_SIZE]}
        actions |= {"give": ACTIONS.give + card}
    else:
        attributes |= {"kind": Symbol(special // MAX_COLOURS).name.title()}
    return Entity(name, attributes, columns, actions)


def _recipient(at: View, place: int) -> Entity:
    up = FACES * (place - 1)
    return Entity.seat(
        place,
        columns={"offered_face_up": at["offer"][up], "offered_face_down": at["offer"][up + 1]},
        actions={"offer_face_up": ACTIONS.offer + up, "offer_face_down": ACTIONS.offer + up + 1},
    )


def declare(deck: CardList, backs: Backs, seats: int, at: View) -> dict[str, list[Entity]]:
    return {
        "cards": [_card(deck, backs, at, card) for card in deck.cards],
        "seats": [_recipient(at, place) for place in range(1, seats)],
    }
