"""The runs of linked player cards (H6) that a hand can lay in one turn."""

import numpy as np

from touchline.envs.champion.cards import FAMILY, PLAYERS, TEAM_SIZE, WORDS
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel

NO_TEAM = -1
MAX_LISTED = 62
"""Of a hand with more player cards than this, the last ones are not weighed."""

PLAYERS_HELD = np.dtype(
    [
        ("links", "i8", (MAX_LISTED,)),
        ("every", "i8"),
        ("own", "i8"),  # those that the seat is collecting
        ("cards", "i1", (MAX_LISTED,)),
    ],
    align=True,
)
"""Player cards of a hand, listed so that a set of them is one word."""


@inline_kernel
def list_players(deck: Record, hand: Array, team: int, held: Record) -> None:
    """List the player cards in the set `hand`, whose holder is collecting `team`."""
    faces, count = deck.faces, 0
    held.own = 0
    for word in range(WORDS):
        kinds = hand[word] & PLAYERS[word]
        while kinds and count < MAX_LISTED:
            card, links = 64 * word + bits.lowest(kinds), 0
            for index in range(count):
                other = held.cards[index]
                linked = bits.has(FAMILY[card], other) | (faces[card].number == faces[other].number)
                held.links[index] |= linked << count
                links |= linked << index
            held.cards[count], held.links[count] = card, links
            held.own |= (card // TEAM_SIZE == team) << count
            kinds, count = bits.without_lowest(kinds), count + 1
    held.every = (1 << count) - 1


@inline_kernel
def run_from(held: Record, first: int, usable: int) -> tuple[int, int, int]:
    """A long run of linked cards (H6): its cards, the ones it strands, and its last.

    Each step takes the card with the fewest ways on, and a dead end only when there is no other.
    """
    run, touched, last = 1 << first, held.links[first], first
    choices = touched & usable
    while choices:
        fewest = MAX_LISTED + 1
        while choices:
            index = bits.lowest(choices)
            ways_on = bits.popcount(held.links[index] & usable & ~run) or MAX_LISTED
            if ways_on < fewest:
                last, fewest = index, ways_on
            choices = bits.without_lowest(choices)
        run |= 1 << last
        touched |= held.links[last]
        choices = held.links[last] & usable & ~run
    return run, touched & usable & ~run, last
