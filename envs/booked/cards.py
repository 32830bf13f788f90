"""The cards: their limits and kinds, and the numbers, faces and names of one deck list.

A card is a number: the deck's players in order from 0, then one number for each kind of special
card from `MAX_PLAYERS`. Special cards of a kind are alike, so they are counted, not told apart.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Code, Record

if TYPE_CHECKING:
    from touchline.envs.booked.config import Deck

HAND_LIMIT = 7
SQUAD = (1, 2, 2, 2)
"""The players of each `Role` in a legal seven."""
SEVEN = sum(SQUAD)

MAX_NATIONS = 8
MAX_PLAYERS = 120
MAX_SPECIALS = 48
MAX_INSTANTS = 24
MAX_RATING = 99
MAX_CARDS = MAX_PLAYERS + MAX_SPECIALS
WORDS = 2
"""The length of a bit set of players."""

SPECIAL_KINDS = 5
CARDS = MAX_PLAYERS + SPECIAL_KINDS
NONE = -1


class Role(Code):
    GK = 0
    DEF = 1
    MID = 2
    FWD = 3


ROLES = len(Role)


class Move(Code):
    """What can stand on the stack. All but the last are also the kinds of special card."""

    YELLOW = 0
    RED = 1
    PLAYER_TRANSFER = 2
    PLAY_ON = 3
    OVERTURNED = 4
    TACKLE = 5


MoveName = Literal["Yellow", "Red", "Player Transfer", "Play On", "Overturned", "Tackle"]
MOVE_NAMES: tuple[str, ...] = get_args(MoveName)


class Player(NamedTuple):
    nation: int
    role: Role
    rating: int
    mark: str
    """A letter that tells apart players who are otherwise alike; else empty."""

    @property
    def label(self) -> str:
        return f"{self.role.name} {self.rating}{self.mark}"


def _mark(index: int) -> str:
    """a to z, then aa, ab and so on."""
    earlier, letter = divmod(index, 26)
    return (_mark(earlier - 1) if earlier else "") + chr(ord("a") + letter)


def _players_of(deck: "Deck") -> Iterable[Player]:
    for index, nation in enumerate(deck.nations):
        for role, ratings in zip(Role, nation.ratings, strict=True):
            for rating in sorted(set(ratings), reverse=True):
                copies = ratings.count(rating)
                for copy in range(copies):
                    yield Player(index, role, rating, _mark(copy) if copies > 1 else "")


def specials_of(counts: Iterable[int]) -> list[int]:
    """Counts by kind as a list of cards."""
    return [MAX_PLAYERS + kind for kind, count in enumerate(counts) for _ in range(count)]


def kinds_in(pile: Iterable[int]) -> list[int]:
    """A zero-padded pile of `1 + kind` as a list of cards."""
    return [MAX_PLAYERS + int(code) - 1 for code in pile if code]


class Cards:
    """Players are numbered by nation, then by position, then from the highest rating down."""

    def __init__(self, deck: "Deck") -> None:
        self.nations = tuple(nation.name for nation in deck.nations)
        self.players = tuple(_players_of(deck))
        self.specials = deck.specials
        self.names = {
            card: f"{self.nations[player.nation]} {player.label}"
            for card, player in enumerate(self.players)
        } | {MAX_PLAYERS + kind: MOVE_NAMES[kind] for kind in range(SPECIAL_KINDS)}

    def all(self) -> list[int]:
        return [*range(len(self.players)), *specials_of(self.specials)]

    def named(self, cards: Iterable[int]) -> list[str]:
        return [self.names[int(card)] for card in cards]

    def total_rating(self, players: Iterable[int]) -> int:
        return sum(self.players[player].rating for player in players)

    def write(self, box: Record) -> None:
        box["players"], box["specials"] = len(self.players), self.specials
        for card, player in enumerate(self.players):
            box["faces"][card] = player.nation, player.role, player.rating
            alone = bits.words_of([card], WORDS)
            box["nations"][player.nation] |= alone
            box["roles"][player.role] |= alone
