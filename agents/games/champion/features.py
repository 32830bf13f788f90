"""Champion: the runs in the hand, and what the backs say about the piles and the next seat."""

import numpy as np

from touchline.agents.games.champion.heuristic.runs import (
    NO_TEAM,
    PLAYERS_HELD,
    list_players,
    run_from,
)
from touchline.agents.network.feature_sets import facts, hot, transcribe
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


CARD = facts(
    "own theirs family_held links_held colour_held colour_specials "
    "run stranded free_run free_stranded goes_out followed run_followed run_kept",
    symbol=len(Symbol),
)
"""`followed` is the chance that the next seat holds a match, if the turn ends on this card. A
`free_run` leaves out the seat's own players."""
BACK = facts("plain own theirs held shown fits joins")
"""`fits` the top card and `joins` a card in hand are chances, over the unseen cards with it."""
MANAGER = facts("cards nearness last_card plain kinds placed gathered four five wins_needed dealer")
VIEW_FACTS = facts(
    "debt skips gifts collecting runs singles longest colours followed top_kept fewest_cards",
    phase=len(Phase),
    top_symbol=len(Symbol),
    specials=len(Symbol),
    unseen_specials=len(Symbol),
    me=MANAGER,
    follower=MANAGER,
    piles=(BACK, PILES),
)
MOVE_FACTS = facts("face_down their_cards their_wins", kind=len(Kind), card=CARD, back=BACK)

_STUDY = np.dtype(
    [
        ("hand", "i8", (WORDS,)),
        ("unseen", "i8", (BACKS, WORDS)),  # by back; the next seat's known cards are among them
        ("players", PLAYERS_HELD),
        ("joining", "i8", (WORDS,)),  # what links to a card in hand
        *((name, "i8") for name in ("follower", "team", "their_team", "top")),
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
def _study_cards(table: Record, seen: Record, study: Record) -> None:
    deck, collecting = table.deck, True
    study.follower, study.top = table.seats - 1 if seen.rightward else 1, hot(seen.top)
    for card in range(KINDS):
        if is_special(card):
            kind = card - PLAYER_CARDS
            held, gone = seen.hand_specials[kind], seen.discarded_specials[kind]
            left = deck.cards.copies[kind] - held - gone
        else:
            held, gone = seen.hand_players[card], seen.discarded_players[card]
            left = bits.has(deck.cards.kinds, card) - held - gone
        if held:
            bits.add(study.hand, card)
            for word in range(WORDS):
                study.joining[word] |= links_to(deck, card, word)
        if left > (card == study.top):
            bits.add(study.unseen[deck.faces[card].back], card)
    for place in range(table.seats):
        block = seen.seats[place]
        collecting &= _total(block.placed) < TEAM_SIZE
        for player in range(TEAM_SIZE):
            card = max(hot(block.team), 0) * TEAM_SIZE + player
            if block.placed[player]:
                bits.remove(study.unseen[deck.faces[card].back], card)
    study.team = hot(seen.seats[0].team) if collecting else NO_TEAM
    study.their_team = hot(seen.seats[study.follower].team) if collecting else NO_TEAM
    list_players(deck, study.hand, study.team, study.players)


@kernel
def _matching(table: Record, card: int, matches: Array) -> None:
    for word in range(WORDS):
        matches[word] = matches_to(table.deck, card, word)


@kernel
def _chance_to_follow(table: Record, seen: Record, study: Record, card: int) -> float:
    matches, none = scratch(CARD_SET).words, 1.0
    _matching(table, card, matches)
    for back in range(BACKS):
        unseen = study.unseen[back]
        for drawn in range(seen.seats[study.follower].backs[back]):
            left = bits.count(unseen) - drawn
            none *= max(left - _in_both(unseen, matches), 0) / max(left, 1)
    return 1 - none


@kernel
def _matches_held(table: Record, study: Record, card: int) -> int:
    matches = scratch(CARD_SET).words
    _matching(table, card, matches)
    return _in_both(study.hand, matches)


@kernel
def _write_runs(table: Record, seen: Record, study: Record, card: int, told: Record) -> None:
    players = study.players
    for first in range(bits.popcount(players.every)):
        if players.cards[first] == card:
            run, stranded, _ = run_from(players, first, players.every)
            told.run, told.stranded = bits.popcount(run), bits.popcount(stranded)
            told.goes_out = told.run == seen.seats[0].cards
            run, stranded, last = run_from(players, first, players.every & ~players.own)
            told.free_run, told.free_stranded = bits.popcount(run), bits.popcount(stranded)
            told.links_held = bits.popcount(players.links[first])
            told.run_followed = _chance_to_follow(table, seen, study, players.cards[last])
            told.run_kept = min(_matches_held(table, study, players.cards[last]) - 1, 4)


@kernel
def _write_card(table: Record, seen: Record, study: Record, card: int, told: Record) -> None:
    colour = table.deck.faces[card].colour
    told.family_held = _in_both(study.hand, FAMILY[card]) - 1
    told.colour_held = min(_in_both(study.hand, table.deck.by_colour[colour]) - 1, 4)
    for symbol in range(len(told.symbol)):
        told.colour_specials += seen.hand_specials[symbol * MAX_COLOURS + colour]
    told.followed = _chance_to_follow(table, seen, study, card)
    if is_special(card):
        gifts = 0
        if symbol_of(card) == Symbol.AGENT:
            gifts = min(told.family_held + 1 + seen.gifts, bits.popcount(study.players.every))
        told.symbol[symbol_of(card)], told.run = 1, told.family_held + 1 + gifts
        told.goes_out = told.run == seen.seats[0].cards
    else:
        team = card // TEAM_SIZE
        told.own, told.theirs = team == study.team, team == study.their_team
        _write_runs(table, seen, study, card, told)


@kernel
def _write_back(table: Record, seen: Record, study: Record, back: int, told: Record) -> None:
    if back < 0:
        return
    unseen, matches = study.unseen[back], scratch(CARD_SET).words
    each = 1 / max(bits.count(unseen), 1)
    told.plain, told.joins = back == PLAIN_BACK, each * _in_both(unseen, study.joining)
    told.held = min(seen.seats[0].backs[back], 3)
    told.shown = min(seen.seats[study.follower].backs[back], 3)
    if study.team != NO_TEAM:
        told.own = each * _in_both(unseen, FAMILY[study.team * TEAM_SIZE])
    if study.their_team != NO_TEAM:
        told.theirs = each * _in_both(unseen, FAMILY[study.their_team * TEAM_SIZE])
    if study.top != NO_CARD:
        _matching(table, study.top, matches)
        told.fits = each * _in_both(unseen, matches)


@kernel
def _write_manager(table: Record, seen: Record, place: int, told: Record) -> None:
    block = seen.seats[place]
    team = max(hot(block.team), 0)
    told.cards, told.nearness = min(block.cards, 12), 1 / max(block.cards, 1)
    told.last_card, told.plain = block.cards == 1, min(block.backs[PLAIN_BACK], 4)
    for back in range(PLAIN_BACK):
        told.kinds += block.backs[back] > 0
    told.placed = told.gathered = _total(block.placed)
    if place == 0:
        told.gathered += _total(seen.hand_players[team * TEAM_SIZE : (team + 1) * TEAM_SIZE])
    elif table.deck.faces[team * TEAM_SIZE + 1].back == team:
        told.gathered += block.backs[team]
    told.four, told.five = told.gathered == TEAM_SIZE - 1, told.gathered == TEAM_SIZE
    told.wins_needed, told.dealer = seen.rounds_to_win - block.wins, block.dealer


@kernel
def _write_hand(table: Record, seen: Record, study: Record, view: Record) -> None:
    players, left = study.players, study.players.every
    while left:
        run = run_from(players, bits.lowest(left), left)[0]
        view.runs += 1
        view.singles += bits.popcount(run) == 1
        view.longest, left = max(view.longest, bits.popcount(run)), left & ~run
    for colour in range(MAX_COLOURS):
        view.colours += _in_both(study.hand, table.deck.by_colour[colour]) > 0
    for symbol in range(len(view.specials)):
        family = FAMILY[PLAYER_CARDS + symbol * MAX_COLOURS]
        view.specials[symbol] = _in_both(study.hand, family)
        view.unseen_specials[symbol] = _in_both(study.unseen[PLAIN_BACK], family)


@kernel
def _write_view(table: Record, seen: Record, study: Record, view: Record) -> None:
    view.debt, view.skips, view.gifts = seen.debt, seen.skips, seen.gifts
    view.collecting, view.fewest_cards = study.team != NO_TEAM, 12
    transcribe(view.phase, seen.phase)
    _write_hand(table, seen, study, view)
    _write_manager(table, seen, 0, view.me)
    _write_manager(table, seen, study.follower, view.follower)
    for place in range(1, table.seats):
        view.fewest_cards = min(view.fewest_cards, seen.seats[place].cards)
    for pile in range(PILES):
        _write_back(table, seen, study, hot(seen.pile_backs[pile]), view.piles[pile])
    if study.top != NO_CARD:
        view.followed = _chance_to_follow(table, seen, study, study.top)
        view.top_kept = min(_matches_held(table, study, study.top), 4)
        if is_special(study.top):
            view.top_symbol[symbol_of(study.top)] = 1


@kernel
def _write_move(
    table: Record, seen: Record, study: Record, view: Record, action: int, move: Record
) -> None:
    kind: int
    card, place = NO_CARD, 0
    if action >= ACTIONS.play:
        kind, card = Kind.PLAY, action - ACTIONS.play
    elif action >= ACTIONS.give:
        kind, card = Kind.GIVE, action - ACTIONS.give
    elif action >= ACTIONS.offer:
        kind, place = Kind.OFFER, min(1 + (action - ACTIONS.offer) // FACES, table.seats - 1)
        move.face_down = (action - ACTIONS.offer) % FACES
    elif action >= ACTIONS.reshuffle:
        kind, move.card.followed = Kind.RESHUFFLE + action - ACTIONS.reshuffle, view.followed
    elif action >= ACTIONS.turn_up:
        kind = Kind.DRAW if action >= ACTIONS.draw else Kind.TURN_UP
        copy(move.back, view.piles[(action - ACTIONS.turn_up) % PILES])
    elif action >= ACTIONS.direction:
        kind, place = Kind.DIRECTION, 1 if action == ACTIONS.direction else table.seats - 1
    else:
        kind, card = Kind.PLACE, max(hot(seen.seats[0].team), 0) * TEAM_SIZE + action
    move.kind[kind] = 1
    if place:
        move.their_cards, move.their_wins = seen.seats[place].cards, seen.seats[place].wins
    if card != NO_CARD:
        _write_card(table, seen, study, card, move.card)
        move.back.shown = min(seen.seats[study.follower].backs[table.deck.faces[card].back], 3)


@kernel
def write(table: Record, row: Array, legal: Array, view: Array, moves: Array) -> None:
    seen, study, told = as_record(row, VIEW), scratch(_STUDY), as_record(view, VIEW_FACTS)
    clear(study)
    _study_cards(table, seen, study)
    _write_view(table, seen, study, told)
    for index in range(len(legal)):
        _write_move(table, seen, study, told, legal[index], as_record(moves[index], MOVE_FACTS))
