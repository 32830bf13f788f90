"""The actions. A Yellow, Red, Player Transfer or Tackle is a `use`, and then a `target`."""

from touchline.envs.booked.cards import CARDS, MAX_PLAYERS, Move
from touchline.envs.core.compiled.actions import Actions, Group

ACTIONS = Actions(
    Group("draw_deck", 1, "Draw the top card of the deck."),
    Group("draw_discard", 1, "Draw the top discard."),
    Group("play", MAX_PLAYERS, "Play this player to your pitch."),
    Group(
        "discard",
        CARDS,
        "Discard this card: as an action, to meet the hand limit, or to pay for your Tackle.",
    ),
    Group(
        "use",
        len(Move),
        "Yellow, Red, Player Transfer, Play On, Overturned or Tackle. "
        "All but Play On and Overturned go on to a target.",
    ),
    Group("target", MAX_PLAYERS, "Aim the move that you have begun at this opposing player."),
    Group("call", 1, "Call GOOOAL!"),
    Group("decline", 1, "Pass in a window or in a call."),
    Group("end_turn", 1, "End your turn, after its third action."),
)
