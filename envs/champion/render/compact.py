"""A seat's view in few tokens."""

from itertools import groupby

from touchline.envs.champion.cards import TEAM_SIZE, team_cards
from touchline.envs.champion.deck import CardList
from touchline.envs.champion.render import text
from touchline.envs.champion.render.text import PILE_NAMES, Words, cards_in
from touchline.envs.champion.state import Phase
from touchline.envs.core.game import SeatView

KEY = (
    "Cards follow their team or symbol: `Owls red 9 blue 8 Cup red` is Owls red 9, Owls blue 8 and "
    "a red Cup. Outside your hand a number is left out if the deck's list gives it. `#2` marks the "
    "card of `place player 2`. Seats are listed from you to the left, with their team and round "
    "wins, the `backs` of their cards, the cards that they have `placed`, and those in their hand "
    "that are `known`. A pile has its size and its top card's back. `Under` lists the discards "
    "under the top card, and `Elsewhere` the cards that are in some other hand. Empty lists and 0 "
    "wins are left out."
)
# In the other phases the legal moves and the pending effects say what is asked.
_EXPLAINED = {
    Phase.DRAWN: "You have drawn.",
    Phase.MUST_PLAY: "You must play after the Goooal.",
    Phase.COMBINE: "You may add a card.",
    Phase.DRAW_DEBT: "You have accepted it.",
    Phase.DRAW_ONE: "The piles are new.",
    Phase.ANSWER_REFEREE: "You may answer.",
    Phase.ANSWER_GOOOAL: "You may answer.",
}


def _parts(deck: CardList, card: int) -> tuple[str, str, str]:
    """A card's team or symbol, its colour, and its number if it has one."""
    colour, name = deck.colours[deck.cards[card].colour], deck.name(card)
    if card >= len(deck.teams) * TEAM_SIZE:
        return name.removeprefix(f"{colour} "), colour, ""
    return deck.teams[card // TEAM_SIZE], colour, f" {deck.cards[card].number}"


def _listed(deck: CardList, cards: list[int], own_team: int | None = None) -> str:
    """With `own_team` it is the viewer's hand, which has every number."""
    words, last = [], None
    for card, copies in groupby(cards):
        family, colour, number = _parts(deck, card)
        if number and own_team is None:
            colours = [deck.cards[mate].colour for mate in team_cards(card // TEAM_SIZE)]
            number *= colours.count(deck.cards[card].colour) > 1
        words += [family] * (family != last) + [colour + number]
        if card // TEAM_SIZE == own_team:
            words.append(f"#{card % TEAM_SIZE + 1}")
        if (count := len([*copies])) > 1:
            words.append(f"x{count}")
        last = family
    return " ".join(words)


def _manager(words: Words, seat_view: SeatView, place: int) -> str:
    view, team = seat_view.view, int(seat_view.view["team"][place].argmax())
    notes = [f"{seat_view.name_at(place) if place else 'You'} {words.deck.teams[team]}"]
    notes += ["dealer"] * int(view["dealer"][place])
    notes += [f"wins {view['wins'][place]}"] if view["wins"][place] else []
    backs = [(words.back(back), n) for back, n in enumerate(view["backs"][place]) if n]
    placed = [team * TEAM_SIZE + player for player in cards_in(view["placed"][place])]
    lists = {
        # The viewer's own backs follow from its hand.
        f"{view['cards'][place]} backs": " ".join(
            b + f" x{n}" * int(n > 1) for b, n in backs if place
        ),
        "placed": _listed(words.deck, placed),
        "known": _listed(words.deck, cards_in(view["known"][place])),
    }
    return ", ".join(notes + [f"{name} {cards}" for name, cards in lists.items() if cards])


def _pile(words: Words, seat_view: SeatView, pile: int) -> str:
    size, back = seat_view.view["pile_sizes"][pile], seat_view.view["pile_backs"][pile].argmax()
    return f"{PILE_NAMES[pile]} {size}" + (f" {words.back(int(back))}" if size else "")


def describe(seat_view: SeatView, words: Words) -> str:
    view, deck = seat_view.view, words.deck
    hand = cards_in(view["hand_players"], view["hand_specials"])
    lists = {
        "Elsewhere": _listed(deck, text.unlocated(seat_view)),
        "Piles": ", ".join(_pile(words, seat_view, pile) for pile in range(len(PILE_NAMES))),
        "Under": _listed(deck, cards_in(view["discarded_players"], view["discarded_specials"])),
        "Top": ", ".join(deck.names(cards_in(view["top"]))),
        "Hand": _listed(deck, hand, int(view["team"][0].argmax())),
    }
    lines = [
        text.direction(seat_view),
        *(_manager(words, seat_view, place) for place in range(seat_view.seats)),
        *(f"{name}: {cards}" for name, cards in lists.items() if cards),
        *text.pending(seat_view),
    ]
    if view["offer"].any():
        lines.append(text.task(seat_view))
    elif view["deciding"]:
        lines.append(_EXPLAINED.get(Phase(int(view["phase"].argmax()))))
    return "\n".join(filter(None, lines))
