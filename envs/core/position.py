"""Positions: a game in progress as a JSON-able dict, whole or in part."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from touchline.envs.core.compiled.record import NEWS_KEPT, Event, Status, read_news, write_news
from touchline.envs.core.errors import PositionError, quoted
from touchline.envs.core.game import AnyGame, record_at
from touchline.envs.core.support.files import Format, split_format
from touchline.envs.core.support.parsing import excess
from touchline.envs.core.support.validation import Model, folded

POSITION_FORMAT = Format[dict[str, Any]](error=PositionError)
_Byte = Annotated[int, Field(ge=0, le=255)]


class _Envelope(Model):
    """The keys that mean the same in every game's positions."""

    game: str | None = None
    rng: str | None = Field(None, pattern="^[0-9a-fA-F]{16}$")  # JSON numbers stop at 53 bits
    steps: int = Field(0, ge=0)
    news: list[tuple[Annotated[int, Field(ge=1, le=127)], _Byte, _Byte, _Byte]] = Field(
        default_factory=list, max_length=NEWS_KEPT
    )
    ended: str | None = None


SHARED_KEYS = ("format", *_Envelope.model_fields)


def refusal(cause: str) -> PositionError:
    """The error for a position that cannot arise."""
    return PositionError(f"position: {cause}")


def require(condition: object, cause: str) -> None:
    """Unless `condition` holds, refuses the position being loaded, for the given `cause`."""
    if not condition:
        raise refusal(cause)


def dump_position(game: AnyGame, records: NDArray[Any]) -> dict[str, Any]:
    record = record_at(records)
    ended = {} if record.status == Status.LIVE else {"ended": game.ending_name(record.ending)}
    return {
        "format": POSITION_FORMAT.version,
        "game": game.versioned_name(),
        **game.dump_position(record),
        **ended,
        "steps": int(record.steps),
        "rng": f"{record.rng:016x}",
        "news": [list(event) for event in read_news(record)],
    }


def load_position(game: AnyGame, position: object, stream: np.uint64) -> NDArray[Any]:
    """A new record at `position`, with what it leaves out dealt from `stream`."""
    return loaded(game, position, np.random.default_rng(int(stream)), stream)[0]


def loaded(
    game: AnyGame, position: object, chance: np.random.Generator, stream: Any = 0
) -> tuple[NDArray[Any], Any]:
    """The record, and the game's own keys in its `position_model`."""
    if not isinstance(position, Mapping):
        raise PositionError(f"a position must be a dict, not {quoted(position)}")
    if cause := excess(position):
        raise PositionError(f"the position {cause}")
    position = POSITION_FORMAT.migrated(*split_format(position, default=1), "the position")
    shared = {k: v for k, v in position.items() if folded(str(k)) in _Envelope.model_fields}
    envelope = _Envelope.checked(shared, PositionError, "position")
    _check_envelope(game, envelope)
    own = {key: value for key, value in position.items() if key not in shared}
    checked = game.position_model.checked(own, PositionError, "position")

    records = game.new_records(1)
    record = record_at(records)
    record.rng = stream if envelope.rng is None else int(envelope.rng, 16)
    record.steps, record.deals = envelope.steps, 1
    write_news(record, [Event(*event) for event in envelope.news])
    game.load_position(record, checked, chance)
    return records, checked


def _check_envelope(game: AnyGame, envelope: _Envelope) -> None:
    names = game.name, game.versioned_name()
    if envelope.game is not None and folded(envelope.game) not in names:
        raise PositionError(
            f"the position is of {quoted(envelope.game)}, not of {game.versioned_name()}"
        )
    if envelope.ended is not None:
        raise PositionError(f"the position's game has already ended ({quoted(envelope.ended)})")
    if envelope.steps >= game.config.max_steps:
        raise PositionError(
            f"the position is {envelope.steps} steps in, and max_steps is {game.config.max_steps}"
        )
    for event in envelope.news:
        if not _can_happen(game, Event(*event)):
            raise PositionError(f"the position's news holds {list(event)}, which is no event")


def _can_happen(game: AnyGame, event: Event) -> bool:
    try:
        game.narrate(event)
    except (LookupError, ValueError):
        return False
    return event.seat < game.seats
