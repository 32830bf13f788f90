"""What a language model is told and how its reply is judged, as an agent and as a learner."""

from typing import Any

from touchline.agents.views import Views
from touchline.envs.core.errors import ActionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.text import compact as compact_text

Message = dict[str, str]
"""A `role`, which is `system`, `user` or `assistant`, and its `content`."""
QUESTION = "Which one move do you choose?"
_HOW_TO_ANSWER = (
    "You play this game, and want to win. Answer each question with one move. If you reason first, "
    'end with a line that starts with "Move:" and holds only your move.'
)


def system_prompt(game: AnyGame, compact: bool) -> str:
    key = [compact_text.key(game)] if compact else []
    return "\n\n".join([game.rules_text, *key, _HOW_TO_ANSWER])


def prompt(views: Views, row: int, compact: bool) -> str:
    view = views.describe(row, since_last_decision=True, compact=compact)
    return view if compact else f"{view}\n{QUESTION}"


def legal_moves_in(prompt: str) -> str:
    return prompt.removesuffix(f"\n{QUESTION}").splitlines()[-1]


def read(views: Views, row: int, reply: str) -> tuple[Any, str | None]:
    """The legal action that a reply chooses, or else `None` and why it cannot be played."""
    try:
        action = views.parse_action(row, reply)
    except ActionError as refusal:
        return None, str(refusal)
    if isinstance(action, int) and not views.action_mask[row, action]:
        return None, f"{views.game.action_names[action]} is not legal now"
    return action, None
