"""A seat's view in few tokens."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from touchline.envs.booked.render import text
from touchline.envs.booked.render.text import DecodedView, Manager
from touchline.envs.booked.state import Phase

ABBREVIATIONS = {
    "GK ": "G",
    "DEF ": "D",
    "MID ": "M",
    "FWD ": "F",
    "draws from the deck": "draws blind",
    "a window for instants is open": "instants",
}
KEY = (
    "A player is a position's first letter and a rating, after the last nation named: `Spain G8 "
    "F6*` is Spain GK 8 and a booked Spain FWD 6. A manager's line has the cards in hand, those of "
    "them that are `known` to all, and the pitch. The discards and the stack start at the top. "
    "`Buried` cards end the first deck. The second deck's cards are `among` those listed, and "
    "`old` cards have been in hands since the first deck. `At most 2 old, 1 new` says how many of "
    "a hand's unknown cards can predate the second deck, and how many can come from it. Empty "
    "lists are left out."
)


def _listed(seen: DecodedView, cards: list[int], tally: bool = True) -> str:
    players, parts = seen.cards.players, []
    for nation, run in groupby(cards, lambda c: players[c].nation if c < len(players) else None):
        if nation is not None:
            labels = (_label(seen, card) for card in run)
            parts.append(" ".join([seen.cards.nations[nation], *labels]))
        elif tally:
            counts = Counter(seen.cards.named(run))
            parts.append(", ".join(name + f" x{n}" * (n > 1) for name, n in counts.items()))
        else:
            parts.append(", ".join(seen.cards.named(run)))
    return " ".join(parts)


def _label(seen: DecodedView, card: int) -> str:
    player = seen.cards.players[card]
    return f"{player.role.name[0]}{player.rating}{player.mark}{'*' * (card in seen.booked)}"


def _manager(seen: DecodedView, manager: Manager) -> str:
    own = seen.is_viewer(manager)
    notes = [f"Your hand: {_listed(seen, seen.hand) or 'none'}"]
    notes = notes if own else [f"{manager.name} holds {manager.held}"]
    if manager.known:
        notes.append(f"known {_listed(seen, manager.known)}")
    if manager.most_old:
        notes.append(f"at most {manager.most_old} old, {manager.most_new} new")
    if manager.pitch:
        notes.append(f"pitch {_listed(seen, manager.pitch)}")
    return "; ".join(notes)


def _piles(seen: DecodedView) -> Iterator[str]:
    yield f"{'Second deck' if seen.second_deck else 'Deck'} {seen.deck_size}"
    second = seen.second_deck and seen.deck_size
    piles = {
        "Among": _listed(seen, seen.pool) if second else "",
        "Old": _listed(seen, seen.held_since_first_deck()) if second else "",
        "Buried": "" if seen.second_deck else _listed(seen, seen.buried, tally=False),
        "Discards": _listed(seen, seen.discards, tally=False),
        "Spent": _listed(seen, seen.spent),
    }
    yield from (f"{name}: {cards}" for name, cards in piles.items() if cards)


def describe(seen: DecodedView) -> str:
    lines = [text.situation(seen), *_piles(seen), *(_manager(seen, one) for one in seen.managers)]
    if seen.stack:
        lines.append(f"Stack: {'; '.join(text.pending_in_words(seen, one) for one in seen.stack)}")
    is_plain = seen.phase in (Phase.TURN, Phase.WINDOW) and seen.begun is None and seen.may_start
    if seen.deciding and not is_plain:  # otherwise the situation and the moves say it all
        lines.append(text.prompt(seen))
    return "\n".join(lines)
