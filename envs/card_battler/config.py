"""Card Battler's options."""

from typing import Literal

from pydantic import Field

from touchline.envs.core.config import GameConfig, MaxSteps


class Config(GameConfig):
    players: Literal[2, 4] = Field(2, description="2, or 4 for two against two.")
    tiebreak: Literal["draw", "extra_time", "shootout"] = Field(
        "extra_time",
        description="What follows a level match: nothing, extra time with a shoot-out in reserve, "
        "or a shoot-out at once.",
    )
    max_steps: MaxSteps = 2000

    @property
    def seats(self) -> int:
        return self.players

    @property
    def sides(self) -> int:
        return 2
