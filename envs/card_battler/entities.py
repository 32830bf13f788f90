"""The cards, formations, shoot-out places and seats in the observation and among the actions."""

from touchline.envs.card_battler.actions import ACTIONS, SPOT_NAMES, SPOTS
from touchline.envs.card_battler.cards import (
    BATCH_KINDS,
    CARD_NAMES,
    COPIES,
    FORMATION_NAMES,
    FORMATIONS,
    LINE_NAMES,
    LINE_OF,
    SHOTS,
    TACKLES,
    VALUE,
    Card,
)
from touchline.envs.core.compiled.layout import View
from touchline.envs.core.entities import Entity

ACTION_NEEDS = dict.fromkeys(("play", "play_right", "convert", "discard"), "hand")
ACTION_NEEDS["foul"] = "spent"
_BUILD_UPS = {Card.NUTMEG: ACTIONS.nutmeg, Card.TIKI_TAKA: ACTIONS.tiki_taka}
_INSTANTS = {Card.COUNTER: ACTIONS.counter, Card.PENALTY: ACTIONS.penalty}


def _card(at: View, card: Card) -> Entity:
    columns = {"hand": at["hand"][card], "spent": at["spent"][card]}
    columns |= {f"top_{depth}": top[card] for depth, top in enumerate(at["top"])}
    columns |= {"known": at["known"][:, card], "exposed": at["exposed"][:, card]}
    actions = {"discard": ACTIONS.discard + card}
    if card < BATCH_KINDS:
        columns |= {"batch": at["batch"][card], "attack": at["attack"][card]}
        columns |= {f"defence_{group}": laid[card] for group, laid in enumerate(at["defence"])}
        actions["play"] = ACTIONS.play + card
    if (SHOTS | TACKLES) >> card & 1:
        actions["convert"] = ACTIONS.convert + card
    if card < Card.SAVE:
        actions["foul"] = ACTIONS.foul + card
    if card in _BUILD_UPS:
        columns["build_up"] = at["build_up"][card - Card.NUTMEG]
        actions["play"], actions["play_right"] = _BUILD_UPS[card], _BUILD_UPS[card] + 1
        actions["foul"] = ACTIONS.foul_build_up + card - Card.NUTMEG
    if card in _INSTANTS:
        actions["play"] = _INSTANTS[card]
    fixed = {"line": LINE_NAMES[LINE_OF[card]], "value": VALUE[card], "copies": COPIES[card]}
    return Entity(CARD_NAMES[card], {"kind": CARD_NAMES[card]} | fixed, columns, actions)


def _opponent(target: int, place: int) -> Entity:
    actions = {"nutmeg": ACTIONS.nutmeg + target, "tiki_taka": ACTIONS.tiki_taka + target}
    return Entity.seat(place, actions=actions)


def _spot(at: View, spot: int) -> Entity:
    actions = {"place_save": ACTIONS.place_save + spot, "kick": ACTIONS.kick + spot}
    return Entity(SPOT_NAMES[spot], columns={"save": at["save_spot"][spot]}, actions=actions)


def _formation(index: int) -> Entity:
    players = dict(zip(map(str.lower, LINE_NAMES), FORMATIONS[index].tolist(), strict=True))
    return Entity(FORMATION_NAMES[index], players, actions={"formation": ACTIONS.formation + index})


def declare(seats: int, at: View) -> dict[str, list[Entity]]:
    return {
        "cards": [_card(at, card) for card in Card],
        "spots": [_spot(at, spot) for spot in range(SPOTS)],
        "formations": [_formation(index) for index in range(len(FORMATIONS))],
        "seats": [_opponent(target, place) for target, place in enumerate(range(1, seats, 2))],
    }
