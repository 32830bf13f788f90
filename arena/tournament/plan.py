"""All that fixes a tournament's games, as `tournament.json` keeps it."""

import hashlib
import json
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from touchline.agents.fingerprints import Fingerprint, changed
from touchline.agents.policy.policy_file import difference
from touchline.agents.running.builtin import BuiltIn
from touchline.agents.running.drivers import Player
from touchline.arena.documents import Document
from touchline.envs.core.errors import quoted
from touchline.envs.core.migrations.tournament import C_MATH_FORMAT, COUNTED_LUCK_FORMAT, MIGRATIONS
from touchline.envs.core.seeding import MAX_SEED
from touchline.envs.core.support.files import MEGABYTE
from touchline.envs.core.support.validation import Model, composed

PLAN_FILE = Document("tournament", 4 * MEGABYTE, *MIGRATIONS)
MAX_AGENTS = 128
MAX_GAMES = 10**9
"""In one pairing."""
MAX_CHUNK = 4096
MAX_MARGIN = 0.5
_SETTINGS = ("game", "version", "seed", "games", "mixed_partners", "stop_early", "move_timeout")


class Entry(Model):
    """One agent of the tournament."""

    name: str
    agent: str | None
    """As it was named to be loaded; `None` for a function."""
    sha256: str | None = None
    """Of the file of a policy or a model."""
    fingerprint: Fingerprint | None = None
    """Of a user's code and the files that it reads, as its process found them in the trial."""
    compiled: Literal["random", "heuristic"] | None = None
    lot: int = Field(ge=1, le=MAX_CHUNK)
    """The most games in a chunk that it plays in."""
    retired: str | None = None
    """Why it forfeits every game without being asked."""
    stored_name: str | None = None
    """Its name in a file of an earlier format, to which the stored results are tied."""

    def built_in(self) -> BuiltIn | None:
        return None if self.compiled is None else BuiltIn(Player[self.compiled.upper()])


class Terms(Model):
    """The game and the settings. Only `games` may change, when the tournament grows."""

    game: str
    version: int
    options: dict[str, Any]
    game_fingerprint: Fingerprint = Field(default_factory=dict)
    seed: int = Field(ge=0, le=MAX_SEED)
    games: int = Field(ge=1, le=MAX_GAMES)
    mixed_partners: bool
    stop_early: bool
    margin: float | None = Field(None, gt=0, lt=MAX_MARGIN)
    move_timeout: float | None
    game_clock: float | None = Field(None, gt=0)

    @property
    def is_clocked(self) -> bool:
        """Whether our own slow agents are timed too."""
        return self.move_timeout is not None or self.game_clock is not None

    def conflict(self, wanted: "Terms") -> str | None:
        """The first of these stored terms that is `wanted` otherwise."""
        # The margin comes before the stop_early that it implies.
        keys = dict.fromkeys(("game", "version", "margin", *_SETTINGS, "game_clock"))
        settings = {key: getattr(wanted, key) for key in keys}
        options = dict.fromkeys(self.options) | wanted.options
        if cause := difference(vars(self), settings) or difference(self.options, options):
            return cause.replace("=None", " at its default").replace("not None", "not the default")
        if part := changed(self.game_fingerprint, wanted.game_fingerprint):
            return f"other rules: {part} has changed since"
        return None


class Legacy(Model):
    """The part that was planned in format 1 or 2, whose games are dealt and cut as they were."""

    format: int = Field(ge=C_MATH_FORMAT, le=COUNTED_LUCK_FORMAT)
    games: int = Field(ge=1, le=MAX_GAMES)
    tables: int = Field(ge=1, le=MAX_GAMES)


class TournamentPlan(Terms):
    format: int = PLAN_FILE.format.version
    release: str
    challengers: int = Field(ge=0)
    """How many agents run a gauntlet, each in the first place of its pairings; or 0."""
    began_as: Legacy | None = None
    """If it has grown from a tournament of an earlier format."""
    grown_from: str | None = None
    """The fingerprint before the last addition, which the results have until they are opened."""
    left_out: dict[str, str] = Field(default_factory=dict)
    """By name, why each agent that was named and does not play could not be loaded."""
    agents: tuple[Entry, ...] = Field(min_length=2, max_length=MAX_AGENTS)
    tables: tuple[Annotated[tuple[int, ...], Field(min_length=2)], ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _everyone_is_seated(self) -> Self:
        if {agent for pairing in self.tables for agent in pairing} != set(range(len(self.agents))):
            raise ValueError("the pairings do not hold the agents")
        return self

    @property
    def pairings(self) -> tuple[tuple[int, ...], ...]:
        """The agents that meet, by their numbers. The file's key for them is `tables`."""
        return self.tables

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.agents]

    @property
    def legacy(self) -> Legacy | None:
        if self.format > COUNTED_LUCK_FORMAT:
            return self.began_as
        return Legacy(format=self.format, games=self.games, tables=len(self.tables))

    @property
    def c_math(self) -> bool:
        """A tournament keeps its arithmetic when it is resumed or grows, and so keeps its games."""
        return self.legacy is not None and self.legacy.format == C_MATH_FORMAT

    def fingerprint(self) -> str:
        """Ties the stored results to this plan."""
        agents = [(e.stored_name or e.name, e.sha256, e.compiled, e.lot) for e in self.agents]
        parts = [*(getattr(self, key) for key in _SETTINGS), self.options, agents, self.tables]
        parts += [] if self.format == C_MATH_FORMAT else [self.format]
        if self.format > COUNTED_LUCK_FORMAT:
            parts += [self.margin, self.began_as and self.began_as.model_dump()]
        parts += [] if self.game_clock is None else [self.game_clock]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    def mismatch(self, wanted: Self) -> str | None:
        """What this stored plan has, that makes it another tournament than the `wanted` one."""
        if cause := self.conflict(wanted):
            return cause
        if len(self.agents) != len(wanted.agents):
            return f"{len(self.agents)} agents, not {len(wanted.agents)}"
        for old, new in zip(self.agents, wanted.agents, strict=True):
            name = old.name if new.name == composed(old.stored_name) else new.name
            for was, now in ((old.name, name), (old.agent, new.agent)):
                if composed(was) != composed(now):
                    return f"the agent {quoted(was)}, not {quoted(now)}"
            if old.sha256 != new.sha256:
                return f"another policy as {quoted(old.name)}: the file has changed since"
        if self.challengers != wanted.challengers:
            return f"a gauntlet for {self.challengers}" if self.challengers else "no gauntlet"
        return None
