"""Sets of players as pairs of words, which stay in registers."""

from typing import TypeAlias

from touchline.envs.booked.cards import MAX_NATIONS, NONE, ROLES, SQUAD
from touchline.envs.booked.rules.default_box import box_of
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Array, State, inline_kernel, kernel

Players: TypeAlias = tuple[int, int]


@inline_kernel
def players_in(words: Array) -> Players:
    return words[0], words[1]


@inline_kernel
def both(these: Players, those: Players) -> Players:
    return these[0] & those[0], these[1] & those[1]


@inline_kernel
def either(these: Players, those: Players) -> Players:
    return these[0] | those[0], these[1] | those[1]


@inline_kernel
def without(these: Players, those: Players) -> Players:
    return these[0] & ~those[0], these[1] & ~those[1]


@inline_kernel
def only_if(condition: bool, players: Players) -> Players:
    return players[0] * condition, players[1] * condition


@inline_kernel
def some(players: Players) -> bool:
    return players[0] | players[1] != 0


@inline_kernel
def count(players: Players) -> int:
    return int(bits.popcount(players[0]) + bits.popcount(players[1]))


@inline_kernel
def among(players: Players, card: int) -> bool:
    """False for a special card."""
    return bool((players[0] if card < 64 else players[1]) >> (card & 63) & 1)


@inline_kernel
def prefer(preferred: Players, players: Players) -> Players:
    """The preferred ones among the players, or all the players if there are none."""
    narrowed = both(players, preferred)
    return narrowed if some(narrowed) else players


@inline_kernel
def of_nation(state: State, nation: int) -> Players:
    return players_in(box_of(state).nations[nation])


@inline_kernel
def countrymen(state: State, players: Players) -> Players:
    """All who share a nation with one of the players."""
    found = (0, 0)
    for nation in range(MAX_NATIONS):
        alike = of_nation(state, nation)
        found = either(found, only_if(some(both(players, alike)), alike))
    return found


@kernel
def _extreme(state: State, players: Players, sign: int) -> int:
    found, highest = NONE, -128
    for word, members in enumerate(players):
        while members:
            player = 64 * word + bits.lowest(members)
            rating = sign * box_of(state).faces[player].rating
            found, highest = player if rating > highest else found, max(rating, highest)
            members = bits.without_lowest(members)
    return found


@inline_kernel
def best(state: State, players: Players) -> int:
    return _extreme(state, players, 1)


@inline_kernel
def worst(state: State, players: Players) -> int:
    return _extreme(state, players, -1)


@inline_kernel
def short_of(state: State, players: Players, nation: int, reserves: int) -> Players:
    """A nation's cards in each role where the players fall short of a seven with `reserves`."""
    short = (0, 0)
    for role in range(ROLES):
        alike = both(of_nation(state, nation), players_in(box_of(state).roles[role]))
        short = either(short, only_if(count(both(players, alike)) < SQUAD[role] + reserves, alike))
    return short
