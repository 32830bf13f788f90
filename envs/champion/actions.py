"""The actions. Placing comes first and playing last, so that either extreme policy wins rounds."""

from touchline.envs.champion.cards import KINDS, PLAYER_CARDS, TEAM_SIZE
from touchline.envs.core.compiled.actions import Actions, Group
from touchline.envs.core.compiled.record import MAX_SEATS

PILES = 2
FACES = 2
OFFERS = FACES * (MAX_SEATS - 1)
"""Offer `2 * (places to the left - 1)` is face up, and the next one face down."""

ACTIONS = Actions(
    Group("place", TEAM_SIZE, "Place this player of your own team in front of you (H13)."),
    Group("direction", 2, "As dealer, send play to the left or to the right (H3)."),
    Group("turn_up", PILES, "As dealer, start the discards from pile A or B (H3)."),
    Group("draw", PILES, "Draw from pile A or B; against a Goooal, this accepts it (H7, H9)."),
    Group("reshuffle", 1, "Commit to drawing when both piles are empty, and make new ones (H17)."),
    Group("decline", 1, "Pass: after drawing, with nothing to draw, or to accept a Referee."),
    Group("end_turn", 1, "Lay, place or give no more cards this turn."),
    Group("offer", OFFERS, "After an Agent, choose who gets a card, and face up or down (H11)."),
    Group("give", PLAYER_CARDS, "Hand this player card to the seat just chosen (H11)."),
    Group("play", KINDS, "Lay this card on the discards (H5, H6)."),
)
