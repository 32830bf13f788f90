"""Who sits where and who is asked. With two players each seat is its own partner."""

from touchline.envs.card_battler.state import Choice
from touchline.envs.core.compiled.jit import Record, State, inline_kernel
from touchline.envs.core.compiled.memory import clear


@inline_kernel
def has_partners(state: State) -> bool:
    return bool(state.seats == 4)


@inline_kernel
def partner(state: State, seat: int) -> int:
    """Seats 0 and 2 face seats 1 and 3 (C26)."""
    return int(seat ^ (state.seats - 2))


@inline_kernel
def own_team(state: State) -> Record:
    """The team of the seat to act."""
    return state.teams[state.seat & 1]


@inline_kernel
def attacker(state: State) -> int:
    return int(state.active ^ state.duel.swapped)


@inline_kernel
def defender(state: State) -> int:
    return attacker(state) ^ 1


@inline_kernel
def partner_follows(state: State) -> bool:
    """Whether the seat to act is a lead whose partner is asked next (C27)."""
    return bool(partner(state, state.seat) != own_team(state).lead)


@inline_kernel
def side_kinds(state: State, side: int) -> int:
    """The kinds in a side's hands, a bit each. Only for skipping a window that it cannot use."""
    return int(state.hands[side].kinds | state.hands[partner(state, side)].kinds)


@inline_kernel
def ask(state: State, side: int, phase: int) -> None:
    """Open a phase for a side, the lead first (C27)."""
    state.phase = phase
    state.seat = state.teams[side].lead


@inline_kernel
def ask_after_signal(state: State, side: int, phase: int) -> None:
    """Open an attack or a defence; a second partner signals first (C27)."""
    state.phase = phase
    state.seat = partner(state, state.teams[side].lead)
    clear(state.teams[side].signal)
    state.choice = Choice.SIGNAL if has_partners(state) else Choice.NONE
