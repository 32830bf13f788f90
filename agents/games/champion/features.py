"""Champion: the runs in the hand, and what the backs say about the piles and the next seat."""

import numpy as np

from touchline.agents.games.champion.heuristic import runs
from touchline.agents.games.champion.heuristic.runs import NO_TEAM, PLAYERS_HELD
from touchline.agents.policy.feature_sets import copy_values, feature_record, first_set
from touchline.envs.champion.actions import ACTIONS, FACES, PILES
from touchline.envs.champion.cards import (
    BACKS,
    FAMILY,
    KINDS,
    MAX_COLOURS,
    NO_CARD,
    PLAIN_BACK,
    PLAYER_CARDS,
    TEAM_SIZE,
    WORDS,
    Symbol,
    is_special,
    symbol_of,
)
from touchline.envs.champion.observation import CARD_SET, VIEW
from touchline.envs.champion.rules.matching import links_to, matches_to
from touchline.envs.champion.state import Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import Array, Code, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import as_record, clear, copy, scratch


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

_SUMMARY = np.dtype(
    [
        ("hand", "i8", (WORDS,)),
        ("unseen", "i8", (BACKS, WORDS)),  # by back; the next seat's known cards are among them
        ("players", PLAYERS_HELD),
        ("joining", "i8", (WORDS,)),  # what links to a card in hand
        *((name, "i8") for name in ("follower", "team", "their_team", "top", "their_backs")),
    ],
    align=True,
)


@inline_kernel
def _in_both(these: Array, those: Array) -> int:
    return int(bits.popcount(these[0] & those[0]) + bits.popcount(these[1] & those[1]))


@inline_kernel
def _total(numbers: Array) -> int:
    total = 0
    for index in range(len(numbers)):
        total += numbers[index]
    return total


@kernel
def _summarize_cards(blank: Record, seen: Record, summary: Record) -> None:
    deck, collecting = blank.deck, True
    summary.follower, summary.top = blank.seats - 1 if seen.rightward else 1, first_set(seen.top)
    for card in range(KINDS):
        if is_special(card):
            kind = card - PLAYER_CARDS
            held, gone = seen.hand_specials[kind], seen.discarded_specials[kind]
            left = deck.cards.copies[kind] - held - gone
        else:
            held, gone = seen.hand_players[card], seen.discarded_players[card]
            left = bits.has(deck.cards.kinds, card) - held - gone
        # Without branches, which the processor could not guess.
        word, bit, is_unseen = card >> 6, card & 63, left > (card == summary.top)
        summary.hand[word] |= (held != 0) << bit
        summary.unseen[deck.faces[card].back, word] |= is_unseen << bit
    for part in range(WORDS):
        kinds = summary.hand[part]
        while kinds:
            for word in range(WORDS):
                summary.joining[word] |= links_to(deck, 64 * part + bits.lowest(kinds), word)
            kinds = bits.without_lowest(kinds)
    for back in range(BACKS):
        summary.their_backs |= (seen.seats[summary.follower].backs[back] > 0) << back
    for place in range(blank.seats):
        block = seen.seats[place]
        collecting &= _total(block.placed) < TEAM_SIZE
        for player in range(TEAM_SIZE):
            card = max(first_set(block.team), 0) * TEAM_SIZE + player
            if block.placed[player]:
                bits.remove(summary.unseen[deck.faces[card].back], card)
    summary.team = first_set(seen.seats[0].team) if collecting else NO_TEAM
    summary.their_team = first_set(seen.seats[summary.follower].team) if collecting else NO_TEAM
    runs.list_players(deck, summary.hand, summary.team, summary.players)


@kernel
def _matching(blank: Record, card: int, matches: Array) -> None:
    for word in range(WORDS):
        matches[word] = matches_to(blank.deck, card, word)


@kernel
def _chance_to_follow(blank: Record, seen: Record, summary: Record, card: int) -> float:
    matches, none = scratch(CARD_SET).words, 1.0
    _matching(blank, card, matches)
    backs = summary.their_backs
    while backs:
        back, backs = bits.lowest(backs), bits.without_lowest(backs)
        unseen = summary.unseen[back]
        for drawn in range(seen.seats[summary.follower].backs[back]):
            left = bits.count(unseen) - drawn
            none *= max(left - _in_both(unseen, matches), 0) / max(left, 1)
    return 1 - none


@kernel
def _matches_held(blank: Record, summary: Record, card: int) -> int:
    matches = scratch(CARD_SET).words
    _matching(blank, card, matches)
    return _in_both(summary.hand, matches)


@kernel
def _write_runs(blank: Record, seen: Record, summary: Record, card: int, out: Record) -> None:
    players = summary.players
    for first in range(bits.popcount(players.every)):
        if players.cards[first] == card:
            run, stranded, _ = runs.run_from(players, first, players.every)
            out.run, out.stranded = bits.popcount(run), bits.popcount(stranded)
            out.goes_out = out.run == seen.seats[0].cards
            run, stranded, last = runs.run_from(players, first, players.every & ~players.own)
            out.free_run, out.free_stranded = bits.popcount(run), bits.popcount(stranded)
            out.links_held = bits.popcount(players.links[first])
            out.run_followed = _chance_to_follow(blank, seen, summary, players.cards[last])
            out.run_kept = min(_matches_held(blank, summary, players.cards[last]) - 1, 4)


@kernel
def _write_card(blank: Record, seen: Record, summary: Record, card: int, out: Record) -> None:
    colour = blank.deck.faces[card].colour
    out.family_held = _in_both(summary.hand, FAMILY[card]) - 1
    out.colour_held = min(_in_both(summary.hand, blank.deck.by_colour[colour]) - 1, 4)
    for symbol in range(len(out.symbol)):
        out.colour_specials += seen.hand_specials[symbol * MAX_COLOURS + colour]
    out.followed = _chance_to_follow(blank, seen, summary, card)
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
    unseen, matches = summary.unseen[back], scratch(CARD_SET).words
    each = 1 / max(bits.count(unseen), 1)
    out.plain, out.joins = back == PLAIN_BACK, each * _in_both(unseen, summary.joining)
    out.held = min(seen.seats[0].backs[back], 3)
    out.shown = min(seen.seats[summary.follower].backs[back], 3)
    if summary.team != NO_TEAM:
        out.own = each * _in_both(unseen, FAMILY[summary.team * TEAM_SIZE])
    if summary.their_team != NO_TEAM:
        out.theirs = each * _in_both(unseen, FAMILY[summary.their_team * TEAM_SIZE])
    if summary.top != NO_CARD:
        _matching(blank, summary.top, matches)
        out.fits = each * _in_both(unseen, matches)


@kernel
def _write_manager(blank: Record, seen: Record, place: int, out: Record) -> None:
    block = seen.seats[place]
    team = max(first_set(block.team), 0)
    out.cards, out.nearness = min(block.cards, 12), 1 / max(block.cards, 1)
    out.last_card, out.plain = block.cards == 1, min(block.backs[PLAIN_BACK], 4)
    for back in range(PLAIN_BACK):
        out.kinds += block.backs[back] > 0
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
    while left:
        run = runs.run_from(players, bits.lowest(left), left)[0]
        view.runs += 1
        view.singles += bits.popcount(run) == 1
        view.longest, left = max(view.longest, bits.popcount(run)), left & ~run
    for colour in range(MAX_COLOURS):
        view.colours += _in_both(summary.hand, blank.deck.by_colour[colour]) > 0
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
        view.followed = _chance_to_follow(blank, seen, summary, summary.top)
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
    clear(summary)
    _summarize_cards(blank, seen, summary)
    _write_view(blank, seen, summary, out)
    for index in range(len(legal)):
        _write_move(blank, seen, summary, out, legal[index], as_record(moves[index], MOVE_FEATURES))
