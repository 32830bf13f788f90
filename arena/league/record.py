"""`league.json`: what a league was asked to do, and what each generation came to."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from touchline.agents.policy.policy_file import difference
from touchline.agents.training.best_response import Exploitability
from touchline.agents.training.plan import Plan
from touchline.arena.documents import Document
from touchline.envs.core.errors import OptionError
from touchline.envs.core.support.files import MEGABYTE, replacing
from touchline.envs.core.support.validation import Model

LEAGUE_FILE = Document("league", 4 * MEGABYTE)
RECORD, REPORT, POLICY = "league.json", "report.html", "policy.npz"
MEMBERS, RUNS, TOURNAMENT = "members", "runs", "tournament"
MAIN_RUN = f"{RUNS}/main"
MAX_GENERATIONS = 50
Draw = Literal["win_rate", "nash"]


def main_name(generation: int) -> str:
    return f"main_{generation:02}"


def exploiter_name(generation: int) -> str:
    return f"exploiter_{generation:02}"


class Rules(Model):
    """How a league is run, whatever its game and its training."""

    generations: Annotated[int, Field(ge=1, le=MAX_GENERATIONS)]
    draw: Draw
    self_play: Annotated[float, Field(ge=0, lt=1)]
    exploiting: Annotated[float, Field(ge=0, le=0.9)]
    games: Annotated[int, Field(ge=2, le=100_000)]


class Shift(Model):
    """How often each of two agents makes a kind of move, in the same decisions that allow it."""

    move: str
    exploiter: float
    main: float


class Exploit(Model):
    found: Exploitability
    shifts: tuple[Shift, ...]


class Generation(Model):
    """It adds the members `main_NN` and, unless the league has none, `exploiter_NN`."""

    steps: int
    """The decisions that the main policy has learned from so far."""
    pool: dict[str, float]
    """The share of the main policy's games against each member, and against `self`."""
    exploit: Exploit | None


class League(Model):
    """What `run_league` returns, and `league.json` holds."""

    rules: Rules
    """Its `generations`, `draw`, `self_play`, `exploiting` and `games`."""
    plan: Plan
    """The main policy's, with the whole budget. Its `opponents` are the first members."""
    next_pool: dict[str, float]
    """The shares of the main policy's games in the next generation."""
    generations: tuple[Generation, ...] = ()
    """Those that are finished. Each has `steps`, `pool` and `exploit`."""

    @property
    def is_finished(self) -> bool:
        """Whether it has all its generations."""
        return len(self.generations) == self.rules.generations

    def members(self, generations: int) -> list[str]:
        """Its own policies after so many generations, from the oldest on."""
        kinds = (main_name, exploiter_name) if self.rules.exploiting else (main_name,)
        return [name(number + 1) for number in range(generations) for name in kinds]

    def mismatch(self, wanted: "League") -> str | None:
        budgets = (one.plan.model_dump(include={"minutes", "steps"}) for one in (self, wanted))
        rules = dict(self.rules), dict(wanted.rules)
        return difference(*rules) or difference(*budgets) or self.plan.mismatch(wanted.plan)

    def write(self, folder: Path) -> None:
        with replacing(folder / RECORD) as file:
            file.write(LEAGUE_FILE.dumps(self.model_dump(mode="json")).encode())


def read_league(folder: Path) -> League | None:
    if not (path := folder / RECORD).is_file():
        return None
    return League.checked(LEAGUE_FILE.read(path), OptionError, LEAGUE_FILE.subject(path))
