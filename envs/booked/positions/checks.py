"""Whether a position's hands, call and stack can arise. Each refusal names its cause."""

from touchline.envs.booked.cards import HAND_LIMIT, MAX_PLAYERS, MOVE_NAMES, SEVEN, Cards, Move
from touchline.envs.booked.rules import legal, stack
from touchline.envs.booked.state import ACTIONS_A_TURN, Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import State
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.config import seat_name
from touchline.envs.core.position import require


@entry
def is_legal(state: State, action: int) -> bool:
    clear(state.legal)
    legal.legal_actions(state)
    return bits.has(state.legal, action)


@entry
def _may_start(state: State, seat: int) -> bool:
    return stack.may_start(state, seat)


def check_hands(state: State) -> None:
    for seat, held in enumerate(state.managers["held"][: state.seats]):
        if state.phase == Phase.HAND_LIMIT and seat == state.turn:
            require(held > HAND_LIMIT, f"phase hand_limit needs {HAND_LIMIT + 1} cards in hand")
        else:
            require(held <= HAND_LIMIT, f"{seat_name(seat)} is over the hand limit")


def check_call(state: State) -> None:
    """Only a Player Transfer can break a seven once it is called (B15)."""
    missing = SEVEN - state.managers["progress"][state.turn]
    require(
        missing <= state.spent[Move.PLAYER_TRANSFER],
        "phase call needs a legal seven, or a spent Player Transfer for each place that it lacks",
    )


def check_action(cards: Cards, state: State, move: Move, seat: int, target: int) -> None:
    """A Yellow, a Red or a Tackle."""
    require(
        state.depth == 0 and state.phase == Phase.TURN and seat == state.turn,
        f"a {MOVE_NAMES[move]} lies at the bottom of the stack, in its manager's own turn",
    )
    require(state.actions_left < ACTIONS_A_TURN, f"the {MOVE_NAMES[move]} has cost an action")
    if move == Move.TACKLE:
        top = state.discards[state.discards_size - 1] if state.discards_size else MAX_PLAYERS
        require(
            top < MAX_PLAYERS and cards.players[top].nation == cards.players[target].nation,
            "a Tackle's card is the top discard, and of its target's nation",
        )


def check_transfer(state: State, seat: int) -> None:
    if state.depth == 0 and state.phase == Phase.TURN:
        require(seat == state.turn, "outside a window, only the manager on turn starts an instant")
    if state.depth == 0 and state.phase == Phase.WINDOW:
        require(seat != state.turn, "a window goes round the other managers")
    require(_may_start(state, seat), f"the call has passed {seat_name(seat)}, who can only answer")
