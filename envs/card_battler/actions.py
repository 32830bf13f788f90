"""The discrete actions and their names."""

import numpy as np

from touchline.envs.card_battler.cards import (
    BATCH_KINDS,
    CARD_NAMES,
    FORMATION_NAMES,
    FORMATIONS,
    KINDS,
    LINE_NAMES,
    SUBSTITUTIONS,
    VAR_CARDS,
    Card,
)
from touchline.envs.core.compiled.actions import Actions, Group

SIGNAL_NAMES = ("nothing", "I can help", "leave it to me")
SPOT_NAMES = ("left", "centre", "right")
SPOTS = len(SPOT_NAMES)

# The groups up to `discard` fit in one word, which is how the legal actions are worked out.
ACTIONS = Actions(
    Group("decline", 1, "Play nothing: pass the turn, let a window close, or hand to the partner."),
    Group("end_turn", 1, "End the turn without attacking, after a bench or build-up card."),
    Group("launch", 1, "Launch the attack or the counter that has been laid."),
    Group("defend", 1, "Finish a defence that stops the attack."),
    Group("concede", 1, "Let the attack or the Penalty! in."),
    Group("play", BATCH_KINDS, "Lay a card in the batch, or meet a Penalty! with the Save."),
    Group("convert", 4, "Lay a card in the opposite role, under Out of Position."),
    Group("nutmeg", 2, "Play Nutmeg on the opponent to the left, or to the right (four players)."),
    Group("tiki_taka", 2, "Play Tiki-Taka likewise."),
    Group("foul", 7, "Negate a card of the attack or the defence with Tactical Foul."),
    Group("foul_build_up", 2, "Negate Nutmeg or Tiki-Taka with Tactical Foul."),
    Group("counter", 1, "Play Counter-Attack."),
    Group("penalty", 1, "Play Penalty!"),
    Group("substitute", len(SUBSTITUTIONS), "Spend a Substitution to move a player between lines."),
    Group("switch", 1, "Spend the Formation Switch; a formation is chosen next."),
    Group("var", 1, "Spend the VAR Goal Check; a card to keep is chosen next."),
    Group("keep", VAR_CARDS, "Keep this card of those that VAR shows, counted from the top."),
    Group("signal", len(SIGNAL_NAMES), "Tell the partner, and the table, what you intend."),
    Group("discard", KINDS, "Discard a card from a hand that is over the limit."),
    Group("formation", len(FORMATIONS), "Choose a formation: Defense, Midfield, Attack."),
    Group("place_save", SPOTS, "Shoot-out: lay the Save face down in this place."),
    Group("kick", SPOTS, "Shoot-out: turn the card in this place."),
)
GROUP_START = np.array(
    [getattr(ACTIONS, group.name) for group in ACTIONS.groups for _ in range(group.size)],
    dtype=np.int8,
)
"""For each action, the first action of its group."""


def action_name(group: str, index: int, seats: int) -> str:
    if group in ("nutmeg", "tiki_taka"):
        target = " on the right" if index else " on the left" if seats == 4 else ""
        return f"play {CARD_NAMES[Card[group.upper()]]}{target}"
    return {
        "decline": ["pass"],
        "end_turn": ["end turn"],
        "launch": ["launch"],
        "defend": ["defend"],
        "concede": ["concede"],
        "play": [f"play {name}" for name in CARD_NAMES],
        "convert": [f"play {name} out of position" for name in CARD_NAMES],
        "foul": [f"foul {name}" for name in CARD_NAMES],
        "foul_build_up": [f"foul {name}" for name in CARD_NAMES[Card.NUTMEG :]],
        "counter": ["play Counter-Attack"],
        "penalty": ["play Penalty!"],
        "substitute": [f"substitute {LINE_NAMES[a]} to {LINE_NAMES[b]}" for a, b in SUBSTITUTIONS],
        "switch": ["play Formation Switch"],
        "var": ["play VAR"],
        "keep": ["keep first", "keep second", "keep third"],
        "signal": [f"signal {name}" for name in SIGNAL_NAMES],
        "discard": [f"discard {name}" for name in CARD_NAMES],
        "formation": [f"formation {name}" for name in FORMATION_NAMES],
        "place_save": [f"save {name}" for name in SPOT_NAMES],
        "kick": [f"kick {name}" for name in SPOT_NAMES],
    }[group][index]
