"""An observation read back into centimetres and names, for text and pictures."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.game import SeatView
from touchline.envs.fito_football.observation import GOALS_UNIT, PLACE_UNIT
from touchline.envs.fito_football.pitch import OUTFIELD, SQUAD
from touchline.envs.fito_football.state import Phase, Stage


@dataclass(frozen=True)
class Table:
    """The table as the viewer sees it, attacking to the right. Teams are indexed by seat."""

    viewer: int
    to_act: int
    phase: Phase | None
    """`None` after the end."""
    stage: Stage | None
    half: int
    seconds: float
    goals: tuple[int, ...]
    disks: NDArray[np.float64]
    """(team, disk, 2)."""
    placed: tuple[int, ...]
    in_goal: tuple[bool, ...]
    die: NDArray[np.float64]
    chosen: int | None
    """The number of the disk that the team to act has chosen."""
    aim: NDArray[np.float64]

    @classmethod
    def seen_in(cls, seat_view: SeatView, half_seconds: float) -> Self:
        view, viewer = seat_view.view, seat_view.seat or 0
        by_seat = [viewer, 1 - viewer]
        live = bool(view["phase"].any())
        return cls(
            viewer=viewer,
            to_act=viewer if view["your_move"] else 1 - viewer,
            phase=Phase(int(view["phase"].argmax())) if live else None,
            stage=Stage(int(view["stage"].argmax())) if live else None,
            half=1 + int(view["second_half"]),
            seconds=float(view["clock"]) * half_seconds,
            goals=tuple(round(float(goals) * GOALS_UNIT) for goals in view["goals"][by_seat]),
            disks=np.stack([view["x"], view["y"]], axis=-1)[by_seat].astype(float) * PLACE_UNIT,
            placed=tuple(round(float(share) * OUTFIELD) for share in view["placed"][by_seat]),
            in_goal=tuple(bool(flag) for flag in view["in_goal"][by_seat]),
            die=view["die"].astype(float) * PLACE_UNIT,
            chosen=int(view["chosen"].argmax()) + 1 if live and view["chosen"].any() else None,
            aim=view["aim"].astype(float),
        )

    def numbers_on_table(self, team: int) -> range:
        """The team's disks that are set up, without a keeper that is in goal."""
        return range(1 + self.in_goal[team], SQUAD - OUTFIELD + self.placed[team] + 1)


def minutes(seconds: float) -> str:
    whole = int(seconds + 1e-3)  # the observation's clock is in single precision
    return f"{whole // 60}:{whole % 60:02}"
