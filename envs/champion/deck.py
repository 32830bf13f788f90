"""The deck as a user describes it, and the list of named cards that follows from it."""

import re
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from touchline.envs.champion import cards, state
from touchline.envs.champion.cards import NO_NUMBER, PLAIN_BACK, TEAM_SIZE, Symbol
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Record
from touchline.envs.core.errors import quoted, suggestion
from touchline.envs.core.position import refusal
from touchline.envs.core.support.validation import Model, composed, folded

Backs = Literal["team", "colour", "plain"]
MAX_NAME_LENGTH = 24

_COLOURS = ("red", "yellow", "green", "blue", "purple")
_TEAMS = ("Lions", "Sharks", "Eagles", "Wolves", "Bears", "Foxes", "Bulls", "Hawks", "Owls", "Rams")
_COLOUR_THEN_NUMBER = re.compile(r"(?P<colour>.*\S)\s+(?P<number>[0-9]+)")
_NUMBER_THEN_COLOUR = re.compile(r"(?P<number>[0-9]+)\s+(?P<colour>\S.*)")


def _copies(value: object) -> object:
    """One message for both forms, where pydantic would give one for each."""
    counts = value.values() if isinstance(value, Mapping) else [value]
    if any(isinstance(count, bool) or not isinstance(count, Integral) for count in counts):
        raise ValueError(
            f"write the copies in each colour, or a table such as {{red = 2}}, not {quoted(value)}"
        )
    return value


Copies = Annotated[int | dict[str, int], BeforeValidator(composed), BeforeValidator(_copies)]


def _assumed_teams() -> dict[str, list[str]]:
    return {
        name: [f"{colour} {1 + (team + 3 * k) % 10}" for k, colour in enumerate(_COLOURS)]
        for team, name in enumerate(_TEAMS)
    }


class Specials(Model):
    referee: Copies = Field(1, description="Referees in each colour, or a table by colour.")
    goooal: Copies = Field(1, description="Goooals in each colour, or a table by colour.")
    goalkeeper: Copies = Field(1, description="Goalkeepers in each colour, or a table by colour.")
    agent: Copies = Field(1, description="Agents in each colour, or a table by colour.")
    cup: Copies = Field(1, description="Cups in each colour, or a table by colour.")


class Deck(Model):
    colours: Annotated[tuple[str, ...], BeforeValidator(composed)] = Field(
        _COLOURS, description="The names of the colours."
    )
    teams: Annotated[dict[str, list[str]], BeforeValidator(composed)] = Field(
        default_factory=_assumed_teams,
        description='Each team\'s player cards, written as a colour and a number: `"red 7"`.',
    )
    specials: Specials = Field(default_factory=Specials, description="The special cards.")

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        CardList(self)
        return self


class Card(NamedTuple):
    name: str
    colour: int
    number: int
    copies: int


class CardList:
    """A deck's cards by their numbers. Raises `ValueError` for a deck that cannot work."""

    def __init__(self, deck: Deck) -> None:
        self.colours = _checked_names("colour", deck.colours, cards.MAX_COLOURS)
        self.teams = _checked_names("team", deck.teams, cards.MAX_TEAMS)
        self.cards: dict[int, Card] = {}
        for team, players in enumerate(deck.teams.values()):
            self._add_team(team, players)
        for symbol in Symbol:
            self._add_specials(symbol, getattr(deck.specials, symbol.name.lower()))
        self.size = sum(card.copies for card in self.cards.values())
        if self.size > cards.MAX_CARDS:
            raise ValueError(f"{self.size} cards are over the limit of {cards.MAX_CARDS}")
        names = [card.name for card in self.cards.values()]
        _refuse_repeats("card", names)
        self._by_name = dict(zip(map(folded, names), self.cards, strict=True))
        self._refuse_endless_goooals()

    def _add_team(self, team: int, players: list[str]) -> None:
        name = self.teams[team]
        if not 1 <= len(players) <= TEAM_SIZE:
            raise ValueError(f"team {name} has {len(players)} players; a team has 1 to {TEAM_SIZE}")
        for card, text in zip(cards.team_cards(team), players, strict=False):
            words = " ".join(text.split())
            parts = _COLOUR_THEN_NUMBER.fullmatch(words) or _NUMBER_THEN_COLOUR.fullmatch(words)
            if parts is None or float(parts["number"]) > cards.MAX_NUMBER:
                raise ValueError(
                    f"team {name}: write a player as a colour and a number from 0 to "
                    f"{cards.MAX_NUMBER}, such as '{self.colours[0]} 7', not {quoted(text)}"
                )
            colour, number = self._colour(f"team {name}", parts["colour"]), int(parts["number"])
            self.cards[card] = Card(f"{name} {self.colours[colour]} {number}", colour, number, 1)

    def _add_specials(self, symbol: Symbol, copies: Copies) -> None:
        title = symbol.name.title()
        by_colour = dict.fromkeys(self.colours, copies) if isinstance(copies, int) else copies
        _refuse_repeats(f"{title} colour", by_colour)
        for colour, count in sorted((self._colour(title, key), n) for key, n in by_colour.items()):
            name = f"{self.colours[colour]} {title}"
            if not 0 <= count <= cards.MAX_COPIES:
                raise ValueError(
                    f"{quoted(count)} copies of the {name} are outside 0 to {cards.MAX_COPIES}"
                )
            if count:
                self.cards[cards.symbol_cards(symbol)[colour]] = Card(
                    name, colour, NO_NUMBER, count
                )

    def _colour(self, subject: str, name: str) -> int:
        known = [folded(colour) for colour in self.colours]
        if folded(name) not in known:
            raise ValueError(
                f"{subject}: {quoted(name)} is not among the deck's colours; "
                f"{suggestion(name, self.colours)}"
            )
        return known.index(folded(name))

    def _refuse_endless_goooals(self) -> None:
        """With all else in the hands, each victim would have to draw one Goooal and play it."""
        stoppers = self.count(Symbol.CUP) + self.count(Symbol.GOALKEEPER)
        if self.count(Symbol.GOOOAL) == 2 and not stoppers:
            raise ValueError(
                "exactly two Goooals with no Cup or Goalkeeper could go round the table for ever"
            )

    def count(self, symbol: Symbol) -> int:
        return sum(card in cards.symbol_cards(symbol) for card in self.every_card())

    def copies_by_colour(self, symbol: Symbol) -> dict[str, int]:
        held = [self.cards[card] for card in cards.symbol_cards(symbol) if card in self.cards]
        return {self.colours[card.colour]: card.copies for card in held}

    def every_card(self) -> list[int]:
        return [index for index, card in self.cards.items() for _ in range(card.copies)]

    def name(self, card: int) -> str:
        return self.cards[card].name

    def names(self, chosen: Iterable[int]) -> list[str]:
        return [self.name(int(card)) for card in chosen]

    def find(self, name: str) -> int:
        if folded(name) not in self._by_name:
            hint = suggestion(name, self.names(self.cards))
            raise refusal(f"the deck has no card {quoted(name)}; {hint}")
        return self._by_name[folded(name)]

    def back(self, card: int, backs: Backs) -> int:
        """What the back of a card shows (H1)."""
        if card >= cards.PLAYER_CARDS or backs == "plain":
            return PLAIN_BACK
        return card // TEAM_SIZE if backs == "team" else self.cards[card].colour

    def back_name(self, back: int, backs: Backs) -> str:
        if back == PLAIN_BACK:
            return "plain"
        return {"team": self.teams, "colour": self.colours, "plain": []}[backs][back]

    def write(self, deck: Record, backs: Backs) -> None:
        """Fill a record's `deck`."""
        cards.store(deck["cards"], self.every_card())
        deck["backs"] = state.Backs[backs.upper()]
        for index, card in self.cards.items():
            deck["faces"][index] = (card.colour, card.number, self.back(index, backs))
        for colour in range(len(self.colours)):
            alike = [index for index, card in self.cards.items() if card.colour == colour]
            deck["by_colour"][colour] = bits.words_of(alike, cards.WORDS)
        for bit in range(cards.NUMBER_BITS):
            alike = [index for index, card in self.cards.items() if card.number >> bit & 1]
            deck["by_number_bit"][bit] = bits.words_of(alike, cards.WORDS) & cards.PLAYERS


def _checked_names(kind: str, given: Iterable[str], limit: int) -> list[str]:
    names = [" ".join(name.split()) for name in given]
    if not 1 <= len(names) <= limit:
        raise ValueError(f"{len(names)} {kind}s are outside the limit of 1 to {limit}")
    for name in names:
        if not (folded(name) and name.isprintable() and len(name) <= MAX_NAME_LENGTH):
            raise ValueError(
                f"a {kind}'s name is 1 to {MAX_NAME_LENGTH} printable characters, "
                f"not {quoted(name)}"
            )
    _refuse_repeats(kind, names)
    return names


def _refuse_repeats(kind: str, names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if folded(name) in seen:
            raise ValueError(f"the {kind} {quoted(name)} is given twice")
        seen.add(folded(name))
