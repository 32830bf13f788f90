"""A seat's view in few tokens. What never changes is left to the rules and to a `key`."""

import re
from collections.abc import Sequence

from touchline.envs.core.game import AnyGame, SeatView
from touchline.envs.core.text import move_lists

_SEAT = re.compile(r"\bplayer_(?=\d)")


def key(game: AnyGame) -> str:
    """A section to follow the rules, which says how the views are written."""
    short = ", ".join(f'`{short}` is "{name}"' for name, short in game.abbreviations.items())
    parts = [
        "## Reading a view",
        "P0 is player_0, and so on. `New` tells what has happened since your last decision.",
        short and f"Views shorten some words, though moves do not: {short}.",
        game.compact_key,
        "" if game.vector else move_lists.KEY,
    ]
    return "\n\n".join(filter(None, parts))


def describe(
    game: AnyGame, seat_view: SeatView, news: Sequence[str] | None, legal: Sequence[int]
) -> str:
    """The view of a seat that is to choose among `legal`, or whose game is over.

    `news` holds the events since its last decision. Without it, the latest are told.
    """
    heading, news = ("Latest", seat_view.news) if news is None else ("New", news)
    lines = [f"You are {seat_view.name_at(0)}. {game.describe_compactly(seat_view)}"]
    if news:
        lines.append(f"{heading}: {'; '.join(event.removesuffix('.') for event in news)}")
    text = _SEAT.sub("P", "\n".join(filter(None, [*lines, seat_view.result])))
    for name, short in game.abbreviations.items():
        text = text.replace(name, short)
    if seat_view.result is not None:
        return text
    if game.vector:
        return f"{text}\nYour move: {', '.join(game.vector)}"
    names = [game.action_names[action] for action in legal]
    return f"{text}\nLegal moves: {move_lists.folded(names)}"
