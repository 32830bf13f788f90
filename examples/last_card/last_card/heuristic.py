"""The heuristic. It is given the true record, and must read only what its seat can see."""

from last_card.rules import matching
from last_card.state import ACTIONS, CARDS
from touchline.authoring import Array, Record, State, bits, kernel


@kernel
def choose(state: State, stream: Record, vector: Array) -> int:
    """Play whenever possible: the card that leaves the most of the hand ready to follow it."""
    hand, best, most = state.hands[state.seat], ACTIONS.draw, 0
    for card in range(CARDS):
        followers = bits.popcount(hand & matching(card))
        if bits.has(state.legal, ACTIONS.play + card) and followers > most:
            best, most = ACTIONS.play + card, followers
    return best
