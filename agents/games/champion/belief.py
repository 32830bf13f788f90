"""Champion: a hidden hand, and above all the cards in it that its holder could have laid."""

from touchline.agents.policy.feature_sets import feature_record
from touchline.agents.search.beliefs import count_events, event
from touchline.envs.champion import cards
from touchline.envs.champion.cards import MAX_COLOURS, NO_CARD, PLAYER_CARDS, WORDS, Symbol
from touchline.envs.champion.rules.default_deck import deck_of
from touchline.envs.champion.rules.matching import links_to, matches_to, placeable
from touchline.envs.champion.state import News
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Array, Record, State, kernel
from touchline.envs.core.compiled.memory import as_record
from touchline.envs.core.compiled.record import NEWS_KEPT

FIT = feature_record("seen matches plain_matches links")
"""How the hand fits one card, if the latest events show which. Its own team is not `plain`."""
FEATURES = feature_record(
    "held seats own placed colours singles discards",
    symbols=len(Symbol),
    top=FIT,
    drew_on=FIT,
    played_on=FIT,
    stopped_at=FIT,
    own_events=len(News) + 1,
    other_events=len(News) + 1,
)


@kernel
def _write_fit(state: State, manager: Record, card: int, out: Record) -> None:
    out.seen = card != NO_CARD
    out.matches = out.plain_matches = out.links = 0
    for word in range(WORDS * (card != NO_CARD)):
        held = manager.hand.kinds[word]
        matches = held & matches_to(deck_of(state), card, word)
        plain = cards.PLAYERS[word] & ~cards.FAMILY[manager.team * cards.TEAM_SIZE, word]
        out.matches += bits.popcount(matches)
        out.plain_matches += bits.popcount(matches & plain)
        out.links += bits.popcount(held & links_to(deck_of(state), card, word))


@kernel
def _write_last_moves(state: State, holder: int, out: Record) -> None:
    """The top card is known from the first that the events show, or all along if they show none."""
    top, manager, laying = int(state.top), state.managers[holder], False
    for age in range(NEWS_KEPT):
        kind = event(state, age)[0]
        top = NO_CARD if kind == News.PLAYED or kind == News.TURNED_UP else top
    drew_on = played_on = stopped_at = NO_CARD
    for age in range(NEWS_KEPT - 1, -1, -1):
        kind, seat, card, _ = event(state, age)
        if kind == News.DEALT:
            drew_on = played_on = stopped_at = top = NO_CARD
        elif seat == holder and kind == News.DREW:
            drew_on = top
        elif seat == holder and kind == News.PLAYED:
            played_on, stopped_at = played_on if laying else top, card
        laying = seat == holder and kind == News.PLAYED
        top = card if kind == News.PLAYED or kind == News.TURNED_UP else top
    _write_fit(state, manager, drew_on, out.drew_on)
    _write_fit(state, manager, played_on, out.played_on)
    _write_fit(state, manager, stopped_at, out.stopped_at)


@kernel
def _write_hand(state: State, hand: Record, out: Record) -> None:
    colours = 0
    for word in range(WORDS):
        kinds = hand.kinds[word]
        while kinds:
            card, kinds = 64 * word + bits.lowest(kinds), bits.without_lowest(kinds)
            colours |= 1 << deck_of(state).faces[card].colour
            linked = 0
            for other in range(WORDS):
                linked += bits.popcount(hand.kinds[other] & links_to(deck_of(state), card, other))
            out.singles += linked == 1 and card < PLAYER_CARDS
    for special in range(len(hand.copies)):
        out.symbols[special // MAX_COLOURS] += hand.copies[special]
    out.colours = bits.popcount(colours)


def write(state: State, holder: int, features: Array) -> None:
    out, manager = as_record(features, FEATURES), state.managers[holder]
    out.held, out.seats, out.discards = manager.held, state.seats, bits.count(state.discards.kinds)
    out.own, out.placed = bits.popcount(placeable(manager)), bits.popcount(manager.placed)
    _write_hand(state, manager.hand, out)
    _write_fit(state, manager, state.top, out.top)
    _write_last_moves(state, holder, out)
    count_events(state, holder, out.own_events, out.other_events)
