"""A game as a small JSON file: its seed and its actions, from which it is played again."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, Field

from touchline.arena.documents import Document, same_in_order
from touchline.envs.catalog import as_game, find_version
from touchline.envs.core import moves
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.record import MAX_SEATS
from touchline.envs.core.config import seat_name
from touchline.envs.core.errors import ActionError, OptionError, TouchlineError, quoted
from touchline.envs.core.game import AnyGame
from touchline.envs.core.migrations.replay import C_MATH_FORMAT, MIGRATIONS
from touchline.envs.core.seeding import MAX_SEED
from touchline.envs.core.support.files import MEGABYTE
from touchline.envs.core.support.outputs import Output
from touchline.envs.core.support.validation import Model, composed, folded, whole_number

REPLAY_FILE = Document("replay", 4 * MEGABYTE, *MIGRATIONS)
REPLAY = Output("replay", lambda path: Replay.checked(REPLAY_FILE.read(path), ReplayError, "it"))
C_MATH_NOTE = "; a file of format 1 may also need the C math library that it was written with"
MAX_TEXT = 300
Text = Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(composed)]


class ReplayError(OptionError):
    """A replay that is malformed, or that does not play out as it says."""


class Result(Model):
    winners: tuple[Annotated[int, Field(ge=0, lt=MAX_SEATS)], ...]
    """Seats; none in a draw."""
    ending: Text
    forfeit: Text | None = None
    """Why the seat that was to act after the last action gave up the game."""
    digest: Text | None = None
    """Of the final state, so that a changed seed or action shows even if the same seat wins."""

    @classmethod
    def of(cls, env: GameEnv, forfeit: str | None) -> Self:
        record = env.records[0]
        return cls(
            winners=tuple(members(record["winners"])),
            ending=env.game.ending_name(record["ending"]),
            forfeit=forfeit and forfeit[:MAX_TEXT],
            digest=hashlib.sha256(env.state().astype("<f4").tobytes()).hexdigest()[:12],
        )

    def __str__(self) -> str:
        winners = " and ".join(map(seat_name, sorted(self.winners)))
        return f"{f'a win for {winners}' if winners else 'a draw'} ({quoted(self.ending)})"


def changed_options(game: AnyGame) -> dict[str, Any]:
    """The options that differ from the defaults, which are part of a game's version."""
    defaults = game.from_dict({}).config.model_dump(mode="json")
    options = game.config.model_dump(mode="json")
    return {key: value for key, value in options.items() if not same_in_order(value, defaults[key])}


def catalog_game(name: str, version: int, options: dict[str, Any]) -> AnyGame:
    """The game that a file names. Unlike `with_options`, `from_dict` opens no other file."""
    return find_version(name, version).from_dict(options)


def play_through(
    env: GameEnv, seed: int, actions: Iterable[Any], forfeit: bool = False
) -> Iterator[GameEnv]:
    """`env` at the start, after each action, and after a closing `forfeit`."""
    env.reset(seed=seed)
    yield env
    for number, action in enumerate(actions, 1):
        if env.over:
            raise ReplayError(f"the replay goes on after the game's end at action {number - 1}")
        try:
            env.step(moves.unpacked(env.game, action))
        except ActionError as refusal:
            raise ReplayError(f"the replay's action {number} cannot be played: {refusal}") from None
        yield env
    if forfeit:
        if env.over:
            raise ReplayError("the replay has a forfeit after the game's end")
        env.forfeit()
        yield env


def _shortest(value: np.float32) -> float:
    """The fewest digits that read back as exactly this `float32`."""
    short = float(str(value))
    return short if np.float32(short) == value else float(value)


def _stored(game: AnyGame, action: Any) -> int | tuple[float, ...]:
    action = moves.unpacked(game, action)
    if isinstance(action, moves.Freehand):
        vector = moves.checked_freehand(game, action)
    elif game.vector:
        vector = moves.checked_vectors(game, action)
    else:
        return moves.checked_index(game, action)
    return tuple(map(_shortest, vector.astype(np.float32)))


class Replay(Model):
    """One game, whole or up to some decision, to save, verify and step through.

    It holds the game's name, version and changed `options`, the `seed` of `reset(seed=seed)`, and
    the `actions` in order.
    """

    format: int = Field(REPLAY_FILE.format.version, ge=1, le=REPLAY_FILE.format.version)
    game: Text
    version: int = Field(ge=0, le=999)
    options: dict[str, Any]
    seed: int = Field(ge=0, le=MAX_SEED)
    names: tuple[Text, ...] | None = Field(None, max_length=MAX_SEATS)
    """Who sat in each seat."""
    result: Result | None
    """`None` for a game that is still in progress."""
    actions: tuple[int | tuple[float, ...], ...]

    @classmethod
    def of(
        cls,
        game: str | AnyGame,
        seed: int,
        actions: Iterable[Any],
        names: Sequence[str] | None = None,
        forfeit: str | None = None,
    ) -> Self:
        """Make a replay by playing `actions` from `reset(seed=seed)`, which finds the result.

        Args:
            game: A game's name, or a game with options, such as `env.game`.
            seed: The seed of the deal.
            actions: Every seat's actions in order, as `env.step` takes them.
            names: Who sat in each seat. They are stored as you give them.
            forfeit: Why the next seat to act gave up the game, if it did.
        """
        game, seed = as_game(game), whole_number("seed", seed, 0, MAX_SEED)
        stored = [_stored(game, action) for action in actions]
        *_, env = play_through(GameEnv(game), seed, stored, forfeit is not None)
        document = {
            "format": C_MATH_FORMAT if game.c_math else REPLAY_FILE.format.version,
            "game": game.name,
            "version": game.version,
            "options": changed_options(game),
            "seed": seed,
            "names": names,
            "result": Result.of(env, forfeit) if env.over else None,
            "actions": stored,
        }
        return cls.checked(document, ReplayError, "the replay")._seated_at(game)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Read a replay from JSON text. This checks its form and game; `verify` checks the play."""
        return cls._from_document(REPLAY_FILE.parse(text, "the replay"), "the replay")

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """Read a replay file, and check it as `from_json` does."""
        return cls._from_document(REPLAY_FILE.read(path), REPLAY_FILE.subject(path))

    @classmethod
    def _from_document(cls, document: dict[str, Any], subject: str) -> Self:
        replay = cls.checked(document, ReplayError, subject)
        try:
            return replay._seated_at(replay.load_game())
        except TouchlineError as refusal:
            raise ReplayError(f"{subject}: {refusal}") from None

    def _seated_at(self, game: AnyGame) -> Self:
        if self.names is not None and len(self.names) != game.seats:
            raise ReplayError(f"{len(self.names)} names are given for {game.seats} seats")
        return self

    def to_json(self) -> str:
        """The replay as the JSON text of its file."""
        document = self.model_dump(mode="json")
        document["result"] = self.result and self.result.model_dump(mode="json", exclude_none=True)
        if self.names is None:
            del document["names"]
        return REPLAY_FILE.dumps(document)

    def write(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the file whole, or not at all.

        It replaces an earlier replay, and a file of another kind only with `overwrite`.
        """
        REPLAY.write(path, self.to_json().encode(), overwrite)

    def load_game(self) -> AnyGame:
        """The game with the options and the arithmetic that it was played under."""
        game = catalog_game(self.game, self.version, self.options)
        return game.with_c_math(self.format == C_MATH_FORMAT)

    def steps(self, render_mode: str | None = None, viewer: str | None = None) -> Iterator[GameEnv]:
        """Step through the game.

        Args:
            render_mode: The render mode of the env.
            viewer: The seat whose view the env draws, such as `"player_0"`.

        Yields:
            The same env at the start, after each action and after a forfeit. Clone what you keep.
        """
        env = GameEnv(self.load_game(), render_mode, viewer)
        forfeit = self.result is not None and self.result.forfeit is not None
        return play_through(env, self.seed, self.actions, forfeit)

    def verify(self) -> None:
        """Raise `ReplayError` unless the actions are legal and lead to the stated result."""
        try:
            self._verify()
        except ReplayError as mismatch:
            if self.format != C_MATH_FORMAT:
                raise
            raise ReplayError(f"{mismatch}{C_MATH_NOTE}") from None

    def _verify(self) -> None:
        *_, env = self.steps()
        stated = self.result
        if stated is None and not env.over:
            return
        if not env.over:
            raise ReplayError(f"the replay states {stated}, but its actions do not end the game")
        found = Result.of(env, None)
        if stated is None:
            raise ReplayError(f"the replay states no result, but its actions lead to {found}")
        same_winners = sorted(stated.winners) == list(found.winners)
        if not same_winners or folded(stated.ending) != folded(found.ending):
            raise ReplayError(f"the replay states {stated}, but its actions lead to {found}")
        if stated.digest is not None and stated.digest.casefold() != found.digest:
            raise ReplayError(
                "the replay's actions lead to another final state than its digest says: "
                "the seed, the options or an action has changed"
            )
