"""The lines that a program is sent, and what its own must hold. docs/reference/protocol.md is the
contract: a change that could break a program needs a new `VERSION`.
"""

import json
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.agents.ends import Ends
from touchline.agents.views import Views
from touchline.envs.core.entities import columns_of
from touchline.envs.core.errors import ActionError, OptionError, quoted, shortened, suggestion
from touchline.envs.core.game import AnyGame

VERSION = 1
MAX_LINE_BYTES = 1_000_000
_GREETING_KEYS = ("protocol", "sections", "text", "error")


class GarbageError(Exception):
    """A line that is not the reply which was due, after which no other can be trusted."""


class TimeLimits(NamedTuple):
    """In seconds, or `None` where there is no such limit."""

    move_timeout: float | None = None
    game_clock: float | None = None


def greeting(game: AnyGame, limits: TimeLimits) -> str:
    layout, columns = game.layout, columns_of(game.layout, game.seats)
    sections = {
        section.name: {"shape": columns[section.name].shape, "meaning": section.meaning}
        for section in (*layout.shared, *layout.per_seat)
    }
    return json.dumps(
        {
            "type": "hello",
            "protocol": VERSION,
            "game": game.versioned_name(),
            "options": game.without_positions().config.model_dump(mode="json"),
            "seats": game.seats,
            "sides": game.config.sides,
            "sections": sections,
            "actions": [] if game.vector else game.action_names,
            "vector": list(game.vector),
            **limits._asdict(),
        }
    )


def _reply(line: bytes) -> dict[str, Any]:
    if len(line) > MAX_LINE_BYTES:
        raise GarbageError(f"it wrote a line of over {MAX_LINE_BYTES:,} bytes")
    try:
        reply = json.loads(line)
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict):
        shown = quoted(line.decode(errors="replace").strip())
        raise GarbageError(f"it wrote {shown}, which is no JSON object; log to standard error")
    return reply


def _nested(shape: tuple[int, ...], number: str) -> str:
    return f"[{','.join([_nested(shape[1:], number)] * shape[0])}]" if shape else number


class Dialogue:
    """The messages that follow the greeting, as the program's `reply` to it has asked for them."""

    def __init__(self, game: AnyGame, reply: bytes) -> None:
        wishes, columns = _reply(reply), columns_of(game.layout, game.seats)
        if "error" in wishes:
            raise OptionError(f"it will not play: {shortened(str(wishes['error']))!r}")
        if wishes.get("protocol") != VERSION:
            raise GarbageError(
                f'it must answer the greeting with {{"protocol": {VERSION}}}, not {quoted(wishes)}'
            )
        names, self.wants_text = wishes.get("sections", list(columns)), wishes.get("text", False)
        if not isinstance(names, list) or not isinstance(self.wants_text, bool):
            raise GarbageError('"sections" must be a list of names, and "text" true or false')
        for noun, given, known in (("key", wishes, _GREETING_KEYS), ("section", names, [*columns])):
            for name in (name for name in given if name not in known):
                hint = suggestion(str(name), known)
                raise GarbageError(f"its greeting has the unknown {noun} {quoted(name)}; {hint}")
        chosen = {name: columns[name] for name in names}
        # Filling in one format takes a third of the time that `json.dumps` does.
        number = "%.9g" if game.layout.dtype.kind == "f" else "%d"
        parts = (f'"{name}":{_nested(places.shape, number)}' for name, places in chosen.items())
        self._format = f"{{{','.join(parts)}}}"
        self._places = [place for places in chosen.values() for place in places.ravel().tolist()]
        self._asked = self._rows = 0

    def _views(self, observation: NDArray[Any]) -> Iterable[str]:
        return (self._format % tuple(row) for row in observation[:, self._places].tolist())

    def decide(self, views: Views) -> str:
        self._asked, self._rows = self._asked + 1, len(views)
        more = [""] * len(views)
        if views.clock is not None:
            more = [f',"clock":{seconds:.3f}' for seconds in views.clock.tolist()]
        if self.wants_text:
            texts = (views.describe(row, since_last_decision=True) for row in range(len(views)))
            more = [
                f'{own},"text":{json.dumps(text)}' for own, text in zip(more, texts, strict=True)
            ]
        rows = zip(
            views.episode.tolist(),
            views.seat.tolist(),
            views.first.tolist(),
            (views.seeds >> np.uint64(32)).tolist(),
            views.action_mask,
            self._views(views.observation),
            more,
            strict=True,
        )
        decisions = ",".join(
            f'{{"episode":"{episode}","seat":{seat},"first":{"true" if first else "false"},'
            f'"seed":{seed},"legal":{mask.nonzero()[0].tolist()},"view":{view}{rest}}}'
            for episode, seat, first, seed, mask, view, rest in rows
        )
        return f'{{"type":"decide","id":{self._asked},"decisions":[{decisions}]}}'

    def actions(self, line: bytes) -> list[Any]:
        """From the reply to the last `decide`. They have yet to be checked as actions."""
        reply = _reply(line)
        if reply.get("id") != self._asked or not isinstance(actions := reply.get("actions"), list):
            due = f'{{"id": {self._asked}, "actions": [...]}}'
            raise GarbageError(f"it wrote {quoted(reply)}, where {due} was due")
        if len(actions) != self._rows:
            raise ActionError(
                f"actions must be {self._rows:,}, one a decision, not {len(actions):,}"
            )
        if any(isinstance(action, bool) for action in actions):  # NumPy would make them numbers
            raise ActionError("an action cannot be true or false")
        return actions

    def end(self, ends: Ends) -> str:
        rows = zip(
            ends.episode.tolist(),
            ends.seat.tolist(),
            ["null" if math.isnan(score) else score for score in ends.score.tolist()],
            map(json.dumps, ends.ending),
            self._views(ends.observation),
            strict=True,
        )
        games = ",".join(
            f'{{"episode":"{episode}","seat":{seat},"score":{score},"ending":{ending},"view":{view}}}'
            for episode, seat, score, ending, view in rows
        )
        return f'{{"type":"end","games":[{games}]}}'
