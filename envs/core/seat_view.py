"""What one seat or a spectator sees of a record: as numbers, as a `SeatView` and in words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled import gather, single_step
from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.jit import Record
from touchline.envs.core.compiled.record import SPECTATOR, Status, read_news
from touchline.envs.core.config import seat_name
from touchline.envs.core.game import AnyGame, SeatView
from touchline.envs.core.moves import legal_in_words
from touchline.envs.core.text import compact
from touchline.envs.core.thread_pool import ONE_THREAD, Threads


def view_of(game: AnyGame, records: NDArray[Any], seat: int | None) -> NDArray[Any]:
    row = np.empty(game.layout.size(game.seats), dtype=game.layout.dtype)
    look = game.rules.compiled(single_step.look)
    look(records, SPECTATOR if seat is None else seat, row, np.empty(1, dtype=game.mask_dtype))
    return row


def whole_states(
    game: AnyGame, states: NDArray[Any], threads: Threads = ONE_THREAD
) -> NDArray[Any]:
    """What `state_space` describes, in the observation's type."""
    rows = np.empty((len(states), game.state_size), dtype=game.layout.dtype)
    kernel, size = game.rules.compiled(gather.whole_states), game.layout.size(game.seats)
    threads.map(lambda start, stop: kernel(start, stop, states, size, rows), len(rows))
    return rows


def seat_view_of(game: AnyGame, records: NDArray[Any], seat: int | None) -> SeatView:
    view = game.layout.decode(view_of(game, records, seat), game.seats)
    news = tuple(game.narrate(event) for event in read_news(records[0]))
    return SeatView(view, seat, game.seats, news, result_of(game, records[0]))


def result_of(game: AnyGame, record: Record) -> str | None:
    if record["status"] == Status.LIVE:
        return None
    ending = game.ending_name(record["ending"])
    winners = [seat_name(seat) for seat in members(record["winners"])]
    if not winners:
        return f"{'A draw' if record['status'] == Status.FINISHED else 'Stopped'} ({ending})."
    return f"{' and '.join(winners)} {'wins' if len(winners) == 1 else 'win'} ({ending})."


def describe(
    game: AnyGame, records: NDArray[Any], seat: int | None, news: Sequence[str] | None = None
) -> str:
    """With `news` in place of the latest events, if it is given."""
    seat_view = seat_view_of(game, records, seat)
    heading = "Latest moves:" if news is None else "Since your last decision:"
    news = seat_view.news if news is None else news
    viewer = "a spectator's view" if seat is None else f"you are {seat_name(seat)}"
    lines = [f"{game.title}: {viewer}.", game.describe(seat_view)]
    if news:
        lines += [heading, *(f"  {sentence}" for sentence in news)]
    if seat_view.result is not None:
        lines.append(seat_view.result)
    elif seat == records[0]["seat"] and game.vector:
        lines.append(f"Your move: {', '.join(game.vector)}, each from -1 to 1.")
    elif seat == records[0]["seat"]:
        lines.append(f"Legal moves: {legal_in_words(game, records[0])}")
    elif seat is not None:
        lines.append("It is not your move.")
    return "\n".join(lines)


def describe_compactly(
    game: AnyGame, records: NDArray[Any], seat: int, news: Sequence[str] | None = None
) -> str:
    """`describe` in few tokens, for the seat to act, or for any once the game is over."""
    legal = list(members(records[0]["legal"]))
    return compact.describe(game, seat_view_of(game, records, seat), news, legal)
