"""The cards, the actions, and the record that holds one game. A set of cards is a bit each."""

from touchline.authoring import MAX_SEATS, Actions, Code, Group, game_record

SUITS, NUMBERS, HAND_SIZE = ("red", "gold", "green", "blue"), 7, 5
CARDS = len(SUITS) * NUMBERS
ALL_CARDS = (1 << CARDS) - 1
CARD_NAMES = [f"{suit} {number + 1}" for suit in SUITS for number in range(NUMBERS)]

ACTIONS = Actions(Group("play", CARDS, "Play this card."), Group("draw", 1, "Draw a card."))
RECORD = game_record(
    ACTIONS.total,
    [
        ("hands", "i8", (MAX_SEATS,)),
        ("deck", "i8"),  # it has no order: a draw takes any of its cards
        ("played", "i8"),  # the top card among them
        ("top", "i1"),
    ],
)


class Ending(Code):
    LAST_CARD = 0
    DECK_EMPTY = 1


class News(Code):
    PLAYS = 1
    DRAWS = 2
