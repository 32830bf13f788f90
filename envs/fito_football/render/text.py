"""A seat's view read back into centimetres and names, and that view and the news in words."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from touchline.envs.core.compiled.layout import View
from touchline.envs.core.compiled.record import Event
from touchline.envs.core.config import seat_name
from touchline.envs.core.game import SeatView
from touchline.envs.fito_football.config import Config
from touchline.envs.fito_football.observation import GOALS_UNIT, PLACE_UNIT
from touchline.envs.fito_football.pitch import HALF_GOAL, OUTFIELD, SQUAD
from touchline.envs.fito_football.rules.continuous import COMPONENTS
from touchline.envs.fito_football.rules.formations import FORMATION_NAMES, FREE_SET_UP
from touchline.envs.fito_football.rules.shots import REFERENCE_MASS
from touchline.envs.fito_football.state import News, Phase, Stage, in_words


@dataclass(frozen=True)
class DecodedView:
    """The match as the viewer sees it, attacking to the right. Teams are indexed by seat."""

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

    def numbers_in_play(self, team: int) -> range:
        """The team's disks that are set up, without a keeper that is in goal."""
        return range(1 + self.in_goal[team], SQUAD - OUTFIELD + self.placed[team] + 1)


def minutes(seconds: float) -> str:
    whole = int(seconds + 1e-3)  # the observation's clock is in single precision
    return f"{whole // 60}:{whole % 60:02}"


_SENTENCES = {
    News.ROLL: "{team} wins the roll, {a} to {b}.",
    News.KICK_OFF: "{team} kicks off.",
    News.HIT: "{team} flicks disk {a} at {b}% and hits the die.",
    News.MISS: "{team} flicks disk {a} at {b}%.",
    News.THROW: "{team} throws at {b}%.",
    News.WAIT: "{team} runs out of time.",
    News.GOAL: "Goal for {team}!",
    News.OWN_GOAL: "Goal for {team}, off the other team!",
    News.THROW_IN: "Throw-in to {team}.",
    News.GOAL_KICK: "Goal kick to {team}.",
    News.CORNER: "Corner to {team}.",
    News.FOUL: "Foul by disk {a} of {team}.",
    News.PLACE: "{team} places disk {a}.",
    News.HALF_TIME: "Half time: the teams change ends.",
}
_PHASE_NOTES = {
    Phase.KICK_OFF: "The first of two flicks; it cannot score.",
    Phase.SECOND_FLICK: "It needs a different disk, and can score.",
    Phase.THROW_IN: "A throw cannot score.",
    Phase.GOAL_KICK: "A throw cannot score, and must not rest in the small area.",
    Phase.CORNER: "The first of two flicks; it must hit the die, and cannot score.",
    Phase.FOUL: "The offending disk goes four fingers from the die.",
    Phase.FREE_KICK: "One flick from one finger away; it can score.",
}


def narrate(event: Event) -> str:
    kind, team = News(event.kind), seat_name(event.seat)
    if kind == News.FORMATION:
        manner = "disk by disk" if event.a == FREE_SET_UP else f"in {FORMATION_NAMES[event.a]}"
        return f"{team} sets up {manner}."
    names_disk = kind in (News.HIT, News.MISS, News.FOUL, News.PLACE)
    bad_roll = kind == News.ROLL and not 1 <= event.b < event.a <= 6
    if (names_disk and not 1 <= event.a <= SQUAD) or event.b > 100 or bad_roll:
        raise ValueError(f"{event} cannot happen")
    return _SENTENCES[kind].format(team=team, a=event.a, b=event.b)


def _point(spot: NDArray[np.float64]) -> str:
    x, y = spot.round(1) + 0.0  # adding zero turns -0.0 into 0.0
    return f"({x:.1f}, {y:.1f})"


def _degrees(x: float, y: float) -> int:
    return round(math.degrees(math.atan2(y, x))) % 360


def _squad_line(seen: DecodedView, team: int) -> str:
    keeper = ["1 in goal"] if seen.in_goal[team] else []
    disks = [f"{n} {_point(seen.disks[team, n - 1])}" for n in seen.numbers_in_play(team)]
    return f"{seat_name(team)}: {', '.join(keeper + disks)}"


def _next_choice(seen: DecodedView, column: float) -> str:
    piece = "the throw" if seen.chosen is None else f"disk {seen.chosen}"
    return {
        Stage.FORMATION: "choose a set-up",
        Stage.COLUMN: f"choose a spot for {piece}",
        Stage.ROW: f"choose the y of {piece}, {abs(column):g} cm behind the halfway line",
        Stage.DISK: "choose a disk",
        Stage.PLACE: f"choose the bearing from the die at which {piece} stands",
        Stage.AIM: f"aim {piece}",
        Stage.POWER: f"choose the power of {piece}",
        None: "",
    }[seen.stage]


def task(seen: DecodedView, view: View) -> str:
    """Who is to do what, in a match that is not over."""
    assert seen.phase is not None
    choice = _next_choice(seen, round(float(view["column"]) * PLACE_UNIT, 1))
    move = f"{in_words(seen.phase).capitalize()}: {seat_name(seen.to_act)} to {choice}."
    notes = [_PHASE_NOTES[seen.phase]] if seen.phase in _PHASE_NOTES else []
    notes += ["The other team flicks next."] if view["loses_turn"] else []
    if seen.phase == Phase.SECOND_FLICK and seen.stage == Stage.DISK:
        notes.append(f"Disk {view['choosable'].argmin() + 1} made the first.")
    return " ".join([move, *notes])


def _sizes(config: Config) -> str:
    return (
        f"A goal spans y = ±{HALF_GOAL:g}; a keeper in goal covers "
        f"±{config.equipment.barrier_width / 2:g} of it. Disks are 4 to 5 wide. Hitting an "
        "opposing disk before the die is a foul."
    )


def free_run(seen: DecodedView, config: Config) -> float:
    """How far the chosen disk, or else the thrown die, slides at full power."""
    speed = config.physics.throw_speed
    if seen.chosen is not None:
        mass = (config.squad_0, config.squad_1)[seen.viewer].disks()[seen.chosen - 1].mass
        speed = config.physics.flick_speed * math.sqrt(REFERENCE_MASS / mass)
    return speed**2 / (2 * config.physics.deceleration)


def _how_to_move(seen: DecodedView, config: Config) -> list[str]:
    """What the names or the numbers of the viewer's move mean."""
    if config.actions == "continuous":
        return [f"{name}: {meaning}" for name, meaning in COMPONENTS.items()]
    if seen.stage == Stage.AIM and seen.chosen is not None:
        return ["A cut sends the die left or right of that bearing, by about 5° a step."]
    if seen.stage != Stage.POWER:
        return []
    piece, run = "the die" if seen.chosen is None else "the disk", free_run(seen, config)
    return [f"With nothing in its way, {piece} slides {run:.0f} cm at 100%, {run / 4:.0f} at 50%."]


def lines_of_play(seen: DecodedView, view: View) -> list[str]:
    """The geometry that the viewer needs for its own move."""
    lines, goal_way, choosable = [], view["goal_way"].tolist(), view["choosable"].tolist()
    if seen.stage == Stage.DISK:
        distances = np.linalg.norm(seen.disks[seen.viewer] - seen.die, axis=1)
        indices = [index for index in distances.argsort(kind="stable") if choosable[index]]
        nearest = [f"{index + 1} ({distances[index]:.0f} cm)" for index in indices[:3]]
        lines.append(f"Nearest to the die: disks {', '.join(nearest)}.")
    elif seen.stage in (Stage.AIM, Stage.POWER) and seen.chosen is not None:
        way = seen.die - seen.disks[seen.viewer, seen.chosen - 1]
        turn = (_degrees(*goal_way) + 180) % 360 - 180
        lines.append(
            f"The die is {np.linalg.norm(way):.1f} cm away on bearing {_degrees(*way)}. From the "
            f"die, the goal's centre is {abs(turn)}° {'left' if turn >= 0 else 'right'} of that."
        )
    if seen.stage == Stage.POWER:
        lines.append(f"The aim is on bearing {_degrees(*seen.aim)}.")
    return lines


def describe(seat_view: SeatView, config: Config) -> str:
    seen, view = DecodedView.seen_in(seat_view, config.half_seconds), seat_view.view
    lines = [
        f"player_0 {seen.goals[0]}, player_1 {seen.goals[1]}. Half {seen.half}, "
        f"{minutes(seen.seconds)} of {minutes(config.half_seconds)}.",
        f"Places are (x, y) in cm, to ±80 and ±53. {seat_name(seen.viewer)} attacks the goal at "
        "(80, 0), on bearing 0; bearing 90 is +y.",
        _sizes(config),
        f"Die: {_point(seen.die)}",
        _squad_line(seen, seen.viewer),
        _squad_line(seen, 1 - seen.viewer),
    ]
    if seen.phase is not None:
        lines.append(task(seen, view))
        if seen.to_act == seen.viewer:
            lines += lines_of_play(seen, view)
            lines += _how_to_move(seen, config)
    return "\n".join(lines)
