"""Champion: the runs in the hand, and what the backs say about the piles and the next seat."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.games.champion.heuristic import runs
from touchline.agents.games.champion.heuristic.runs import NO_TEAM, PLAYERS_HELD
from touchline.agents.policy.feature_sets import copy_values, feature_record, first_set, set_from
from touchline.envs.champion.actions import ACTIONS, FACES, PILES
from touchline.envs.champion.cards import (
    BACKS,
    FAMILY,
    KINDS,
    MAX_CARDS,
    MAX_COLOURS,
    NO_CARD,
    PLAIN_BACK,
    PLAYER_CARDS,
    PLAYERS,
    SPECIAL_KINDS,
    TEAM_SIZE,
    WORDS,
    Symbol,
    is_special,
    symbol_of,
)
from touchline.envs.champion.observation import CARD_SET, VIEW
from touchline.envs.champion.rules.matching import links_to, matches_to
from touchline.envs.champion.state import DECK, Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array, Code, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import as_record, clear, copy, scratch
from touchline.envs.core.compiled.simd import load_singles


class Kind(Code):
    PLACE = 0
    DIRECTION = 1
    TURN_UP = 2
    DRAW = 3
    RESHUFFLE = 4
    DECLINE = 5
    END_TURN = 6
    OFFER = 7
    GIVE = 8
    PLAY = 9


CARD = feature_record(
    "own theirs family_held links_held colour_held colour_specials "
    "run stranded free_run free_stranded goes_out followed run_followed run_kept",
    symbol=len(Symbol),
)
"""`followed` is the chance that the next seat holds a match, if the turn ends on this card. A
`free_run` leaves out the seat's own players."""
BACK = feature_record("plain own theirs held shown fits joins")
"""`fits` the top card and `joins` a card in hand are chances, over the unseen cards with it."""
MANAGER = feature_record(
    "cards nearness last_card plain kinds placed gathered four five wins_needed dealer"
)
VIEW_FEATURES = feature_record(
    "debt skips gifts collecting runs singles longest colours followed top_kept fewest_cards",
    phase=len(Phase),
    top_symbol=len(Symbol),
    specials=len(Symbol),
    unseen_specials=len(Symbol),
    me=MANAGER,
    follower=MANAGER,
    piles=(BACK, PILES),
)
MOVE_FEATURES = feature_record(
    "face_down their_cards their_wins", kind=len(Kind), card=CARD, back=BACK
)

_BLANK = np.dtype(
    [
        ("deck", DECK),
        ("seats", "i8"),
        *((name, "i8", (KINDS, WORDS)) for name in ("matches", "links")),
        ("by_back", "i8", (BACKS, WORDS)),
    ],
    align=True,
)
_SUMMARY = np.dtype(
    [
        ("hand", "i8", (WORDS,)),
        ("unseen", "i8", (BACKS, WORDS)),  # by back; the next seat's known cards are among them
        ("players", PLAYERS_HELD),
        ("joining", "i8", (WORDS,)),  # what links to a card in hand
        *((name, "i8") for name in ("follower", "team", "their_team", "top", "their_cards")),
        ("draws", [("back", "i4"), ("left", "i4")], (MAX_CARDS,)),  # that would make their hand
        ("deals", "f8"),  # the product of what is left for each of those
    ],
    align=True,
)


@entry
def _fill_tables(blanks: Array) -> None:
    blank = blanks[0]
    for card in range(KINDS):
        bits.add(blank.by_back[blank.deck.faces[card].back], card)
        for word in range(WORDS):
            blank.matches[card, word] = matches_to(blank.deck, card, word)
            blank.links[card, word] = links_to(blank.deck, card, word)


def blank_from(records: NDArray[Any]) -> NDArray[Any]:
    blank = np.zeros(1, _BLANK)
    blank["deck"], blank["seats"] = records["deck"], records["seats"]
    _fill_tables(blank)
    return blank


@inline_kernel
def _in_both(these: Array, those: Array) -> int:
    return int(bits.popcount(these[0] & those[0]) + bits.popcount(these[1] & those[1]))


@inline_kernel
def _total(numbers: Array) -> int:
    total = 0
    for index in range(len(numbers)):
        total += numbers[index]
    return total


@inline_kernel
def _find_unseen(blank: Record, seen: Record, summary: Record) -> None:
    cards, spare, last = blank.deck.cards, 0, 0
    for first in (0, 8, 16, SPECIAL_KINDS - 8):
        held = load_singles(seen.hand_specials, first, 8)
        left = load_singles(cards.copies, first, 8) - load_singles(
            seen.discarded_specials, first, 8
        )
        spare, last = spare | (left - held > 1.0) << first, last | (left - held > 0.0) << first
    summary.hand[0], high = set_from(seen.hand_players, 0), set_from(seen.hand_players, 64)
    summary.hand[1] = high | set_from(seen.hand_specials, 0) << PLAYER_CARDS - 64
    unseen = summary.unseen[0]
    for word in range(WORDS):
        gone = set_from(seen.discarded_players, 64 * word) | set_from(seen.top, 64 * word)
        unseen[word] = cards.kinds[word] & PLAYERS[word] & ~summary.hand[word] & ~gone
    unseen[1] |= spare << PLAYER_CARDS - 64 | last << PLAYER_CARDS - 64 & ~set_from(seen.top, 64)
    for place in range(blank.seats):
        block = seen.seats[place]
        placed = scratch(CARD_SET).words
        clear(placed)
        bits.add_word(placed, max(first_set(block.team), 0) * TEAM_SIZE, set_from(block.placed, 0))
        for word in range(WORDS):
            unseen[word] &= ~placed[word]
    low, high = unseen[0], unseen[1]
    for back in range(BACKS):
        summary.unseen[back, 0] = low & blank.by_back[back, 0]
        summary.unseen[back, 1] = high & blank.by_back[back, 1]


@kernel
def _summarize_cards(blank: Record, seen: Record, summary: Record) -> None:
    summary.follower, summary.top = blank.seats - 1 if seen.rightward else 1, first_set(seen.top)
    _find_unseen(blank, seen, summary)
    clear(summary.joining)
    for part in range(WORDS):
        kinds = summary.hand[part]
        while kinds:
            for word in range(WORDS):
                summary.joining[word] |= blank.links[64 * part + bits.lowest(kinds), word]
            kinds = bits.without_lowest(kinds)
    theirs, count, drawn, deals = seen.seats[summary.follower].backs, 0, 0, 1.0
    backs = set_from(theirs, 0)
    while backs and count < MAX_CARDS:
        back, draw = bits.lowest(backs), summary.draws[count]
        draw.back, draw.left = back, bits.count(summary.unseen[back]) - drawn
        count, done, deals = count + 1, drawn + 1 >= theirs[back], deals * max(draw.left, 1)
        backs, drawn = backs & backs - done, (drawn + 1) * (1 - done)
    summary.deals = deals
    summary.their_cards, collecting = count, True
    for place in range(blank.seats):
        collecting &= _total(seen.seats[place].placed) < TEAM_SIZE
    summary.team = first_set(seen.seats[0].team) if collecting else NO_TEAM
    summary.their_team = first_set(seen.seats[summary.follower].team) if collecting else NO_TEAM
    runs.list_players(blank.deck, summary.hand, summary.team, summary.players)


@inline_kernel
def _chance_to_follow(blank: Record, summary: Record, card: int) -> float:
    none = 1.0
    for draw in summary.draws[: summary.their_cards]:
        matches = _in_both(summary.unseen[draw.back], blank.matches[card])
        none *= max(draw.left - matches, 0)
    return float(1 - none / summary.deals)


@inline_kernel
def _matches_held(blank: Record, summary: Record, card: int) -> int:
    return _in_both(summary.hand, blank.matches[card])


@kernel
def _write_runs(blank: Record, seen: Record, summary: Record, card: int, out: Record) -> None:
    players, word, below = summary.players, card >> 6, (1 << (card & 63)) - 1
    first = bits.popcount(summary.hand[word] & below) + word * bits.popcount(summary.hand[0])
    if first < runs.MAX_LISTED and bits.has(summary.hand, card):  # they are listed in order
        run, stranded, last = runs.run_from(players, first, players.every)
        out.run, out.stranded = bits.popcount(run), bits.popcount(stranded)
        out.goes_out = out.run == seen.seats[0].cards
        if players.own:
            run, stranded, last = runs.run_from(players, first, players.every & ~players.own)
        out.free_run, out.free_stranded = bits.popcount(run), bits.popcount(stranded)
        out.links_held = bits.popcount(players.links[first])
        out.run_followed = _chance_to_follow(blank, summary, players.cards[last])
        out.run_kept = min(_matches_held(blank, summary, players.cards[last]) - 1, 4)


@kernel
def _write_card(blank: Record, seen: Record, summary: Record, card: int, out: Record) -> None:
    colour = blank.deck.faces[card].colour
    out.family_held = _in_both(summary.hand, FAMILY[card]) - 1
    out.colour_held = min(_in_both(summary.hand, blank.deck.by_colour[colour]) - 1, 4)
    specials = 0
    for symbol in range(len(out.symbol)):
        specials += seen.hand_specials[symbol * MAX_COLOURS + colour]
    out.colour_specials = specials
    out.followed = _chance_to_follow(blank, summary, card)
    if is_special(card):
        gifts = 0
        if symbol_of(card) == Symbol.AGENT:
            gifts = min(out.family_held + 1 + seen.gifts, bits.popcount(summary.players.every))
        out.symbol[symbol_of(card)], out.run = 1, out.family_held + 1 + gifts
        out.goes_out = out.run == seen.seats[0].cards
    else:
        team = card // TEAM_SIZE
        out.own, out.theirs = team == summary.team, team == summary.their_team
        _write_runs(blank, seen, summary, card, out)


@kernel
def _write_back(blank: Record, seen: Record, summary: Record, back: int, out: Record) -> None:
    if back < 0:
        return
    unseen = summary.unseen[back]
    each = 1 / max(bits.count(unseen), 1)
    out.plain, out.joins = back == PLAIN_BACK, each * _in_both(unseen, summary.joining)
    out.held = min(seen.seats[0].backs[back], 3)
    out.shown = min(seen.seats[summary.follower].backs[back], 3)
    if summary.team != NO_TEAM:
        out.own = each * _in_both(unseen, FAMILY[summary.team * TEAM_SIZE])
    if summary.their_team != NO_TEAM:
        out.theirs = each * _in_both(unseen, FAMILY[summary.their_team * TEAM_SIZE])
    if summary.top != NO_CARD:
        out.fits = each * _in_both(unseen, blank.matches[summary.top])


@kernel
def _write_manager(blank: Record, seen: Record, place: int, out: Record) -> None:
    block = seen.seats[place]
    team = max(first_set(block.team), 0)
    out.cards, out.nearness = min(block.cards, 12), 1 / max(block.cards, 1)
    out.last_card, out.plain = block.cards == 1, min(block.backs[PLAIN_BACK], 4)
    out.kinds = bits.popcount(set_from(block.backs[:PLAIN_BACK], 0))
    out.placed = out.gathered = _total(block.placed)
    if place == 0:
        out.gathered += _total(seen.hand_players[team * TEAM_SIZE : (team + 1) * TEAM_SIZE])
    elif blank.deck.faces[team * TEAM_SIZE + 1].back == team:
        out.gathered += block.backs[team]
    out.four, out.five = (out.gathered == TEAM_SIZE - 1, out.gathered == TEAM_SIZE)
    out.wins_needed, out.dealer = seen.rounds_to_win - block.wins, block.dealer


@kernel
def _write_hand(blank: Record, seen: Record, summary: Record, view: Record) -> None:
    players, left = summary.players, summary.players.every
    count = singles = longest = colours = 0
    while left:
        run = runs.run_from(players, bits.lowest(left), left)[0]
        count, singles = count + 1, singles + (bits.popcount(run) == 1)
        longest, left = max(longest, bits.popcount(run)), left & ~run
    for colour in range(MAX_COLOURS):
        colours += _in_both(summary.hand, blank.deck.by_colour[colour]) > 0
    view.runs, view.singles, view.longest, view.colours = count, singles, longest, colours
    for symbol in range(len(view.specials)):
        family = FAMILY[PLAYER_CARDS + symbol * MAX_COLOURS]
        view.specials[symbol] = _in_both(summary.hand, family)
        view.unseen_specials[symbol] = _in_both(summary.unseen[PLAIN_BACK], family)


@kernel
def _write_view(blank: Record, seen: Record, summary: Record, view: Record) -> None:
    view.debt, view.skips, view.gifts = seen.debt, seen.skips, seen.gifts
    view.collecting, view.fewest_cards = summary.team != NO_TEAM, 12
    copy_values(view.phase, seen.phase)
    _write_hand(blank, seen, summary, view)
    _write_manager(blank, seen, 0, view.me)
    _write_manager(blank, seen, summary.follower, view.follower)
    for place in range(1, blank.seats):
        view.fewest_cards = min(view.fewest_cards, seen.seats[place].cards)
    for pile in range(PILES):
        _write_back(blank, seen, summary, first_set(seen.pile_backs[pile]), view.piles[pile])
    if summary.top != NO_CARD:
        view.followed = _chance_to_follow(blank, summary, summary.top)
        view.top_kept = min(_matches_held(blank, summary, summary.top), 4)
        if is_special(summary.top):
            view.top_symbol[symbol_of(summary.top)] = 1


@kernel
def _write_move(
    blank: Record, seen: Record, summary: Record, view: Record, action: int, move: Record
) -> None:
    kind: int
    card, place = NO_CARD, 0
    if action >= ACTIONS.play:
        kind, card = Kind.PLAY, action - ACTIONS.play
    elif action >= ACTIONS.give:
        kind, card = Kind.GIVE, action - ACTIONS.give
    elif action >= ACTIONS.offer:
        kind, place = Kind.OFFER, min(1 + (action - ACTIONS.offer) // FACES, blank.seats - 1)
        move.face_down = (action - ACTIONS.offer) % FACES
    elif action >= ACTIONS.reshuffle:
        kind, move.card.followed = Kind.RESHUFFLE + action - ACTIONS.reshuffle, view.followed
    elif action >= ACTIONS.turn_up:
        kind = Kind.DRAW if action >= ACTIONS.draw else Kind.TURN_UP
        copy(move.back, view.piles[(action - ACTIONS.turn_up) % PILES])
    elif action >= ACTIONS.direction:
        kind, place = Kind.DIRECTION, 1 if action == ACTIONS.direction else blank.seats - 1
    else:
        kind, card = Kind.PLACE, max(first_set(seen.seats[0].team), 0) * TEAM_SIZE + action
    move.kind[kind] = 1
    if place:
        move.their_cards, move.their_wins = seen.seats[place].cards, seen.seats[place].wins
    if card != NO_CARD:
        _write_card(blank, seen, summary, card, move.card)
        move.back.shown = min(seen.seats[summary.follower].backs[blank.deck.faces[card].back], 3)


@kernel
def write(blank: Record, row: Array, legal: Array, view: Array, moves: Array) -> None:
    seen, summary, out = (as_record(row, VIEW), scratch(_SUMMARY), as_record(view, VIEW_FEATURES))
    _summarize_cards(blank, seen, summary)
    _write_view(blank, seen, summary, out)
    for index in range(len(legal)):
        _write_move(blank, seen, summary, out, legal[index], as_record(moves[index], MOVE_FEATURES))
