"""A ladder's file: the matches between its rungs, and what is known of each rung."""

import os
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from touchline.agents.game_agents import agents_of
from touchline.agents.running.scores import Tally
from touchline.arena.documents import Document
from touchline.envs.core.errors import OptionError
from touchline.envs.core.game import AnyGame
from touchline.envs.core.migrations.ladder import MIGRATIONS
from touchline.envs.core.support.files import MEGABYTE, replacing
from touchline.envs.core.support.release import RELEASE
from touchline.envs.core.support.validation import Model

LADDER_FILE = Document("ladder", MEGABYTE, *MIGRATIONS)
_Count = Annotated[int, Field(ge=0)]
DEAL_POINTS = np.arange(5) / 2
"""What an agent can win in the two games of a deal."""


class Pairing(Model):
    """The games of `touchline match GAME agent opponent --seed seed` in `release`."""

    agent: str
    opponent: str
    seed: _Count
    release: str = RELEASE
    deals: tuple[_Count, _Count, _Count, _Count, _Count]
    """In how many deals the agent won each of `DEAL_POINTS`."""

    @property
    def games(self) -> int:
        return 2 * sum(self.deals)

    def tally(self) -> Tally:
        tally = Tally()
        tally.add(DEAL_POINTS, np.full(len(DEAL_POINTS), 2), np.array(self.deals))
        return tally


class Response(Model):
    """A score against a rung, with its 95% interval."""

    by: str = "policy"
    """A response of `touchline exploit`, or another rung."""
    minutes: float
    """Of training against the rung."""
    games: int
    score: float
    low: float
    high: float


class Rung(Model):
    milliseconds: float | None = None
    """Of processor time for a decision."""
    response: Response | None = None


class Ladder(Model):
    """For two seats and the default options. Its first rung is rated 0."""

    game: str
    processor: str
    rungs: dict[str, Rung]
    pairings: tuple[Pairing, ...] = ()

    @model_validator(mode="after")
    def _pairings_join_rungs(self) -> Self:
        for one in self.pairings:
            if not one.games or len({one.agent, one.opponent} & self.rungs.keys()) != 2:
                raise ValueError("each pairing must be of two rungs, and hold a deal")
        return self

    def best_response(self, name: str) -> Response | None:
        """The highest score against a rung: of its stored response, or of a match that it lost."""
        found = [*filter(None, [self.rungs[name].response])]
        for one in self.pairings:
            if name in (one.agent, one.opponent):
                by, score, (low, high) = one.agent, one.tally().score, one.tally().interval()
                if by == name:
                    by, score, low, high = one.opponent, 1 - score, 1 - high, 1 - low
                if low > 0.5:
                    figures = {"games": one.games, "score": score, "low": low, "high": high}
                    found.append(Response(by=by, minutes=0, **figures))
        return max(found, key=lambda one: one.score, default=None)

    def with_rung(self, name: str, **known: object) -> Self:
        rung = self.rungs.get(name, Rung()).model_copy(update=known)
        return self.model_copy(update={"rungs": self.rungs | {name: rung}})

    def with_pairing(self, new: Pairing) -> Self:
        """It takes the place of an earlier one of the same agents."""
        pair = {new.agent, new.opponent}
        kept = [one for one in self.pairings if {one.agent, one.opponent} != pair]
        joined = self.with_rung(new.agent).with_rung(new.opponent)
        return joined.model_copy(update={"pairings": (*kept, new)})

    def write(self, path: str | os.PathLike[str]) -> None:
        with replacing(path) as file:
            file.write(LADDER_FILE.dumps(self.model_dump(mode="json")).encode())


def read_ladder(path: str | os.PathLike[str]) -> Ladder:
    return Ladder.checked(LADDER_FILE.read(path), OptionError, LADDER_FILE.subject(path))


def ladder_of(game: AnyGame) -> Ladder:
    """The one that comes with a game."""
    if (path := agents_of(game).ladder) is None:
        raise OptionError(f"{game.versioned_name()} has no ladder; a tournament rates any agents")
    return read_ladder(path)
