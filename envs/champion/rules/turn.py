"""What a seat does in its turn: lay, place, give, draw and pass."""

from touchline.envs.champion.actions import FACES
from touchline.envs.champion.cards import (
    CUPS,
    FULL_TEAM,
    TEAM_SIZE,
    Symbol,
    add_card,
    is_special,
    symbol_of,
)
from touchline.envs.champion.rules import knowledge, piles, setup
from touchline.envs.champion.rules.matching import can_give, holds_any, set_top
from touchline.envs.champion.rules.setup import opponent, start_turn
from touchline.envs.champion.state import GOOOAL_DRAWS, NO_OFFER, News, Phase
from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.record import announce, places_between, seat_after


@inline_kernel
def lay(game: Record, card: int) -> None:
    """Put a card on the discards; linked cards may follow (H5, H6)."""
    if game.phase == Phase.ANSWER_REFEREE:
        _announce_skipped(game, _turns_to_asked(game) - 1)
    manager = game.managers[game.seat]
    piles.remove_from_hand(game, game.seat, card)
    add_card(game.discards, game.top)
    set_top(game, card)
    game.turn, game.phase, game.passes = game.seat, Phase.COMBINE, 0
    announce(game, News.PLAYED, game.seat, card, 0)
    if is_special(card):
        knowledge.see_special_laid(game, card)
        _take_effect(game, symbol_of(card))
    if manager.held == 0:
        setup.win_by_empty_hand(game)
    elif not (holds_any(manager, game.links) or can_give(game, manager)):
        end_turn(game)


@inline_kernel
def _take_effect(game: Record, symbol: int) -> None:
    """Referees (H8), Goooals (H9) and Agents (H11) add up; the other two cancel (H10, H12)."""
    if symbol == Symbol.REFEREE:
        game.skips = min(game.skips + 1, game.seats - 1)
    elif symbol == Symbol.GOOOAL:
        game.debt += GOOOAL_DRAWS
    elif symbol == Symbol.AGENT:
        game.gifts += 1
    else:
        game.debt, game.skips = 0, 0


@inline_kernel
def end_turn(game: Record) -> None:
    game.gifts = 0
    if game.skips > 0:
        _ask_for_cup(game, 1)
    elif game.debt > 0:
        game.seat, game.phase = opponent(game, game.turn, 1), Phase.ANSWER_GOOOAL
    else:
        start_turn(game, opponent(game, game.turn, 1))


@kernel
def _ask_for_cup(game: Record, first: int) -> None:
    """Ask the Referees' victims in order, from number `first`; skip them if none answers (H8).

    Only `game.seat` changes from one victim to the next, so no view shows who is asked.
    """
    for turns in range(first, game.skips + 1):
        victim = opponent(game, game.turn, turns)
        if holds_any(game.managers[victim], CUPS):
            game.seat, game.phase = victim, Phase.ANSWER_REFEREE
            return
    _announce_skipped(game, game.skips)
    start_turn(game, opponent(game, game.turn, game.skips + 1))
    game.skips = 0


@inline_kernel
def _turns_to_asked(game: Record) -> int:
    places = places_between(game, game.turn, game.seat)
    return int(game.seats - places if game.rightward else places)


@kernel
def _announce_skipped(game: Record, victims: int) -> None:
    skipped = 0
    for turns in range(1, victims + 1):
        skipped |= 1 << opponent(game, game.turn, turns)
    if skipped:
        announce(game, News.SKIPPED, game.turn, skipped, 0)


@kernel
def place(game: Record, player: int) -> None:
    """Put a player of one's own team in front of oneself (H13)."""
    manager = game.managers[game.seat]
    card = manager.team * TEAM_SIZE + player
    piles.remove_from_hand(game, game.seat, card)
    manager.placed |= 1 << player
    game.phase, game.passes = Phase.PLACE, 0
    announce(game, News.PLACED, game.seat, card, 0)
    match_over = manager.placed == FULL_TEAM and setup.win_by_team(game)
    if manager.held == 0 and not match_over:
        setup.win_by_empty_hand(game)


@kernel
def give(game: Record, card: int) -> None:
    """Hand over a player card as just offered (H11)."""
    recipient = seat_after(game, game.seat, 1 + game.offer // FACES)
    face_up = game.offer % FACES == 0
    knowledge.see_gift(game, card, recipient, face_up)
    piles.remove_from_hand(game, game.seat, card)
    piles.add_to_hand(game, recipient, card)
    game.phase, game.offer = Phase.GIVE, NO_OFFER
    game.gifts -= 1
    if face_up:
        announce(game, News.GAVE_FACE_UP, game.seat, card, recipient)
    else:
        announce(game, News.GAVE_FACE_DOWN, game.seat, game.deck.faces[card].back, recipient)
    if game.managers[game.seat].held == 0:
        setup.win_by_empty_hand(game)


@inline_kernel
def draw(game: Record, pile: int) -> None:
    """Draw the turn's one card (H7), or one of a debt, which closes it to answers (H9)."""
    announce(game, News.DREW, game.seat, game.pile_backs[pile], pile)
    piles.add_to_hand(game, game.seat, piles.take_top(game, pile))
    game.turn = game.seat
    if game.debt == 0:
        game.phase = Phase.DRAWN
    else:
        game.debt -= 1
        game.phase = Phase.DRAW_DEBT if game.debt > 0 else Phase.MUST_PLAY


@kernel
def reshuffle_to_draw(game: Record) -> None:
    """The draw is now due, and the seat picks a pile once it sees the new backs (H17)."""
    piles.reshuffle(game)
    game.turn = game.seat
    game.phase = Phase.DRAW_DEBT if game.debt > 0 else Phase.DRAW_ONE


@inline_kernel
def decline(game: Record) -> None:
    """Pass after a draw (H7), accept a Referee (H8), or find nothing to draw (H17)."""
    if game.phase == Phase.ANSWER_REFEREE:
        _ask_for_cup(game, _turns_to_asked(game) + 1)
    elif game.debt > 0:
        game.turn, game.phase, game.debt = game.seat, Phase.MUST_PLAY, 0
    else:
        announce(game, News.PASSED, game.seat, 0, 0)
        game.passes += game.phase != Phase.DRAWN
        if game.passes == game.seats:
            setup.void_round(game)
        else:
            start_turn(game, opponent(game, game.seat, 1))
