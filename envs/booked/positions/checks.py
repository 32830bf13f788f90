"""Whether a position's hands, call and stack can arise. Each refusal names its cause."""

from touchline.envs.booked.cards import HAND_LIMIT, MAX_PLAYERS, MOVE_NAMES, SEVEN, Cards, Move
from touchline.envs.booked.rules import legal, stack
from touchline.envs.booked.state import ACTIONS_A_TURN, Phase
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Record, State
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


def check_hands(record: Record) -> None:
    for seat, held in enumerate(record.managers["held"][: record.seats]):
        if record.phase == Phase.HAND_LIMIT and seat == record.turn:
            require(held > HAND_LIMIT, f"phase hand_limit needs {HAND_LIMIT + 1} cards in hand")
        else:
            require(held <= HAND_LIMIT, f"{seat_name(seat)} is over the hand limit")


def check_call(record: Record) -> None:
    """Only a Player Transfer can break a seven once it is called (B15)."""
    missing = SEVEN - record.managers["progress"][record.turn]
    require(
        missing <= record.spent[Move.PLAYER_TRANSFER],
        "phase call needs a legal seven, or a spent Player Transfer for each place that it lacks",
    )


def check_action(cards: Cards, record: Record, move: Move, seat: int, target: int) -> None:
    """A Yellow, a Red or a Tackle."""
    require(
        record.depth == 0 and record.phase == Phase.TURN and seat == record.turn,
        f"a {MOVE_NAMES[move]} lies at the bottom of the stack, in its manager's own turn",
    )
    require(record.actions_left < ACTIONS_A_TURN, f"the {MOVE_NAMES[move]} has cost an action")
    if move == Move.TACKLE:
        top = record.discards[record.discards_size - 1] if record.discards_size else MAX_PLAYERS
        require(
            top < MAX_PLAYERS and cards.players[top].nation == cards.players[target].nation,
            "a Tackle's card is the top discard, and of its target's nation",
        )


def check_transfer(record: Record, seat: int) -> None:
    if record.depth == 0 and record.phase == Phase.TURN:
        require(seat == record.turn, "outside a window, only the manager on turn starts an instant")
    if record.depth == 0 and record.phase == Phase.WINDOW:
        require(seat != record.turn, "a window goes round the other managers")
    require(_may_start(record, seat), f"the call has passed {seat_name(seat)}, who can only answer")
