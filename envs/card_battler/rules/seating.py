"""Who sits where and who is asked. With two players each seat is its own partner."""

from touchline.envs.card_battler.state import Choice
from touchline.envs.core.compiled.jit import Record, inline_kernel
from touchline.envs.core.compiled.memory import clear


@inline_kernel
def has_partners(game: Record) -> bool:
    return bool(game.seats == 4)


@inline_kernel
def partner(game: Record, seat: int) -> int:
    """Seats 0 and 2 face seats 1 and 3 (C26)."""
    return int(seat ^ (game.seats - 2))


@inline_kernel
def own_team(game: Record) -> Record:
    """The team of the seat to act."""
    return game.teams[game.seat & 1]


@inline_kernel
def attacker(game: Record) -> int:
    return int(game.active ^ game.duel.swapped)


@inline_kernel
def defender(game: Record) -> int:
    return attacker(game) ^ 1


@inline_kernel
def partner_follows(game: Record) -> bool:
    """Whether the seat to act is a lead whose partner is asked next (C27)."""
    return bool(partner(game, game.seat) != own_team(game).lead)


@inline_kernel
def side_kinds(game: Record, side: int) -> int:
    """The kinds in a side's hands, a bit each. Only for skipping a window that it cannot use."""
    return int(game.hands[side].kinds | game.hands[partner(game, side)].kinds)


@inline_kernel
def ask(game: Record, side: int, phase: int) -> None:
    """Open a phase for a side, the lead first (C27)."""
    game.phase = phase
    game.seat = game.teams[side].lead


@inline_kernel
def ask_after_signal(game: Record, side: int, phase: int) -> None:
    """Open an attack or a defence; a second partner signals first (C27)."""
    game.phase = phase
    game.seat = partner(game, game.teams[side].lead)
    clear(game.teams[side].signal)
    game.choice = Choice.SIGNAL if has_partners(game) else Choice.NONE
