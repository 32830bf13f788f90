"""Drivers for one game, held in an array of one record because an array is cheaper to pass."""

from touchline.envs.core.compiled import rules, transition
from touchline.envs.core.compiled.bits import spread
from touchline.envs.core.compiled.jit import Array, Record, kernel
from touchline.envs.core.compiled.memory import clear
from touchline.envs.core.compiled.record import OnIllegal, Status

REFUSED = -1
EVENTFUL = -2


def act(games: Array, action: int, vector: Array) -> int:
    """Play an action that is in range, or a command.

    Returns the seat to act; or `EVENTFUL` after a reward or the end; or `REFUSED`, with no change.
    """
    game = games[0]
    if transition.is_illegal(game, action):
        if game.on_illegal == OnIllegal.RAISE:
            return REFUSED
        action = transition.instead_of_illegal(game)
    transition.advance(game, action, vector)
    return EVENTFUL if game.paid or game.status != Status.LIVE else int(game.seat)


def look(games: Array, seat: int, row: Array, masks: Array) -> None:
    """Write a seat's observation, and its mask, which is empty off turn."""
    game = games[0]
    rules.observe(game, seat, row)
    if seat == game.seat:
        spread(masks[0].legal, game.legal)
    else:
        clear(masks[0])


@kernel
def determinize(game: Record, seat: int) -> None:
    """Deal the unseen cards again. A move that this leaves forced stays open, to keep the view."""
    game.steps = 0  # the count would tell how many seats were asked in reaction windows
    rules.determinize(game, seat)
    transition.refresh_legal(game)


def redeal(games: Array, seat: int) -> None:
    determinize(games[0], seat)
