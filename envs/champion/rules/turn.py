"""What a seat does in its turn: lay, place, give, draw and pass."""

from touchline.envs.champion import cards
from touchline.envs.champion.actions import FACES
from touchline.envs.champion.cards import CUPS, FULL_TEAM, TEAM_SIZE, Symbol
from touchline.envs.champion.rules import knowledge, piles, setup, trail
from touchline.envs.champion.rules.default_deck import deck_of
from touchline.envs.champion.rules.matching import can_give, holds_any, set_top
from touchline.envs.champion.rules.setup import opponent, start_turn
from touchline.envs.champion.state import GOOOAL_DRAWS, NO_OFFER, News, Phase
from touchline.envs.core.compiled.jit import State, inline_kernel, kernel
from touchline.envs.core.compiled.record import announce, places_between, seat_after


@inline_kernel
def lay(state: State, card: int) -> None:
    """Put a card on the discards; linked cards may follow (H5, H6)."""
    if state.phase == Phase.ANSWER_REFEREE:
        _announce_skipped(state, _turns_to_asked(state) - 1)
    manager = state.managers[state.seat]
    piles.remove_from_hand(state, state.seat, card)
    trail.note_shown(state, card)
    cards.add_card(state.discards, state.top)
    set_top(state, card)
    state.turn, state.phase, state.passes = state.seat, Phase.COMBINE, 0
    announce(state, News.PLAYED, state.seat, card, 0)
    if cards.is_special(card):
        knowledge.see_special_laid(state, card)
        _take_effect(state, cards.symbol_of(card))
    if manager.held == 0:
        setup.win_by_empty_hand(state)
    elif not (holds_any(manager, state.links) or can_give(state, manager)):
        end_turn(state)


@inline_kernel
def _take_effect(state: State, symbol: int) -> None:
    """Referees (H8), Goooals (H9) and Agents (H11) add up; the other two cancel (H10, H12)."""
    if symbol == Symbol.REFEREE:
        state.skips = min(state.skips + 1, state.seats - 1)
    elif symbol == Symbol.GOOOAL:
        state.debt += GOOOAL_DRAWS
    elif symbol == Symbol.AGENT:
        state.gifts += 1
    else:
        state.debt, state.skips = 0, 0


@inline_kernel
def end_turn(state: State) -> None:
    state.gifts = 0
    if state.skips > 0:
        _ask_for_cup(state, 1)
    elif state.debt > 0:
        state.seat, state.phase = opponent(state, state.turn, 1), Phase.ANSWER_GOOOAL
    else:
        start_turn(state, opponent(state, state.turn, 1))


@kernel
def _ask_for_cup(state: State, first: int) -> None:
    """Ask the Referees' victims in order, from number `first`; skip them if none answers (H8).

    Only `state.seat` changes from one victim to the next, so no view shows who is asked.
    """
    for turns in range(first, state.skips + 1):
        victim = opponent(state, state.turn, turns)
        if holds_any(state.managers[victim], CUPS):
            state.seat, state.phase = victim, Phase.ANSWER_REFEREE
            return
    _announce_skipped(state, state.skips)
    start_turn(state, opponent(state, state.turn, state.skips + 1))
    state.skips = 0


@inline_kernel
def _turns_to_asked(state: State) -> int:
    places = places_between(state, state.turn, state.seat)
    return int(state.seats - places if state.rightward else places)


@kernel
def _announce_skipped(state: State, victims: int) -> None:
    skipped = 0
    for turns in range(1, victims + 1):
        skipped |= 1 << opponent(state, state.turn, turns)
    if skipped:
        announce(state, News.SKIPPED, state.turn, skipped, 0)


@kernel
def place(state: State, player: int) -> None:
    """Put a player of one's own team in front of oneself (H13)."""
    manager = state.managers[state.seat]
    card = manager.team * TEAM_SIZE + player
    piles.remove_from_hand(state, state.seat, card)
    trail.note_shown(state, card)
    manager.placed |= 1 << player
    state.phase, state.passes = Phase.PLACE, 0
    announce(state, News.PLACED, state.seat, card, 0)
    match_over = manager.placed == FULL_TEAM and setup.win_by_team(state)
    if manager.held == 0 and not match_over:
        setup.win_by_empty_hand(state)


@kernel
def give(state: State, card: int) -> None:
    """Hand over a player card as just offered (H11)."""
    recipient = seat_after(state, state.seat, 1 + state.offer // FACES)
    face_up, marked = state.offer % FACES == 0, trail.marked(state, card)
    knowledge.see_gift(state, card, recipient, face_up)
    piles.remove_from_hand(state, state.seat, card)
    piles.add_to_hand(state, recipient, card)
    trail.note_gift(state, marked, recipient, face_up)
    state.phase, state.offer = Phase.GIVE, NO_OFFER
    state.gifts -= 1
    if face_up:
        announce(state, News.GAVE_FACE_UP, state.seat, card, recipient)
    else:
        announce(state, News.GAVE_FACE_DOWN, state.seat, deck_of(state).faces[card].back, recipient)
    if state.managers[state.seat].held == 0:
        setup.win_by_empty_hand(state)


@inline_kernel
def draw(state: State, pile: int) -> None:
    """Draw the turn's one card (H7), or one of a debt, which closes it to answers (H9)."""
    back = int(state.pile_backs[pile])
    announce(state, News.DREW, state.seat, back, pile)
    piles.add_to_hand(state, state.seat, piles.take_top(state, pile))
    trail.note_drawn(state, back)
    state.turn = state.seat
    if state.debt == 0:
        state.phase = Phase.DRAWN
    else:
        state.debt -= 1
        state.phase = Phase.DRAW_DEBT if state.debt > 0 else Phase.MUST_PLAY


@kernel
def reshuffle_to_draw(state: State) -> None:
    """The draw is now due, and the seat picks a pile once it sees the new backs (H17)."""
    piles.reshuffle(state)
    state.turn = state.seat
    state.phase = Phase.DRAW_DEBT if state.debt > 0 else Phase.DRAW_ONE


@inline_kernel
def decline(state: State) -> None:
    """Pass after a draw (H7), accept a Referee (H8), or find nothing to draw (H17)."""
    if state.phase == Phase.ANSWER_REFEREE:
        _ask_for_cup(state, _turns_to_asked(state) + 1)
    elif state.debt > 0:
        state.turn, state.phase, state.debt = state.seat, Phase.MUST_PLAY, 0
    else:
        announce(state, News.PASSED, state.seat, 0, 0)
        state.passes += state.phase != Phase.DRAWN
        if state.passes == state.seats:
            setup.void_round(state)
        else:
            start_turn(state, opponent(state, state.seat, 1))
