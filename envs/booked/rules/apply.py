"""What each of a manager's actions does."""

from touchline.envs.booked.actions import ACTIONS
from touchline.envs.booked.cards import HAND_LIMIT, MAX_PLAYERS, NONE, Move
from touchline.envs.booked.rules import piles, pitch, stack, turn
from touchline.envs.booked.state import News, Phase
from touchline.envs.core.compiled.jit import State, kernel
from touchline.envs.core.compiled.record import Status, announce, seat_after


@kernel
def _draw(state: State, from_deck: bool) -> bool:
    """A hand above seven is discarded down before the window opens (B4, B9)."""
    state.actions_left -= 1
    if from_deck:
        state.turns_without_draw = 0
        piles.draw_from_deck(state)
        if piles.cards_in_deck(state) == 0:
            turn.run_out(state)
    else:
        piles.draw_from_discards(state)
    if state.status != Status.LIVE:
        return False
    within_limit: bool = state.managers[state.turn].held <= HAND_LIMIT
    state.phase = Phase.WINDOW if within_limit else Phase.HAND_LIMIT
    return within_limit


@kernel
def _play(state: State, player: int) -> None:
    """Play a player to one's pitch (B3)."""
    piles.show_from_hand(state, state.managers[state.turn], player)
    pitch.join_pitch(state, state.turn, player)
    announce(state, News.PLAYED, state.turn, player, 0)
    state.actions_left -= 1
    state.phase = Phase.WINDOW


@kernel
def _discard(state: State, card: int) -> None:
    """Discard as an action (B2), for a Tackle (B5), or at no cost to meet the hand limit (B4)."""
    piles.show_from_hand(state, state.managers[state.turn], card)
    piles.put_on_discards(state, card)
    state.actions_left -= state.phase != Phase.HAND_LIMIT
    if state.begun == Move.TACKLE:
        stack.push(state, Move.TACKLE, state.begun_target)
        announce(state, News.TACKLES, state.turn, card, state.begun_target)
        state.begun = state.begun_target = NONE
    else:
        announce(state, News.DISCARDED, state.turn, card, 0)
        state.phase = Phase.WINDOW


@kernel
def _use(state: State, move: int) -> bool:
    """Answer the top of the stack (B11), or begin a move that needs a target."""
    if not stack.is_answer(move):
        state.begun = move
        return False
    piles.show_from_hand(state, state.managers[state.seat], MAX_PLAYERS + move)
    announce(state, News.ANSWERED, state.seat, move, stack.top_of(state).move)
    stack.push(state, move, NONE)
    return True


@kernel
def _aim(state: State, target: int) -> bool:
    """A Yellow or Red costs an action (B2), and an instant none (B8)."""
    move = state.begun
    if move == Move.TACKLE:
        state.begun_target = target
        return False
    state.begun = NONE
    state.actions_left -= move != Move.PLAYER_TRANSFER
    piles.show_from_hand(state, state.managers[state.seat], MAX_PLAYERS + move)
    announce(state, News.AIMED, state.seat, move, target)
    stack.push(state, move, target)
    return True


@kernel
def _call(state: State) -> None:
    """Call GOOOAL!, at no cost (B14)."""
    announce(state, News.CALLED, state.turn, 0, 0)
    state.phase = Phase.CALL


@kernel
def _decline(state: State) -> bool:
    """Pass. A caller who declines to mend a broken seven gives the call up (B15)."""
    if state.depth == 0 and state.seat == state.turn:
        turn.fail_call(state)
        return False
    return True


@kernel
def apply(state: State, action: int) -> None:
    """Those of the kernels above that return a flag say whether a window is to go round."""
    window = True
    if action < ACTIONS.play:
        window = _draw(state, action == ACTIONS.draw_deck)
    elif action < ACTIONS.discard:
        _play(state, action - ACTIONS.play)
    elif action < ACTIONS.use:
        _discard(state, action - ACTIONS.discard)
    elif action < ACTIONS.target:
        window = _use(state, action - ACTIONS.use)
    elif action < ACTIONS.call:
        window = _aim(state, action - ACTIONS.target)
    elif action == ACTIONS.call:
        _call(state)
    elif action == ACTIONS.decline:
        window = _decline(state)
    else:
        turn.start_turn(state, seat_after(state, state.turn, 1))
        window = False
    if window:
        turn.carry_on(state, state.seat)
