"""Reading a move in words: its bare name, or the answer that a longer reply gives.

`markup` leaves plain sentences, `names` and `vectors` find the moves that they mention, and
`choice` says which mention is the answer.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled.bits import members
from touchline.envs.core.errors import ActionError, quoted, suggestion
from touchline.envs.core.game import AnyGame
from touchline.envs.core.moves import Freehand
from touchline.envs.core.text.replies import vectors
from touchline.envs.core.text.replies.choice import choice_in
from touchline.envs.core.text.replies.markup import plain_text, without_thinking
from touchline.envs.core.text.replies.names import names_of

MAX_REPLY = 100_000
"""The most characters in which a move is looked for."""
Parsed = int | NDArray[np.float32] | Freehand


def parse_action(game: AnyGame, text: str, states: NDArray[Any] | None = None) -> Parsed:
    """A bare name or number gives its action, legal or not.

    Any other reply must choose one move that is legal in `states`, one record.
    """
    if not isinstance(text, str):
        raise ActionError(f"parse_action reads text, not {quoted(text)}")
    if len(text := text.strip()) > MAX_REPLY:
        raise ActionError(f"a reply has at most {MAX_REPLY:,} characters, not {len(text):,}")
    if not text:
        raise ActionError("the reply is empty")
    if game.vector:
        return _vector_in(game, _said(text))
    if (action := names_of(game.action_names).bare(text)) is not None:
        return action
    legal = range(game.actions.total) if states is None else members(states["legal"][0])
    return _move_in(game, _said(text), [*legal])


def _said(reply: str) -> str:
    if not (said := without_thinking(reply)).strip():
        raise ActionError("the reply holds only thinking, and no answer after it")
    return plain_text(said)


def _vector_in(game: AnyGame, text: str) -> NDArray[np.float32]:
    if not (mentions := vectors.mentions(game.vector, text)):
        wanted = f"write name=number for each of {', '.join(game.vector)}"
        raise ActionError(f"no component is named in {quoted(text)}; {wanted}")
    return vectors.vector(game.vector, text, choice_in(text, mentions))


def _move_in(game: AnyGame, text: str, legal: list[int]) -> int | Freehand:
    freehand = vectors.freehand_mentions(game.components, text)
    if not (mentions := freehand + names_of(game.action_names).mentions(text)):
        hint = suggestion(text, [game.action_names[action] for action in legal])
        raise ActionError(f"no action is named {quoted(text)}; {hint}")
    choice = choice_in(text, mentions)
    if isinstance(move := choice.mention.move, str):
        return Freehand(vectors.vector(game.components, text, choice))
    if move not in legal:
        raise ActionError(f"{game.action_names[move]} is not legal now")
    return move
